; RUN: opt -S -passes=slp-vectorizer -slp-threshold=-100 %s
;
; `sub nuw %x, 1` becomes a lane of `add nuw`, with -1. f(1) is 1 before and poison after.
; To see it: the RUN line prints `add nuw` of <0, -1>. The Language Reference ("Poison Values") lets poison be
; replaced by a value, and never a value by poison.

target triple = "x86_64-unknown-linux-gnu"

define i16 @f(i16 %x) {
  %one = add nuw i16 0, 1
  %less = sub nuw i16 %x, 1
  %r = sub i16 %one, %less
  ret i16 %r
}
