; The real opt would fail too, but only because it does not know the pass.
; XFAIL: *
; RUN: true; ! %opt -passes=number
