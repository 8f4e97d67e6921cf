//! The output compiles if the input did, and keeps its protections. Otherwise it is refused.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::workshop::Workshop;
use crate::{cleanup, function, instrumented, parsed};

const X86: &str = "x86_64-linux-gnu";

fn module(triple: &str, attributes: &str, body: &str) -> String {
    let function = function(attributes, &format!("%p = load ptr, ptr @_ZTIi  {body}  ret void"));
    format!(
        "target triple = \"{triple}\"
         declare token @llvm.experimental.convergence.anchor()
         declare token @llvm.call.preallocated.setup(i32)
         declare ptr @llvm.call.preallocated.arg(token, i32)
         declare void @forbidden() \"dontcall-error\"
         {function}"
    )
}

#[rstest]
#[case::kcfi(X86, "", r#"call void %p() ["kcfi"(i32 1)]"#, "lose the check")]
#[case::notrack(X86, "", "call void %p() nocf_check", "`notrack`")]
#[case::convergence(
    X86,
    "convergent",
    r#"%t = call token @llvm.experimental.convergence.anchor()
       call void @g() convergent ["convergencectrl"(token %t)]"#,
    "`convergencectrl` bundle"
)]
#[case::preallocated(
    "i686-pc-windows-msvc",
    "",
    r#"%t = call token @llvm.call.preallocated.setup(i32 1)
       %a = call ptr @llvm.call.preallocated.arg(token %t, i32 0) preallocated(i32)
       call void %p(ptr preallocated(i32) %a) ["preallocated"(token %t)]"#,
    "`preallocated` bundle"
)]
#[case::stack_protector(
    "x86_64-pc-windows-msvc",
    "sspstrong",
    "%a = alloca [64 x i8]  call void %p(ptr %a)",
    "stack protector"
)]
#[case::forbidden_call(X86, "", "call void @forbidden()", "stop the build")]
#[case::statepoints(X86, r#"gc "statepoint-example""#, "call void @g()", "its collector")]
#[case::coreclr(X86, r#"gc "coreclr""#, "call void @g()", "its collector")]
#[case::bpf("bpfel", "", "call void @g()", "compile a pad for `bpfel`")]
#[case::funclets_on_linux(X86, crate::MSVC, "call void @g()", "another model")]
#[case::landing_pads_on_msvc("i686-pc-windows-msvc", crate::CXX, "call void @g()", "another model")]
fn is_refused_unless_nothing_throws(
    #[case] triple: &str,
    #[case] attributes: &str,
    #[case] body: &str,
    #[case] reason: &str,
) -> Result {
    let world = parsed(&module(triple, attributes, body));
    let before = world.to_string();
    assert_contains(error_of(world.run(cleanup())), reason);
    assert_eq!(world.to_string(), before);
    instrumented(&module(triple, &format!("nounwind {attributes}"), body))
        .filecheck("CHECK: call void @enter\nCHECK-NOT: invoke")
}

#[rstest]
#[case::no_pointer(crate::CXX, "{i32, i32} catch ptr @_ZTIi", "", "cannot be resumed")]
#[case::new_pad(crate::CXX, "{i64, i8} cleanup", "call void @g()", "cannot be resumed")]
#[case::third_field(crate::CXX, "{ptr, i32, i32} catch ptr @_ZTIi", "", "cannot be resumed")]
#[case::under_msvc(crate::MSVC, "{ptr, i32} catch ptr null", "", "only funclets")]
#[case::null_in_filter(
    crate::CXX,
    "{ptr, i32} filter [2 x ptr] [ptr @_ZTIi, ptr null]",
    "",
    "lists `null`"
)]
fn a_pad_that_would_not_compile_is_refused(
    #[case] personality: &str,
    #[case] pad: &str,
    #[case] rest: &str,
    #[case] reason: &str,
) {
    let body = format!(
        "invoke void @g() to label %ok unwind label %pad
         pad: landingpad {pad}  unreachable
         ok: {rest}"
    );
    assert_contains(error_of(parsed(&module(X86, personality, &body)).run(cleanup())), reason);
}

#[test]
fn a_target_without_calls_is_refused() {
    let world = parsed("target triple = \"r600--\"  define void @f() nounwind { ret void }");
    assert_contains(error_of(world.run(cleanup())), "cannot compile a call");
}

#[rstest]
fn other_collectors_compile(#[values("shadow-stack", "erlang", "ocaml")] name: &str) -> Result {
    let world = instrumented(&module(X86, &format!("gc \"{name}\""), "call void @g()"));
    Workshop::new()?.object(&world, "").map(drop)
}

#[rstest]
#[case::landing_pads(X86, "%a = alloca [64 x i8]  call void %p(ptr %a)", true)]
#[case::nothing_to_protect("x86_64-pc-windows-msvc", "call void %p()", false)]
fn a_stack_protector_is_otherwise_no_obstacle(
    #[case] triple: &str,
    #[case] body: &str,
    #[case] is_protected: bool,
) -> Result {
    let (workshop, world) = (Workshop::new()?, instrumented(&module(triple, "sspstrong", body)));
    let assembly = std::fs::read_to_string(workshop.object(&world, "")?)?;
    assert_eq!(assembly.contains("__stack_chk_fail"), is_protected);
    Ok(())
}

#[test]
fn statepoints_that_are_lowered_compile() -> Result {
    let world = parsed(&module(X86, r#"gc "statepoint-example""#, "call void @g()"));
    world.run("rewrite-statepoints-for-gc")?;
    world.run(cleanup())?;
    world.filecheck("CHECK: invoke token {{.*}}gc.statepoint")?;
    Workshop::new()?.object(&world, "").map(drop)
}

/// One triple for each of LLVM's code generators, and for each model of exceptions.
const TRIPLES: &str = "
    aarch64-linux-gnu arm64-apple-macosx aarch64-pc-windows-msvc aarch64-w64-windows-gnu
    amdgcn-amd-amdhsa armv7-linux-gnueabihf armv7-apple-ios armv7k-apple-watchos
    thumbv7-pc-windows-msvc avr bpfel hexagon lanai loongarch64-linux m68k-linux mips-linux-gnu
    msp430 nvptx64-nvidia-cuda powerpc64le-linux powerpc64-ibm-aix riscv64-linux sparc-linux
    s390x-linux s390x-ibm-zos ve-linux wasm32-unknown-unknown wasm32-unknown-emscripten
    i686-pc-windows-msvc i686-w64-windows-gnu x86_64-pc-cygwin x86_64-pc-windows-msvc-elf
    x86_64-unknown-uefi x86_64-sie-ps5 xcore xtensa spirv64";

#[test]
fn each_target_compiles_the_output_or_is_refused() -> Result {
    let (workshop, mut compiled) = (Workshop::new()?, 0);
    for triple in TRIPLES.split_whitespace() {
        for pass in [cleanup(), cleanup().with_return_address()] {
            let world = IrWorld::new();
            // This LLVM may be built without the target.
            if world.set_triple(triple).is_err() {
                continue;
            }
            world.parse("declare void @g()  define void @f() { call void @g()  ret void }")?;
            let input = world.to_string();
            match world.run(pass) {
                Ok(_) if workshop.compiles(&world.to_string())? => compiled += 1,
                Ok(_) => assert!(!workshop.compiles(&input)?, "{triple}:\n{world}"),
                Err(error) => assert_contains(error.to_string(), "cannot instrument `@f`"),
            }
        }
    }
    assert!(compiled >= 10, "{compiled}");
    Ok(())
}
