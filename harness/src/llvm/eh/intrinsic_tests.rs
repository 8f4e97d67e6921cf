//! The table of intrinsics, against each intrinsic of the LLVM in use.

use super::Intrinsic;
use crate::IrWorld;
use crate::llvm::emit::IntrinsicId;
use crate::llvm::{Ctx, Func, Mod};

shim! { Ctx:
    /// One more than the number of the last intrinsic.
    fn intrinsic_limit(self) -> u32;
    fn is_nounwind_intrinsic(self, id: u32) -> bool;
}

/// They lack `nounwind` and call nothing, or leave the function in a way that no pad can see.
const THROW_NOTHING: [&str; 5] = [
    "llvm.hexagon.F2.",
    "llvm.s390.tabort",
    "llvm.experimental.stackmap",
    "llvm.experimental.guard",
    "llvm.experimental.deoptimize",
];

/// The verifier says so beside any complaint about the signature.
fn may_be_invoked(module: Mod, intrinsic: Func) -> bool {
    let context = module.context();
    let caller = module.add_function("", intrinsic.signature());
    caller.use_personality(*caller);
    let [entry, normal, pad] = ["entry", "normal", "pad"].map(|name| caller.append_block(name));
    intrinsic.new_invoke(intrinsic.signature(), &[], None, normal, pad).insert(entry, None);
    let landing = context.int_type(32).new_landing_pad();
    landing.set_pad_cleanup(true);
    landing.insert(pad, None);
    [normal, pad].into_iter().for_each(|block| context.new_unreachable().insert(block, None));
    let complaints = caller.verify().unwrap_or_default();
    caller.drop_contents();
    caller.erase_global();
    !complaints.contains("Cannot invoke an intrinsic")
}

#[test]
fn the_intrinsics_that_throw_are_those_that_llvm_says() {
    let world = IrWorld::new();
    let (module, mut throwers) = (world.ir(), 0);
    let context = module.context();
    for id in 1..context.intrinsic_limit() {
        let name = IntrinsicId(id).base_name(context);
        let intrinsic = module.add_function(&name, context.void_type().returned_by(&[], false));
        let (kind, unwinds) = (Intrinsic::of(intrinsic), !context.is_nounwind_intrinsic(id));
        let throws = unwinds && !THROW_NOTHING.iter().any(|start| name.starts_with(start));
        if kind != Intrinsic::FaultScope {
            assert_eq!(kind == Intrinsic::Throwing, throws, "{name}");
        }
        // The verifier lets these two be invoked, though they are `nounwind`.
        if name != "llvm.donothing" && name != "llvm.fake.use" {
            assert_eq!(intrinsic.never_unwinds(), !may_be_invoked(module, intrinsic), "{name}");
        }
        throwers += u32::from(throws);
        intrinsic.erase_global();
    }
    assert!(throwers >= 7, "{throwers}");
}
