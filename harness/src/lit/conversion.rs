use std::fs;
use std::io::{self, Write};

use super::flags::{Argument, Flags};
use super::host::Input;
use crate::llvm::TargetOverride;
use crate::{IrWorld, Result};

/// What a tool writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Bitcode,
}

impl Format {
    /// To a file, or else to standard output.
    pub fn write(self, world: &IrWorld, output: Option<&str>) -> Result {
        let module = world.ir();
        module.remove_unused_debug_intrinsics();
        match (output.filter(|path| *path != "-"), self) {
            (None, Format::Text) => module.print_to_output(),
            (None, Format::Bitcode) => io::stdout().write_all(&module.bitcode())?,
            (Some(path), Format::Text) => fs::write(path, world.to_string())?,
            (Some(path), Format::Bitcode) => fs::write(path, module.bitcode())?,
        }
        Ok(())
    }
}

/// A plain call of `llvm-as` or `llvm-dis`.
pub struct Conversion<'a> {
    format: Format,
    input: Option<&'a str>,
    output: Option<&'a str>,
}

impl<'a> Conversion<'a> {
    pub fn parse(format: Format, arguments: &'a [String]) -> Option<Conversion<'a>> {
        let (mut input, mut output, mut flags) = (None, None, Flags::new(arguments));
        while let Some(argument) = flags.next() {
            let earlier = match argument {
                Argument::File(path) => input.replace(path),
                Argument::Flag(flag) if flag.name == "o" => output.replace(flags.value_of(&flag)?),
                Argument::Flag(_) => return None,
            };
            if earlier.is_some() {
                return None;
            }
        }
        // Otherwise the tool names its output after its input.
        let knows_output = output.map_or(input.is_none_or(|it| it == "-"), |it| !it.is_empty());
        knows_output.then_some(Conversion { format, input, output })
    }

    /// After an error, the real tool decides.
    pub fn run(&self, standard_input: &str) -> Result {
        let (input, world) = (Input::read(self.input, standard_input)?, IrWorld::new());
        let source = input.source();
        if source.is_bitcode() != (self.format == Format::Text) || source.may_have_summary() {
            bail!("{} is not a plain module of the other format", input.name);
        }
        world.ctx().print_diagnostics();
        world.override_target(TargetOverride { infers_no_layout: true, ..Default::default() });
        world.read(source)?;
        self.format.write(&world, self.output)
    }
}
