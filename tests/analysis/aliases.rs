use ir_harness::analysis::ModRef;
use ir_harness::prelude::*;

use crate::common::{assert_contains, llvm_tool, panic_of};
use crate::function_f;

#[ir_test]
fn pointers_bytes_and_calls(world: &IrWorld) {
    let m = ir!(world,
        #[memory(argmem: read)] fn peek(_: ptr);
        fn f(p: *i8, q: ptr, #[noalias] own: ptr) { let later = &p[4]; let call = @peek(p); }
    );
    let aliases = world.aliases(m);
    assert_eq!(aliases.of_pointers(m.p, m.q), Alias::May);
    assert_eq!(aliases.of_pointers(m.p, m.own), Alias::No);
    assert_eq!(aliases.of_bytes((m.p, 4), (m.p, 4)), Alias::Must);
    assert_eq!(aliases.of_bytes((m.p, 4), (m.later, 4)), Alias::No);
    assert_eq!(aliases.of_bytes((m.p, 5), (m.later, 4)), Alias::Partial);
    assert_eq!(aliases.mod_ref(m.call, m.q), ModRef { reads: true, writes: false });
    assert_eq!(aliases.mod_ref(m.call, m.own), ModRef { reads: false, writes: false });
    assert_contains(panic_of(|| aliases.of_accesses(m.call, m.call)), "is not a load, a store");
}

#[ir_test]
fn accesses_use_their_metadata(world: &IrWorld) {
    let f = function_f(
        world,
        r#"define void @f(ptr %p, ptr %q) {
             %int = load i32, ptr %p, !tbaa !3
             %float = load float, ptr %q, !tbaa !4
             %any = load float, ptr %q
             ret void
           }
           !0 = !{!"root"}
           !1 = !{!"int", !0}
           !2 = !{!"float", !0}
           !3 = !{!1, !1, i64 0}
           !4 = !{!2, !2, i64 0}"#,
    );
    let (aliases, loads) = (world.aliases(f), f.with_opcode("load"));
    assert_eq!(aliases.of_accesses(loads[0], loads[1]), Alias::No);
    assert_eq!(aliases.of_accesses(loads[0], loads[2]), Alias::May);
    assert_contains(panic_of(|| aliases.of_pointers(loads[0], loads[1])), "use `of_accesses`");
}

/// Each answer is `opt`'s, from `-passes=aa-eval -evaluate-aa-metadata`.
#[ir_test]
#[rstest]
#[case::plain("", "", "NoAlias", Alias::No)]
#[case::target("target triple = \"amdgcn-amd-amdhsa\"", "", "NoAlias", Alias::No)]
#[case::no_target("target triple = \"x86_64-unknown-linux-gnu\"", "", "MayAlias", Alias::May)]
#[case::sanitized("", "sanitize_type", "MayAlias", Alias::May)]
fn answers_are_those_of_opt(
    world: &IrWorld,
    #[case] target: &str,
    #[case] attribute: &str,
    #[case] printed: &str,
    #[case] answer: Alias,
) -> Result {
    if ir_harness::LLVM_MAJOR < 20 && !attribute.is_empty() {
        return Ok(());
    }
    // With a target, only the address spaces tell the accesses apart.
    let second_type = if target.is_empty() { 4 } else { 3 };
    world.parse(format!(
        r#"{target}
           define void @f(ptr addrspace(1) %p, ptr addrspace(3) %q) {attribute} {{
             store i32 0, ptr addrspace(1) %p, !tbaa !3
             store i32 0, ptr addrspace(3) %q, !tbaa !{second_type}
             ret void
           }}
           !0 = !{{!"root"}}
           !1 = !{{!"int", !0}}
           !2 = !{{!"enum", !0}}
           !3 = !{{!1, !1, i64 0}}
           !4 = !{{!2, !2, i64 0}}"#
    ))?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, world.to_string())?;
    let flags =
        "-passes=aa-eval -evaluate-aa-metadata -print-all-alias-modref-info -disable-output";
    let opt = llvm_tool("opt").args(flags.split(' ')).arg(file.path()).output()?;
    assert_contains(String::from_utf8(opt.stderr)?, &format!("{printed}:   store"));
    let stores = world.function("f")?.with_opcode("store");
    assert_eq!(world.aliases("f").of_accesses(stores[0], stores[1]), answer);
    Ok(())
}
