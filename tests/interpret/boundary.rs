//! One rule, on either side of its boundary.

use ir_harness::prelude::*;

/// What `@f` gives, or the first line of its error.
///
/// `body` is its instructions, separated by `;`, and the first word is its result's type.
/// Globals and other functions may follow after `||`.
pub fn outcome(body: &str) -> String {
    let (body, rest) = body.split_once("||").unwrap_or((body, ""));
    let (ty, body) = body.split_once(':').expect("the result's type comes first");
    let ret = if ty == "void" { "ret void".to_owned() } else { format!("ret {ty} %r") };
    let text = format!("define {ty} @f() {{\n{body}\n{ret}\n}}\n{rest}").replace(';', "\n");
    let world = IrWorld::new();
    world.parse(with_declarations(&text)).unwrap();
    world.verify().unwrap();
    let describe = |interpreter: ir_harness::interpret::Interpreter| match interpreter.try_call(())
    {
        Ok(run) => run.to_string(),
        Err(error) => error.to_string().lines().next().unwrap().to_owned(),
    };
    // A watched function takes none of the interpreter's short cuts.
    let functions = world.functions().into_iter().flat_map(|function| function.instructions());
    let watching = functions.fold(world.interpret("f"), |interpreter, it| interpreter.watch(it));
    let outcome = describe(world.interpret("f"));
    assert_eq!(describe(watching), outcome, "watching changed the outcome of\n{text}");
    outcome
}

/// Declares each intrinsic that is called, as older versions of LLVM want.
pub fn with_declarations(text: &str) -> String {
    let mut declarations = std::collections::BTreeSet::new();
    for line in text.lines().filter(|line| line.contains("call ") && line.contains(" @llvm.")) {
        let (before, after) = line.split_once(" @llvm.").unwrap();
        let (name, arguments) = after.split_once('(').unwrap();
        let result = before
            .split_once("call ")
            .unwrap()
            .1
            .trim_start_matches("nnan ")
            .trim_start_matches("nsz ");
        declarations
            .insert(format!("declare {result} @llvm.{name}({})\n", parameter_types(arguments)));
    }
    declarations.into_iter().fold(format!("{text}\n"), |text, declaration| text + &declaration)
}

fn parameter_types(arguments: &str) -> String {
    let (mut types, mut depth, mut start) = (Vec::new(), 0, 0);
    for (at, letter) in arguments.char_indices() {
        match letter {
            ',' | ')' if depth == 0 => {
                let argument = arguments[start..at].trim();
                let end = if argument.starts_with('<') {
                    argument.find('>').map(|at| at + 1)
                } else {
                    argument.find(' ')
                };
                types.extend(end.map(|end| &argument[..end]));
                start = at + 1;
                if letter == ')' {
                    break;
                }
            }
            '<' | '(' => depth += 1,
            '>' | ')' => depth -= 1,
            _ => {}
        }
    }
    types.join(", ")
}

/// Puts each text in the place of `$`, and expects the outcome to end with, or for undefined
/// behaviour and refusals to contain, what goes with it.
#[track_caller]
pub fn check(body: &str, sides: &[(&str, &str)]) {
    for (text, expected) in sides {
        let body = body.replace('$', text);
        let outcome = outcome(&body);
        let holds = match (expected.strip_prefix("UB "), expected.strip_prefix("no model ")) {
            (Some(rule), _) => outcome.starts_with("undefined behaviour") && outcome.contains(rule),
            (_, Some(name)) => {
                outcome.starts_with("the interpreter has no model") && outcome.contains(name)
            }
            _ => {
                outcome == *expected
                    || outcome.ends_with(&format!(" {expected}"))
                        && !outcome.starts_with("undefined")
            }
        };
        assert!(holds, "`{body}`\n  gives `{outcome}`\n  and not `{expected}`");
    }
}

/// Declares a test for each rule: its name, the LLVM that first has it, its IR, and its sides.
macro_rules! rules {
    ($($name:ident $(since $major:literal)?: $body:literal, $($text:literal => $outcome:literal),+;)*) => {$(
        #[test]
        fn $name() {
            if true $(&& ir_harness::LLVM_MAJOR >= $major)? {
                $crate::boundary::check($body, &[$(($text, $outcome)),+]);
            }
        }
    )*};
}
