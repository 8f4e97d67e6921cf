; RUN: opt -S -passes=scalarizer %s
;
; The index is compared with each lane's number in the index's own type, where 2 wraps to 0. So lanes 0 and 2
; are both replaced.
; To see it: `lli` exits with 1 on this file, and with 0 on what the RUN line prints.

define <4 x i8> @f(<4 x i8> %v, i1 %index) {
  %r = insertelement <4 x i8> %v, i8 0, i1 %index
  ret <4 x i8> %r
}

define i8 @main() {
  %v = call <4 x i8> @f(<4 x i8> <i8 1, i8 1, i8 1, i8 1>, i1 0)
  %third = extractelement <4 x i8> %v, i32 2
  ret i8 %third
}
