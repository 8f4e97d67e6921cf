//! Each opcode and intrinsic at boundary values: against the JIT, and with and without short cuts.

use std::collections::BTreeSet;

use ir_harness::prelude::*;
use ir_harness::proptest::prelude::RngExt;
use ir_harness::proptest::test_runner::{RngAlgorithm, TestRng};

/// Room for the largest operand.
type Operand = [u128; 4];

/// Instructions that make `%r` from `%a`, `%b` and `%c`, which have one type.
struct Operation {
    operands: String,
    result: String,
    code: String,
}

fn operation(operands: &str, result: &str, code: impl AsRef<str>) -> Operation {
    let code = code.as_ref().replace('T', operands).replace('R', result).replace(';', "\n");
    Operation { operands: operands.to_owned(), result: result.to_owned(), code }
}

/// `extra` are further arguments, after the first `arity` of the operands.
fn intrinsic(operands: &str, result: &str, name: &str, arity: usize, extra: &str) -> Operation {
    let arguments = ["T %a", "T %b", "T %c"][..arity].join(", ");
    operation(operands, result, format!("%r = call R @llvm.{name}({arguments}{extra})"))
}

/// How many lanes a type has, and the type of each.
fn lanes(ty: &str) -> (usize, &str) {
    match ty.strip_prefix('<').and_then(|it| it.strip_suffix('>')?.split_once(" x ")) {
        Some((count, lane)) => (count.parse().unwrap(), lane),
        None => (1, ty),
    }
}

fn with_lane(ty: &str, lane: &str) -> String {
    if ty.starts_with('<') { format!("<{} x {lane}>", lanes(ty).0) } else { lane.to_owned() }
}

/// The bits of a float's exponent and of the rest but its sign.
fn float_fields(lane: &str) -> Option<(u32, u32)> {
    Some(match lane {
        "half" => (5, 10),
        "bfloat" => (8, 7),
        "float" => (8, 23),
        "double" => (11, 52),
        "x86_fp80" => (15, 64),
        "fp128" => (15, 112),
        _ => return None,
    })
}

fn width(lane: &str) -> u32 {
    float_fields(lane)
        .map_or_else(|| lane[1..].parse().unwrap(), |(exponent, rest)| 1 + exponent + rest)
}

fn boundary_int(width: u32, random: &mut TestRng) -> u128 {
    let near: [u128; 5] =
        [0, 1 << (width - 1), 1 << random.random_range(0..width), width.into(), random.random()];
    near[random.random_range(0..near.len())].wrapping_add_signed(random.random_range(-2..=2))
        & u128::MAX >> (128 - width)
}

/// Never a signalling NaN, which LLVM lets an operation treat in several ways.
fn boundary_float(exponent_bits: u32, rest: u32, random: &mut TestRng) -> u128 {
    let (top, has_leading_bit) = ((1 << exponent_bits) - 1, rest == 64);
    let near_one = |distance: u128| (top / 2 + distance).min(top);
    let exponents = [
        0,
        1,
        top / 2 - 1,
        near_one(0),
        near_one(1),
        near_one(7),
        near_one(31),
        near_one(63),
        top - 1,
        top,
    ];
    let exponent = exponents[random.random_range(0..exponents.len())];
    let fraction_bits = rest - u32::from(has_leading_bit);
    let mut fraction = boundary_int(fraction_bits, random);
    if exponent == top && fraction != 0 {
        fraction |= 1 << (fraction_bits - 1);
    }
    let leading = u128::from(has_leading_bit && exponent != 0) << 63;
    (u128::from(random.random::<bool>()) << exponent_bits | exponent) << rest | leading | fraction
}

