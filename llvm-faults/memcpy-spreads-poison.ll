; RUN: opt -S -passes=instcombine %s
;
; The copy becomes a load and a store of `i16`. If %first is poison, the second byte is copied before, and is
; poison after. SROA and GVN widen accesses in the same way.
; To see it: the RUN line prints a `load i16` and a `store i16`. The Language Reference ("Poison Values") lets
; poison be replaced by a value, and never a value by poison.

define void @f(ptr %to, ptr %from, i8 %first) {
  store i8 %first, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 2, i1 false)
  ret void
}
