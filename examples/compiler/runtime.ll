; What compiled formulas call. A fraction is in lowest terms, with a positive denominator.

%fraction = type { i64, i64 }

@divisions_by_zero = global i32 0
@format = private constant [11 x i8] c"%lld/%lld\0A\00"

declare i32 @printf(ptr, ...)
declare i64 @llvm.abs.i64(i64, i1)

define void @print(%fraction %x) {
  %top = extractvalue %fraction %x, 0
  %bottom = extractvalue %fraction %x, 1
  call i32 (ptr, ...) @printf(ptr @format, i64 %top, i64 %bottom)
  ret void
}

define %fraction @add(%fraction %x, %fraction %y) {
  %a = extractvalue %fraction %x, 0
  %b = extractvalue %fraction %x, 1
  %c = extractvalue %fraction %y, 0
  %d = extractvalue %fraction %y, 1
  %ad = mul nsw i64 %a, %d
  %cb = mul nsw i64 %c, %b
  %top = add nsw i64 %ad, %cb
  %bottom = mul nsw i64 %b, %d
  %sum = call %fraction @reduced(i64 %top, i64 %bottom)
  ret %fraction %sum
}

define %fraction @multiply(%fraction %x, %fraction %y) {
  %a = extractvalue %fraction %x, 0
  %b = extractvalue %fraction %x, 1
  %c = extractvalue %fraction %y, 0
  %d = extractvalue %fraction %y, 1
  %top = mul nsw i64 %a, %c
  %bottom = mul nsw i64 %b, %d
  %product = call %fraction @reduced(i64 %top, i64 %bottom)
  ret %fraction %product
}

; A division by zero is counted, and gives its dividend.
define %fraction @divide(%fraction %x, %fraction %y) {
  %c = extractvalue %fraction %y, 0
  %d = extractvalue %fraction %y, 1
  %is_zero = icmp eq i64 %c, 0
  br i1 %is_zero, label %count, label %invert

count:
  %old = load i32, ptr @divisions_by_zero
  %new = add i32 %old, 1
  store i32 %new, ptr @divisions_by_zero
  ret %fraction %x

invert:
  %inverse = call %fraction @reduced(i64 %d, i64 %c)
  %quotient = call %fraction @multiply(%fraction %x, %fraction %inverse)
  ret %fraction %quotient
}

define internal %fraction @reduced(i64 %top, i64 %bottom) {
entry:
  br label %euclid

euclid:
  %a = phi i64 [ %top, %entry ], [ %b, %euclid ]
  %b = phi i64 [ %bottom, %entry ], [ %rest, %euclid ]
  %rest = srem i64 %a, %b
  %is_exact = icmp eq i64 %rest, 0
  br i1 %is_exact, label %done, label %euclid

done:
  %size = call i64 @llvm.abs.i64(i64 %b, i1 true)
  %negated = sub i64 0, %size
  %is_negative = icmp slt i64 %bottom, 0
  %divisor = select i1 %is_negative, i64 %negated, i64 %size
  %new_top = sdiv i64 %top, %divisor
  %new_bottom = sdiv i64 %bottom, %divisor
  %half = insertvalue %fraction poison, i64 %new_top, 0
  %whole = insertvalue %fraction %half, i64 %new_bottom, 1
  ret %fraction %whole
}
