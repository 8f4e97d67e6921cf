; RUN: opt -S -passes=aggressive-instcombine %s
;
; The table look-up becomes `cttz`, and the 128-bit entry for zero is narrowed wrongly. f(0) is 31 before, and
; after it is a number that differs from run to run.
; To see it: the RUN line prints a `select` of some other constant than 31.

@table = constant [32 x i128] [i128 31, i128 0, i128 1, i128 5, i128 2, i128 10, i128 6, i128 15, i128 3, i128 13, i128 11, i128 20, i128 7, i128 22, i128 16, i128 25, i128 30, i128 4, i128 9, i128 14, i128 12, i128 19, i128 21, i128 24, i128 29, i128 8, i128 18, i128 23, i128 28, i128 17, i128 27, i128 26]

define i128 @f(i32 %x) {
  %negated = sub i32 0, %x
  %lowest = and i32 %negated, %x
  %hash = mul i32 %lowest, 147486142
  %top = lshr i32 %hash, 27
  %index = zext i32 %top to i64
  %p = getelementptr inbounds [32 x i128], ptr @table, i64 0, i64 %index
  %r = load i128, ptr %p
  ret i128 %r
}
