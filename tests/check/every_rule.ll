source_filename = "/a/b.c"
target triple = "x86_64-unknown-linux-gnu"
%0 = type { i32 }
%T = type { %0, ptr }
$c = comdat any
@0 = private constant [3 x i8] c"%1;"
@g = global ptr blockaddress(@f, %2), !foo !7
@v = global <2 x i32> <i32 1, i32 1>
@e = global ptr getelementptr inbounds (i8, ptr @0, i64 1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare float @llvm.sqrt.f32(float)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @d(ptr nocapture readonly, i32) #0
define <2 x i32> @f(i32, ptr nocapture %p) #0 comdat($c) personality ptr @d !dbg !3 {
  br label %2
2:
  %3 = load %0, ptr %p, !foo !7
  %l = load i64, ptr %p
  call void @llvm.dbg.value(metadata i32 %0, metadata !5, metadata !DIExpression()), !dbg !6
  call void @d(ptr @0, i32 1) #0, !dbg !6
  switch i32 %0, label %2 [ i32 1, label %4 ], !llvm.loop !8
4:
  invoke void @d(ptr null, i32 1) to label %5 unwind label %6
5:
  ret <2 x i32> <i32 1, i32 1>
6:
  landingpad {ptr, i32} cleanup catch ptr null
  unreachable
}
attributes #0 = { nounwind "a"="b" memory(argmem: read) }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!llvm.ident = !{!9}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, producer: "clang version 3", emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/tmp", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "x", scope: !3)
!6 = !DILocation(line: 2, scope: !3)
!7 = !{i32 1}
!8 = distinct !{!8, !7}
!9 = !{!"clang version 3"}
