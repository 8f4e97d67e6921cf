; RUN: opt -S -passes=iroutliner -ir-outlining-no-cost %s
;
; Both functions come to call one outlined copy, which keeps the `nuw` of @f. g(1, 255) is 0 before and poison
; after.
; To see it: the RUN line prints `add nuw` in the function that @g calls. The Language Reference ("Poison
; Values") lets poison be replaced by a value, and never a value by poison.

define i8 @f(i8 %x, i8 %y) {
  %sum = add nuw i8 %x, %y
  %r = mul i8 %sum, %y
  ret i8 %r
}

define i8 @g(i8 %x, i8 %y) {
  %sum = add i8 %x, %y
  %r = mul i8 %sum, %y
  ret i8 %r
}
