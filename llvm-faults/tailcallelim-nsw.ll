; RUN: opt -S -passes=tailcallelim %s
;
; The factors are multiplied in the other order, with 0 last, and `nsw` stays. f(2) is 0 before and poison
; after.
; To see it: the RUN line prints `mul nsw` of an accumulator that starts at 1. The Language Reference ("Poison
; Values") lets poison be replaced by a value, and never a value by poison.

define i8 @f(i8 %n) {
start:
  %last = icmp eq i8 %n, 0
  br i1 %last, label %base, label %step
base:
  ret i8 0
step:
  %less = sub i8 %n, 1
  %rest = call i8 @f(i8 %less)
  %r = mul nsw i8 %rest, 16
  ret i8 %r
}
