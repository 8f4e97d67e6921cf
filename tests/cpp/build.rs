fn main() {
    ir_harness_build::cpp("cpp/probes.rs").flag("-DGREETING=\"hello\"").compile();
}
