; RUN: opt -S -passes=memcpyopt %s
;
; The volatile `memset` is deleted, because the copy overwrites all of it.
; To see it: the RUN line prints no `memset`. The Language Reference ("Volatile Memory Accesses") forbids a
; change in the number of volatile operations.

define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)
  %next = getelementptr i8, ptr %p, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %next, i64 1, i1 false)
  ret void
}
