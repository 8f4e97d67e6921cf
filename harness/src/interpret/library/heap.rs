//! The allocators of C, C++ and Rust. None of them fails: past the limit of memory, the run stops.

use super::Handler;
use super::errno::EINVAL;
use crate::interpret::{Byte, Call, Machine, ObjectKind, Pointer, Reply, Step, Stop};

pub const MALLOC: &str = "malloc";
pub const NEW: &str = "new";
const NEW_ARRAY: &str = "new[]";
const RUST: &str = "__rust_alloc";

/// What `malloc` and `new` align to.
pub const ALIGNMENT: u64 = 16;

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "malloc" => {
            |machine, _, call| call.returns(machine.reserve(MALLOC, call.size(0)?, ALIGNMENT)?)
        }
        "calloc" => |machine, _, call| {
            let size = call.size(0)?.saturating_mul(call.size(1)?);
            call.returns(zeroed(machine, MALLOC, size, ALIGNMENT)?)
        },
        "realloc" => |machine, _, call| match (call.pointer(0)?, call.size(1)?) {
            (old, 0) if !old.is_null() => {
                machine.release(old, MALLOC)?;
                call.returns(Pointer::NULL)
            }
            (old, size) => call.returns(moved(machine, old, MALLOC, size, ALIGNMENT)?),
        },
        "aligned_alloc" | "memalign" => |machine, _, call| match call.size(0)? {
            alignment if alignment.is_power_of_two() => {
                call.returns(machine.reserve(MALLOC, call.size(1)?, alignment.max(ALIGNMENT))?)
            }
            _ => Err(Stop::refused("an alignment that is not a power of two")),
        },
        "posix_memalign" => |machine, _, call| {
            let alignment = call.size(1)?;
            if !alignment.is_power_of_two() || alignment < machine.word_size() {
                return call.returns(EINVAL);
            }
            let block = machine.reserve(MALLOC, call.size(2)?, alignment.max(ALIGNMENT))?;
            machine.write_pointer(call.pointer(0)?, block)?;
            call.returns(0)
        },
        "free" => |machine, _, call| call.returns(machine.release(call.pointer(0)?, MALLOC)?),
        _ if let Some(operator) = Operator::named(name) => match operator.is_new {
            true => |machine, _, call| Operator::of(call).allocate(machine, call),
            false => |machine, _, call| Operator::of(call).delete(machine, call),
        },
        _ if name.contains("__rust_") => return find_rust(name),
        _ => return None,
    })
}

/// Newer compilers mangle these names.
fn find_rust(name: &str) -> Option<Handler> {
    let name = format!("{:#}", rustc_demangle::demangle(name));
    Some(match name.strip_prefix("__rustc::").unwrap_or(&name) {
        "__rust_alloc" => {
            |machine, _, call| call.returns(machine.reserve(RUST, call.size(0)?, call.size(1)?)?)
        }
        "__rust_alloc_zeroed" => {
            |machine, _, call| call.returns(zeroed(machine, RUST, call.size(0)?, call.size(1)?)?)
        }
        "__rust_realloc" => |machine, _, call| {
            let (old, alignment) = (call.pointer(0)?, call.size(2)?);
            check_layout(machine, old, Some(call.size(1)?), alignment)?;
            call.returns(moved(machine, old, RUST, call.size(3)?, alignment)?)
        },
        "__rust_dealloc" => |machine, _, call| {
            check_layout(machine, call.pointer(0)?, Some(call.size(1)?), call.size(2)?)?;
            call.returns(machine.release(call.pointer(0)?, RUST)?)
        },
        "__rust_no_alloc_shim_is_unstable_v2" => |_, _, call| call.returns(()),
        _ => return None,
    })
}

/// A form of `operator new` or `operator delete`.
struct Operator {
    is_new: bool,
    family: &'static str,
    has_size: bool,
    has_alignment: bool,
}

impl Operator {
    fn named(name: &str) -> Option<Operator> {
        let (is_new, family, rest) = match name.split_at_checked(4)? {
            ("_Znw", rest) => (true, NEW, rest),
            ("_Zna", rest) => (true, NEW_ARRAY, rest),
            ("_Zdl", rest) => (false, NEW, rest.strip_prefix("Pv")?),
            ("_Zda", rest) => (false, NEW_ARRAY, rest.strip_prefix("Pv")?),
            _ => return None,
        };
        // The letter of `size_t` depends on the target.
        let after_size = rest.strip_prefix(['m', 'j', 'y']);
        let rest = after_size.unwrap_or(rest);
        let after_alignment = rest.strip_prefix("St11align_val_t");
        let (has_size, has_alignment) = (after_size.is_some(), after_alignment.is_some());
        let is_known = matches!(after_alignment.unwrap_or(rest), "" | "RKSt9nothrow_t");
        is_known.then_some(Operator { is_new, family, has_size, has_alignment })
    }

