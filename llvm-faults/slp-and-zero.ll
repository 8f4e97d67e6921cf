; RUN: opt -S -passes=slp-vectorizer %s
;
; To put both lanes under one opcode, `sub %y, 0` is rewritten as `and %y, 0` and not as `and %y, -1`. f(<0, 1>)
; is <0, 1> before and <0, 0> after.
; To see it: the RUN line prints a function that ands its whole argument with zero.

target triple = "x86_64-unknown-linux-gnu"

define <2 x i32> @f(<2 x i32> %v) {
  %x = extractelement <2 x i32> %v, i32 0
  %y = extractelement <2 x i32> %v, i32 1
  %zero = and i32 %x, 0
  %same = sub i32 %y, 0
  %low = insertelement <2 x i32> poison, i32 %zero, i32 0
  %both = insertelement <2 x i32> %low, i32 %same, i32 1
  ret <2 x i32> %both
}
