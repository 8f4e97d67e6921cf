//! What is undefined behaviour, and what the interpreter refuses to guess.

rules! {
    division_by_zero: "i8: %r = $", "udiv i8 1, 1" => "1", "udiv i8 1, 0" => "UB by zero", "sdiv i8 1, 0" => "UB by zero", "urem i8 1, 0" => "UB by zero", "srem i8 1, 0" => "UB by zero";
    division_overflow: "i8: %r = $", "sdiv i8 -127, -1" => "127", "sdiv i8 -128, -1" => "UB overflows", "srem i8 -128, -1" => "UB overflows", "sdiv i8 poison, -1" => "UB overflows", "sdiv i8 poison, 2" => "poison";
    division_by_poison: "<2 x i8>: %r = udiv <2 x i8> <i8 4, i8 4>, <i8 2, i8 $>", "1" => "<2, 4>", "poison" => "UB by poison";
    division_by_undef: "i8: %a = or i8 undef, $; %r = udiv i8 0, %a", "1" => "0", "0" => "UB by undef";
    branch: "void: br i1 $, label %a, label %a; a:", "true" => "void", "poison" => "UB branch on poison", "undef" => "UB branch on undef";
    switch: "void: switch i8 $, label %a [ i8 1, label %a ]; a:", "1" => "void", "poison" => "UB branch on poison", "undef" => "UB branch on undef";
    indirectbr: "i8: indirectbr ptr blockaddress(@f, %$), [label %a]; b: unreachable; a: %r = add i8 0, 1", "a" => "1", "b" => "UB does not list";
    unreachable: "void: br i1 $, label %a, label %b; b: unreachable; a:", "true" => "void", "false" => "UB unreachable";
    assume: "void: call void @llvm.assume(i1 $)", "true" => "void", "false" => "UB assumption", "poison" => "UB poison";
    assume_align: "void: %p = alloca i64, align 8; call void @llvm.assume(i1 true) [\"align\"(ptr %p, $)]", "i64 8" => "void", "i64 16" => "UB assumption", "i64 16, i64 8" => "void";
    assume_nonnull: "void: call void @llvm.assume(i1 true) [\"nonnull\"(ptr $)]", "@f" => "void", "null" => "UB assumption";
    assume_dereferenceable: "void: %p = alloca i32; call void @llvm.assume(i1 true) [\"dereferenceable\"(ptr %p, i64 $)]", "4" => "void", "5" => "UB assumption";
    assume_separate_storage: "void: %p = alloca i8; %q = alloca i8; call void @llvm.assume(i1 true) [\"separate_storage\"(ptr %p, ptr $)]", "%q" => "void", "%p" => "UB assumption";

    bounds: "void: %p = alloca [4 x i8]; %q = getelementptr i8, ptr %p, i64 $; store i16 0, ptr %q, align 1", "2" => "void", "3" => "UB out of bounds", "-1" => "UB out of bounds";
    provenance: "void: %p = alloca i8; %q = alloca i8; %a = ptrtoint ptr %p to i64; %b = ptrtoint ptr %q to i64; %d = sub i64 %b, %a; %s = $; store i8 0, ptr %s", "inttoptr i64 %b to ptr" => "void", "getelementptr i8, ptr %p, i64 %d" => "UB out of bounds";
    provenance_survives_memory: "void: %p = alloca i8; %m = alloca ptr; %n = alloca ptr; store ptr %p, ptr %m; call void @llvm.memcpy.p0.p0.i64(ptr %n, ptr %m, i64 8, i1 false); %q = load ptr, ptr %n; store $ 0, ptr %q, align 1", "i8" => "void", "i16" => "UB out of bounds";
    alignment: "void: %p = alloca i64, align 4; store i64 0, ptr %p, align $", "4" => "void", "8" => "UB misaligned";
    address: "i8: %r = load i8, ptr $ || @g = global i8 1", "@g" => "1", "null" => "UB null", "poison" => "UB poison or undef", "undef" => "UB poison or undef";
    constant: "void: store i8 1, ptr @g || @g = $ i8 1", "global" => "void", "constant" => "UB constant memory";
    after_return: "void: %p = call ptr @g(); store i8 0, ptr %p || @v = global i8 0; define ptr @g() { %a = alloca i8; ret ptr $ }", "@v" => "void", "%a" => "UB returned";
    after_free: "void: %p = call ptr @malloc(i64 1); $; store i8 0, ptr %p || declare ptr @malloc(i64); declare void @free(ptr)", "" => "void", "call void @free(ptr %p)" => "UB freed";
    after_stackrestore: "void: br label %b; b: %s = call ptr @llvm.stacksave.p0(); %p = alloca i8; $; store i8 0, ptr %p", "" => "void", "call void @llvm.stackrestore.p0(ptr %s)" => "UB freed";
    before_a_lifetime since 22: "void: %p = alloca i8; $; store i8 0, ptr %p; call void @llvm.lifetime.start.p0(ptr %p)", "call void @llvm.lifetime.start.p0(ptr %p)" => "void", "" => "UB lifetime";
    memcpy_overlap: "void: %p = alloca i64; %q = getelementptr i8, ptr %p, i64 $; call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)", "0" => "void", "4" => "void", "3" => "UB overlap";
    memset_bounds: "void: %p = alloca i32; call void @llvm.memset.p0.i64(ptr $, i1 false)", "%p, i8 0, i64 4" => "void", "null, i8 0, i64 0" => "void", "%p, i8 0, i64 5" => "UB out of bounds";
    masked_lanes since 22: "void: %p = alloca i8; call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %p, <2 x i1> <i1 true, i1 $>)", "false" => "void", "true" => "UB out of bounds";
    atomics_write: "void: %a = atomicrmw add ptr @g, i8 0 monotonic || @g = $ i8 1", "global" => "void", "constant" => "UB constant memory";

    noundef_argument: "void: call void @g(i8 $) || define void @g(i8 noundef %x) { ret void }", "1" => "void", "undef" => "UB noundef", "poison" => "UB noundef";
    noundef_result: "i8: %r = call noundef i8 @g() || define i8 @g() { ret i8 $ }", "1" => "1", "undef" => "UB noundef";
    noundef_with_nonnull: "void: call void @g(ptr noundef $) || define void @g(ptr nonnull %x) { ret void }", "@g" => "void", "null" => "UB noundef";
    noundef_metadata: "i8: %p = alloca i8; $; %r = load i8, ptr %p, !noundef !{}", "store i8 1, ptr %p" => "1", "" => "UB noundef";
    dereferenceable: "void: %p = alloca i32; call void @g(ptr %p) || define void @g(ptr dereferenceable($) %x) { ret void }", "4" => "void", "5" => "UB dereferenceable";
    dereferenceable_or_null: "void: %p = alloca i8; call void @g(ptr $) || define void @g(ptr dereferenceable_or_null(2) %x) { ret void }", "null" => "void", "%p" => "UB dereferenceable";
    dereferenceable_metadata: "ptr: %p = alloca ptr; store ptr %p, ptr %p; %r = load ptr, ptr %p, !dereferenceable !{i64 $}", "8" => "%p", "9" => "UB dereferenceable";
    byval_copies: "i8: call void @g(ptr $ @v); %r = load i8, ptr @v || @v = global i8 1; define void @g(ptr $ %x) { store i8 2, ptr %x; ret void }", "" => "2", "byval(i8)" => "1", "byval(i16)" => "UB out of bounds";
    returned: "i8: %r = call i8 @g(i8 1) || define i8 @g(i8 returned %x) { ret i8 $ }", "1" => "1", "2" => "UB returned";
    noreturn: "void: call void @g() || define void @g() $ { ret void }", "" => "void", "noreturn" => "UB noreturn";
    noreturn_at_the_call: "void: call void @g(); call void @g() $ || define void @g() { ret void }", "" => "void", "noreturn" => "UB noreturn";
    norecurse: "void: call void @g(i1 $) || define void @g(i1 %again) norecurse { br i1 %again, label %a, label %b; a: call void @g(i1 false); ret void; b: ret void }", "false" => "void", "true" => "UB norecurse";
    convention: "void: call $ void @g() || define fastcc void @g() { ret void }", "fastcc" => "void", "" => "UB conventions";
    callee: "void: %p = select i1 true, ptr $, ptr null; call void %p() || define void @g() { ret void }", "@g" => "void", "null" => "UB null", "poison" => "UB poison";
    readonly: "void: call void @g(ptr @v) || @v = global i8 0; define void @g(ptr readonly %p) { store i8 0, ptr $; ret void }", "@v" => "void", "%p" => "UB readonly";
    readonly_in_a_callee: "void: call void @g(ptr $ @v) || @v = global i8 0; define void @g(ptr %p) { call void @h(ptr %p); ret void }; define void @h(ptr noalias %p) { store i8 0, ptr %p; ret void }", "" => "void", "readonly" => "UB readonly";
    readonly_ends_with_the_call: "void: %p = call ptr @g(ptr @v); store i8 0, ptr %p || @v = global i8 0; define ptr @g(ptr $ %p) { ret ptr %p }", "readonly" => "void", "nocapture" => "UB capture";
    readnone: "void: call void @g(ptr @v) || @v = global i8 0; define void @g(ptr $ %p) { load i8, ptr %p; ret void }", "readonly" => "void", "readnone" => "UB readnone";
    read_provenance since 21: "void: %p = call ptr @g(ptr @v); $ || @v = global i8 0; define ptr @g(ptr captures(address, read_provenance) %p) { ret ptr %p }", "load i8, ptr %p" => "void", "store i8 0, ptr %p" => "UB capture";
    noalias: "void: %p = alloca i16; %q = getelementptr i8, ptr %p, i64 $; call void @g(ptr %p, ptr %q) || define void @g(ptr noalias %p, ptr %q) { store i8 0, ptr %p; load i8, ptr %q; ret void }", "1" => "void", "0" => "UB noalias";
    noalias_needs_a_write: "void: call void @g(ptr @v) || @v = global i8 0; define void @g(ptr noalias %p) { load i8, ptr %p; $, ptr @v; ret void }", "load i8" => "void", "store i8 0" => "UB noalias";
    memory_attribute: "void: call void @g(ptr @v) || @v = global i8 0; @w = global i8 0; define void @g(ptr %p) memory(argmem: write) { %own = alloca i8; store i8 0, ptr $; ret void }", "%p" => "void", "%own" => "void", "@w" => "UB `memory`";
    nofree: "void: %p = call ptr @malloc(i64 1); call void @g(ptr %p) || declare ptr @malloc(i64); declare void @free(ptr); define void @g$ { call void @free(ptr %p); ret void }", "(ptr %p)" => "void", "(ptr %p) nofree" => "UB nofree", "(ptr nofree %p)" => "UB nofree";
    errno_memory since 21: "void: %p = call ptr @__errno_location(); call void @g(ptr %p) || declare ptr @__errno_location(); define void @g(ptr %p) memory($) { store i32 0, ptr %p; ret void }", "errnomem: write" => "void", "errnomem: read" => "UB `memory`";
    writable: "void: call void @g(ptr @v) || @v = $ i8 0; define void @g(ptr writable dereferenceable(1) %p) { ret void }", "global" => "void", "constant" => "UB `writable`";
    writable_at_a_later_call: "void: call void @g(ptr @v); call void @g(ptr $) || @v = global i8 0; @c = constant i8 0; define void @g(ptr writable dereferenceable(1) %p) { ret void }", "@v" => "void", "@c" => "UB `writable`";
    tail: "void: %p = alloca i8; call void @g(ptr %p); $ || @v = global i8 0; define void @g(ptr %p) { %own = alloca i8; store i8 0, ptr %own; store i8 0, ptr %p; ret void }", "call void @g(ptr %p)" => "void", "tail call void @g(ptr @v)" => "void", "tail call void @g(ptr %p)" => "UB `tail`";
    tail_reaches_older_frames: "void: %p = alloca i8; call void @g(ptr %p) || define void @g(ptr %p) { %own = alloca i8; tail call void @h(ptr $); ret void }; define void @h(ptr %p) { load i8, ptr %p; ret void }", "%p" => "void", "%own" => "UB `tail`";
    tail_passes_a_copy: "void: %p = alloca i8; tail call void @g(ptr $ %p) || define void @g(ptr $ %p) { store i8 0, ptr %p; ret void }", "byval(i8)" => "void", "" => "UB `tail`";
    invariant_load: "void: store i16 1, ptr @v; load i8, ptr @v, !invariant.load !{}; $ || @v = global i16 0; @w = global i16 2", "store i16 257, ptr @v" => "void", "store i8 2, ptr @v" => "UB `!invariant.load`", "call void @llvm.memset.p0.i64(ptr @v, i8 0, i64 2, i1 false)" => "UB `!invariant.load`", "call void @llvm.memcpy.p0.p0.i64(ptr @v, ptr @w, i64 2, i1 false)" => "UB `!invariant.load`";
    invariant_load_ends_with_its_object: "void: call void @g(i8 1, i8 1); call void @g(i8 2, i8 $) || define void @g(i8 %x, i8 %y) { %p = alloca i8; store i8 %x, ptr %p; load i8, ptr %p, !invariant.load !{}; store i8 %y, ptr %p; ret void }", "2" => "void", "1" => "UB `!invariant.load`";
    invariant_start: "void: %i = call ptr @llvm.invariant.start.p0(i64 1, ptr @v); $; store i8 1, ptr @v || @v = global i8 0", "call void @llvm.invariant.end.p0(ptr %i, i64 1, ptr @v)" => "void", "" => "UB `llvm.invariant.start`";
    assume_dereferenceable_or_null: "void: %p = alloca i8; call void @llvm.assume(i1 true) [\"dereferenceable_or_null\"(ptr $, i64 2)]", "null" => "void", "%p" => "UB assumption";
    fixed_point_product: "i8: %r = call i8 @llvm.smul.fix.i8(i8 $, i32 1)", "127, i8 2" => "127", "3, i8 -3" => "-5", "64, i8 4" => "UB overflows", "85, i8 3" => "no model as it rounds";
    fixed_point_quotient: "i8: %r = call i8 @llvm.sdiv.fix.i8(i8 $, i32 1)", "63, i8 1" => "126", "3, i8 -4" => "-2", "64, i8 1" => "UB overflows", "1, i8 0" => "UB by zero";

    an_unknown_function: "void: call void @g() || $", "define void @g() { ret void }" => "void", "declare void @g()" => "no model `@g`";
    an_unknown_global: "i8: %r = load i8, ptr @g || @g = $", "global i8 1" => "1", "external global i8" => "no model only declared";
    an_unknown_address: "void: store i8 0, ptr $", "null" => "UB null", "inttoptr (i64 64 to ptr)" => "no model 0x40";
    null_where_it_is_valid: "void: call void @g() || define void @g() $ { store i8 0, ptr null; ret void }", "" => "UB null", "null_pointer_is_valid" => "no model null";
    assembly: "void: call void asm sideeffect \"$\", \"\"()", "" => "void", "nop" => "no model inline assembly";
    an_unknown_type_only_where_it_runs: "void: br i1 $, label %a, label %b; b: fneg ppc_fp128 poison; br label %a; a:", "true" => "void", "false" => "no model `ppc_fp128`";
    an_unknown_intrinsic: "void: $", "call void @llvm.donothing()" => "void", "call i64 @llvm.readcyclecounter()" => "no model `llvm.readcyclecounter`";
}
