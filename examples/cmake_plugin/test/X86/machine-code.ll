; RUN: opt -load-pass-plugin %shlibdir/DivToShift%shlibext -passes=div-to-shift -S %s \
; RUN:   | llc -O0 -mtriple=x86_64-linux-gnu | FileCheck %s

; CHECK: shrl $4
define i32 @sixteenth(i32 %x) {
  %quotient = udiv i32 %x, 16
  ret i32 %quotient
}
