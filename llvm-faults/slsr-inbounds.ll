; RUN: opt -S -passes=slsr %s
;
; %first is computed from %outside, which is past the end of @pair, and keeps `inbounds`. The store is then
; through poison.
; To see it: the RUN line prints `getelementptr inbounds i8, ptr %outside, i64 -32`. By the Language Reference
; ("'getelementptr' Instruction"), an `inbounds` address outside its object is poison.

@pair = global [2 x i32] zeroinitializer

define ptr @f() {
  %eight = zext i8 8 to i64
  %outside = getelementptr i32, ptr @pair, i64 %eight
  %zero = zext i8 0 to i64
  %first = getelementptr inbounds i32, ptr @pair, i64 %zero
  store i32 1, ptr %first
  ret ptr %outside
}
