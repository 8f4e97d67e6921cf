; RUN: opt -S -passes=mergeicmps %s
;
; Comparisons of 8 and of 4 bits become a `memcmp` of one byte. Records that differ only in the second field are
; then equal.
; To see it: the RUN line prints a `memcmp` of length 1, and no other comparison.

target triple = "x86_64-unknown-linux-gnu"

define i1 @f(ptr dereferenceable(2) %p, ptr dereferenceable(2) %q) {
first:
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %same = icmp eq i8 %a, %b
  br i1 %same, label %second, label %end
second:
  %p1 = getelementptr i8, ptr %p, i64 1
  %q1 = getelementptr i8, ptr %q, i64 1
  %c = load i4, ptr %p1
  %d = load i4, ptr %q1
  %too = icmp eq i4 %c, %d
  br label %end
end:
  %r = phi i1 [ false, %first ], [ %too, %second ]
  ret i1 %r
}
