; RUN: opt -S -passes=loop-bound-split %s
;
; The exit test uses a phi of the latch, which the pass takes for the counter in the header.
; To see it: the RUN line crashes.

define void @f() {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %i1, %latch ]
  br label %latch
latch:
  %same = phi i32 [ %i, %loop ]
  %i1 = add i32 %same, 1
  %more = icmp ult i32 %same, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}
