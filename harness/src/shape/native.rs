//! A shape as machine code, with the real unwinder.

use std::cell::RefCell;

use super::execute::{Engine, Recorder, is_recorded};
use super::memory::{Memory, Placement};
use super::statement::CELLS;
use super::{Execution, Input};
use crate::exec::{Caller, External, Jit, Kind, Passed, Setup, Signature};
use crate::llvm::Func;
use crate::llvm::exec::Word;
use crate::{Error, IrWorld, Result};

pub(super) struct Native<'a> {
    jit: Jit<'a>,
    recorder: &'a Recorder,
    memory: &'a RefCell<Memory>,
}

impl<'a> Native<'a> {
    pub fn compile(
        world: &'a IrWorld,
        function: Func,
        step_limit: u64,
        recorder: &'a Recorder,
        memory: &'a RefCell<Memory>,
    ) -> Result<Native<'a>> {
        let is_used = |it: &Func| it.is_declaration() && it.users().next().is_some();
        let recorded = world.ir().functions().filter(|it| is_used(it) && is_recorded(&it.name()));
        let mut setup = Setup::new(step_limit);
        setup.externals =
            recorded.map(|it| stand_in(it, recorder, memory)).collect::<Result<_>>()?;
        setup.only = Some(function);
        let jit = setup.compile(world)?;
        Ok(Native { jit, recorder, memory })
    }

    fn run_at(&self, input: Input, placement: Placement) -> Result<Execution> {
        let address = self.memory.borrow_mut().reset(placement);
        self.recorder.start(&input);
        let signature = Signature {
            result: Kind::Int(32),
            parameters: vec![Kind::Int(32), Kind::Int(32), Kind::Pointer],
        };
        let words = [input.x as Word, input.y as Word, address];
        let end =
            self.jit.call_export(0, &signature, &words).map_err(|error| input.blame(error))?;
        let mut memory = self.memory.borrow_mut();
        if let Some(index) = memory.stray_store() {
            return Err(input.blame(Error::fault(format!(
                "the shape stores to cell {index}, outside the {CELLS} cells of `%memory`"
            ))));
        }
        Ok(self.recorder.finish(
            input,
            memory.cells(),
            end.map(|words| words[0] as i32),
            self.jit.open_handlers.get(),
        ))
    }
}

impl Engine for Native<'_> {
    fn run(&mut self, input: Input) -> Result<Execution> {
        let execution = self.run_at(input.clone(), Placement::Middle)?;
        // A store of what was there leaves no mark. Beside the edge of the page, it faults.
        let edges = [(Placement::Start, "before"), (Placement::End, "after")];
        for (placement, side) in edges.into_iter().filter(|_| input.throws.is_empty()) {
            self.run_at(input.clone(), placement).map_err(|error| {
                error.map_message(|it| {
                    format!("{it}\nit reads or writes {side} the {CELLS} cells of `%memory`")
                })
            })?;
        }
        Ok(execution)
    }
}

fn stand_in<'a>(
    function: Func,
    recorder: &'a Recorder,
    memory: &'a RefCell<Memory>,
) -> Result<External<'a>> {
    let name = function.name();
    let signature = Signature::of(function);
    if signature
        .kinds()
        .any(|it| it.is_aggregate() || matches!(it, Kind::Int(65..) | Kind::Other(_)))
    {
        bail!(
            "the shape now uses `@{name}` of type `{}`, but only calls with integers, floats and pointers can be recorded\ngive it a body",
            function.signature()
        );
    }
    let (callee, kinds) = (name.as_str().into(), signature.parameters.clone());
    let body = move |caller: &mut Caller| {
        let signed = |(kind, word): (&Kind, &Word)| match kind {
            Kind::Int(bits) => Some((*word as i64) << (64 - bits) >> (64 - bits)),
            _ => None,
        };
        let arguments = kinds.iter().zip(caller.words).filter_map(signed).collect();
        let cells = Recorder::sees_memory(&callee).then(|| memory.borrow_mut().cells());
        Ok(recorder.answer(&callee, arguments, cells).map(|word| vec![Passed::Word(word)]))
    };
    Ok(External { name, signature, uses_addresses: false, body: RefCell::new(Box::new(body)) })
}
