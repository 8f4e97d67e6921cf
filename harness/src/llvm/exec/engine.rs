use std::cell::{OnceCell, RefCell};
use std::ffi::CString;
use std::rc::Rc;
use std::{ptr, slice};

use super::Address;
use crate::llvm::ffi::{ErrorSlot, Free, FromC, ToC, fallible};
use crate::llvm::sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use crate::llvm::sys::orc2::lljit::*;
use crate::llvm::sys::orc2::*;
use crate::llvm::sys::target_machine::*;
use crate::llvm::{Machine, Mod, Owned, initialize_targets};

/// An ORC JIT with a code generator for this machine. It takes longer to make than to use.
pub struct Engine {
    jit: LLVMOrcLLJITRef,
    machine: Owned<Machine>,
    triple: String,
    data_layout: String,
    /// Why linking failed. The look-up that fails with it says only that it did.
    complaints: Box<RefCell<Vec<String>>>,
    /// Symbol names are used again, because ORC keeps each one that it has seen.
    names_in_use: RefCell<Vec<bool>>,
}

/// A module's machine code, which is unloaded when this is dropped.
pub struct Code {
    engine: Rc<Engine>,
    tracker: LLVMOrcResourceTrackerRef,
    name_index: usize,
    /// The functions that were asked for, in their order.
    pub exports: Vec<Address>,
}

impl Engine {
    pub fn of_this_thread() -> Result<Rc<Engine>, String> {
        thread_local! {
            static ENGINE: OnceCell<Result<Rc<Engine>, String>> = const { OnceCell::new() };
        }
        ENGINE.with(|engine| engine.get_or_init(|| Engine::new().map(Rc::new)).clone())
    }

    fn new() -> Result<Engine, String> {
        extern "C" fn complain(complaints: *mut std::ffi::c_void, error: LLVMErrorRef) {
            // SAFETY: the list is boxed in the engine, and ORC gives the error away.
            unsafe {
                (*complaints.cast::<RefCell<Vec<String>>>())
                    .borrow_mut()
                    .extend(checked(error).err())
            }
        }
        initialize_targets();
        let complaints = Box::<RefCell<Vec<String>>>::default();
        // SAFETY: a null builder asks for the defaults, and the JIT is used only once it is made.
        unsafe {
            let triple = String::from_c(LLVMGetDefaultTargetTriple());
            let machine = Machine::new(&triple, "", "", LLVMRelocMode::LLVMRelocPIC)?;
            let mut jit = ptr::null_mut();
            checked(LLVMOrcCreateLLJIT(&mut jit, ptr::null_mut()))?;
            let session = LLVMOrcLLJITGetExecutionSession(jit);
            LLVMOrcExecutionSessionSetErrorReporter(
                session,
                complain,
                (&raw const *complaints).cast_mut().cast(),
            );
            let data_layout = machine.data_layout();
            Ok(Engine {
                jit,
                machine,
                triple,
                data_layout,
                complaints,
                names_in_use: RefCell::default(),
            })
        }
    }

    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// Compiles and links a module that verifies, and leaves it fit only to be freed.
    ///
    /// Its definitions become private, so that modules with the same names can be loaded together.
    pub fn load(
        self: &Rc<Engine>,
        module: Mod,
        exports: &[crate::llvm::Func],
    ) -> Result<Code, String> {
        module.set_triple(&self.triple);
        module.set_data_layout(&self.data_layout);
        module.globals().into_iter().for_each(|global| global.privatize());
        // SAFETY: the JIT is live.
        let tracker =
            unsafe { LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(self.jit)) };
        let mut code = Code {
            engine: self.clone(),
            tracker,
            name_index: self.take_name(),
            exports: Vec::new(),
        };
        let name =
            CString::new(format!("ir_harness.exports.{}", code.name_index)).expect("it has no NUL");
        module.add_address_table(&name, exports);

        let (mut object, mut complaint, mut table) = (ptr::null_mut(), ptr::null_mut(), 0);
        // SAFETY: the JIT takes the object file, whose table holds one address for each export.
        unsafe {
            let kind = LLVMCodeGenFileType::LLVMObjectFile;
            if LLVMTargetMachineEmitToMemoryBuffer(
                self.machine.to_c(),
                module.to_c(),
                kind,
                &mut complaint,
                &mut object,
            ) != 0
            {
                return Err(String::from_c(complaint));
            }
            checked(LLVMOrcLLJITAddObjectFileWithRT(self.jit, tracker, object))?;
            checked(LLVMOrcLLJITLookup(self.jit, &mut table, name.as_ptr()))
                .map_err(|failure| self.complaints.take().into_iter().next().unwrap_or(failure))?;
            code.exports = slice::from_raw_parts(table as *const Address, exports.len()).to_vec();
        }
        Ok(code)
    }

    fn take_name(&self) -> usize {
        let mut in_use = self.names_in_use.borrow_mut();
        let index = in_use.iter().position(|in_use| !in_use).unwrap_or_else(|| {
            in_use.push(false);
            in_use.len() - 1
        });
        in_use[index] = true;
        index
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: each `Code` keeps its engine alive, so none is left.
        let _ = unsafe { checked(LLVMOrcDisposeLLJIT(self.jit)) };
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: the tracker is ours, and its JIT is live.
        let removed = unsafe {
            let removed = checked(LLVMOrcResourceTrackerRemove(self.tracker));
            LLVMOrcReleaseResourceTracker(self.tracker);
            removed
        };
        self.engine.names_in_use.borrow_mut()[self.name_index] = removed.is_err();
    }
}

/// # Safety
/// `error` is null, or an error that nothing else owns.
unsafe fn checked(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the caller's promise. This kind of message has its own deallocator.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = String::from_c(message.cast_const());
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}