    fn of(call: &Call) -> Operator {
        Operator::named(call.name()).expect("`find` knew the name")
    }

    fn allocate(&self, machine: &mut Machine, call: &Call) -> Step<Reply> {
        let alignment = if self.has_alignment { call.size(1)? } else { ALIGNMENT };
        call.returns(machine.reserve(self.family, call.size(0)?, alignment)?)
    }

    fn delete(&self, machine: &mut Machine, call: &Call) -> Step<Reply> {
        let block = call.pointer(0)?;
        let size = self.has_size.then(|| call.size(1)).transpose()?;
        let alignment =
            if self.has_alignment { call.size(1 + usize::from(self.has_size))? } else { 1 };
        check_layout(machine, block, size, alignment)?;
        call.returns(machine.release(block, self.family)?)
    }
}

/// What is wrong with a pointer that is not to the start of a block is for `release` to say.
fn check_layout(machine: &Machine, block: Pointer, size: Option<u64>, alignment: u64) -> Step {
    let object = machine.memory.object_of(block).filter(|object| {
        matches!(object.kind, ObjectKind::Heap(_))
            && object.is_live()
            && object.base == block.address
    });
    match (object, size) {
        (Some(object), Some(size)) if size != object.size => {
            Err(Stop::undefined("freeing a block with another size than it has")
                .with_detail(format_args!("{size} bytes, for a block of {}", object.size)))
        }
        (Some(object), _) if !object.base.is_multiple_of(alignment) => {
            Err(Stop::undefined("freeing a block with another alignment than it has"))
        }
        _ => Ok(()),
    }
}

fn zeroed(machine: &mut Machine, family: &'static str, size: u64, alignment: u64) -> Step<Pointer> {
    let block = machine.reserve(family, size, alignment)?;
    machine.memory.clear(block.provenance, Byte::new(0));
    Ok(block)
}

/// The block always moves, so a use of the old pointer is seen.
fn moved(
    machine: &mut Machine,
    old: Pointer,
    family: &'static str,
    size: u64,
    alignment: u64,
) -> Step<Pointer> {
    let block = machine.reserve(family, size, alignment)?;
    if !old.is_null() {
        let kept = machine.releasable(old, family)?;
        let kept = kept
            .ok_or_else(|| Stop::refused("resizing a block that the run did not allocate"))?
            .min(size);
        machine.copy(block, old, kept, false)?;
        machine.release(old, family)?;
    }
    Ok(block)
}

impl Machine {
    pub(super) fn reserve(
        &mut self,
        family: &'static str,
        size: u64,
        alignment: u64,
    ) -> Step<Pointer> {
        if !alignment.is_power_of_two() {
            return Err(Stop::undefined("an allocation's alignment is not a power of two"));
        }
        self.memory.allocate(ObjectKind::Heap(family), size, alignment)
    }

    /// Frees what a function of that family allocated. Null is left alone.
    pub fn release(&mut self, pointer: Pointer, family: &'static str) -> Step {
        if !pointer.is_null() {
            self.releasable(pointer, family)?;
            self.memory.free(self.memory.find(pointer, 0)?.provenance);
        }
        Ok(())
    }

    /// The size of a block that may be freed, if that is known.
    fn releasable(&self, pointer: Pointer, family: &'static str) -> Step<Option<u64>> {
        let object = self.memory.find(pointer, 0)?;
        // What a supplier gives may be any part of a block from any allocator.
        let is_supplied =
            matches!(object.kind, ObjectKind::Given(_)) && self.memory.supplier.is_some();
        if !is_supplied && matches!(object.kind, ObjectKind::Given(_) | ObjectKind::External(_)) {
            return Err(Stop::refused("freeing memory that the run did not allocate"));
        }
        if !is_supplied
            && (object.kind != ObjectKind::Heap(family) || object.base != pointer.address)
        {
            return Err(Stop::undefined(
                "freeing a pointer that the matching allocator did not give",
            ));
        }
        if !self.memory.loans.may_free(object, pointer) {
            return Err(Stop::undefined("freeing that `nofree` rules out"));
        }
        Ok((!is_supplied).then_some(object.size))
    }
}
