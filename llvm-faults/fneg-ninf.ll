; RUN: opt -S -passes=instcombine %s
;
; The negation moves into the product, and takes `ninf` to its operands. f(infinity, 0.0) is a NaN before and
; poison after.
; To see it: the RUN line prints `fmul ninf`. By the Language Reference ("Fast-Math Flags"), that is poison for
; an infinite operand.

define double @f(double %x, double %y) {
  %product = fmul double %x, %y
  %r = fneg ninf double %product
  ret double %r
}
