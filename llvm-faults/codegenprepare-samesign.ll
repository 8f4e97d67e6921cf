; RUN: opt -S -passes='require<profile-summary>,function(codegenprepare)' %s
;
; The `select` becomes a branch, and the `freeze` of its condition moves above a comparison that may give
; poison. f(-1, y) returns before, and branches on poison after.
; To see it: the RUN line prints a branch on `icmp samesign`. By the Language Reference ("'br' Instruction"), a
; branch on poison is undefined behaviour.

target triple = "x86_64-unknown-linux-gnu"

define float @f(i8 %x, float %y) {
  %slow = fdiv float 1.0, %y
  %positive = icmp samesign sgt i8 %x, 0
  %r = select i1 %positive, float 0.0, float %slow
  ret float %r
}
