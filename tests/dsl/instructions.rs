//! Opcodes, flags, operators and constants.

use ir_harness::prelude::*;

use crate::assert_code;

#[ir_test]
fn integer_opcodes(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(a: i32, b: i32) {
            add.nuw.nsw(a, b);
            sub.nsw(a, 1);
            mul(2, b);
            shl.nuw(a, b);
            udiv.exact(a, b);
            sdiv(a, b);
            urem(a, b);
            srem(a, b);
            lshr.exact(a, b);
            ashr(a, b);
            and(a, b);
            or.disjoint(a, b);
            xor(a, b);
            icmp.ule(a, b);
            freeze(a);
            select(true, a, 0);
        }
    );
    assert_code(
        f.function(),
        "
        %0 = add nuw nsw i32 %a, %b
        %1 = sub nsw i32 %a, 1
        %2 = mul i32 2, %b
        %3 = shl nuw i32 %a, %b
        %4 = udiv exact i32 %a, %b
        %5 = sdiv i32 %a, %b
        %6 = urem i32 %a, %b
        %7 = srem i32 %a, %b
        %8 = lshr exact i32 %a, %b
        %9 = ashr i32 %a, %b
        %10 = and i32 %a, %b
        %11 = or disjoint i32 %a, %b
        %12 = xor i32 %a, %b
        %13 = icmp ule i32 %a, %b
        %14 = freeze i32 %a
        %15 = select i1 true, i32 %a, i32 0",
    );
}

#[ir_test]
fn float_opcodes(world: &IrWorld) {
    let f = ir!(world, fn f(a: f32, b: f32) {
        fadd.fast(a, b); fsub.nnan.ninf(a, 1); fmul.reassoc.nsz(a, 0.5); fdiv.arcp.afn(a, b);
        frem(a, b); fneg.contract(a); fcmp.uno(a, b); fcmp.nnan.true(a, b);
    });
    assert_code(
        f.function(),
        "
        %0 = fadd fast float %a, %b
        %1 = fsub nnan ninf float %a, 1.000000e+00
        %2 = fmul reassoc nsz float %a, 5.000000e-01
        %3 = fdiv arcp afn float %a, %b
        %4 = frem float %a, %b
        %5 = fneg contract float %a
        %6 = fcmp uno float %a, %b
        %7 = fcmp nnan true float %a, %b",
    );
}

#[ir_test]
fn casts(world: &IrWorld) {
    let f = ir!(world, fn f(n: i32, x: f32, p: ptr) {
        trunc(n, i7); zext.nneg(n, i64); sext(n, i128); fptrunc(x, f16); fpext(x, f64);
        fptoui(x, i8); fptosi(x, i8); uitofp(n, f64); sitofp(n, f128);
        ptrtoint(p, i64); inttoptr(n, ptr); bitcast(n, <2 x i16>); addrspacecast(p, ptr(3));
    });
    assert_code(
        f.function(),
        "
        %0 = trunc i32 %n to i7
        %1 = zext nneg i32 %n to i64
        %2 = sext i32 %n to i128
        %3 = fptrunc float %x to half
        %4 = fpext float %x to double
        %5 = fptoui float %x to i8
        %6 = fptosi float %x to i8
        %7 = uitofp i32 %n to double
        %8 = sitofp i32 %n to fp128
        %9 = ptrtoint ptr %p to i64
        %10 = inttoptr i32 %n to ptr
        %11 = bitcast i32 %n to <2 x i16>
        %12 = addrspacecast ptr %p to ptr addrspace(3)",
    );
}

#[ir_test]
fn memory(world: &IrWorld) {
    let f = ir!(world, fn f(p: *i16, n: i64) {
        alloca(f64); alloca(i8, n, align = 16);
        load.volatile(i32, p, align = 2); load.atomic.acquire(i32, p);
        store(7, p); store.volatile.release(n, p, align = 8);
        gep.inbounds({i8, [4 x f32]}, p, 1, 1, n);
        fence.seq_cst();
        cmpxchg.weak.acq_rel.monotonic(p, 1, 2);
        atomicrmw.volatile.umax.seq_cst(p, 3);
        va_arg(p, i32);
    });
    assert_code(
        f.function(),
        "
        %0 = alloca double, align 8
        %1 = alloca i8, i64 %n, align 16
        %2 = load volatile i32, ptr %p, align 2
        %3 = load atomic i32, ptr %p acquire, align 4
        store i16 7, ptr %p, align 2
        store atomic volatile i64 %n, ptr %p release, align 8
        %4 = getelementptr inbounds { i8, [4 x float] }, ptr %p, i64 1, i32 1, i64 %n
        fence seq_cst
        %5 = cmpxchg weak ptr %p, i16 1, i16 2 acq_rel monotonic, align 2
        %6 = atomicrmw volatile umax ptr %p, i16 3 seq_cst, align 2
        %7 = va_arg ptr %p, i32",
    );
}

