use crate::llvm::audit::Describer;
use crate::llvm::{Block, Inst, Mod};

/// Takes the debug information out of a module that has some. One that has none gets a line for
/// each instruction, and a variable for each value.
///
/// LLVM's `debugify` would pass over C++'s inline functions, and abort on a scalable vector.
pub fn toggle_debug_info(module: Mod) {
    let had_some = module.has_compile_unit();
    module.remove_debug_info();
    if had_some {
        return;
    }
    let (describer, mut line) = (module.new_describer(), 0);
    for function in module.functions().filter(|function| !function.is_declaration()) {
        line += 1;
        describer.add_subprogram(function, line);
        function.blocks().for_each(|block| describe_block(*describer, block, &mut line));
    }
}

fn describe_block(describer: Describer, block: Block, line: &mut u32) {
    let instructions: Vec<Inst> = block.instructions().collect();
    let position = |wanted: Inst| instructions.iter().position(|it| *it == wanted);
    let first_place = block.first_free_place().and_then(position).unwrap_or(instructions.len());
    let last_place =
        block.call_tied_to_return().and_then(position).unwrap_or(instructions.len() - 1);
    for (index, &instruction) in instructions.iter().enumerate() {
        *line += 1;
        describer.set_line(instruction, *line);
        let place = first_place.max(index + 1);
        if place <= last_place {
            describer.add_variable(*instruction, *line, instructions[place]);
        }
    }
}
