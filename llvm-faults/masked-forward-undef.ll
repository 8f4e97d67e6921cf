; RUN: opt -S -passes='early-cse' %s
; A masked load with an undef pass-through takes the whole stored vector. A poison lane that was undef before is poison after.
define <2 x i32> @f(<2 x i32> %v, ptr %p) {
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr align 4 %p, <2 x i1> <i1 true, i1 false>)
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> <i1 true, i1 false>, <2 x i32> undef)
  ret <2 x i32> %r
}
