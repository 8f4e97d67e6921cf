; RUN: opt -S -passes='instcombine' %s
; fmod becomes frem nnan though its argument may be a NaN. f(NaN) is NaN before and poison after.
declare float @fmodf(float, float)
define float @f(float nofpclass(inf) %x) {
  %r = call float @fmodf(float %x, float 2.0)
  ret float %r
}
