; RUN: opt -S -passes=newgvn %s
;
; The two calls are taken to be equal, and the `range` of the first is used to fold a test of the second. f(0)
; is 1 before and 0 after.
; To see it: `lli` exits with 1 on this file, and with 0 on what the RUN line prints.

define i8 @f(i8 %x) {
  %unused = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
  %never = icmp ult i8 %unused, 0
  %count = call i8 @llvm.ctpop.i8(i8 %x)
  %none = icmp ult i8 %count, 1
  %r = zext i1 %none to i8
  ret i8 %r
}

define i8 @main() {
  %r = call i8 @f(i8 0)
  ret i8 %r
}
