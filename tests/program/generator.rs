use ir_harness::prelude::*;

use crate::common::{assert_contains, panic_of};
use crate::{assert_valid, instruction_count};

const OFTEN: &[&str] = &[
    " sdiv ",
    " urem ",
    " shl ",
    " ashr ",
    " select ",
    " zext ",
    " trunc ",
    " fadd ",
    " fcmp ",
    " phi ",
    " nsw ",
    " nuw ",
    " exact ",
    " inbounds ",
    " volatile ",
    " alloca ",
    " global ",
    " switch ",
    " invoke ",
    " landingpad ",
    " resume ",
    " freeze ",
    " shufflevector ",
    " extractvalue ",
    " i8 ",
    " i16 ",
    " i64 ",
    " double ",
    " x i32>",
    "[8 x ",
    "@llvm.memcpy",
    "@llvm.memset",
    "@llvm.umin",
    " noundef ",
    " internal ",
];

const SOMETIMES: &[&str] = &[
    " indirectbr ",
    " callbr ",
    " i33 ",
    " i128 ",
    " half ",
    " bitcast ",
    " sitofp ",
    " atomicrmw ",
    " undef",
    " disjoint ",
    " nnan ",
    "ptr noalias %",
    " musttail ",
    " filter ",
    "@llvm.memmove",
    "@llvm.assume",
    "@llvm.lifetime.end",
    ".with.overflow",
    "!range",
    "@memcmp(",
    "@strlen(",
    "@malloc(",
    "@llvm.masked.load",
    "@f.twin(",
    "\"E-",
];

#[test]
fn every_feature_is_reached() {
    let samples: Vec<Program> = (0..3000).map(|seed| programs().sample(seed)).collect();
    samples.iter().for_each(assert_valid);
    for (features, least) in [(OFTEN, 60), (SOMETIMES, 3)] {
        for feature in features {
            let count = samples.iter().filter(|program| program.text().contains(feature)).count();
            assert!(count >= least, "only {count} programs have `{feature}`");
        }
    }
    assert!(!samples.iter().any(|program| program.text().contains("cleanuppad")));
}

#[test]
fn funclets_are_on_request() {
    let samples: Vec<Program> =
        (0..300).map(|seed| programs().with_funclets().sample(seed)).collect();
    samples.iter().for_each(assert_valid);
    let count = |word| samples.iter().filter(|program| program.text().contains(word)).count();
    assert!(count("catchswitch") > 30 && count("cleanuppad") > 30 && count("landingpad") == 0);
}

#[rstest]
#[case("instcombine<no-verify-fixpoint>", 80)]
#[case("instsimplify", 50)]
#[case("early-cse", 50)]
#[case("simplifycfg", 35)]
#[case("sroa", 10)]
#[case("dse", 10)]
#[case("memcpyopt", 2)]
#[case("correlated-propagation", 30)]
#[case("jump-threading", 12)]
fn passes_find_what_they_rewrite(#[case] pipeline: &str, #[case] least_percent: usize) {
    let is_changed = |seed: &u64| {
        let world = IrWorld::new();
        programs().sample(*seed).build(&world).unwrap();
        world.expect_change(pipeline).is_ok()
    };
    let percent = (0..200).filter(is_changed).count() / 2;
    assert!(percent >= least_percent, "`{pipeline}` changes {percent}% of programs");
}

#[test]
fn a_seed_gives_one_program() {
    for seed in 0..100 {
        // The second is made at other addresses.
        let again = std::thread::spawn(move || programs().sample(seed).mutant(seed));
        assert_eq!(programs().sample(seed).mutant(seed), again.join().unwrap());
    }
    assert_ne!(programs().sample(1), programs().sample(2));
}

#[test]
fn size_can_be_set() {
    assert!(instruction_count(&programs().size(300..=300).sample(1)) > 900);
    assert_contains(panic_of(|| programs().size(1..=1_000_000)), "ends at 2000 or less");
}

#[test]
fn a_program_prints_as_text_and_as_rust() -> Result {
    let program: Program = "@text = constant [2 x i8] c\"#a\"".parse()?;
    assert_eq!(program.to_string().parse::<Program>()?, program);
    assert_eq!(
        format!("{program:?}"),
        "r##\"\n@text = constant [2 x i8] c\"#a\"\n\"##.parse::<Program>()?"
    );
    assert!("define void @f() {\n  ret i32 0\n}".parse::<Program>().is_err());
    Ok(())
}
