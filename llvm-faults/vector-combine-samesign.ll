; RUN: opt -S -passes=vector-combine %s
;
; The scalar form of %set folds to %positive, which then gets the flags of %set. f(-1) is false before and
; poison after.
; To see it: the RUN line prints `icmp samesign sgt i32 %x, 0` as the result. The Language Reference ("Poison
; Values") lets poison be replaced by a value, and never a value by poison.

declare void @use(<4 x i1>)

define i1 @f(i32 %x) {
  %positive = icmp sgt i32 %x, 0
  %wide = zext i1 %positive to i32
  %lanes = insertelement <4 x i32> zeroinitializer, i32 %wide, i32 0
  %set = icmp samesign ne <4 x i32> %lanes, zeroinitializer
  call void @use(<4 x i1> %set)
  ret i1 %positive
}
