//! `bfloat` against LLVM's constant folding, since few machines have the library that its code needs.

use ir_harness::prelude::*;

use crate::boundary::with_declarations;

/// Zeros, the ends of the subnormal and the normal numbers, ties, infinity and a NaN.
const BOUNDARIES: [u16; 12] =
    [0, 0x8000, 1, 0x807f, 0x80, 0x3b80, 0x3f81, 0xc020, 0x4301, 0x7f7f, 0xff80, 0x7fc0];

#[rstest]
#[case("bfloat", "fadd bfloat A, B")]
#[case("bfloat", "fsub bfloat A, B")]
#[case("bfloat", "fmul bfloat A, B")]
#[case("bfloat", "fdiv bfloat A, B")]
#[case("bfloat", "frem bfloat A, B")]
#[case("i1", "fcmp ult bfloat A, B")]
#[case("bfloat", "call bfloat @llvm.fma.bf16(bfloat A, bfloat B, bfloat 0xRBF82)")]
#[case("bfloat", "call bfloat @llvm.maximum.bf16(bfloat A, bfloat B)")]
#[case("bfloat", "call bfloat @llvm.copysign.bf16(bfloat A, bfloat B)")]
#[case("double", "fpext bfloat A to double")]
#[case("i8", "fptosi bfloat A to i8")]
#[case("i8", "call i8 @llvm.fptoui.sat.i8.bf16(bfloat A)")]
#[case("bfloat", "fptrunc float bitcast (i32 W to float) to bfloat")]
#[case("bfloat", "sitofp i32 W to bfloat")]
fn bfloat(#[case] ty: &str, #[case] code: &str) -> Result {
    let world = IrWorld::new();
    let pairs = BOUNDARIES.iter().flat_map(|&a| BOUNDARIES.map(|b| (a, b)));
    let instance = |(a, b): (u16, u16)| {
        let word = |word: &str| match word.trim_end_matches([',', ')']) {
            "A" => word.replace('A', &format!("0xR{a:04X}")),
            "B" => word.replace('B', &format!("0xR{b:04X}")),
            "W" => (i32::from(a) << 16 | i32::from(b)).to_string(),
            _ => word.to_owned(),
        };
        code.split(' ').map(word).collect::<Vec<_>>().join(" ")
    };
    let mut codes: Vec<String> = pairs.map(instance).collect();
    codes.dedup();
    let function =
        |(number, code)| format!("define {ty} @f{number}() {{\n%r = {code}\nret {ty} %r\n}}\n");
    world.parse(with_declarations(&codes.iter().enumerate().map(function).collect::<String>()))?;
    // The bits of a NaN are a free choice.
    let results = || -> Result<Vec<String>> {
        let result =
            |number| Ok(world.interpret(format!("f{number}").as_str()).call(())?.to_string());
        let settled = |text: String| {
            if text.to_lowercase().contains("nan") { "nan".to_owned() } else { text }
        };
        (0..codes.len()).map(|number| result(number).map(settled)).collect()
    };
    let ours = results()?;
    world.run("instsimplify")?;
    assert!(!world.to_string().contains("%r = "), "LLVM did not fold `{code}`");
    for ((code, ours), folded) in codes.iter().zip(ours).zip(results()?) {
        assert_eq!(ours, folded, "`{code}`");
    }
    Ok(())
}
