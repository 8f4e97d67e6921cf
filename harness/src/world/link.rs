use std::cell::Cell;

use super::source::{Input, verify_outsider};
use super::target::check_linkable_targets;
use super::{IrSource, IrWorld, LocalEdit, Part, Revision, label};
use crate::error::Blame;
use crate::llvm::{Func, Linker, Mod, Owned, Val, with_deep_stack};
use crate::{Error, Result};

/// A new linker walks over the whole module, so one serves a series of links.
#[derive(Default)]
struct LastLinker(Cell<Option<(Option<Revision>, Owned<Linker>)>>);

impl Part for LastLinker {
    fn before_change(&self, _: &IrWorld) {
        self.0.take();
    }

    fn before_local_edit(&self, _: &IrWorld, _: Func, _: LocalEdit) {
        self.0.take();
    }
}

impl IrWorld {
    /// Joins a module, a text or a file to the world's module, as `llvm-link` does.
    ///
    /// A declaration or a weak definition that gives way to a new definition is deleted, so look
    /// it up again. All other handles stay good. After an error the world is as it was.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.link("declare i32 @seed() \n define i32 @f() { %x = call i32 @seed() \n ret i32 %x }")?;
    /// world.link("define i32 @seed() { ret i32 7 }")?;
    /// assert_eq!(world.interpret("f").call(())?.result::<i32>()?, 7);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn link<Source: IrSource>(&self, source: Source) -> Result {
        self.check_usable().at_caller()?;
        if let Input::Module(module) = source.input()
            && Source::IS_OWNED_MODULE
            && self.builder_is_in(module)
        {
            self.move_builder(None);
        }
        self.link_input(source.input()).at_caller()
    }

    fn link_input(&self, input: Input) -> Result {
        self.settle();
        // A module that the test may hold must stay the world's.
        let is_kept = |it: Mod| self.revisions.is_exposed.get() || it.has_globals();
        if !self.state().owner.raw_module().is_some_and(is_kept) {
            return self.adopt_copy(input);
        }
        let last = self.part::<LastLinker>();
        let mut linker = last.0.take().filter(|(made, _)| self.is_at(*made)).map(|(_, it)| it);
        let mut link = || match input {
            Input::Module(module) if module.context() == self.ctx() => {
                verify_outsider(module)?;
                let copy = module.copy();
                self.impose_target(*copy);
                self.check_links(*copy)?;
                self.link_checked(copy, &mut linker)
            }
            _ => input.serialized(|source| {
                let module = self.read_checked(source, |module| self.check_links(module))?;
                self.link_checked(module, &mut linker)
            }),
        };
        let linked = self.editing(|| with_deep_stack(&mut link));
        if self.check_usable().is_err() {
            self.keep_unfreed(linker);
        } else if self.revision().is_some() {
            last.0.set(linker.map(|linker| (self.revision(), linker)));
        }
        linked
    }

    /// The linker stops half way at an error, so it first runs on outlines of the two modules,
    /// which have only the names that they share.
    fn check_links(&self, source: Mod) -> Result {
        let module = self.ir();
        check_linkable_targets(module, source)?;
        let with_namesake = |global: Val| Some((module.global(&global.name())?, global));
        let mut pairs: Vec<_> = source.globals().into_iter().filter_map(with_namesake).collect();
        pairs.retain(|(ours, its)| !ours.has_local_linkage() && !its.has_local_linkage());
        check_no_duplicates(&pairs, source)?;

        let [ours, its] = [module, source].map(|original| {
            let outline = self.ctx().new_module(&original.name());
            outline.add_exclusive_flags_of(original);
            outline
        });
        for (our_global, its_global) in pairs {
            ours.add_outline_of(our_global);
            its.add_outline_of(its_global);
        }
        let is_linked = ours.new_linker().link(its);
        match self.take_error_diagnostic().filter(|_| !is_linked) {
            Some(reason) => bail!("cannot link {}: {}", source.name(), reason.message),
            None => Ok(()),
        }
    }

    fn link_checked(&self, source: Owned<Mod>, linker: &mut Option<Owned<Linker>>) -> Result {
        let (name, linker) = (source.name(), linker.get_or_insert_with(|| self.ir().new_linker()));
        let is_linked = self.keeping_builder_seated(|| {
            self.contain(|| format!("LLVM's linker, on {name},"), || linker.link(source))
        })?;
        self.share_layout_with_sequence(self.ir());
        // What outlines cannot show is a comdat's contents, and LLVM compares those first of all.
        match self.take_error_diagnostic().filter(|_| !is_linked) {
            Some(reason) => bail!("cannot link {name}: {}", reason.message),
            None => Ok(()),
        }
    }
}

/// LLVM would name only the first.
fn check_no_duplicates(namesakes: &[(Val, Val)], source: Mod) -> Result {
    const MAX_LISTED: usize = 12;
    let clashes =
        namesakes.iter().filter(|(a, b)| a.is_sole_definition() && b.is_sole_definition());
    let mut names: Vec<String> = clashes.map(|(global, _)| label(*global)).collect();
    if names.is_empty() {
        return Ok(());
    }
    if names.len() > MAX_LISTED {
        let more = names.drain(MAX_LISTED..).len();
        names.push(format!("and {more} more"));
    }
    Err(Error::new(format!(
        "cannot link {}: both it and the world's module define {}\n\
         make one of each pair a declaration, `weak` or `internal`",
        source.name(),
        names.join(", ")
    )))
}
