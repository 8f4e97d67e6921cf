; RUN: opt -S -passes=iroutliner -ir-outlining-no-cost %s
;
; The calls differ in whether they are volatile, and that operand becomes a parameter of the outlined function.
; To see it: the RUN line fails in the verifier, with "immarg operand has non-immediate parameter".

define void @f(ptr %p) {
  store i64 0, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 false)
  store i64 0, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)
  ret void
}
