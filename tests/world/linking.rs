//! Modules of other contexts, and `link`.

use ir_harness::inkwell::context::Context;
use ir_harness::inkwell::module::Module;
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, llvm_tool, panic_of, stdout_of};

const PROGRAM: &str = r#"
    %pair = type { i32, i64 }
    %own = type { i8 }
    %hidden = type opaque
    $inline = comdat any
    @shared = common global i32 0
    @origin = external global %pair
    @mine = global %own zeroinitializer
    @secret = external global %hidden
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
    declare i32 @runtime()
    define internal void @start() { ret void }
    define internal i32 @helper() { ret i32 1 }
    define weak i32 @hook() { ret i32 1000 }
    define linkonce_odr i32 @inline() comdat { ret i32 300 }
    define i32 @main() {
      %a = call i32 @helper()
      %b = call i32 @runtime()
      %c = call i32 @hook()
      %d = call i32 @inline()
      %e = load i32, ptr @origin
      store i32 %e, ptr @shared
      store ptr @secret, ptr @origin
      %ab = add i32 %a, %b
      %cd = add i32 %c, %d
      %sum = add i32 %ab, %cd
      ret i32 %sum
    }"#;

const RUNTIME: &str = r#"
    %pair = type { i32, i64 }
    %own = type { i16 }
    %hidden = type { float }
    $inline = comdat any
    @shared = common global [4 x i32] zeroinitializer
    @origin = global %pair { i32 3, i64 4 }
    @yours = global %own zeroinitializer
    @secret = global %hidden zeroinitializer
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 2, ptr @start, ptr null }]
    define internal void @start() { ret void }
    define internal i32 @helper() { ret i32 20 }
    define i32 @hook() { ret i32 4000 }
    define linkonce_odr i32 @inline() comdat { ret i32 300 }
    define i32 @runtime() {
      %x = call i32 @helper()
      ret i32 %x
    }"#;

fn returning<'c>(context: &'c Context, name: &str, number: u64) -> Module<'c> {
    let (module, builder) = (context.create_module(name), context.create_builder());
    let pair = context.opaque_struct_type(&format!("{name}.pair"));
    pair.set_body(&[context.i8_type().into(); 2], false);
    module.add_global(pair, None, &format!("{name}.data")).set_initializer(&pair.const_zero());
    let function = module.add_function(name, context.i32_type().fn_type(&[], false), None);
    builder.position_at_end(context.append_basic_block(function, "entry"));
    builder.build_return(Some(&context.i32_type().const_int(number, false))).unwrap();
    module
}

fn result_of(world: &IrWorld, name: &str) -> Result<i32> {
    world.interpret(name).call(())?.result()
}

#[ir_test]
fn a_module_of_another_context_is_copied(world: &IrWorld) -> Result {
    let context = Context::create();
    let module = returning(&context, "f", 7);
    let text = module.to_string();
    world.adopt(module)?;
    drop(context);
    assert_eq!(world.to_string(), text);
    assert_eq!(result_of(world, "f")?, 7);
    Ok(())
}

#[ir_test]
fn a_module_that_does_not_verify_is_not_copied(world: &IrWorld) -> Result {
    let context = Context::create();
    let module = returning(&context, "f", 7);
    context.append_basic_block(module.get_function("f").unwrap(), "unfinished");
    assert_contains(error_of(world.adopt(&module)), "`@f` does not verify");
    world.parse("@x = global i8 0")?;
    assert_contains(error_of(world.link(&module)), "`@f` does not verify");
    Ok(())
}

#[ir_test]
fn each_kind_of_source_links(world: &IrWorld) -> Result {
    let (context, folder) = (Context::create(), tempfile::tempdir()?);
    let file = folder.path().join("é.ll");
    std::fs::write(&file, "\u{feff}define i32 @f5() {\r\n ret i32 5\r\n}")?;
    world.link(returning(&context, "f0", 0))?;
    let borrowed = returning(&context, "f1", 1);
    world.link(&borrowed)?;
    assert!(borrowed.get_function("f1").is_some());
    world.link(returning(&context, "f2", 2).write_bitcode_to_memory().as_slice())?;
    world.link(returning(&context, "f3", 3).to_string() + "\0")?;
    world.link(returning(world.context(), "f4", 4))?;
    world.link(file)?;
    for number in 0..6 {
        assert_eq!(result_of(world, &format!("f{number}"))?, number);
        assert!(!world.to_string().contains(".pair."));
    }
    Ok(())
}

