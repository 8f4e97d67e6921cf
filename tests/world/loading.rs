use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

const UNUSED: &str = "declare void @declared()\ndefine internal void @unused() {\n  ret void\n}\n";
const USE_BEFORE_DEFINITION: &str =
    "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n";
const FLAG: &str = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 4}\n";
const BESIDE_FUNCTIONS: &str = r#"
    source_filename = "other.c"
    %unused = type {i1}
    module asm "nop"
    %pair = type {i8, i8}
    $p = comdat any
    @p = global %pair zeroinitializer, comdat
    !notes = !{}
"#;

fn load(bytes: &[u8]) -> Result<IrWorld> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("é b.ll");
    std::fs::write(&path, bytes)?;
    let world = IrWorld::new();
    world.load(&path).map(|()| world)
}

#[test]
fn a_syntax_error_shows_its_line() {
    let message = error_of(IrWorld::new().parse("define void @f() {\n  rat void\n}"));
    assert_eq!(message, "<text>:2:3: error: expected instruction opcode\n  rat void\n  ^");
}

#[rstest]
#[case::plain("")]
#[case::with_debug_info_flag(
    "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}"
)]
fn invalid_ir_shows_its_line(#[case] tail: &str) {
    let message = error_of(IrWorld::new().parse(format!("{USE_BEFORE_DEFINITION}{tail}")));
    assert_contains(
        &message,
        "error: `@f` does not verify: Instruction does not dominate all uses!",
    );
    assert_contains(&message, "    3 |   %b = add i32 1, 1");
}

#[test]
fn a_second_text_adds_and_nothing_is_dropped() -> Result {
    let world = IrWorld::new();
    world.parse(UNUSED)?;
    let unused = world.function("unused")?;
    world.parse(
        "declare void @other()\ndefine void @g() {\n  call void @declared()\n  ret void\n}",
    )?;
    assert_eq!(world.functions(), [unused, world.function("g")?]);
    world.function("other")?;
    world.verify()
}

#[rstest]
#[case::syntax("define void @g() {\n  call void @missing()\n  rat")]
#[case::verifier(USE_BEFORE_DEFINITION)]
#[case::redefinition(UNUSED)]
#[case::variable("@c = common global i32 1")]
#[case::second_flag(FLAG)]
#[case::another_target("target triple = \"i686-unknown-linux-gnu\"")]
#[case::all_else_that_text_holds(&format!("{BESIDE_FUNCTIONS}{USE_BEFORE_DEFINITION}"))]
#[case::another_layout("target datalayout = \"E-p:16:16\"")]
#[case::comdat_again("$kept = comdat largest\n@c = global i8 0, comdat($kept)")]
fn a_failed_parse_leaves_the_world_as_it_was(
    #[case] text: &str,
    #[values("", "target triple = \"x86_64-linux-gnu\"")] target: &str,
) -> Result {
    let world = IrWorld::new();
    world.parse(format!(
        "{target}\n{UNUSED}{FLAG}$kept = comdat any\n@kept = global i8 0, comdat"
    ))?;
    let before = world.to_string();
    assert!(world.parse(text).is_err());
    assert_eq!(world.to_string(), before);
    world.parse(BESIDE_FUNCTIONS)?;
    assert_eq!(world.global("p")?.to_string(), "@p = global %pair zeroinitializer, comdat");
    assert!(world.context().get_struct_type("unused.0").is_none());
    Ok(())
}

#[rstest]
#[case::syntax("%pair = type {i8}\nrat")]
#[case::undefined("@p = external global %pair")]
#[case::verifier(&format!("%pair = type {{i8}}\n{USE_BEFORE_DEFINITION}"))]
fn a_failed_first_parse_takes_no_name(#[case] text: &str) -> Result {
    let world = IrWorld::new();
    let own = world.context().opaque_struct_type("own");
    assert!(world.parse(format!("%own = type {{}}\n{text}")).is_err());
    world.parse(BESIDE_FUNCTIONS)?;
    assert_eq!(world.global("p")?.to_string(), "@p = global %pair zeroinitializer, comdat");
    assert_eq!(world.context().get_struct_type("own"), Some(own));
    Ok(())
}

