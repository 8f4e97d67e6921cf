//! Properties of the names in the normal form, on straight-line code of few distinct shapes.

use std::collections::HashMap;

use ir_harness::prelude::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::parsed;

const OPCODES: [&str; 3] = ["add", "mul", "xor"];

/// An opcode and two earlier values, where 0 is the argument.
type Step = (usize, [usize; 2]);

fn programs() -> impl Strategy<Value = Vec<Step>> {
    let steps = prop::collection::vec((0..OPCODES.len(), any::<[Index; 2]>()), 1..40);
    steps.prop_map(|steps| {
        let resolved = steps.into_iter().zip(1..);
        resolved
            .map(|((opcode, operands), count)| (opcode, operands.map(|at| at.index(count))))
            .collect()
    })
}

/// Built with inkwell, so that LLVM itself numbers the values or makes their names unique.
fn normal_form_of(steps: &[Step], name: &str) -> String {
    let world = parsed("declare void @f(i32)");
    let (function, builder) =
        (world.module().get_function("f").unwrap(), world.context().create_builder());
    builder.position_at_end(world.context().append_basic_block(function, "entry"));
    let mut values = vec![function.get_first_param().unwrap().into_int_value()];
    values[0].set_name(name);
    for (opcode, operands) in steps {
        let [left, right] = operands.map(|operand| values[operand]);
        let value = match OPCODES[*opcode] {
            "add" => builder.build_int_add(left, right, name),
            "mul" => builder.build_int_mul(left, right, name),
            _ => builder.build_xor(left, right, name),
        };
        values.push(value.unwrap());
    }
    builder.build_return(None).unwrap();
    function.normal_form()
}

/// Reads a normal form by the manual's rule: a name means its nearest definition above.
fn read_back(text: &str) -> Vec<Step> {
    let mut values = HashMap::from([("%arg#0", 0)]);
    let definitions = text.lines().filter_map(|line| line.trim().split_once(" = "));
    let step = |((name, instruction), number): ((_, &str), usize)| {
        let words: Vec<&str> = instruction.split([' ', ',']).collect();
        let operands = [values[words[2]], values[words[4]]];
        values.insert(name, number);
        (OPCODES.iter().position(|opcode| *opcode == words[0]).unwrap(), operands)
    };
    definitions.zip(1..).map(step).collect()
}

/// Of a text that has gained a line at `inserted`, how many others differ.
fn other_changed_lines(before: &str, after: &str, inserted: usize) -> usize {
    let mut after: Vec<&str> = after.lines().collect();
    after.remove(inserted);
    before.lines().zip(after).filter(|(old, new)| old != new).count()
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_program_can_be_read_back(steps in programs()) {
        prop_assert_eq!(read_back(&normal_form_of(&steps, "")), steps);
    }

    #[test]
    fn an_inserted_instruction_changes_its_own_line(
        steps in programs(),
        place: Index,
        opcode in 0..OPCODES.len(),
        name in prop::sample::select(&["", "tmp"][..]),
    ) {
        let place = place.index(steps.len());
        let shifted = |(opcode, operands): &Step| (*opcode, operands.map(|at| at + usize::from(at > place)));
        let mut longer: Vec<Step> = steps.iter().map(shifted).collect();
        longer.insert(place, (opcode, [0, 0]));
        let (before, after) = (normal_form_of(&steps, name), normal_form_of(&longer, name));
        prop_assert_eq!(other_changed_lines(&before, &after, place + 2), 0, "{}\n{}", before, after);
    }
}

#[rstest]
fn one_spliced_into_a_long_chain_changes_its_user_at_most(#[values(0, 1)] opcode: usize) {
    let chain: Vec<Step> = (0..20_000).map(|previous| (0, [previous, 0])).collect();
    let mut longer = chain.clone();
    longer.push((0, [chain.len(), 0]));
    longer[10].0 = opcode;
    assert_eq!(
        other_changed_lines(&normal_form_of(&chain, ""), &normal_form_of(&longer, ""), 12),
        opcode
    );
}

#[test]
fn new_attributes_and_metadata_renumber_nothing() {
    let module = |first: &str| {
        let text = format!(
            "declare void @g()
             define void @f() {{
               {first}
               call void @g() cold, !note !{{i32 1}}
               call void @g() nounwind, !note !{{i32 2}}
               ret void
             }}"
        );
        parsed(&text).normal_form()
    };
    let (before, after) = (module(""), module("call void @g() noinline, !note !{i32 0}"));
    assert!(before.lines().all(|line| after.contains(line)), "{before}\n{after}");
    assert_eq!(after.lines().count(), before.lines().count() + 2);
}
