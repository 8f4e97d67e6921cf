; XFAIL: *
; RUN: true; %opt -passes=number
