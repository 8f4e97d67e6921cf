; RUN: opt -S -passes='instsimplify' %s
;
; `nsz` lets the square root give either zero, and `fabs` then makes that 0.0. With `fabs` dropped, f(-0.0) may
; be -0.0.
; To see it: the RUN line prints no `fabs`. The Language Reference ("Fast-Math Flags") applies `nsz` only to the
; instruction that has it.

define float @f(float %x) {
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %root)
  ret float %r
}
