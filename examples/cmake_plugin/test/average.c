// RUN: clang -O0 -Xclang -disable-O0-optnone -S -emit-llvm %s -o - \
// RUN:   | opt -load-pass-plugin %shlibdir/DivToShift%shlibext -passes=mem2reg,div-to-shift -S \
// RUN:   | FileCheck %s

// CHECK-LABEL: @average(
// CHECK: lshr i32 %{{.*}}, 1
unsigned average(unsigned a, unsigned b) { return (a + b) / 2; }
