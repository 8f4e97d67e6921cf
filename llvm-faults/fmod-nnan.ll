; RUN: opt -S -passes='instcombine' %s
;
; The call becomes `frem nnan`, though its argument may be a NaN. f(NaN) is a NaN before and poison after.
; To see it: the RUN line prints `frem nnan`. By the Language Reference ("Fast-Math Flags"), that is poison for
; a NaN.

declare float @fmodf(float, float)
define float @f(float nofpclass(inf) %x) {
  %r = call float @fmodf(float %x, float 2.0)
  ret float %r
}
