//! The IR that format `v1` builds. Saved cases rely on it, so these snapshots never change.

use ir_harness::prelude::*;

const EVERY_STATEMENT: &str = "{
    assign 0 2 1 9 load 1 4 0 note 1 helper 2 0 { if 0 4 1 { tail 7 1 } { unreachable } }
    switch 5 2 { } { store 0 7 0 }
    for 9 0 { store 4 1 2 while 2 0 1 { if 1 1 0 { break 1 } { continue 0 } } }
    spin 3 8 irreducible 3 4 5 { note 3 } { } dead { return 0 }
    filter 0 2 { try 0 1 { cleanup { call 0 4 throw 1 } { note 6 } } { rethrow } { } } }";

/// Each statement, with `#` for its numbers, in a place where all of them matter.
const STATEMENTS: [&str; 20] = [
    "assign # # # #",
    "for 9 0 { load # # # store # # # } load # # # store # # #",
    "note #",
    "try 0 0 { call # # } { }",
    "helper # # { note 4 }",
    "if # # # { note 0 } { assign 0 0 0 7 }",
    "switch # # { note 0 } { } { assign 0 0 0 7 }",
    "for # # { note 0 }",
    "while # # # { assign 0 0 0 7 }",
    "spin # #",
    "irreducible # # # { note 0 } { assign 0 0 0 7 }",
    "for 4 0 { while 0 4 0 { if 0 5 0 { break # } { continue # } } }",
    "cleanup { return # } { note 0 }",
    "tail # #",
    "try # # { call 0 4 } { note 0 } { rethrow } { call 1 5 }",
    "try 0 0 { try # # { call 0 4 } { cleanup { call 1 5 } { note 1 } } } { return 0 }",
    "for 4 0 { try # # { call 0 4 } { continue 0 } { break 0 } }",
    "filter # # { call 0 4 }",
    "filter 0 1 { helper 0 0 { filter # # { call 0 4 } } }",
    "try 0 0 { throw # } { }",
];

fn built(format: &str, body: &str) -> String {
    let world = IrWorld::new();
    format!("{format} {body}").parse::<Shape>().unwrap().build(&world);
    // LLVM 18 has no overloads of this intrinsic, and the normal form derives names from its name.
    if let Some(plain) = world.module().get_function("llvm.eh.typeid.for") {
        plain.as_global_value().set_name("llvm.eh.typeid.for.p0");
    }
    // Under the new name it is no intrinsic there, so its declaration shows.
    let text = world.normal_form().replace("@llvm.eh.typeid.for.p0", "@llvm.eh.typeid.for");
    text.replace("\ndeclare i32 @llvm.eh.typeid.for(ptr) nounwind memory(none)\n", "")
}

#[rstest]
#[case::landing_pads("v1")]
#[case::funclets("v1 funclets")]
fn every_statement_builds_what_it_did(#[case] format: &str) {
    assert_ir_snapshot!(built(format, EVERY_STATEMENT));
}

#[rstest]
#[case::landing_pads("v1")]
#[case::funclets("v1 funclets")]
fn every_number_means_what_it_did(#[case] format: &str) {
    let digest = |statement: &str| {
        let with_numbers_from = |first: usize| {
            let numbers = (0..).map(|place| (first + 5 * place) % 13 + first / 13 * 243);
            let parts = statement.split_inclusive('#').zip(numbers);
            let body: String =
                parts.map(|(part, number)| part.replace('#', &number.to_string())).collect();
            built(format, &format!("{{ {body} }}"))
        };
        let text: String = (0..15).map(with_numbers_from).collect();
        let hash = text.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31) ^ u32::from(byte));
        format!("{hash:08x} {statement}\n")
    };
    assert_ir_snapshot!(STATEMENTS.map(digest).concat());
}
