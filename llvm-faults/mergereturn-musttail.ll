; RUN: opt -S -passes=mergereturn %s
;
; The `ret` after a `musttail` call is replaced by a branch to the common exit.
; To see it: the RUN line fails in the verifier, with "musttail call must precede a ret".

define i32 @f(i1 %c) {
start:
  br i1 %c, label %again, label %end
again:
  %r = musttail call i32 @f(i1 false)
  ret i32 %r
end:
  ret i32 0
}
