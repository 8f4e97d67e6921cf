; RUN: opt -S -passes=aggressive-instcombine %s
;
; Two loads of 16 bits are merged, and the result is "extended" from 32 bits to 24.
; To see it: the RUN line fails in the verifier, with "Type too small for ZExt".

target triple = "x86_64-unknown-linux-gnu"

define i24 @f(ptr %p) {
  %p2 = getelementptr i8, ptr %p, i64 2
  %low = load i16, ptr %p
  %high = load i16, ptr %p2
  %low24 = zext i16 %low to i24
  %high24 = zext i16 %high to i24
  %shifted = shl i24 %high24, 16
  %r = or i24 %low24, %shifted
  ret i24 %r
}
