//! Ours and its peer in turn, on the same work. `just bench [NAME...]` runs it.

#[path = "../tests/common/mod.rs"]
mod common;
mod peers;

use ir_harness::Result;

type Benchmark = fn() -> Result;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("unit", peers::unit_test::compare),
    ("tests", peers::workers::compare_tests),
    ("cases", peers::workers::compare_cases),
    ("fuzz", peers::fuzzing::compare_cases),
    ("execute", peers::fuzzing::compare_execution),
    ("front", peers::front_ends::compare),
    ("interpret", peers::interpreter::compare_programs),
    ("shapes", peers::interpreter::compare_shapes),
    ("refine", peers::refinement::time_corpus),
    ("shrink", peers::fuzzing::compare_shrinking),
    ("programs", peers::programs::time_programs),
    ("mutants", peers::programs::compare_mutants),
    ("reduce", peers::programs::compare_reduction),
    ("eh", peers::eh_cleanup::compare),
    ("lit", peers::compare_lit),
    ("properties", peers::fuzzing::time_properties),
    ("passes", peers::passes::compare),
    ("growth", peers::growth::time_all),
    ("edit", peers::user_crate::compare_edits),
    ("build", peers::user_crate::time_clean_build),
];

fn main() -> Result {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) =
        wanted.iter().find(|name| BENCHMARKS.iter().all(|(known, _)| known != name))
    {
        let names = BENCHMARKS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        return Err(ir_harness::Error::new(format!(
            "no benchmark is called `{unknown}`; there are: {names}"
        )));
    }
    println!("{} build", if cfg!(debug_assertions) { "unoptimised" } else { "release" });
    let chosen = BENCHMARKS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name));
    chosen.map(|(_, run)| run).try_for_each(|run| run())
}
