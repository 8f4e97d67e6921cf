; RUN: %opt -passes=number,instsimplify | FileCheck %s
; RUN: %opt -passes='function(instsimplify,number)' | FileCheck %s
; RUN: %opt -passes=number | grep @f1
; RUN: opt %s -passes=number,instsimplify | llvm-dis | FileCheck %s
; RUN: opt %s -passes=number -o %t && opt %t -passes=instsimplify -S | FileCheck %s
; RUN: %opt -passes='print,function(number),print' -disable-output 2>&1 | FileCheck %s --check-prefix=ORDER

; CHECK-LABEL: @f1(
; CHECK-NEXT: ret i32 %x

; ORDER: @same
; ORDER: numbering same
; ORDER: @f1
define i32 @same(i32 %x) {
  %y = add i32 %x, 0
  ret i32 %y
}
