; RUN: opt -S -passes=nary-reassociate %s
;
; The pass goes on rewriting the chain for ever.
; To see it: the RUN line does not end.

define i8 @f(i8 %x) {
  %one = call i8 @llvm.umin.i8(i8 1, i8 1)
  %a = call i8 @llvm.umin.i8(i8 %one, i8 undef)
  %any = sub i8 undef, undef
  %b = call i8 @llvm.umin.i8(i8 %any, i8 %a)
  %r = call i8 @llvm.umin.i8(i8 %b, i8 0)
  ret i8 %r
}
