; RUN: opt -S -passes='separate-const-offset-from-gep<lower-gep>' %s
;
; The constant part of the index is hoisted, and marked `inbounds` though it is negative. f(1, false) then
; stores through poison.
; To see it: the RUN line prints `getelementptr inbounds i8, ptr %array, i64 -4`. By the Language Reference
; ("'getelementptr' Instruction"), an `inbounds` address outside its object is poison.

define void @f(i64 %x, i1 %again) {
start:
  %array = alloca [9 x i32]
  br label %loop
loop:
  %i = add i64 %x, -1
  %p = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %p
  br i1 %again, label %loop, label %end
end:
  ret void
}