#[rstest]
#[case("target datalayout = \"e-p:32:32\"", "target datalayout = \"E\"", "set_data_layout")]
#[case("target datalayout = \"e-p:32:32\"", "target datalayout = \"\"", "set_data_layout")]
#[case("", "target datalayout = \"e-i64:64\"", "set_data_layout")]
#[case("", "target triple = \"i686-unknown-linux-gnu\"", "has no target")]
fn a_second_text_cannot_change_the_target(
    #[case] first: &str,
    #[case] second: &str,
    #[case] message: &str,
) -> Result {
    let world = IrWorld::new();
    world.parse(format!("{first}\n{UNUSED}"))?;
    assert_contains(error_of(world.parse(second)), message);
    world.parse(format!("{first}\ndeclare void @same_target()"))
}

#[test]
fn an_empty_module_takes_the_part_of_a_target_that_it_lacks() -> Result {
    let world = IrWorld::new();
    world.set_data_layout("E")?;
    world.parse("target triple = \"i686-unknown-linux-gnu\"")?;
    world.parse("target triple = \"\"")?;
    assert_contains(world.to_string(), "target datalayout = \"E\"\ntarget triple = \"i686-");
    Ok(())
}

#[rstest]
#[case::crlf(UNUSED.replace('\n', "\r\n"))]
#[case::byte_order_mark(format!("\u{feff}{UNUSED}"))]
#[case::no_final_newline(UNUSED.trim_end().to_owned())]
fn files_as_people_save_them(#[case] text: String) -> Result {
    assert_eq!(
        load(text.as_bytes())?.function("unused")?.to_string(),
        "define internal void @unused() {\n  ret void\n}"
    );
    Ok(())
}

#[test]
fn bitcode_loads_and_a_cut_file_is_refused() -> Result {
    let source = load(UNUSED.as_bytes())?;
    let bitcode = source.module().write_bitcode_to_memory();
    let bytes = bitcode.as_slice();
    let bytes = &bytes[..bytes.len() / 4 * 4];
    load(bytes)?.function("declared")?;
    assert_contains(error_of(load(&bytes[..40])), "é b.ll: error: invalid bitcode");
    assert_contains(error_of(source.load("no such file.ll")), "cannot read no such file.ll");
    Ok(())
}

#[test]
fn adopting_is_refused_where_something_would_be_lost() -> Result {
    let world = IrWorld::new();
    world.parse(UNUSED)?;
    assert_contains(
        error_of(world.adopt(world.context().create_module("m"))),
        "holds `@declared` already",
    );
    Ok(())
}

#[test]
fn the_target_is_set_and_never_the_hosts() -> Result {
    let world = IrWorld::new();
    assert!(!world.to_string().contains("target"));
    world.set_triple("i686-unknown-linux-gnu")?;
    world.parse("target datalayout = \"e\"\ndefine ptr @f(ptr %p) {\n  %q = load ptr, ptr %p\n  ret ptr %q\n}")?;
    assert_contains(world.to_string(), "target triple = \"i686-unknown-linux-gnu\"");
    assert_contains(world.to_string(), "load ptr, ptr %p, align 4");
    world.set_data_layout("E")?;
    assert_contains(world.to_string(), "target datalayout = \"E\"");
    assert_contains(error_of(world.set_triple("z80-acme")), "unknown triple `z80-acme`");
    assert_contains(error_of(world.set_data_layout("?")), "invalid data layout `?`");
    Ok(())
}

#[test]
fn added_text_keeps_its_type_names() -> Result {
    let world = IrWorld::new();
    world.parse("@far = addrspace(1) global i8 0")?;
    world.parse("%pair = type {i8, i8}\n@p = global %pair zeroinitializer\n@q = global ptr addrspace(1) @far")?;
    assert_eq!(world.global("p")?.to_string(), "@p = global %pair zeroinitializer");
    Ok(())
}

#[test]
fn the_target_reaches_an_adopted_module() -> Result {
    let world = IrWorld::new();
    world.set_data_layout("E")?;
    world.adopt(world.context().create_module("m"))?;
    assert_contains(world.to_string(), "target datalayout = \"E\"");
    Ok(())
}

#[test]
fn a_second_triple_brings_its_own_layout() -> Result {
    let world = IrWorld::new();
    world.set_triple("x86_64-unknown-linux-gnu")?;
    world.set_triple("i686-unknown-linux-gnu")?;
    assert_contains(world.to_string(), "-p:32:32-");
    Ok(())
}

#[test]
fn a_module_that_was_replaced_cannot_be_added_to_unnoticed() -> Result {
    let world = IrWorld::new();
    let early = world.module();
    world.adopt(world.context().create_module("mine"))?;
    early.add_global(world.context().i8_type(), None, "lost");
    assert_contains(error_of(world.verify()), "`@lost` was added to a module that `adopt`");
    Ok(())
}
