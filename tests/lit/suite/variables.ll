; RUN: export NAME=exported
; RUN: %opt -passes=name-from-variable | FileCheck %s -DNAME=exported
; RUN: false || env NAME=given %opt -passes=name-from-variable | FileCheck %s -DNAME=given
; RUN: not env -u NAME %opt -passes=name-from-variable

; CHECK: define void @[[NAME]]()
define void @f() {
  ret void
}
