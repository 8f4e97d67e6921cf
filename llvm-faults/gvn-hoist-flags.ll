; RUN: opt -S -passes=gvn-hoist %s
;
; The two `mul` are merged, and the one that is kept uses the sum with `nuw`. f(255, false) is 0 before and
; poison after.
; To see it: the RUN line prints `mul i8 %exact, 3` as the result of both arms. The Language Reference ("Poison
; Values") lets poison be replaced by a value, and never a value by poison.

define i8 @f(i8 %x, i1 %c) {
start:
  %wraps = add i8 %x, 1
  br i1 %c, label %left, label %right
left:
  %exact = add nuw i8 %x, 1
  %l = mul i8 %exact, 3
  ret i8 %l
right:
  %unused = add nuw i8 %x, 1
  %r = mul i8 %wraps, 3
  ret i8 %r
}
