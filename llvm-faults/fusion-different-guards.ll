; RUN: opt -S -passes=loop-fusion %s
;
; The loops are guarded by %a and by %b, and the fused loop by %a alone. f(true, false, p) then stores to p.
; To see it: `lli` exits with 0 on this file, and with 3 on what the RUN line prints.

define void @f(i1 %a, i1 %b, ptr %p) {
start:
  br i1 %a, label %first, label %between
first:
  %i = phi i32 [ 0, %start ], [ %i1, %first ]
  %i1 = add i32 %i, 1
  %more.i = icmp ne i32 %i1, 4
  br i1 %more.i, label %first, label %between
between:
  br i1 %b, label %second, label %end
second:
  %j = phi i32 [ 0, %between ], [ %j1, %second ]
  store i32 %j, ptr %p
  %j1 = add i32 %j, 1
  %more.j = icmp ne i32 %j1, 4
  br i1 %more.j, label %second, label %end
end:
  ret void
}

define i32 @main() {
  %slot = alloca i32
  store i32 0, ptr %slot
  call void @f(i1 true, i1 false, ptr %slot)
  %r = load i32, ptr %slot
  ret i32 %r
}
