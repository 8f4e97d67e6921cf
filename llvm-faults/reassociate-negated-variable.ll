; RUN: opt -S -passes=reassociate %s
; Reassociate negates %y in place and keeps its dbg_value: for f(2) the variable reads 3 before and -3 after.
define i8 @f(i8 %a) {
  %x = add i8 %a, 1
  %y = add i8 %a, 1
  %r = sub i8 %x, %y
  ret i8 %r
}
