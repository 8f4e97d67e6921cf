use std::cell::RefCell;
use std::ffi::CString;
use std::ptr;
use std::rc::Rc;
use std::sync::Once;

use inkwell::targets::{InitializationConfig, Target};

use crate::llvm::Owned;
use crate::llvm::ffi::{Free, FromC};
use crate::llvm::sys::target::{LLVMCopyStringRepOfTargetData, LLVMDisposeTargetData};
use crate::llvm::sys::target_machine::*;

pointer_types! {
    /// An `llvm::TargetMachine`.
    pub struct Machine;
    struct Layout;
}

c_api! { Machine:
    fn layout(self) -> Owned<Layout> = LLVMCreateTargetDataLayout;
    fn dispose(self) = LLVMDisposeTargetMachine;
}

c_api! { Layout:
    fn text(self) -> String = LLVMCopyStringRepOfTargetData;
    fn dispose(self) = LLVMDisposeTargetData;
}

/// LLVM's registry of targets has no lock, so this runs once, before any use of it.
pub fn initialize_targets() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| Target::initialize_all(&InitializationConfig::default()));
}

impl Machine {
    /// The machine that `opt` makes for a triple. Each thread keeps its own, as they are slow to make.
    pub fn shared(triple: &str) -> Result<Rc<Owned<Machine>>, String> {
        Machine::with_cpu(triple, "", "")
    }

    /// The same, under `-mcpu` and `-mattr`.
    pub fn with_cpu(triple: &str, cpu: &str, features: &str) -> Result<Rc<Owned<Machine>>, String> {
        type Entry = ([String; 3], Rc<Owned<Machine>>);
        thread_local! {
            static MACHINES: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
        }
        let key = [triple, cpu, features];
        let known =
            MACHINES.with_borrow(|all| all.iter().find(|it| it.0 == key).map(|it| it.1.clone()));
        if let Some(machine) = known {
            return Ok(machine);
        }
        let machine =
            Rc::new(Machine::new(triple, cpu, features, LLVMRelocMode::LLVMRelocDefault)?);
        MACHINES.with_borrow_mut(|all| all.push((key.map(str::to_owned), machine.clone())));
        Ok(machine)
    }

    /// Its code generator does not optimise.
    pub(in crate::llvm) fn new(
        triple: &str,
        cpu: &str,
        features: &str,
        relocation: LLVMRelocMode,
    ) -> Result<Owned<Machine>, String> {
        initialize_targets();
        let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let (triple, cpu, features) = (c_string(triple)?, c_string(cpu)?, c_string(features)?);
        let (mut target, mut error) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the strings end in NUL, and LLVM sets either the target or the error.
        unsafe {
            let triple =
                crate::llvm::sys::target_machine::LLVMNormalizeTargetTriple(triple.as_ptr());
            let result = if LLVMGetTargetFromTriple(triple, &mut target, &mut error) != 0 {
                Err(String::from_c(error))
            } else {
                Option::from_c(LLVMCreateTargetMachine(
                    target,
                    triple,
                    cpu.as_ptr(),
                    features.as_ptr(),
                    LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
                    relocation,
                    LLVMCodeModel::LLVMCodeModelDefault,
                ))
                .ok_or_else(|| "the target has no code generator".to_owned())
            };
            crate::llvm::sys::core::LLVMDisposeMessage(triple);
            result
        }
    }

    pub fn data_layout(self) -> String {
        self.layout().text()
    }
}

impl Free for Machine {
    fn free(self) {
        self.dispose();
    }
}

impl Free for Layout {
    fn free(self) {
        self.dispose();
    }
}
