; RUN: opt -S -passes='instsimplify' %s
; fabs is dropped after a sqrt with nsz, which may give -0.0. f(-0.0) is 0.0 before and -0.0 after.
define float @f(float %x) {
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %root)
  ret float %r
}