fn boundary_operand(ty: &str, random: &mut TestRng) -> Operand {
    let ((count, lane), mut operand) = (lanes(ty), Operand::default());
    let piece = width(lane).min(128);
    for start in (0..count as u32 * width(lane)).step_by(piece as usize) {
        let bits = match float_fields(lane) {
            Some((exponent, rest)) => boundary_float(exponent, rest, random),
            None => boundary_int(piece, random),
        };
        operand[start as usize / 128] |= bits << (start % 128);
    }
    operand
}

/// Stores the result as whole bytes, with each NaN replaced, since its bits are a free choice.
fn function(number: usize, Operation { operands, result, code }: &Operation) -> String {
    // LLVM gives an intrinsic its right suffix, but each type needs a name of its own until then.
    let code = if code.contains("@llvm.") {
        code.replacen('(', &format!(".n{number}("), 1)
    } else {
        code.clone()
    };
    let (count, lane) = lanes(result);
    let (bits, conditions) = (count as u32 * width(lane), with_lane(result, "i1"));
    let settled = match float_fields(lane) {
        Some(_) => format!("%nan = fcmp uno {result} %r, %r\n%bits = bitcast {result} %r to {0}
            %s = select {conditions} %nan, {0} zeroinitializer, {0} %bits\n%t = bitcast {0} %s to i{bits}", with_lane(result, &format!("i{}", width(lane)))),
        None => format!("%t = bitcast {result} %r to i{bits}"),
    };
    let whole = lanes(operands).0 as u32 * width(lanes(operands).1);
    let load = |name| {
        format!("%{name}0 = load i512, ptr %{name}p, align 1\n%{name}1 = trunc i512 %{name}0 to i{whole}
        %{name} = bitcast i{whole} %{name}1 to {operands}\n")
    };
    format!(
        "define void @f{number}(ptr %ap, ptr %bp, ptr %cp, ptr %out) {{
           {}{}{}{code}\n{settled}
           %wide = zext i{bits} %t to i512
           store i512 %wide, ptr %out, align 1
           ret void
         }}\n",
        load("a"),
        load("b"),
        load("c"),
    )
}

