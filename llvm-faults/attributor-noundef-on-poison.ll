; RUN: opt '-passes=attributor' -S %s
;
; `AttributorPass`, in the pipeline `attributor`, changed what `@f` does
; with %0 = i1 poison
;   before: returns poison, from the input
;   after:  has undefined behaviour: a `noundef` value is poison or undef
;           at `ret i8 %2` in `@f`
;           with %2 = i8 poison
;           the poison came from the input

define i8 @f(i1 %0) {
  %2 = select i1 %0, i8 1, i8 0
  ret i8 %2
}
