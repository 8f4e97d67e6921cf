; RUN: opt -S -passes=loop-reduce %s
;
; The sum becomes %step times the number of rounds, even if there are none. f(poison, 0) is 0 before and poison
; after.
; To see it: the RUN line prints a `mul` of %step, with no `freeze`. The Language Reference ("Poison Values")
; lets poison be replaced by a value, and never a value by poison.

define i8 @f(i8 %step, i32 %n) {
start:
  br label %loop
loop:
  %sum = phi i8 [ 0, %start ], [ %sum1, %body ]
  %i = phi i32 [ 0, %start ], [ %i1, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %sum1 = add i8 %sum, %step
  %i1 = add i32 %i, 1
  br label %loop
end:
  ret i8 %sum
}