/// `OPERATION_INPUTS` says how many inputs each gets.
fn compare(operations: Vec<Operation>) -> Result {
    let inputs = std::env::var("OPERATION_INPUTS").map_or(12, |count| count.parse().unwrap());
    let world = IrWorld::new();
    let functions: String =
        operations.iter().enumerate().map(|(number, it)| function(number, it)).collect();
    world.parse(crate::boundary::with_declarations(&functions))?;
    let (jit, mut differences) = (world.jit().compile()?, BTreeSet::new());
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for (number, Operation { operands, code, .. }) in operations.iter().enumerate() {
        let (name, mut compared) = (format!("f{number}"), 0);
        let watched = world.function(&name)?.value("r")?;
        for attempt in 0.. {
            if attempt >= inputs && compared > 0 {
                break;
            }
            assert!(attempt < inputs + 2000, "`{code}` is never defined");
            let [a, b, c] = [(); 3].map(|()| boundary_operand(operands, &mut random));
            let outcome = |interpreter: ir_harness::interpret::Interpreter| {
                let mut out = Operand::default();
                interpreter
                    .call((&a, &b, &c, &mut out))
                    .map(|_| out)
                    .map_err(|error| (error.kind(), error.to_string()))
            };
            let ours = outcome(world.interpret(&name));
            assert_eq!(
                ours,
                outcome(world.interpret(&name).watch(watched)),
                "`{code}` on {a:x?}, {b:x?}, {c:x?}"
            );
            let ours = match ours {
                Ok(ours) => ours,
                Err((ir_harness::ErrorKind::Fault, _)) => continue,
                Err((_, refusal)) => panic!("{refusal}"),
            };
            let mut native = Operand::default();
            jit.call::<()>(&name, (&a, &b, &c, &mut native))?;
            compared += 1;
            if ours != native {
                differences.insert(format!(
                    "`{code}` on {a:x?}, {b:x?}, {c:x?}: {ours:x?}, and natively {native:x?}"
                ));
                break;
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.into_iter().collect::<Vec<_>>().join("\n"));
    Ok(())
}

#[rstest]
fn integers(
    #[values("i1", "i8", "i13", "i32", "i64", "i128", "i256", "<4 x i16>")] ty: &str,
) -> Result {
    let (bits, truth, mut all) = (width(lanes(ty).1), with_lane(ty, "i1"), Vec::new());
    let opcodes = "add,add nsw,add nuw,sub,sub nsw,sub nuw,mul,mul nsw,mul nuw,udiv,udiv exact,sdiv,sdiv exact,urem,srem,and,or,or disjoint,xor";
    all.extend(
        opcodes.split(',').map(|opcode| operation(ty, ty, format!("%r = {opcode} T %a, %b"))),
    );
    // Most boundary values are too large to shift by.
    let count = format!(
        "%n = trunc T %b to {0}; %k = zext {0} %n to T;",
        with_lane(ty, &format!("i{}", bits.ilog2() + 1))
    );
    let count = if bits == 1 { "%k = or T %b, %b;" } else { &count };
    let shifts = "shl,shl nsw,shl nuw,lshr,lshr exact,ashr,ashr exact";
    all.extend(
        shifts
            .split(',')
            .map(|opcode| operation(ty, ty, format!("{count} %r = {opcode} T %a, %k"))),
    );
    all.extend(["sshl", "ushl"].map(|name| {
        operation(ty, ty, format!("{count} %r = call T @llvm.{name}.sat(T %a, T %k)"))
    }));
    let predicates = "eq ne ult ule ugt uge slt sle sgt sge".split(' ');
    all.extend(
        predicates
            .map(|predicate| operation(ty, &truth, format!("%r = icmp {predicate} T %a, %b"))),
    );
    all.push(operation(
        ty,
        ty,
        "%k = icmp slt T %a, %b; %r = select U %k, T %b, T %c".replace('U', &truth),
    ));
    all.extend(
        (ir_harness::LLVM_MAJOR >= 22 && bits <= 64).then(|| intrinsic(ty, ty, "clmul", 2, "")),
    );
    let wider = with_lane(ty, &format!("i{}", bits + 7));
    all.extend(
        ["zext", "sext"].map(|cast| operation(ty, &wider, format!("%r = {cast} T %a to R"))),
    );
    all.extend(
        (bits > 1).then(|| {
            operation(ty, &with_lane(ty, &format!("i{}", bits / 2)), "%r = trunc T %a to R")
        }),
    );
    for float in ["float", "double"].map(|lane| with_lane(ty, lane)).iter().filter(|_| bits <= 128)
    {
        all.extend(
            ["sitofp", "uitofp"].map(|cast| operation(ty, float, format!("%r = {cast} T %a to R"))),
        );
    }
    let binary = "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat".split(' ');
    all.extend(binary.map(|name| intrinsic(ty, ty, name, 2, "")));
    if ir_harness::LLVM_MAJOR >= 19 {
        all.extend(["scmp", "ucmp"].map(|name| intrinsic(ty, &with_lane(ty, "i8"), name, 2, "")));
    }
    all.extend(["abs", "ctlz", "cttz"].map(|name| intrinsic(ty, ty, name, 1, ", i1 false")));
    all.extend(["ctpop", "bitreverse"].map(|name| intrinsic(ty, ty, name, 1, "")));
    all.extend(bits.is_multiple_of(16).then(|| intrinsic(ty, ty, "bswap", 1, "")));
    all.extend(["fshl", "fshr"].map(|name| intrinsic(ty, ty, name, 3, "")));
    if (8..=32).contains(&bits) {
        all.extend(
            ["smul.fix.sat", "umul.fix.sat"].map(|name| intrinsic(ty, ty, name, 2, ", i32 3")),
        );
        all.extend(
            ["sdiv.fix.sat", "udiv.fix.sat"].map(|name| intrinsic(ty, ty, name, 2, ", i32 3")),
        );
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        let call = format!(
            "%p = call {{ T, {truth} }} @llvm.{name}.with.overflow(T %a, T %b); %r = extractvalue {{ T, {truth} }} %p,"
        );
        all.extend([
            operation(ty, ty, format!("{call} 0")),
            operation(ty, &truth, format!("{call} 1")),
        ]);
    }
    if ty.starts_with('<') {
        let reductions = "add mul and or xor smax smin umax umin".split(' ');
        all.extend(
            reductions
                .map(|name| intrinsic(ty, lanes(ty).1, &format!("vector.reduce.{name}"), 1, "")),
        );
        all.push(operation(
            ty,
            ty,
            "%r = shufflevector T %a, T %b, <4 x i32> <i32 7, i32 0, i32 4, i32 2>",
        ));
        all.extend(lane_moves(ty));
        all.push(operation(ty, "<16 x i4>", "%r = bitcast T %a to R"));
    } else if matches!(bits, 8 | 32 | 64) {
        for name in "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap".split(' ')
        {
            all.push(operation(ty, ty, format!("%m = alloca T, align 8; store T %a, ptr %m; atomicrmw {name} ptr %m, T %b seq_cst; %r = load T, ptr %m")));
        }
    }
    compare(all)
}

/// Of a vector of four lanes.
fn lane_moves(ty: &str) -> Vec<Operation> {
    let mut codes = Vec::new();
    if ir_harness::LLVM_MAJOR >= 20 {
        codes.extend([
            "%r = call T @llvm.vector.reverse(T %a)",
            "%r = call T @llvm.experimental.vector.compress(T %a, <4 x i1> %k, T %c)",
            "call void @llvm.masked.compressstore(T %a, ptr %m, <4 x i1> %k); %r = load T, ptr %m",
            "%r = call T @llvm.masked.expandload(ptr %m, <4 x i1> %k, T %a)",
        ]);
    }
    if ir_harness::LLVM_MAJOR >= 22 {
        codes.extend([
            "%r = call T @llvm.vector.splice.left(T %a, T %b, i32 1)",
            "%r = call T @llvm.vector.splice.right(T %a, T %b, i32 1)",
            "call void @llvm.masked.store(T %a, ptr %m, <4 x i1> %k); %r = load T, ptr %m",
            "%r = call T @llvm.masked.load(ptr %m, <4 x i1> %k, T %a)",
        ]);
    }
    let start = "%k = icmp slt T %a, %b; %m = alloca T; store T %c, ptr %m;";
    codes.into_iter().map(|code| operation(ty, ty, [start, code].concat())).collect()
}

#[rstest]
fn floats(#[values("half", "float", "double", "<2 x float>")] ty: &str) -> Result {
    compare(float_operations(ty))
}

/// LLVM 18 compiles their functions as those of `long double`.
#[test]
#[cfg(not(feature = "llvm18-1"))]
fn quadruple_floats() -> Result {
    compare(float_operations("fp128"))
}

#[test]
#[cfg(target_arch = "x86_64")]
fn extended_floats() -> Result {
    compare(float_operations("x86_fp80"))
}

fn float_operations(ty: &str) -> Vec<Operation> {
    let (lane, truth, mut all) = (lanes(ty).1, with_lane(ty, "i1"), Vec::new());
    all.extend(
        ["fadd", "fsub", "fmul", "fdiv", "frem"]
            .map(|opcode| operation(ty, ty, format!("%r = {opcode} T %a, %b"))),
    );
    all.push(operation(ty, ty, "%r = fneg T %a"));
    let predicates =
        "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ');
    all.extend(
        predicates
            .map(|predicate| operation(ty, &truth, format!("%r = fcmp {predicate} T %a, %b"))),
    );
    for other in ["half", "float", "double", "fp128"].into_iter().filter(|other| *other != lane) {
        let cast = if width(other) < width(lane) { "fptrunc" } else { "fpext" };
        all.push(operation(ty, &with_lane(ty, other), format!("%r = {cast} T %a to R")));
    }
    for int in ["i8", "i32", "i64"].map(|lane| with_lane(ty, lane)) {
        all.extend(
            ["fptosi", "fptoui"].map(|cast| operation(ty, &int, format!("%r = {cast} T %a to R"))),
        );
        all.extend(["fptosi.sat", "fptoui.sat"].map(|name| intrinsic(ty, &int, name, 1, "")));
    }
    let unary = "fabs sqrt floor ceil trunc rint nearbyint round roundeven".split(' ');
    all.extend(unary.map(|name| intrinsic(ty, ty, name, 1, "")));
    all.push(intrinsic(ty, ty, "copysign", 2, ""));
    all.extend(
        (0..10)
            .map(|class| intrinsic(ty, &truth, "is.fpclass", 1, &format!(", i32 {}", 1 << class))),
    );
    // Either zero may be the smaller, and adding zero hides which.
    all.extend(["minnum", "maxnum"].map(|name| {
        operation(
            ty,
            ty,
            format!("%m = call T @llvm.{name}(T %a, T %b); %r = fadd T %m, zeroinitializer"),
        )
    }));
    // Code generation takes `half` through `float`, which rounds twice.
    all.extend((lane != "half").then(|| intrinsic(ty, ty, "fma", 3, "")));
    if matches!(lane, "float" | "double") {
        all.extend(["minimum", "maximum"].map(|name| intrinsic(ty, ty, name, 2, "")));
        all.extend(
            "sin cos exp exp2 log log2 log10".split(' ').map(|name| intrinsic(ty, ty, name, 1, "")),
        );
        all.push(intrinsic(ty, ty, "pow", 2, ""));
        if ir_harness::LLVM_MAJOR >= 20 {
            let unary = "tan asin acos atan sinh cosh tanh".split(' ');
            all.extend(unary.map(|name| intrinsic(ty, ty, name, 1, "")));
            all.push(intrinsic(ty, ty, "atan2", 2, ""));
        }
        // The x86 code of LLVM 20 and 21 gives the wrong operand: -7 as the larger of 2 and -7.
        if ir_harness::LLVM_MAJOR >= 22 {
            all.extend(["minimumnum", "maximumnum"].map(|name| intrinsic(ty, ty, name, 2, "")));
        }
    }
    if matches!(ty, "float" | "double") {
        all.extend(
            [", i32 5", ", i32 -140"].map(|exponent| intrinsic(ty, ty, "ldexp", 1, exponent)),
        );
        all.push(intrinsic(ty, ty, "powi", 1, ", i32 3"));
        // A result that does not fit may be any number.
        let small =
            "%m = frem T %a, 1024.0; %n = fcmp ord T %m, %m; %x = select i1 %n, T %m, T 2.5;";
        all.extend(
            ["lround", "llround", "lrint", "llrint"].map(|name| {
                operation(ty, "i64", format!("{small} %r = call R @llvm.{name}(T %x)"))
            }),
        );
        for name in ["modf", "sincos"].into_iter().filter(|_| ir_harness::LLVM_MAJOR >= 21) {
            let call = format!(
                "%p = call {{ T, T }} @llvm.{name}(T %a); %r = extractvalue {{ T, T }} %p,"
            );
            all.extend([0, 1].map(|part| operation(ty, ty, format!("{call} {part}"))));
        }
        all.push(operation(
            ty,
            ty,
            "%p = call { T, i32 } @llvm.frexp(T %a); %r = extractvalue { T, i32 } %p, 0",
        ));
    } else if ty.starts_with('<') {
        all.extend(["fadd", "fmul"].map(|name| {
            operation(ty, lane, format!("%r = call R @llvm.vector.reduce.{name}(R 1.5, T %a)"))
        }));
    }
    all
}
