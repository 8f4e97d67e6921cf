use super::IrWorld;
use crate::error::Blame;
use crate::llvm::{Machine, Mod, TargetOverride};
use crate::{Error, Result};

impl IrWorld {
    /// Sets the target triple and its data layout, over any that parsed IR names.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.set_triple("i686-unknown-linux-gnu")?;
    /// let f = ir!(world, fn f(p: ptr) { let next = gep(ptr, p, 1i32); });
    /// assert_eq!(world.scev(f).of(f.next).to_string(), "(4 + %p)");
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn set_triple(&self, triple: &str) -> Result {
        let machine = Machine::shared(triple)
            .map_err(|reason| Error::new(format!("unknown triple `{triple}`: {reason}")));
        let layout = machine.at_caller()?.data_layout();
        let mut target = self.state().target.take();
        let old = target.triple.replace(triple.to_owned());
        let implied = old.and_then(|old| Some(Machine::shared(&old).ok()?.data_layout()));
        target.data_layout.take_if(|layout| Some(&*layout) == implied.as_ref());
        target.data_layout.get_or_insert(layout);
        self.override_target(target);
        self.editing(|| self.impose_target(self.ir()));
        Ok(())
    }

    /// Sets the data layout, over any that parsed IR names or that the triple implies.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.set_data_layout("E")?; // big-endian
    /// let f = ir!(world, fn first_byte(p: ptr) -> i8 { store(0x0102i16, p); load(i8, p) });
    /// world.run("gvn")?;
    /// FileCheck::new("CHECK: ret i8 1").check(f)?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn set_data_layout(&self, layout: &str) -> Result {
        if let Some(reason) = self.editing(|| self.ir().set_data_layout(layout)) {
            return Err(Error::new(format!("invalid data layout `{layout}`: {reason}")))
                .at_caller();
        }
        self.state().target.borrow_mut().data_layout = Some(layout.to_owned());
        self.impose_target(self.ir());
        Ok(())
    }

    /// Overrides the target of what is parsed next, exactly as `opt`'s flags do.
    pub(crate) fn override_target(&self, target: TargetOverride) {
        self.state().target.replace(target);
    }

    pub(super) fn impose_target(&self, module: Mod) {
        let TargetOverride { triple, data_layout, .. } = &*self.state().target.borrow();
        triple.iter().for_each(|triple| module.set_triple(triple));
        data_layout.iter().for_each(|layout| _ = module.set_data_layout(layout));
        self.share_layout_with_sequence(module);
    }
}

pub(super) fn check_same_triple(module: Mod, text: Mod, name: &str) -> Result {
    let (ours, its) = (module.triple(), text.triple());
    if !its.is_empty() && ours != its {
        let ours =
            if ours.is_empty() { "has no target".to_owned() } else { format!("is for `{ours}`") };
        bail!(
            "{name} is for `{its}`, but this world's module {ours}\n\
             use one world for each target, or choose one with `set_triple`"
        );
    }
    Ok(())
}

pub(super) fn check_same_layout(module: Mod, text: Mod, name: &str) -> Result {
    let (ours, its) = (module.data_layout(), text.data_layout());
    if ours != its {
        bail!(
            "{name} has the data layout \"{its}\", but this world's module has \"{ours}\"\n\
             use one world for each layout, or choose one with `set_data_layout`"
        );
    }
    Ok(())
}

/// As for `llvm-link`, a module with no target takes the other's, and vendors may differ.
pub(super) fn check_linkable_targets(module: Mod, source: Mod) -> Result {
    let architecture = |it: Mod| it.triple().split('-').next().unwrap_or_default().to_owned();
    let conflict = |ours: String, its: String| !ours.is_empty() && !its.is_empty() && ours != its;
    if conflict(architecture(module), architecture(source)) {
        check_same_triple(module, source, &source.name())?;
    }
    if conflict(module.data_layout(), source.data_layout()) {
        check_same_layout(module, source, &source.name())?;
    }
    Ok(())
}
