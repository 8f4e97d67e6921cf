; The snapshots of this file pin the stored format, on every LLVM.
source_filename = "/home/someone/project/b.c"
target triple = "x86_64-unknown-linux-gnu"

%0 = type { i32 }
%Pair = type { %0, ptr }

$c = comdat any

@0 = private constant [3 x i8] c"%1;"
@1 = private constant [3 x i8] c"%1;"
@address = global ptr blockaddress(@f, %2), !note !7
@vectors = global { <2 x i32>, <2 x float>, <2 x i1> } { <2 x i32> <i32 1, i32 1>, <2 x float> <float -1.0, float -1.0>, <2 x i1> <i1 true, i1 false> }
@text = global [26 x i8] c" nocapture <i8 1, i8 1> #0"

declare float @llvm.sqrt.f32(float)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @d(ptr nocapture noundef readonly align 4 dereferenceable(4), i32) #0
declare void @by_value(ptr nocapture byval(%Pair), ptr nocapture)

define <2 x i32> @f(i32, ptr nocapture %p) #0 comdat($c) personality ptr @d !dbg !3 {
  br label %2
2:
  %3 = phi i32 [ 0, %1 ], [ %4, %2 ]
  %4 = add i32 %3, 1
  %5 = load %0, ptr %p, !note !7
  %6 = add nsw i32 %4, 2
  %7 = add nsw i32 %4, 2
  %8 = add nsw i32 %6, 2
  %root = call float @llvm.sqrt.f32(float 2.0)
  %root1 = fadd float %root, %root
  %x2 = xor i32 %7, %8
  call void @llvm.dbg.value(metadata i32 %0, metadata !5, metadata !DIExpression()), !dbg !6
  call void @d(ptr @0, i32 1) #0, !dbg !6
  switch i32 %0, label %2 [ i32 1, label %next ], !llvm.loop !8
next:
  invoke void @d(ptr @1, i32 1) to label %next3 unwind label %9
next3:
  ret <2 x i32> <i32 1, i32 1>
9:
  %10 = landingpad { ptr, i32 } cleanup catch ptr null
  unreachable
}

attributes #0 = { nounwind "a"="b" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!llvm.ident = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, producer: "clang version 3", flags: "-I/usr", emissionKind: FullDebug)
!1 = !DIFile(filename: "/home/someone/project/b.c", directory: "/home/someone")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", scope: !3)
!6 = !DILocation(line: 2, scope: !3)
!7 = !{i32 1}
!8 = distinct !{!8, !7}
!9 = !{!"clang version 3"}
