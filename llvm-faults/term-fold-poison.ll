; RUN: opt -S -passes='loop-term-fold' %s
;
; The exit test comes to use a pointer whose step may be poison. f(p, poison, 1) returns before, and branches on
; poison after.
; To see it: the RUN line prints a branch on a comparison of %on. By the Language Reference ("'br'
; Instruction"), a branch on poison is undefined behaviour.

target datalayout = "e-p:64:64:64-n64"
define void @f(ptr %p, i32 %gap, i32 %n) {
start:
  %step = or i32 %gap, 1
  br label %loop
loop:
  %at = phi ptr [ %p, %start ], [ %on, %loop ]
  %i = phi i32 [ 0, %start ], [ %i1, %loop ]
  store i32 1, ptr %at
  %i1 = add nsw i32 %i, 1
  %on = getelementptr i8, ptr %at, i32 %step
  %done = icmp eq i32 %i1, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
