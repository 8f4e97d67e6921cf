//! The flags, volatility and ordering of an instruction.

use std::fmt;

use inkwell::AtomicOrdering;

use super::{AsValue, Handle, IrWorld, LocalEdit, label};
use crate::Result;
use crate::error::Blame;
use crate::llvm::emit::Flags;
use crate::llvm::{Inst, Opcode, Ty, Val};

macro_rules! flags {
    ($($flag:ident $bit:ident $text:literal,)*) => {
        /// A flag of an instruction. `Display` gives LLVM's text.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Flag {$(
            #[doc = concat!("`", $text, "`")]
            $flag,
        )*}

        impl Flag {
            const ALL: &[Flag] = &[$(Flag::$flag),*];

            fn bit(self) -> Flags {
                match self { $(Flag::$flag => Flags::$bit,)* }
            }
        }

        impl fmt::Display for Flag {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(match self { $(Flag::$flag => $text,)* })
            }
        }
    };
}

flags! {
    InBounds INBOUNDS "inbounds",
    Nusw NUSW "nusw",
    Nuw NUW "nuw",
    Nsw NSW "nsw",
    Exact EXACT "exact",
    Disjoint DISJOINT "disjoint",
    NNeg NNEG "nneg",
    SameSign SAMESIGN "samesign",
    Reassoc REASSOC "reassoc",
    NNan NNAN "nnan",
    NInf NINF "ninf",
    Nsz NSZ "nsz",
    Arcp ARCP "arcp",
    Contract CONTRACT "contract",
    Afn AFN "afn",
    Weak WEAK "weak",
}

/// Each of these panics if the value was deleted, or is no instruction.
impl<T> Handle<'_, T> {
    /// The flags in an instruction's text, where `inbounds` stands for the `nusw` that it implies.
    #[track_caller]
    pub fn flags(&self) -> Vec<Flag> {
        let inst = self.inst();
        Flag::ALL.iter().copied().filter(|flag| carries(inst, flag.bit())).collect()
    }

    /// Whether the flag is among an instruction's [`flags`](Handle::flags).
    #[track_caller]
    pub fn has_flag(&self, flag: Flag) -> bool {
        carries(self.inst(), flag.bit())
    }

    /// Whether an instruction is a volatile access, or a volatile `llvm.memcpy` or the like.
    #[track_caller]
    pub fn is_volatile(&self) -> bool {
        self.inst().is_volatile_access()
    }

    /// An instruction's ordering, which for most is `NotAtomic`. That of a `cmpxchg` covers both
    /// its success and its failure.
    #[track_caller]
    pub fn ordering(&self) -> AtomicOrdering {
        self.inst().atomic_ordering()
    }
}

impl IrWorld {
    /// Sets or clears a flag. Setting one that the instruction cannot have is an error.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(x: i32) { let y = add.nuw(x, 1); });
    /// world.set_flag(f.y, Flag::Nsw, true)?;
    /// assert_eq!(f.y.flags(), [Flag::Nuw, Flag::Nsw]);
    /// assert!(world.set_flag(f.y, Flag::Exact, true).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn set_flag(&self, instruction: impl AsValue, flag: Flag, on: bool) -> Result {
        self.set_bit(&instruction, flag.bit(), &flag, on).at_caller()
    }

    /// Makes a `load`, a `store`, an `atomicrmw` or a `cmpxchg` volatile, or no longer so.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(p: ptr) { let x = load(i32, p); });
    /// world.set_volatile(f.x, true)?;
    /// assert!(f.x.is_volatile());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn set_volatile(&self, instruction: impl AsValue, on: bool) -> Result {
        let inst = self.instruction_of(&instruction).at_caller()?;
        let callee = inst.callee().and_then(Val::as_func);
        let is_memory_intrinsic = callee.is_some_and(|it| it.name().starts_with("llvm.mem"));
        if inst.is_call_site() && (inst.is_volatile_access() || on && is_memory_intrinsic) {
            let advice = "is made volatile by an argument\nchange that with `set_operand`";
            return Err(crate::Error::new(format!("{} {advice}", label(*inst)))).at_caller();
        }
        self.set_bit(&instruction, Flags::VOLATILE, &"volatile", on).at_caller()
    }

    /// Sets the ordering of a `load`, a `store`, an `atomicrmw` or a `fence`, or that of a
    /// `cmpxchg` on success. One that the instruction cannot have is an error.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(p: ptr) { let x = load(i32, p); });
    /// world.set_ordering(f.x, AtomicOrdering::Acquire)?;
    /// assert_eq!(f.x.ordering(), AtomicOrdering::Acquire);
    /// assert!(world.set_ordering(f.x, AtomicOrdering::Release).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn set_ordering(&self, instruction: impl AsValue, ordering: AtomicOrdering) -> Result {
        let inst = self.instruction_of(&instruction).at_caller()?;
        check_ordering(inst, ordering).at_caller()?;
        self.modifying(inst, || inst.set_atomic_ordering(ordering));
        Ok(())
    }

    pub(super) fn modifying<T>(&self, inst: Inst, apply: impl FnOnce() -> T) -> T {
        self.editing_locally(inst.function(), LocalEdit::Modify(inst), apply)
    }

    fn set_bit(
        &self,
        instruction: &impl AsValue,
        bit: Flags,
        text: &dyn fmt::Display,
        on: bool,
    ) -> Result {
        let inst = self.instruction_of(instruction)?;
        if on && !inst.takes_flags(bit) {
            bail!(
                "{} cannot be `{text}`: LLVM {} has no such form of `{}`",
                label(*inst),
                crate::LLVM_MAJOR,
                inst.opcode_name()
            );
        }
        // `inbounds` hides the `nusw` that it implies, and cannot stay without it.
        let bit = if bit == Flags::NUSW && carries(inst, Flags::INBOUNDS) {
            Flags::INBOUNDS
        } else {
            bit
        };
        if carries(inst, bit) != on {
            self.modifying(inst, || inst.toggle_flag(bit));
        }
        Ok(())
    }
}

fn carries(inst: Inst, bit: Flags) -> bool {
    inst.carried_flags().any(|flag| flag == bit)
}

fn check_ordering(inst: Inst, ordering: AtomicOrdering) -> Result {
    use AtomicOrdering::*;
    let (refused, accessed): (&[_], _) = match inst.opcode() {
        Opcode::LLVMLoad => (&[Release, AcquireRelease], Some(inst.ty())),
        Opcode::LLVMStore => (&[Acquire, AcquireRelease], Some(inst.operand(0).ty())),
        Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => (&[NotAtomic, Unordered], None),
        Opcode::LLVMFence => (&[NotAtomic, Unordered, Monotonic], None),
        _ => bail!("{} has no ordering: it is neither an access nor a fence", label(*inst)),
    };
    if refused.contains(&ordering) {
        bail!("{} cannot be `{ordering:?}`: no `{}` can", label(*inst), inst.opcode_name());
    }
    match accessed.filter(|_| ordering != NotAtomic) {
        Some(ty) if !has_atomic_size(ty) => bail!(
            "{} cannot be atomic: `{ty}` is no number whose size in bytes is a power of two",
            label(*inst)
        ),
        _ => Ok(()),
    }
}

fn has_atomic_size(ty: Ty) -> bool {
    let lanes = if ty.has_lanes() { ty.part_count() } else { 1 };
    // The size of a pointer is left to the verifier.
    let bits = lanes * if ty.lane_type().is_ptr() { 8 } else { u64::from(ty.lane_bits()) };
    bits >= 8 && bits.is_power_of_two()
}
