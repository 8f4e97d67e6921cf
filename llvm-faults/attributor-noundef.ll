; RUN: opt -S -passes=attributor %s
;
; The result gets `noundef`, though a `select` on poison is poison. f(poison) returns before, and is undefined
; behaviour after.
; To see it: the RUN line prints `define noundef i8`. By the Language Reference ("Parameter Attributes"), to
; return poison as `noundef` is undefined behaviour.

define i8 @f(i1 %c) {
  %r = select i1 %c, i8 1, i8 0
  ret i8 %r
}
