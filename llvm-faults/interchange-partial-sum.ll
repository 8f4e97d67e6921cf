; RUN: opt -S -passes=loop-interchange -loop-interchange-profitabilities=ignore %s
;
; The result is the sum before the last round of the outer loop. That is the first column before, and the first
; row after.
; To see it: `lli` exits with 5 on this file, and with 3 on what the RUN line prints.

@grid = constant [2 x [2 x i32]] [[2 x i32] [i32 1, i32 2], [2 x i32] [i32 4, i32 8]]

define i32 @main() {
start:
  br label %outer
outer:
  %i = phi i64 [ 0, %start ], [ %i1, %latch ]
  %before = phi i32 [ 0, %start ], [ %after, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %outer ], [ %j1, %inner ]
  %sum = phi i32 [ %before, %outer ], [ %sum1, %inner ]
  %p = getelementptr [2 x i32], ptr @grid, i64 %j, i64 %i
  %cell = load i32, ptr %p
  %sum1 = add i32 %sum, %cell
  %j1 = add i64 %j, 1
  %more.j = icmp ne i64 %j1, 2
  br i1 %more.j, label %inner, label %latch
latch:
  %after = phi i32 [ %sum1, %inner ]
  %i1 = add i64 %i, 1
  %more.i = icmp ne i64 %i1, 2
  br i1 %more.i, label %outer, label %end
end:
  ret i32 %before
}
