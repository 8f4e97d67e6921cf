; RUN: opt -S -passes=loop-deletion %s
;
; The back edge is never taken. The pass crashes as it breaks that edge, which comes from an `indirectbr`.
; To see it: the RUN line crashes.

define void @f(ptr %target, ptr %p) {
start:
  br label %loop
loop:
  br i1 false, label %latch, label %end
latch:
  store i8 0, ptr %p
  indirectbr ptr %target, [label %loop, label %end]
end:
  ret void
}
