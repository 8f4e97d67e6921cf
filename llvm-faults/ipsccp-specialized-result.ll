; RUN: opt -S -passes='ipsccp<func-spec>' -force-specialization %s
;
; The call in %again is specialised, and the copy never returns. The result of the call in @f then becomes
; `undef` too. f(-1) is 7 before and `undef` after.
; To see it: the RUN line prints `ret i8 undef` in @f.

define i8 @f(i8 %x) {
  %r = call i8 @check(i8 %x)
  ret i8 %r
}

define i8 @check(i8 %x) {
start:
  %never = icmp ult i8 %x, 0
  br i1 %never, label %again, label %test
again:
  %r = call i8 @check(i8 0)
  ret i8 %r
test:
  %negative = icmp slt i8 %x, 0
  br i1 %negative, label %fine, label %impossible
fine:
  ret i8 7
impossible:
  unreachable
}