#[ir_test]
fn the_result_is_that_of_llvm_link(world: &IrWorld) -> Result {
    let folder = tempfile::tempdir()?;
    let files = [("program.ll", PROGRAM), ("runtime.ll", RUNTIME)].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    files.iter().try_for_each(|file| world.link(file))?;
    assert_eq!(result_of(world, "main")?, 4321);
    assert_eq!(world.jit().compile()?.call::<i32>("main", ())?, 4321);
    // The tool also reorders the first module, and numbers a name that is taken in its own way.
    let lines = |text: String| {
        let is_code = |line: &&str| !line.starts_with([';', 's']) && !line.is_empty();
        let is_digit_or_dot = |it: char| it.is_ascii_digit() || it == '.';
        let unnumbered = |word: &str| match word.contains(['@', '%']) {
            true => word.replace(is_digit_or_dot, ""),
            false => word.to_owned(),
        };
        let line = |line: &str| line.split(' ').map(unnumbered).collect::<Vec<_>>().join(" ");
        let mut lines: Vec<String> = text.lines().filter(is_code).map(line).collect();
        lines.sort();
        lines
    };
    let expected = stdout_of(llvm_tool("llvm-link").arg("-S").args(files));
    assert_eq!(lines(world.to_string()), lines(expected));
    Ok(())
}

#[ir_test]
fn a_handle_stays_good_or_is_refused(world: &IrWorld) -> Result {
    world.parse(PROGRAM)?;
    let (main, hook) = (world.function("main")?, world.function("hook")?);
    let (call, declared) = (main.instruction("b")?, world.function("runtime")?);
    world.builder().position_at_end(*hook.blocks()[0]);
    world.link(RUNTIME)?;
    assert!(main.is_alive() && !declared.is_alive() && !hook.is_alive());
    assert_contains(panic_of(|| declared.name()), "`@runtime`");
    assert_eq!(call.operands()[0].name(), "runtime");
    world.proxy(world.context().i8_type(), "still_has_a_place");
    assert_eq!(result_of(world, "main")?, 4321);
    Ok(())
}

#[ir_test]
#[rstest]
#[case::duplicates(
    "%new = type { i8 }\n@mine = global %new zeroinitializer\ndefine i32 @main() { ret i32 0 }",
    "both it and the world's module define `@main`, `@mine`"
)]
#[case::flags("!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 2}", "wchar_size")]
#[case::appending("@mine = appending global [1 x i8] zeroinitializer", "appending")]
#[case::comdat(
    "$inline = comdat nodeduplicate\ndefine i32 @inline() comdat { ret i32 0 }",
    "inline"
)]
#[case::layout("target datalayout = \"E\"", "has the data layout \"E\"")]
#[case::triple("target triple = \"arm-none-eabi\"", "is for `arm-none-eabi`")]
#[case::syntax("%new = type { i8 }\ndefine oops", "expected type")]
fn after_an_error_the_world_is_as_it_was(
    world: &IrWorld,
    #[case] text: &str,
    #[case] message: &str,
) -> Result {
    world.parse(format!(
        "target triple = \"x86_64-pc-linux-gnu\"\n{PROGRAM}
         !llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"wchar_size\", i32 4}}"
    ))?;
    let (before, declared) = (world.to_string(), world.function("runtime")?);
    let text = format!("{text}\ndefine i32 @runtime() {{ ret i32 0 }}");
    assert_contains(error_of(world.link(text)), message);
    assert_eq!(world.to_string(), before);
    assert!(declared.is_alive());
    world.link("%new = type { i16 }\n@fresh = global %new zeroinitializer")?;
    assert_contains(world.to_string(), "%new = type { i16 }");
    Ok(())
}

#[ir_test]
fn links_and_passes_take_turns(world: &IrWorld) -> Result {
    for number in 0..6 {
        world.link(format!(
            "%t = type {{ i32 }}
             @g{number} = global %t {{ i32 {number} }}
             define i32 @f{number}() {{
               %x = load i32, ptr @g{number}
               ret i32 %x
             }}"
        ))?;
        if number == 2 {
            world.run("default<O1>")?;
        }
    }
    assert_eq!(result_of(world, "f5")?, 5);
    assert_eq!(world.to_string().matches("= type").count(), 1);
    Ok(())
}

#[ir_test]
fn the_name_of_a_file_is_not_its_text(world: &IrWorld) -> Result {
    assert_contains(error_of(world.adopt("program.bc")), "pass `Path::new(..)`");
    world.parse("declare void @f()")?;
    assert_contains(error_of(world.link("lib/runtime.ll")), "pass `Path::new(..)`");
    Ok(())
}
