; RUN: opt -S -passes='early-cse' %s
;
; The load is replaced by the whole stored vector. f(<0, poison>, p) is <0, undef> before and <0, poison> after.
; To see it: the RUN line prints `ret <2 x i32> %v`. The Language Reference ("Poison Values") lets poison be
; replaced by `undef`, and not the reverse.

define <2 x i32> @f(<2 x i32> %v, ptr %p) {
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr align 4 %p, <2 x i1> <i1 true, i1 false>)
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> <i1 true, i1 false>, <2 x i32> undef)
  ret <2 x i32> %r
}
