; RUN: opt -S -passes=attributor-light %s
;
; A function that stores through a `select` of two arguments gets `memory(none)`, so its calls may be deleted.
; To see it: the RUN line prints `memory(none)`. By the Language Reference ("Function Attributes"), the store is
; then undefined behaviour.

define void @f(i1 %c, ptr %p, ptr %q) {
  %either = select i1 %c, ptr %p, ptr %q
  store i8 1, ptr %either
  ret void
}
