; RUN: opt -S -passes=correlated-propagation %s
; The urem is replaced by %x because of the condition at its only use, and its dbg_value follows: for f(7) the variable reads 0 before and 7 after.
define i8 @f(i8 noundef %x) {
  %rem = urem i8 %x, 7
  %small = icmp ult i8 %x, 7
  %r = select i1 %small, i8 %rem, i8 1
  ret i8 %r
}
