; XFAIL: *
; RUN: %opt -passes=number -stats
