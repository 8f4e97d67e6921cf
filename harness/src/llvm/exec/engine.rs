use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::{CStr, CString, c_void};
use std::rc::Rc;
use std::sync::mpsc::{Sender, channel};
use std::{ptr, slice};

use super::Address;
use crate::llvm::ffi::{FromC, ToC};
use crate::llvm::sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use crate::llvm::sys::orc2::lljit::*;
use crate::llvm::sys::orc2::*;
use crate::llvm::sys::target_machine::*;
use crate::llvm::{Machine, Mod, Owned, Val};

const EXPORTS: &CStr = c"ir_harness.exports";

/// An ORC JIT with a code generator for this machine. It takes longer to make than to use.
pub struct Engine {
    jit: LLVMOrcLLJITRef,
    machine: Owned<Machine>,
    triple: String,
    data_layout: String,
    /// Why linking failed. The look-up that fails with it says only that it did.
    complaints: Box<RefCell<Vec<String>>>,
    /// Each module has a library to itself, or modules would share weak symbols such as
    /// `DW.ref.__gxx_personality_v0`, and lose them when the first is unloaded. These are empty.
    spare_libraries: RefCell<Vec<LLVMOrcJITDylibRef>>,
    library_count: Cell<usize>,
}

/// A module's machine code, which is unloaded when this is dropped.
pub struct Code {
    engine: Rc<Engine>,
    tracker: LLVMOrcResourceTrackerRef,
    library: LLVMOrcJITDylibRef,
    /// The functions and variables that were asked for, in their order.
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
        extern "C" fn complain(complaints: *mut c_void, error: LLVMErrorRef) {
            // SAFETY: the list is boxed in the engine, and ORC gives the error away.
            unsafe {
                (*complaints.cast::<RefCell<Vec<String>>>())
                    .borrow_mut()
                    .extend(checked(error).err())
            }
        }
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
                spare_libraries: RefCell::default(),
                library_count: Cell::new(0),
            })
        }
    }

    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// This machine's own data layout.
    pub fn data_layout(&self) -> &str {
        &self.data_layout
    }

    /// Compiles and links a module that verifies, under its own data layout, which must suit this
    /// machine. The module is then fit only to be freed.
    ///
    /// Its definitions become private, so that none clashes with a symbol of the process.
    pub fn load(self: &Rc<Engine>, module: Mod, exports: &[Val]) -> Result<Code, String> {
        module.set_triple(&self.triple);
        self.machine.adopt_layout_of(module);
        module.globals().into_iter().for_each(|global| global.privatize());
        module.add_address_table(&EXPORTS.to_string_lossy(), exports);
        let library = self.take_library()?;
        // SAFETY: the library lives as long as the JIT.
        let tracker = unsafe { LLVMOrcJITDylibCreateResourceTracker(library) };
        let mut code = Code { engine: self.clone(), tracker, library, exports: Vec::new() };

        let (mut object, mut complaint) = (ptr::null_mut(), ptr::null_mut());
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
            let table = self
                .link(library)
                .map_err(|failure| self.complaints.take().into_iter().next().unwrap_or(failure))?;
            code.exports = slice::from_raw_parts(table as *const Address, exports.len()).to_vec();
        }
        Ok(code)
    }

    fn take_library(&self) -> Result<LLVMOrcJITDylibRef, String> {
        if let Some(spare) = self.spare_libraries.borrow_mut().pop() {
            return Ok(spare);
        }
        let number = self.library_count.replace(self.library_count.get() + 1);
        let name = CString::new(format!("module {number}")).expect("it has no NUL");
        let mut process_symbols = ptr::null_mut();
        // SAFETY: the name is new, and the library takes the generator.
        unsafe {
            let prefix = LLVMOrcLLJITGetGlobalPrefix(self.jit);
            checked(LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(
                &mut process_symbols,
                prefix,
                None,
                ptr::null_mut(),
            ))?;
            let library = LLVMOrcExecutionSessionCreateBareJITDylib(
                LLVMOrcLLJITGetExecutionSession(self.jit),
                name.as_ptr(),
            );
            LLVMOrcJITDylibAddGenerator(library, process_symbols);
            Ok(library)
        }
    }

    /// Links the library's object file, and gives the address of its exports.
    fn link(&self, library: LLVMOrcJITDylibRef) -> Result<u64, String> {
        type Reply = Sender<Result<u64, String>>;
        extern "C" fn reply(
            error: LLVMErrorRef,
            found: LLVMOrcCSymbolMapPairs,
            _: usize,
            sender: *mut c_void,
        ) {
            // SAFETY: ORC calls this once, with our sender, and with an error or the one symbol.
            let _ = unsafe {
                Box::from_raw(sender.cast::<Reply>())
                    .send(checked(error).map(|()| (*found).Sym.Address))
            };
        }
        let (sender, receiver): (Reply, _) = channel();
        let mut place = LLVMOrcCJITDylibSearchOrderElement {
            JD: library,
            JDLookupFlags: LLVMOrcJITDylibLookupFlags::LLVMOrcJITDylibLookupFlagsMatchAllSymbols,
        };
        // SAFETY: the look-up copies the two arrays of one element, and takes the interned name.
        unsafe {
            let mut wanted = LLVMOrcCLookupSetElement {
                Name: LLVMOrcLLJITMangleAndIntern(self.jit, EXPORTS.as_ptr()),
                LookupFlags: LLVMOrcSymbolLookupFlags::LLVMOrcSymbolLookupFlagsRequiredSymbol,
            };
            let (session, kind) = (
                LLVMOrcLLJITGetExecutionSession(self.jit),
                LLVMOrcLookupKind::LLVMOrcLookupKindStatic,
            );
            LLVMOrcExecutionSessionLookup(
                session,
                kind,
                &mut place,
                1,
                &mut wanted,
                1,
                reply,
                Box::into_raw(Box::new(sender)).cast(),
            );
        }
        receiver.recv().map_err(|error| error.to_string())?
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
        self.engine.spare_libraries.borrow_mut().extend(removed.ok().map(|()| self.library));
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