#[ir_test]
fn aggregates_and_vectors(world: &IrWorld) {
    let f = ir!(world, fn f(v: <2 x i8>, wide: <vscale x 4 x f32>) -> {i8, [2 x f64]} {
        let lane = extractelement(v, 1);
        insertelement(v, 5, 0);
        shufflevector(v, poison, <1, 0, poison>);
        select(v < <1, 2>, v, zeroinitializer);
        wide + wide;
        let half = insertvalue(poison, lane, 0);
        let whole = insertvalue(half, 2, 1, 0);
        extractvalue(whole, 1);
        whole
    });
    assert_code(
        f.function(),
        "
        %lane = extractelement <2 x i8> %v, i32 1
        %0 = insertelement <2 x i8> %v, i8 5, i32 0
        %1 = shufflevector <2 x i8> %v, <2 x i8> poison, <3 x i32> <i32 1, i32 0, i32 poison>
        %2 = icmp slt <2 x i8> %v, <i8 1, i8 2>
        %3 = select <2 x i1> %2, <2 x i8> %v, <2 x i8> zeroinitializer
        %4 = fadd <vscale x 4 x float> %wide, %wide
        %half = insertvalue { i8, [2 x double] } poison, i8 %lane, 0
        %whole = insertvalue { i8, [2 x double] } %half, double 2.000000e+00, 1, 0
        %5 = extractvalue { i8, [2 x double] } %whole, 1
        ret { i8, [2 x double] } %whole",
    );
}

#[ir_test]
fn operators_are_signed_and_ordered(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(a: i8, x: f64, p: ptr) {
            -a / 2 % 3;
            !a >> 1 <= a << 1;
            a | a ^ a & 1;
            -x - x != x;
            x == x;
            p < null;
        }
    );
    assert_code(
        f.function(),
        "
        %0 = sub i8 0, %a
        %1 = sdiv i8 %0, 2
        %2 = srem i8 %1, 3
        %3 = xor i8 %a, -1
        %4 = ashr i8 %3, 1
        %5 = shl i8 %a, 1
        %6 = icmp sle i8 %4, %5
        %7 = and i8 %a, 1
        %8 = xor i8 %a, %7
        %9 = or i8 %a, %8
        %10 = fneg double %x
        %11 = fsub double %10, %x
        %12 = fcmp une double %11, %x
        %13 = fcmp oeq double %x, %x
        %14 = icmp ult ptr %p, null",
    );
}

#[ir_test]
fn nothing_is_folded_and_constants_take_their_type_from_any_use(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i16, big: i128) {
            let three = 1 + 2;
            three * n;
            1 + 2;
            1.5 * 2;
            255i8 + -128;
            big + -170141183460469231731687303715884105727;
            zext(true, i8);
            gep(i8, null, 1);
            let u: i8 = undef;
            u + 1;
        }
    );
    assert_code(
        f.function(),
        "
        %three = add i16 1, 2
        %0 = mul i16 %three, %n
        %1 = add i32 1, 2
        %2 = fmul double 1.500000e+00, 2.000000e+00
        %3 = add i8 -1, -128
        %4 = add i128 %big, -170141183460469231731687303715884105727
        %5 = zext i1 true to i8
        %6 = getelementptr i8, ptr null, i64 1
        %7 = add i8 undef, 1",
    );
}

#[ir_test]
fn indexing(world: &IrWorld) {
    let f = ir!(world, fn f(a: *f32, rows: *[4 x i8], table: **i8, i: i32) {
        let address = &a[i];
        *address = 1;
        a[2] += a[0];
        rows[i][3] = table[1][i];
    });
    assert_code(
        f.function(),
        "
        %address = getelementptr float, ptr %a, i32 %i
        store float 1.000000e+00, ptr %address, align 4
        %0 = getelementptr float, ptr %a, i64 0
        %1 = load float, ptr %0, align 4
        %2 = getelementptr float, ptr %a, i64 2
        %3 = load float, ptr %2, align 4
        %4 = fadd float %3, %1
        store float %4, ptr %2, align 4
        %5 = getelementptr ptr, ptr %table, i64 1
        %6 = load ptr, ptr %5, align 8
        %7 = getelementptr i8, ptr %6, i32 %i
        %8 = load i8, ptr %7, align 1
        %9 = getelementptr [4 x i8], ptr %rows, i32 %i
        %10 = getelementptr [4 x i8], ptr %9, i64 0, i64 3
        store i8 %8, ptr %10, align 1",
    );
}

