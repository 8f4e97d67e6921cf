; RUN: opt -S -passes=loop-vectorize -force-vector-width=4 %s
;
; `mul nsw %x, -128` becomes `shl nsw %x, 7`. f(1) is -128 before and poison after.
; To see it: the RUN line prints `shl nsw`. By the Language Reference ("'shl' Instruction"), that is poison if
; the sign changes.

define i8 @f(i8 %x) {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %i1, %loop ]
  %product = mul nsw i8 %x, -128
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, 4
  br i1 %more, label %loop, label %end
end:
  ret i8 %product
}
