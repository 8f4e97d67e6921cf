; RUN: opt -S -passes=flatten-cfg %s
;
; Two branches become one on `or %a, %b`. f(true, poison, p) returns before, and branches on poison after.
; To see it: the RUN line prints a branch on that `or`. By the Language Reference ("'br' Instruction"), a branch
; on poison is undefined behaviour.

define void @f(i1 %a, i1 %b, ptr %p) {
start:
  br i1 %a, label %then, label %second
second:
  br i1 %b, label %then, label %end
then:
  store i8 1, ptr %p
  br label %end
end:
  ret void
}
