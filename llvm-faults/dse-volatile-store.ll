; RUN: opt -S -passes=dse %s
;
; The volatile store is merged into the wider store before it, and is gone. `clang -O2` does it too.
; To see it: the RUN line prints one plain store. The Language Reference ("Volatile Memory Accesses") forbids a
; change in the number of volatile operations.

define void @f(ptr %p) {
  store i32 0, ptr %p
  store volatile i8 1, ptr %p
  ret void
}
