; RUN: opt -S -passes=atomic-expand %s
;
; The loop that replaces the `atomicrmw volatile` has no volatile access.
; To see it: the RUN line prints a plain `load` and a plain `cmpxchg`. The Language Reference ("Volatile Memory
; Accesses") forbids a change in the number of volatile operations.

target triple = "x86_64-unknown-linux-gnu"

define i8 @f(ptr %p, i8 %mask) {
  %old = atomicrmw volatile and ptr %p, i8 %mask seq_cst
  ret i8 %old
}
