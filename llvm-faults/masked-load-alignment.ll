; RUN: opt -S -passes='instcombine' %s
; A masked load becomes a plain one with its alignment, which an all-false mask did not promise. f(a misaligned pointer, none) is UB after.
define <2 x i32> @f(ptr dereferenceable(8) %p, <2 x i1> %mask) nofree nosync {
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %mask, <2 x i32> zeroinitializer)
  ret <2 x i32> %r
}
