//! Attributes and metadata, which are promises that a pass may use.

use super::Mutator;
use super::constant::Role;
use super::mutator::Table;
use super::style::Jumps;
use crate::llvm::emit::AttributeSite;
use crate::llvm::{Func, Inst, Ty, Val};

const OF_FUNCTIONS: &Table<&str> = &[
    (4, "mustprogress"),
    (3, "nounwind"),
    (3, "willreturn"),
    (2, "nofree nosync"),
    (2, "norecurse"),
    (2, "optsize"),
    (1, "minsize optsize"),
    (1, "cold"),
    (1, "inlinehint"),
    (1, "noinline"),
    (1, "null_pointer_is_valid"),
];

const OF_POINTERS: &Table<&str> = &[
    (5, "noalias"),
    (3, "nonnull"),
    (3, "noundef"),
    (2, "nonnull noundef"),
    (2, "align 4"),
    (2, "align 16"),
    (2, "dereferenceable(4)"),
    (2, "dereferenceable(64) align 16"),
    (2, "dereferenceable_or_null(8)"),
    (1, "writeonly"),
    (1, "nocapture"),
    (1, "nofree"),
    (1, "readonly"),
];

const OF_FLOATS: [&str; 5] =
    ["noundef", "nofpclass(nan)", "nofpclass(inf)", "nofpclass(nan inf)", "nofpclass(nzero)"];

/// What passes that ask about x86 tell apart.
const X86_FEATURES: [&str; 5] =
    ["+sse4.2", "+avx2,+fma", "+avx512f,+avx512bw", "+bmi,+bmi2,+lzcnt,+popcnt", NO_INDIRECT_JUMPS];
const NO_INDIRECT_JUMPS: &str = "+retpoline-indirect-branches";

impl Mutator {
    /// Of a function or a call site: on itself, its result or a parameter.
    pub(super) fn add_attribute(&mut self, holder: Val) {
        let (result, parameters) = match (holder.as_func(), holder.as_inst()) {
            (Some(function), _) => (function.signature().return_type(), function.arguments()),
            (_, call) => (holder.ty(), call.map(|call| call.call_arguments()).unwrap_or_default()),
        };
        let (site, text) = match self.random.below(2 * parameters.len() + 2) {
            0 => (AttributeSite::Function, Some(self.function_attribute(holder))),
            1 if result.is_ptr() => (AttributeSite::Result, Some("noundef".to_owned())),
            1 => (AttributeSite::Result, self.value_attribute(result)),
            choice => {
                let position = choice / 2 - 1;
                let text = self.value_attribute(parameters[position].ty());
                (AttributeSite::Parameter(position as u32), text)
            }
        };
        if let Some(text) = text {
            holder.add_spelt_attributes(site, &text);
        }
    }

    fn function_attribute(&mut self, holder: Val) -> String {
        match holder.as_func() {
            None => self.pick(&["nounwind", "willreturn", "cold", "noinline"]).to_owned(),
            Some(_) => self.weighted(OF_FUNCTIONS).to_owned(),
        }
    }

    /// Gives each function the same features of x86, as a command line would.
    pub fn add_target_features(&mut self) {
        let features = match self.style.jumps == Jumps::Indirect && self.percent(70) {
            true => NO_INDIRECT_JUMPS,
            false => self.pick(&X86_FEATURES),
        };
        for function in self.module.functions().filter(|function| !function.is_declaration()) {
            self.give_target_features(function, features);
        }
    }

    pub(super) fn give_target_features(&self, function: Func, features: &str) {
        let text = format!("\"target-features\"=\"{features}\"");
        function.add_spelt_attributes(AttributeSite::Function, &text);
    }

    fn value_attribute(&mut self, ty: Ty) -> Option<String> {
        let lane = ty.lane_type();
        Some(match lane {
            _ if ty.is_ptr() => self.weighted(OF_POINTERS).to_owned(),
            _ if lane.is_float() => self.pick(&OF_FLOATS).to_owned(),
            _ if lane.is_int() && self.percent(40) => {
                let [low, high] = self.int_range(lane)?.map(Val::uniform_int);
                format!("range({lane} {}, {})", low?, high?)
            }
            _ if ty.is_int() && self.percent(15) => self.pick(&["zeroext", "signext"]).to_owned(),
            _ if lane.is_int() => "noundef".to_owned(),
            _ => return None,
        })
    }

    /// Mostly one that holds the small numbers.
    fn int_range(&mut self, ty: Ty) -> Option<[Val; 2]> {
        let bits = Some(ty.bit_width()).filter(|bits| (2..=64).contains(bits))?;
        let low = if self.percent(70) {
            self.pick(&[0, 0, 1, -1])
        } else {
            self.number(bits, Role::Any, None)
        };
        let [low, high] = [low, self.number(bits, Role::Any, None)].map(|it| ty.const_integer(it));
        (low != high).then_some([low, high])
    }

    pub(super) fn annotate_load(&mut self, load: Inst) {
        match load.ty() {
            ty if ty.is_int() && self.percent(60) => {
                self.int_range(ty)
                    .into_iter()
                    .for_each(|range| load.attach_constants("range", &range));
            }
            ty if ty.is_ptr() && self.percent(60) => load.attach_constants("nonnull", &[]),
            _ => load.attach_constants("noundef", &[]),
        }
    }
}
