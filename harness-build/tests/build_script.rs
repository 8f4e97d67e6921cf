//! What a user's build script prints. `tests/cpp` in the checkout calls what it builds.

use std::process::Command;
use std::{env, fs};

const HEADER: &str = r#"
#include "llvm/Analysis/ScalarEvolution.h"
using namespace llvm;
int64_t wide(int32_t);
bool flag(bool);
const SCEV *expr(ScalarEvolution &, const SCEV *);
Value *value(Instruction &);
std::optional<unsigned> maybe();
std::vector<unsigned> many();
struct Thing { explicit Thing(LoopInfo &); int get(); };
"#;

#[test]
#[ignore = "the other tests run it"]
fn build_script() {
    if env::var_os("RUNS_AS_BUILD_SCRIPT").is_some() {
        ir_harness_build::cpp("my c++/own.rs").compile();
    }
}

/// Runs the script as Cargo would, on these declarations.
fn output_for(declarations: &str) -> String {
    let package = tempfile::tempdir().unwrap();
    let folder = package.path().join("my c++");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("own.rs"), declarations).unwrap();
    fs::write(folder.join("own.h"), "#include \"inner é.h\"").unwrap();
    fs::write(folder.join("inner é.h"), HEADER).unwrap();
    let target = format!("{}-unknown-linux-gnu", env::consts::ARCH);
    let output = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "--quiet"])
        .current_dir(&package)
        .envs([("TARGET", &target), ("HOST", &target)])
        .envs([("RUNS_AS_BUILD_SCRIPT", "1"), ("OPT_LEVEL", "0"), ("DEBUG", "false")])
        .env("CARGO_MANIFEST_DIR", package.path())
        .env("OUT_DIR", package.path().join("out"))
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn cargo_watches_the_declarations_and_each_header() {
    let output = output_for("\u{feff}include!(\"own.h\");\r\nfn wide(x: i32) -> i64;");
    let mut watched: Vec<&str> =
        output.lines().filter_map(|line| line.strip_prefix("cargo::rerun-if-changed=")).collect();
    watched.sort();
    assert_eq!(watched, ["my c++/inner é.h", "my c++/own.h", "my c++/own.rs"], "{output}");
    assert!(!output.contains("cargo::error"), "{output}");
}

#[test]
fn each_declaration_that_does_not_fit_the_cpp_is_an_error_at_its_line() {
    let declarations = r#"include!("own.h");
        fn wide(x: i16) -> i64;
        #[cxx_name = "wide"] fn wrong_narrowed_argument(x: i64) -> i64;
        #[cxx_name = "wide"] fn wrong_sign_of_argument(x: u32) -> i64;
        #[cxx_name = "wide"] fn wrong_narrowed_result(x: i32) -> i32;
        #[cxx_name = "wide"] fn wrong_sign_of_result(x: i32) -> u64;
        #[cxx_name = "wide"] fn wrong_float(x: i32) -> f64;
        #[cxx_name = "wide"] fn wrong_arity() -> i64;
        #[cxx_name = "wide"] fn wrong_option(x: i32) -> Option<i64>;
        fn flag(x: bool) -> bool;
        #[cxx_name = "flag"] fn wrong_pointer_as_flag(x: SCEV) -> bool;
        #[cxx_name = "flag"] fn wrong_number_as_flag(x: u8) -> bool;
        fn expr(_: ScalarEvolution, x: SCEVAddRecExpr) -> SCEV;
        #[cxx_name = "expr"] fn wrong_analysis(_: LoopInfo, x: SCEV) -> SCEV;
        #[cxx_name = "expr"] fn wrong_loop(_: ScalarEvolution, x: Loop) -> SCEV;
        #[cxx_name = "expr"] fn wrong_subclass(_: ScalarEvolution, x: SCEV) -> SCEVConstant;
        #[cxx_name = "expr"] fn wrong_pointer_result(_: ScalarEvolution, x: SCEV) -> bool;
        fn value(x: LoadInst) -> Value;
        #[cxx_name = "value"] fn wrong_base_class(x: Value) -> Value;
        #[cxx_name = "value"] fn wrong_null_reference(x: Option<Instruction>) -> Value;
        fn maybe() -> Option<u32>;
        #[cxx_name = "maybe"] fn wrong_without_option() -> u32;
        fn many() -> Vec<u64>;
        #[cxx_name = "many"] fn wrong_element() -> Vec<u8>;
        fn wrong_name();
        impl Thing {
            fn new(_: LoopInfo) -> Self;
            #[cxx_name = "new"] fn wrong_constructor(_: DominatorTree) -> Self;
            #[cxx_name = "get"] fn wrong_static() -> i32;
            #[cxx_name = "get"] fn wrong_object(self) -> Self;
        }"#;
    let output = output_for(declarations);
    for (line, number) in declarations.lines().zip(1..) {
        let is_blamed = output.contains(&format!("my c++/own.rs:{number}:"));
        assert_eq!(is_blamed, line.contains("wrong"), "line {number}: {line}\n{output}");
    }
    assert!(output.contains("cargo::error=the C++ of `my c++/own.rs` did not compile"));
}

#[test]
fn a_mistake_in_the_declarations_says_where_and_what_to_do() {
    for (declarations, expected) in [
        ("\nfn f(x: Instr);", "2:9: `Instr` cannot cross here"),
        ("fn f(x: *const SCEV);", "1:9: expected `T`, `Option<T>`, `&[T]` or `Vec<T>`"),
        ("fn f() -> Vec<Option<SCEV>>;", "1:11: expected `T`"),
        ("fn f(_: SCEV);", "1:6: the test passes this argument, so give it a name"),
        ("fn f(x: Option<i32>);", "1:6: only a value, an expression or a loop can be"),
        ("fn f(x: &[&str]);", "1:6: a list of arguments holds"),
        ("fn f() -> Vec<A>; impl A {}", "1:11: a list of results holds"),
        ("fn f(_: raw_ostream);", "1:4: what a `raw_ostream` is given is the result"),
        ("fn f(); fn f();", "1:12: `f` is declared twice"),
        ("fn f(self);", "1:4: a function with `self` belongs in an `impl`"),
        ("impl A { fn new(); }", "1:13: `new` is the constructor"),
        ("impl A {} impl A {}", "1:16: `A` has an `impl` already"),
        ("use llvm::Loop;", "1:15: `use` opens a whole namespace"),
        ("#[inline] fn f();", "1:1: expected `#[cxx_name"),
        ("struct A;", "1:1: expected `fn`, `impl`, `use` or `include!`"),
    ] {
        let output = output_for(declarations);
        assert!(output.contains(&format!("cargo::error=my c++/own.rs:{expected}")), "{output}");
    }
}
