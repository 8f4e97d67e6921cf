; RUN: opt -S -passes=loop-bound-split %s
;
; The loop runs once. The second loop of the split starts at 1 and goes on while its counter is not 0.
; To see it: `lli` exits at once on this file, and does not end on what the RUN line prints.

define i32 @main() {
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %i1, %latch ]
  %early = icmp ult i64 %i, 1
  br i1 %early, label %then, label %else
then:
  br label %latch
else:
  br label %latch
latch:
  %i1 = add i64 %i, 1
  %more = icmp ne i64 %i, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}
