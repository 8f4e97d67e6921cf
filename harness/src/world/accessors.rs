//! inkwell's methods that hand out no value or block, on the handles themselves.
//!
//! These are found before `Deref` is tried. So calling one gives the user no object that could edit
//! the IR unseen, and the world goes on trusting its analyses.

use std::ffi::CStr;

use inkwell::basic_block::BasicBlock;
use inkwell::context::ContextRef;
use inkwell::module::Linkage;
use inkwell::types::*;
use inkwell::values::*;
use inkwell::{AtomicOrdering, AtomicRMWBinOp, FloatPredicate, IntPredicate};

use super::Handle;

type Checked<T> = Result<T, InstructionValueError>;

macro_rules! accessors {
    ($($inkwell:ident {
        reads { $($reader:ident -> $answer:ty,)* }
        lends { $($lender:ident -> $lent:ty,)* }
    })*) => {$(
        impl<'w> Handle<'w, $inkwell<'w>> {
            $(
                #[doc = concat!("See [`", stringify!($inkwell), "::", stringify!($reader), "`].")]
                #[track_caller]
                pub fn $reader(&self) -> $answer {
                    self.unexposed().$reader()
                }
            )*
            $(
                #[doc = concat!("See [`", stringify!($inkwell), "::", stringify!($lender), "`].")]
                #[track_caller]
                pub fn $lender(&self) -> $lent {
                    let value = self.unexposed();
                    self.world().lend_context();
                    value.$lender()
                }
            )*
        }
    )*};
}

macro_rules! modifiers {
    ($($setter:ident($argument:ty),)*) => {
        impl<'w> Handle<'w, InstructionValue<'w>> {$(
            #[doc = concat!("[`InstructionValue::", stringify!($setter), "`], as a checked edit.")]
            #[track_caller]
            pub fn $setter(&self, setting: $argument) -> Checked<()> {
                let instruction = self.unexposed();
                self.world().modifying(self.inst(), || instruction.$setter(setting))
            }
        )*}
    };
}

modifiers! {
    set_alignment(u32),
    set_atomic_ordering(AtomicOrdering),
    set_disjoint_flag(bool),
    set_exact_flag(bool),
    set_fast_math_flags(FastMathFlags),
    set_in_bounds_flag(bool),
    set_no_signed_wrap_flag(bool),
    set_no_unsigned_wrap_flag(bool),
    set_non_negative_flag(bool),
    set_volatile(bool),
}

accessors! {
    InstructionValue {
        reads {
            can_use_fast_math_flags -> bool,
            get_alignment -> Checked<u32>,
            get_atomic_ordering -> Checked<AtomicOrdering>,
            get_atomic_rmw_bin_op -> Option<AtomicRMWBinOp>,
            get_disjoint_flag -> Checked<bool>,
            get_exact_flag -> Checked<bool>,
            get_fast_math_flags -> Checked<FastMathFlags>,
            get_fcmp_predicate -> Option<FloatPredicate>,
            get_icmp_predicate -> Option<IntPredicate>,
            get_in_bounds_flag -> Checked<bool>,
            get_indices -> Vec<u32>,
            get_name -> Option<&CStr>,
            get_no_signed_wrap_flag -> Checked<bool>,
            get_no_unsigned_wrap_flag -> Checked<bool>,
            get_non_negative_flag -> Checked<bool>,
            get_num_indices -> u32,
            get_num_operands -> u32,
            get_opcode -> InstructionOpcode,
            get_volatile -> Checked<bool>,
            has_metadata -> bool,
            is_conditional -> Checked<bool>,
            is_tail_call -> Checked<bool>,
            is_terminator -> bool,
        }
        lends {
            get_allocated_type -> Checked<BasicTypeEnum<'w>>,
            get_gep_source_element_type -> Checked<BasicTypeEnum<'w>>,
            get_type -> AnyTypeEnum<'w>,
        }
    }
    AnyValueEnum {
        reads {
            is_array_value -> bool,
            is_float_value -> bool,
            is_function_value -> bool,
            is_instruction_value -> bool,
            is_int_value -> bool,
            is_phi_value -> bool,
            is_pointer_value -> bool,
            is_struct_value -> bool,
            is_vector_value -> bool,
        }
        lends { get_type -> AnyTypeEnum<'w>, }
    }
    BasicValueEnum {
        reads { get_name -> &CStr, }
        lends { get_type -> BasicTypeEnum<'w>, }
    }
    IntValue {
        reads {
            get_name -> &CStr,
            get_sign_extended_constant -> Option<i64>,
            get_zero_extended_constant -> Option<u64>,
            is_const -> bool,
            is_constant_int -> bool,
            is_null -> bool,
            is_undef -> bool,
        }
        lends { get_type -> IntType<'w>, }
    }
    FloatValue {
        reads { get_name -> &CStr, is_const -> bool, is_null -> bool, is_undef -> bool, }
        lends { get_type -> FloatType<'w>, }
    }
    PointerValue {
        reads { get_name -> &CStr, is_const -> bool, is_null -> bool, is_undef -> bool, }
        lends { get_type -> PointerType<'w>, }
    }
    PhiValue {
        reads { count_incoming -> u32, get_name -> &CStr, }
        lends {}
    }
    CallSiteValue {
        reads { count_arguments -> u32, get_call_convention -> u32, is_tail_call -> bool, }
        lends { get_called_fn_type -> FunctionType<'w>, }
    }
    GlobalValue {
        reads {
            get_alignment -> u32,
            get_linkage -> Linkage,
            get_name -> &CStr,
            is_constant -> bool,
            is_declaration -> bool,
            is_thread_local -> bool,
        }
        lends { get_value_type -> AnyTypeEnum<'w>, }
    }
    FunctionValue {
        reads {
            count_basic_blocks -> u32,
            count_params -> u32,
            get_call_conventions -> u32,
            get_intrinsic_id -> u32,
            get_linkage -> Linkage,
            get_name -> &CStr,
            has_personality_function -> bool,
        }
        lends { get_type -> FunctionType<'w>, }
    }
    BasicBlock {
        reads { get_name -> &CStr, }
        lends { get_context -> ContextRef<'w>, }
    }
}