#[ir_test]
fn default_flags_hold_for_a_scope(world: &IrWorld) {
    let f = ir!(world, #[flags(nsw, nuw, fast, inbounds)] fn f(n: i32, x: f32, a: *i8) {
        n + 1; x * x; n / 2; &a[1]; trunc(n, i8); @llvm.sqrt(x);
        sub.nuw(n, 1);
        #[flags(nnan)] { n + 2; x + x; }
        #[flags()] let plain = x - x;
        n * n;
    });
    assert_code(
        f.function(),
        "
        %0 = add nuw nsw i32 %n, 1
        %1 = fmul fast float %x, %x
        %2 = sdiv i32 %n, 2
        %3 = getelementptr inbounds i8, ptr %a, i64 1
        %4 = trunc i32 %n to i8
        %5 = call fast float @llvm.sqrt.f32(float %x)
        %6 = sub nuw i32 %n, 1
        %7 = add i32 %n, 2
        %8 = fadd nnan float %x, %x
        %plain = fsub float %x, %x
        %9 = mul nuw nsw i32 %n, %n",
    );
}

#[cfg(feature = "llvm22-1")]
#[ir_test]
fn flags_of_recent_versions(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i32, p: ptr) {
            trunc.nuw(n, i8);
            icmp.samesign.ult(n, 1);
            gep.nusw.nuw(i8, p, n);
            uitofp.nneg(n, f32);
        }
    );
    assert_code(
        f.function(),
        "
        %0 = trunc nuw i32 %n to i8
        %1 = icmp samesign ult i32 %n, 1
        %2 = getelementptr nusw nuw i8, ptr %p, i32 %n
        %3 = uitofp nneg i32 %n to float",
    );
}

#[ir_test]
fn calls(world: &IrWorld) {
    let f = ir!(world,
        fn printf(_: ptr, ...) -> i32;
        #[fastcc] fn quick(_: i8);
        fn f(p: ptr) -> i64 {
            @printf(p, 1, 2.0);
            call.tail(@quick(1));
            call(void, p(@quick, 3i8));
            return call.musttail(i64, p(p));
        }
    );
    assert_code(
        f.function(),
        "
        %0 = call i32 (ptr, ...) @printf(ptr %p, i32 1, double 2.000000e+00)
        tail call fastcc void @quick(i8 1)
        call void %p(ptr @quick, i8 3)
        %1 = musttail call i64 %p(ptr %p)
        ret i64 %1",
    );
}

#[ir_test]
fn an_intrinsic_gets_the_overload_that_fits(world: &IrWorld) {
    let f = ir!(world, fn f(n: i16, x: f32, v: <4 x i32>, p: ptr, size: i64) {
        @llvm.smax(0, n); @llvm.ctlz(n, false); @llvm.powi(x, 3); @llvm.vector.reduce.add(v);
        extractvalue(@llvm.sadd.with.overflow(n, 1), 1);
        @llvm.memset(p, 0, size, false); @llvm.memcpy(p, p, 16i64, false);
        let rounded: i64 = @llvm.lround(x);
        @llvm.fptosi.sat.i8.f32(x); @llvm.is.fpclass(x, 3); @llvm.assume(n > 0); @llvm.expect(n, 1);
        @llvm.sadd.with.overflow(v, v); @llvm.is.fpclass(sitofp(v, <4 x f32>), 3);
    });
    assert_code(f.function(), "
        %0 = call i16 @llvm.smax.i16(i16 0, i16 %n)
        %1 = call i16 @llvm.ctlz.i16(i16 %n, i1 false)
        %2 = call float @llvm.powi.f32.i32(float %x, i32 3)
        %3 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %v)
        %4 = call { i16, i1 } @llvm.sadd.with.overflow.i16(i16 %n, i16 1)
        %5 = extractvalue { i16, i1 } %4, 1
        call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %size, i1 false)
        call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 16, i1 false)
        %rounded = call i64 @llvm.lround.i64.f32(float %x)
        %6 = call i8 @llvm.fptosi.sat.i8.f32(float %x)
        %7 = call i1 @llvm.is.fpclass.f32(float %x, i32 3)
        %8 = icmp sgt i16 %n, 0
        call void @llvm.assume(i1 %8)
        %9 = call i16 @llvm.expect.i16(i16 %n, i16 1)
        %10 = call { <4 x i32>, <4 x i1> } @llvm.sadd.with.overflow.v4i32(<4 x i32> %v, <4 x i32> %v)
        %11 = sitofp <4 x i32> %v to <4 x float>
        %12 = call <4 x i1> @llvm.is.fpclass.v4f32(<4 x float> %11, i32 3)");
}
