; RUN: opt -S -passes=loop-reduce %s
;
; The counter is made to run down from 0, and its comparison with 0 keeps `samesign`. f(true) is false before
; and poison after.
; To see it: the RUN line prints `icmp samesign eq` of a counter whose step is -1. The Language Reference
; ("Poison Values") lets poison be replaced by a value, and never a value by poison.

target datalayout = "n8:16:32:64"

define i1 @f(i1 %c) {
start:
  br label %loop
loop:
  %last = phi i1 [ false, %start ], [ %both, %body ]
  %i = phi i32 [ 0, %start ], [ %i1, %body ]
  %more = icmp ne i32 %i, 6
  br i1 %more, label %body, label %end
body:
  %first = icmp samesign eq i32 %i, 0
  %both = select i1 %c, i1 %first, i1 false
  %i1 = add i32 %i, 1
  br label %loop
end:
  ret i1 %last
}
