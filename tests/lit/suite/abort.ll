; This is a crash, which even `not` does not accept.
; XFAIL: *
; RUN: not %opt -passes=abort
