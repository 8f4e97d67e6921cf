; RUN: not %opt -passes=refuse 2>&1 | FileCheck %s
; CHECK: `refuse` failed: not today
