use std::ptr::NonNull;

use crate::llvm::Source;
use crate::llvm::ffi::{FromC, RawSlice, ToC};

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
    /// Complaints about prefixes and the syntax of variables go to standard error instead.
    pub messages: String,
}

type Listen<'a> = dyn FnMut(&str) + 'a;

pointer_types! {
    /// A `&mut &mut Listen`.
    struct MessageListener;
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
        listener: MessageListener,
    ) -> bool;
}

impl Request {
    pub fn run(&self, patterns: Source, input: Source) -> Outcome {
        let mut messages = String::new();
        let matched = self.run_and_tell(patterns, input, &mut |message| messages += message);
        Outcome { matched, messages }
    }

    /// `listener` gets each message as it arises. It must not unwind.
    pub fn run_and_tell(&self, patterns: Source, input: Source, mut listener: &mut Listen) -> bool {
        let lend = |texts: &Vec<String>| texts.iter().map(|text| text.as_str().to_c()).collect();
        let [prefixes, comments, nots, definitions]: [Vec<RawSlice>; 4] =
            [&self.prefixes, &self.comment_prefixes, &self.implicit_nots, &self.definitions]
                .map(lend);
        let files =
            [patterns.name.to_c(), patterns.bytes.to_c(), input.name.to_c(), input.bytes.to_c()];
        let listener = MessageListener(NonNull::from(&mut listener).cast());
        self.switches.run(&prefixes, &comments, &nots, &definitions, &files, listener)
    }
}

#[unsafe(no_mangle)]
extern "C" fn irh_filecheck_message(listener: &mut &mut Listen, message: RawSlice) {
    // SAFETY: the shim lends the message for this call.
    listener(&unsafe { String::from_c(message) });
}
