//! What makes poison and `undef`, and how they spread.

rules! {
    add_nsw: "i8: %r = add nsw i8 $", "126, 1" => "127", "127, 1" => "poison", "-127, -1" => "-128", "-128, -1" => "poison";
    add_nuw: "i8: %r = add nuw i8 $", "254, 1" => "-1", "255, 1" => "poison";
    sub_nsw: "i64: %r = sub nsw i64 $, -9223372036854775808", "-1" => "9223372036854775807", "0" => "poison";
    sub_nuw: "i8: %r = sub nuw i8 $", "5, 5" => "0", "5, 6" => "poison";
    mul_nsw: "i8: %r = mul nsw i8 $", "-64, 2" => "-128", "64, 2" => "poison", "-128, -1" => "poison";
    mul_nuw: "i8: %r = mul nuw i8 $", "85, 3" => "-1", "86, 3" => "poison";
    one_bit_nsw: "i1: %r = $", "add nsw i1 true, false" => "true", "add nsw i1 true, true" => "poison", "mul nsw i1 true, true" => "poison";
    wide_nuw: "i200: %a = shl i200 1, $; %b = mul nuw i200 %a, %a; %r = lshr i200 %b, 197", "99" => "2", "100" => "poison";
    shift_too_far: "i8: %r = $", "shl i8 1, 7" => "-128", "shl i8 1, 8" => "poison", "lshr i8 -1, 7" => "1", "lshr i8 0, 8" => "poison", "ashr i8 -1, 7" => "-1", "ashr i8 0, 8" => "poison";
    shl_nsw: "i8: %r = shl nsw i8 $", "-64, 1" => "-128", "64, 1" => "poison";
    shl_nuw: "i8: %r = shl nuw i8 $", "127, 1" => "-2", "128, 1" => "poison";
    exact_shift: "i8: %r = $", "lshr exact i8 12, 2" => "3", "lshr exact i8 12, 3" => "poison", "ashr exact i8 -12, 2" => "-3", "ashr exact i8 -12, 3" => "poison";
    exact_division: "i8: %r = $", "udiv exact i8 12, 4" => "3", "udiv exact i8 13, 4" => "poison", "sdiv exact i8 -12, 4" => "-3", "sdiv exact i8 -13, 4" => "poison";
    disjoint: "i8: %r = or disjoint i8 $", "1, 2" => "3", "3, 2" => "poison";
    zext_nneg: "i16: %r = zext nneg i8 $ to i16", "127" => "127", "128" => "poison";
    uitofp_nneg since 19: "float: %r = uitofp nneg i8 $ to float", "127" => "127.0", "128" => "poison";
    trunc_nuw since 19: "i8: %r = trunc nuw i16 $ to i8", "255" => "-1", "256" => "poison";
    trunc_nsw since 19: "i8: %r = trunc nsw i16 $ to i8", "-128" => "-128", "128" => "poison";
    samesign since 20: "i1: %r = icmp samesign ult i8 $", "-2, -1" => "true", "0, -1" => "poison";
    fptosi: "i8: %r = fptosi double $ to i8", "127.5" => "127", "128.0" => "poison", "-128.5" => "-128", "-129.0" => "poison", "0x7FF8000000000000" => "poison";
    fptoui: "i8: %r = fptoui double $ to i8", "255.5" => "-1", "256.0" => "poison", "-0.5" => "0", "-1.0" => "poison";
    nnan: "double: %r = fdiv nnan double $", "1.0, 0.0" => "inf", "0.0, 0.0" => "poison";
    nnan_operand: "i1: %r = fcmp nnan uno double 1.0, $", "2.0" => "false", "0x7FF8000000000000" => "poison";
    ninf: "double: %r = fdiv ninf double $", "0.0, 1.0" => "0.0", "1.0, 0.0" => "poison", "1.0, 0x7FF0000000000000" => "poison";
    nnan_select: "double: %r = select nnan i1 $, double 1.0, double 0x7FF8000000000000", "true" => "1.0", "false" => "poison";
    nnan_phi: "double: e: br label %b; b: %r = phi nnan double [$, %e]", "1.0" => "1.0", "0x7FF8000000000000" => "poison";
    nnan_call: "double: %r = call nnan double @llvm.sqrt.f64(double $)", "4.0" => "2.0", "-4.0" => "poison";
    extract_past_the_end: "i8: %r = extractelement <2 x i8> <i8 1, i8 2>, i32 $", "1" => "2", "2" => "poison";
    insert_past_the_end: "<2 x i8>: %r = insertelement <2 x i8> zeroinitializer, i8 7, i32 $", "1" => "<0, 7>", "2" => "<poison, poison>";
    shuffle_mask: "<2 x i8>: %r = shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <2 x i32> <i32 1, i32 $>", "0" => "<2, 1>", "poison" => "<2, poison>";

    abs_of_the_least: "i8: %r = call i8 @llvm.abs.i8(i8 $)", "-127, i1 true" => "127", "-128, i1 false" => "-128", "-128, i1 true" => "poison";
    ctlz_of_zero: "i8: %r = call i8 @llvm.ctlz.i8(i8 $)", "1, i1 true" => "7", "0, i1 false" => "8", "0, i1 true" => "poison";
    cttz_of_zero: "i8: %r = call i8 @llvm.cttz.i8(i8 $)", "128, i1 true" => "7", "0, i1 false" => "8", "0, i1 true" => "poison";
    saturating_shift_too_far: "i8: %r = call i8 @llvm.ushl.sat.i8(i8 3, i8 $)", "7" => "-1", "8" => "poison";

    spreads_through_arithmetic: "i8: %r = and i8 0, $", "1" => "0", "poison" => "poison";
    spreads_lane_by_lane: "<2 x i8>: %r = add nsw <2 x i8> <i8 1, i8 $>, <i8 1, i8 1>", "126" => "<2, 127>", "127" => "<2, poison>";
    stays_in_its_field: "{ i8, i8 }: %r = insertvalue { i8, i8 } poison, i8 1, $", "0" => "{ 1, poison }", "1" => "{ poison, 1 }";
    select_takes_one_arm: "i8: %r = select i1 $, i8 1, i8 poison", "true" => "1", "false" => "poison", "poison" => "poison";
    freeze_stops_it: "i8: %a = $; %r = sub i8 %a, %a", "freeze i8 poison" => "0", "add i8 poison, 0" => "poison";
    bitcast_spreads_to_the_lanes_that_overlap: "<2 x i16>: %r = bitcast <4 x i8> <i8 1, i8 0, i8 2, i8 $> to <2 x i16>", "0" => "<1, 2>", "poison" => "<1, poison>";
    memory_keeps_it_byte_by_byte: "i8: %p = alloca i16; store <2 x i8> <i8 5, i8 poison>, ptr %p; %q = getelementptr i8, ptr %p, i64 $; %r = load i8, ptr %q", "0" => "5", "1" => "poison";
    one_byte_poisons_a_load: "i16: %p = alloca i16; store i16 1, ptr %p; store i8 $, ptr %p; %r = load i16, ptr %p", "2" => "2", "poison" => "poison";
    partial_reduction since 22: "i8: %p = call <2 x i8> @llvm.vector.partial.reduce.add.v2i8.v4i8(<2 x i8> <i8 1, i8 2>, <4 x i8> <i8 4, i8 8, i8 16, i8 $>); %r = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %p)", "32" => "63", "poison" => "poison";
    the_longest_vector_as_bits: "i1: %v = insertelement <65536 x i1> zeroinitializer, i1 $, i32 5; %i = bitcast <65536 x i1> %v to i65536; %j = call i65536 @llvm.bitreverse.i65536(i65536 %i); %w = bitcast i65536 %j to <65536 x i1>; %r = extractelement <65536 x i1> %w, i32 65530", "true" => "true", "poison" => "poison";
    reduction: "i8: %r = call i8 @llvm.vector.reduce.and.v2i8(<2 x i8> <i8 0, i8 $>)", "1" => "0", "poison" => "poison";

    fresh_memory_is_undef: "i8: %p = alloca i8; $; %r = load i8, ptr %p", "store i8 1, ptr %p" => "1", "" => "undef";
    a_bit_field_defines_its_bits: "i8: %p = alloca i8; %a = load i8, ptr %p; %b = and i8 %a, -16; %c = or i8 %b, 5; store i8 %c, ptr %p; %d = load i8, ptr %p; %r = and i8 %d, $", "15" => "5", "31" => "0x5 with the bits 0x10 undef";
    each_use_of_undef_is_free: "i8: %a = $; %r = xor i8 %a, %a", "freeze i8 undef" => "0", "add i8 undef, 1" => "undef";
    a_comparison_of_undef: "i1: %a = and i8 undef, 7; %r = icmp $", "ult i8 %a, 8" => "true", "ult i8 %a, 7" => "undef", "eq i8 %a, 8" => "false", "eq i8 %a, 7" => "undef";
    padding_is_undef: "i8: %p = alloca i32; store i32 0, ptr %p; store { i8, i16 } zeroinitializer, ptr %p; %q = getelementptr i8, ptr %p, i64 $; %r = load i8, ptr %q", "0" => "0", "1" => "undef";

    inbounds: "ptr: %p = alloca [4 x i8]; %r = getelementptr inbounds i8, ptr %p, i64 $", "4" => "%p + 4", "5" => "poison", "-1" => "poison";
    inbounds_at_each_step: "ptr: %p = alloca [4 x i8]; %r = getelementptr inbounds [4 x i8], ptr %p, i64 $", "1, i64 -4" => "%p", "2, i64 -8" => "poison";
    inbounds_base: "ptr: %p = alloca i8; %q = getelementptr i8, ptr %p, i64 9; %r = getelementptr inbounds i8, ptr %q, i64 $", "0" => "%p + 9", "-9" => "poison";
    inbounds_of_null: "ptr: %r = getelementptr inbounds i8, ptr null, i64 $", "0" => "null", "1" => "poison";
    inbounds_of_a_declaration: "ptr: %r = getelementptr inbounds i8, ptr @g, i64 9 || @g = $", "external global i8" => "@g + 9", "global i8 0" => "poison";
    gep_nuw since 19: "ptr: %p = alloca i64; %q = getelementptr i8, ptr %p, i64 4; %r = getelementptr nuw i8, ptr %q, i64 $", "100" => "%p + 104", "-1" => "poison";
    gep_nusw since 19: "ptr: %r = getelementptr nusw i16, ptr null, i64 $", "4611686018427387903" => "0x7ffffffffffffffe", "4611686018427387904" => "poison", "-1" => "poison";
    read_outside_a_lifetime since 22: "i8: %p = alloca i8; call void @llvm.lifetime.start.p0(ptr %p); store i8 1, ptr %p; $; %r = load i8, ptr %p", "" => "1", "call void @llvm.lifetime.end.p0(ptr %p)" => "poison";

    nonnull: "ptr: %r = call ptr @id(ptr nonnull $) || define ptr @id(ptr %x) { ret ptr %x }", "@id" => "@id", "null" => "poison";
    align: "ptr: %p = alloca i64, align 8; %r = call align $ ptr @id(ptr %p) || define ptr @id(ptr %x) { ret ptr %x }", "8" => "%p", "16" => "poison";
    range_attribute since 19: "i8: %r = call i8 @id(i8 $) || define range(i8 -1, 3) i8 @id(i8 %x) { ret i8 %x }", "-1" => "-1", "2" => "2", "3" => "poison", "-2" => "poison";
    nofpclass: "float: %r = call float @id(float $) || define float @id(float nofpclass(nzero) %x) { ret float %x }", "0.0" => "0.0", "-0.0" => "poison";
    range_metadata: "i8: %p = alloca i8; store i8 $, ptr %p; %r = load i8, ptr %p, !range !0 || !0 = !{i8 0, i8 2, i8 5, i8 6}", "1" => "1", "2" => "poison", "5" => "5";
    nonnull_metadata: "ptr: %p = alloca ptr; store ptr $, ptr %p; %r = load ptr, ptr %p, !nonnull !{}", "%p" => "%p", "null" => "poison";
    align_metadata: "ptr: %p = alloca ptr, align 8; store ptr %p, ptr %p; %r = load ptr, ptr %p, !align !{i64 $}", "8" => "%p", "16" => "poison";
    a_read_that_memory_rules_out: "i8: %r = call i8 @get() || @g = global i8 1; define i8 @get() memory($) { %x = load i8, ptr @g; ret i8 %x }", "read" => "1", "argmem: read" => "poison", "write" => "poison";
    writeonly_reads_what_it_wrote: "i8: %r = call i8 @get(ptr @g) || @g = global i8 1; define i8 @get(ptr writeonly %p) { $; %x = load i8, ptr %p; ret i8 %x }", "store i8 2, ptr %p" => "2", "" => "poison";
    writeonly_reads_only_the_bytes_that_it_wrote: "i8: %r = call i8 @get(ptr @g) || @g = global [2 x i8] [i8 1, i8 1]; define i8 @get(ptr writeonly %p) { store i8 2, ptr %p; %v = load <2 x i8>, ptr %p, align 1; %x = extractelement <2 x i8> %v, i32 $; ret i8 %x }", "0" => "2", "1" => "poison";
    memory_write_copies_only_the_bytes_that_it_wrote: "i8: %r = call i8 @get() || @g = global [2 x i8] [i8 1, i8 1]; define i8 @get() memory(write) { %t = alloca [2 x i8]; store i8 2, ptr @g; call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr @g, i64 2, i1 false); %q = getelementptr i8, ptr %t, i64 $; %x = load i8, ptr %q; ret i8 %x }", "0" => "2", "1" => "poison";
    initializes_before_reading since 19: "i8: %r = call i8 @get(ptr @g) || @g = global i8 1; define i8 @get(ptr initializes((0, 1)) %p) { $; %x = load i8, ptr %p; ret i8 %x }", "store i8 2, ptr %p" => "2", "" => "poison";
    initializes_before_returning since 19: "i8: call void @set(ptr @g); %r = load i8, ptr @g || @g = global i8 1; define void @set(ptr initializes((0, 1)) %p) { $; ret void }", "store i8 2, ptr %p" => "2", "" => "undef";
    dead_on_return since 21: "i8: call void @set(ptr @g); %r = load i8, ptr @g || @g = global i8 1; define void @set(ptr $ %p) { store i8 2, ptr %p; ret void }", "dead_on_unwind" => "2", "dead_on_return" => "poison";
}
