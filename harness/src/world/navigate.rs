use std::sync::OnceLock;

use super::{BlockHandle, FunctionHandle, Handle, InstructionHandle, ValueHandle, unknown_name};
use crate::Result;
use crate::error::Blame;
use crate::llvm::{Block, FromValue, Func, Inst, Val};

/// Each of these panics if the value was deleted, or is not of the kind that it speaks of.
impl<'w, T> Handle<'w, T> {
    /// The value's name now, without `%` or `@`. Empty if it has none.
    #[track_caller]
    pub fn name(&self) -> String {
        self.live().name()
    }

    /// The instructions that use the value, in a constant expression too, once for each use.
    #[track_caller]
    pub fn users(&self) -> Vec<InstructionHandle<'w>> {
        let value = self.live();
        assert!(
            !value.is_plain_data(),
            "LLVM keeps no list of the users of a literal such as `{value}`\nlook at the `operands()` of instructions"
        );
        self.watch_all(
            value.users_through_constants().into_iter().filter(|user| user.as_inst().is_some()),
        )
    }

    /// An instruction's opcode, as LLVM's text spells it.
    #[track_caller]
    pub fn opcode(&self) -> String {
        opcode_name(self.inst()).to_owned()
    }

    /// An instruction's operands, in LLVM's order: a call's callee is last.
    #[track_caller]
    pub fn operands(&self) -> Vec<ValueHandle<'w>> {
        let inst = self.inst();
        inst.as_phi_node().inspect(|phi| self.world().forget_erased_sources(*phi));
        self.watch_all(inst.operands())
    }

    /// The block that an instruction is in, unless it is detached.
    #[track_caller]
    pub fn parent(&self) -> Option<BlockHandle<'w>> {
        Some(self.world().watch(*self.inst().block()?))
    }

    /// Whether an instruction has metadata of a kind, such as `"range"` for `!range`.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse("define i8 @f(ptr %p) { %x = load i8, ptr %p, !noundef !{} ret i8 %x }")?;
    /// let load = world.function("f")?.instruction("x")?;
    /// assert!(load.has_metadata_of_kind("noundef") && !load.has_metadata_of_kind("range"));
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn has_metadata_of_kind(&self, kind: &str) -> bool {
        self.inst().metadata_of_kind(kind).is_some()
    }

    /// The value of an integer constant that fits 64 bits, read as signed.
    #[track_caller]
    pub fn as_constant(&self) -> Option<i64> {
        self.live().as_signed()
    }

    #[track_caller]
    pub(super) fn inst(&self) -> Inst {
        self.world().instruction_of(self).or_panic()
    }

    fn watch_all<U: FromValue<'w>>(&self, values: impl Iterator<Item = Val>) -> Vec<Handle<'w, U>> {
        values.map(|value| self.world().watch(value)).collect()
    }
}

impl<'w> BlockHandle<'w> {
    /// The block's instructions, in order.
    #[track_caller]
    pub fn instructions(&self) -> Vec<InstructionHandle<'w>> {
        self.watch_all(self.raw().instructions().map(|inst| *inst))
    }

    /// The terminator, unless the block is unfinished.
    #[track_caller]
    pub fn terminator(&self) -> Option<InstructionHandle<'w>> {
        Some(self.world().watch(*self.raw().terminator()?))
    }

    /// The target of each edge that leaves the block.
    #[track_caller]
    pub fn successors(&self) -> Vec<BlockHandle<'w>> {
        self.watch_all(self.raw().successors().map(|block| *block))
    }

    /// The source of each edge that enters the block.
    #[track_caller]
    pub fn predecessors(&self) -> Vec<BlockHandle<'w>> {
        self.watch_all(self.raw().predecessors().map(|block| *block))
    }

    #[track_caller]
    fn raw(&self) -> Block {
        self.settled().as_block().expect("the handle's type says so")
    }
}

impl<'w> FunctionHandle<'w> {
    /// The function's arguments.
    #[track_caller]
    pub fn arguments(&self) -> Vec<ValueHandle<'w>> {
        self.watch_all(self.raw().arguments().into_iter())
    }

    /// The function's blocks, the entry first.
    #[track_caller]
    pub fn blocks(&self) -> Vec<BlockHandle<'w>> {
        self.watch_all(self.raw().blocks().map(|block| *block))
    }

    /// All instructions, block by block.
    #[track_caller]
    pub fn instructions(&self) -> Vec<InstructionHandle<'w>> {
        self.instructions_where(|_| true)
    }

    /// The instructions with an opcode, such as `"load"`. A word that is no opcode panics.
    #[track_caller]
    pub fn with_opcode(&self, opcode: &str) -> Vec<InstructionHandle<'w>> {
        let opcodes = self.world().ctx().opcode_names();
        if !opcodes.split(' ').any(|known| known == opcode) {
            let problem = format!("LLVM has no opcode `{opcode}`");
            panic!("{}", unknown_name(&problem, opcode, opcodes.split(' ').map(str::to_owned)));
        }
        self.instructions_where(|inst| opcode_name(*inst) == opcode)
    }

    /// The calls and invokes of a function. A name that the module does not have is an error.
    #[track_caller]
    pub fn calls_to(&self, callee: &str) -> Result<Vec<InstructionHandle<'w>>> {
        let callee = self.world().global(callee)?.live();
        Ok(self.instructions_where(|inst| inst.callee() == Some(callee)))
    }

    #[track_caller]
    fn instructions_where(&self, wanted: impl Fn(&Inst) -> bool) -> Vec<InstructionHandle<'w>> {
        self.watch_all(self.raw().instructions().filter(wanted).map(|inst| *inst))
    }

    #[track_caller]
    fn raw(&self) -> Func {
        self.settled().as_func().expect("the handle's type says so")
    }
}

/// A pass asks this of every instruction, so LLVM is asked once for each opcode.
fn opcode_name(inst: Inst) -> &'static str {
    static NAMES: [OnceLock<String>; 128] = [const { OnceLock::new() }; 128];
    NAMES[inst.opcode() as usize].get_or_init(|| inst.opcode_name())
}
