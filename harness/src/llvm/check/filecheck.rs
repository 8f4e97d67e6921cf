use crate::llvm::Source;
use crate::llvm::ffi::{ErrorSlot, RawSlice, ToC, fallible};

/// What `FileCheck`'s flags ask of the engine.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub prefixes: Vec<String>,
    pub comment_prefixes: Vec<String>,
    pub implicit_nots: Vec<String>,
    pub definitions: Vec<String>,
    pub switches: Switches,
}

/// `check.cpp` has the same struct.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Switches {
    pub allow_unused_prefixes: bool,
    pub allow_dag_overlap: bool,
    pub enable_var_scope: bool,
    pub ignore_case: bool,
    pub match_full_lines: bool,
    pub strict_whitespace: bool,
}

pub struct Outcome {
    pub matched: bool,
    /// Complaints about prefixes and definitions go to standard error instead.
    pub messages: String,
}

plain_types!(Switches);

shim! { Switches:
    fn run(
        self,
        prefixes: &[RawSlice],
        comment_prefixes: &[RawSlice],
        implicit_nots: &[RawSlice],
        definitions: &[RawSlice],
        files: &[RawSlice],
        messages: ErrorSlot,
    ) -> bool;
}

impl Request {
    pub fn run(&self, patterns: Source, input: Source) -> Outcome {
        let lend = |texts: &[String]| {
            texts.iter().map(|text| text.as_str().to_c()).collect::<Vec<RawSlice>>()
        };
        let [prefixes, comments, nots, definitions] =
            [&self.prefixes, &self.comment_prefixes, &self.implicit_nots, &self.definitions]
                .map(|texts| lend(texts));
        let files =
            [patterns.name.to_c(), patterns.bytes.to_c(), input.name.to_c(), input.bytes.to_c()];
        let mut matched = false;
        let messages = fallible(|messages| {
            matched =
                self.switches.run(&prefixes, &comments, &nots, &definitions, &files, messages);
            None::<()>
        });
        Outcome { matched, messages: messages.err().unwrap_or_default() }
    }
}
