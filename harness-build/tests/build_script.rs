//! What a user's build script prints. `tests/cpp` in the checkout calls what it builds.

use std::path::Path;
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
        ir_harness_build::cpp("my c++/own.rs").file("my c++/other.cpp").compile();
    }
}

fn package_with(declarations: &str) -> tempfile::TempDir {
    let package = tempfile::tempdir().unwrap();
    let folder = package.path().join("my c++");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("own.rs"), declarations).unwrap();
    fs::write(folder.join("own.h"), "#include \"inner é.h\"").unwrap();
    fs::write(folder.join("inner é.h"), HEADER).unwrap();
    fs::write(folder.join("other.cpp"), "#include \"other.h\"").unwrap();
    fs::write(folder.join("other.h"), "").unwrap();
    package
}

fn output_for(declarations: &str) -> String {
    run_script(package_with(declarations).path())
}

/// Runs the script as Cargo would.
fn run_script(package: &Path) -> String {
    let target = format!("{}-unknown-linux-gnu", env::consts::ARCH);
    let output = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "--quiet"])
        .current_dir(package)
        .envs([("TARGET", &target), ("HOST", &target)])
        .envs([("RUNS_AS_BUILD_SCRIPT", "1"), ("OPT_LEVEL", "0"), ("DEBUG", "false")])
        .env("CARGO_MANIFEST_DIR", package)
        .env("OUT_DIR", package.join("out"))
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn each_input_is_watched_and_rebuilds_only_what_it_reaches() {
    let package = package_with("\u{feff}include!(\"own.h\");\r\nfn wide(x: i32) -> i64;");
    let edit = |file, text| fs::write(package.path().join("my c++").join(file), text).unwrap();
    let object_times = || -> Vec<_> {
        let files = fs::read_dir(package.path().join("out/ir-harness/own")).unwrap().flatten();
        let objects = files.filter(|file| file.path().extension().is_some_and(|it| it == "o"));
        objects.map(|object| object.metadata().unwrap().modified().unwrap()).collect()
    };
    let build = || {
        let before = if package.path().join("out").exists() { object_times() } else { Vec::new() };
        let output = run_script(package.path());
        assert!(!output.contains("cargo::error"), "{output}");
        let watched: Vec<&str> = output
            .lines()
            .filter_map(|it| it.strip_prefix("cargo::rerun-if-changed=my c++/"))
            .collect();
        assert_eq!(watched, ["inner é.h", "other.cpp", "other.h", "own.h", "own.rs"], "{output}");
        object_times().iter().filter(|time| !before.contains(time)).count()
    };
    assert_eq!(build(), 2);
    assert_eq!(build(), 0);
    edit("other.h", "int changed;");
    assert_eq!(build(), 1);
    edit("inner é.h", "#error the header was read again");
    assert!(run_script(package.path()).contains("the header was read again"));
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
