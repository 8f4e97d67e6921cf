; RUN: opt -S -passes=scalarizer %s
;
; An index past the last lane is valid IR and gives poison. The pass reads past the end of its own list of
; lanes.
; To see it: the RUN line crashes.

define i8 @f(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i32 1000000
  ret i8 %r
}
