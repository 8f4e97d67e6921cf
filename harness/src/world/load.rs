use std::path::Path;

use inkwell::module::Module;

use super::source::{Input, verify_outsider};
use super::source_line::point_at_line;
use super::target::{check_same_layout, check_same_triple};
use super::{IrSource, IrWorld, label};
use crate::error::Blame;
use crate::llvm::{Marks, Mod, Owned, Source, TargetOverride, Val, with_deep_stack};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

impl IrWorld {
    /// Parses and verifies text IR. It becomes the module, or is added to the one that is there.
    ///
    /// Text that is added must be for the module's target. After an error the world is as it was.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse("define i32 @twice(i32 %x) { %y = add i32 %x, %x  ret i32 %y }")?;
    /// world.parse("define i32 @six() { %y = call i32 @twice(i32 3)  ret i32 %y }")?;
    /// assert_eq!(world.interpret("six").call(())?.result::<i32>()?, 6);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn parse(&self, text: impl AsRef<str>) -> Result {
        self.read(Source { name: "<text>", bytes: text.as_ref().as_bytes() }).at_caller()
    }

    /// Like [`parse`](IrWorld::parse), for a file of text IR or bitcode.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("input.ll");
    /// std::fs::write(&path, "define void @f() { ret void }")?;
    /// world.load(&path)?;
    /// assert_eq!(world.functions().len(), 1);
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn load(&self, path: impl AsRef<Path>) -> Result {
        Input::File(path.as_ref()).serialized(|source| self.read(source)).at_caller()
    }

    /// Makes a module the world's module.
    ///
    /// One of [`context`](IrWorld::context) is taken as it is, finished or not. Any other
    /// [source](IrSource) is verified and copied, so its own context may be dropped afterwards.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let context = ir_harness::inkwell::context::Context::create();
    /// let module = context.create_module("program");
    /// module.add_function("f", context.void_type().fn_type(&[], false), None);
    /// world.adopt(&module)?;
    /// assert!(world.to_string().contains("declare void @f()"));
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn adopt(&self, module: impl IrSource) -> Result {
        self.check_usable().at_caller()?;
        module.hand_to(self).at_caller()
    }

    pub(super) fn adopt_own(&self, module: Module) -> Result {
        // Whoever built it may still hold its values.
        self.expose();
        // A module that is refused is freed, with any place that the builder has in it.
        let holds_builder = self.builder_is_in(Mod::of(&module));
        self.take_module(module).inspect_err(|_| {
            if holds_builder {
                self.move_builder(None)
            }
        })
    }

    pub(super) fn adopt_copy(&self, input: Input) -> Result {
        self.check_has_no_globals()?;
        self.editing(|| match input {
            // Bitcode would bring a second struct of each name.
            Input::Module(module) if module.context() == self.ctx() => {
                verify_outsider(module)?;
                self.take_module(self.state().owner.wrap(module.copy()))
            }
            _ => input.serialized(|source| self.read_module(source)),
        })
    }

    pub(crate) fn read(&self, source: Source) -> Result {
        self.check_usable()?;
        self.editing(|| match self.state().owner.raw_module() {
            Some(current) if !source.is_bitcode() => {
                let (source, target) = (trimmed(source), self.state().target.borrow().clone());
                let add = || self.add_text(current, source, &target);
                with_deep_stack(|| self.freeing_names_on_failure(source, add))
            }
            _ => self.read_module(source),
        })
    }

    fn read_module(&self, source: Source) -> Result {
        let module = self.read_checked(source, |_| self.check_has_no_globals())?;
        self.take_module(self.state().owner.wrap(module))
    }

    /// A new module that verifies and passes `check`. If there is none, no trace of it is left.
    pub(super) fn read_checked(
        &self,
        source: Source,
        check: impl FnOnce(Mod) -> Result,
    ) -> Result<Owned<Mod>> {
        let (source, target) = (trimmed(source), self.state().target.borrow().clone());
        let read = || {
            let module = self.parsing(source, || source.parse(self.ctx(), &target))?;
            self.impose_target(*module);
            // On current debug info the upgrade would only verify, and end the process on a complaint.
            if !module.has_current_debug_info() {
                module.upgrade_debug_info();
            }
            let verified = self.verify_module(*module);
            let verified = verified.map_err(|error| point_at_line(error, source));
            let Err(error) = verified.and_then(|()| check(*module)) else { return Ok(module) };
            match self.check_usable() {
                Ok(()) => module.named_structs().iter().for_each(|ty| ty.set_struct_name("")),
                Err(_) => self.keep_unfreed(module),
            }
            Err(error)
        };
        with_deep_stack(|| self.freeing_names_on_failure(source, read))
    }

    fn add_text(&self, module: Mod, source: Source, target: &TargetOverride) -> Result {
        // What was there before may be unfinished, and is not this text's fault.
        let was_valid = self.verify().is_ok();
        self.check_usable()?;
        let (has_globals, layout) = (!module.globals().is_empty(), module.data_layout());
        let keeps_triple = has_globals || !module.triple().is_empty();
        let keeps_layout = has_globals || !layout.is_empty();

        // A failed parse leaves much behind, so the first try is in a world of stand-ins.
        let trial = IrWorld::new();
        module.globals().into_iter().for_each(|global| trial.ir().add_stand_in(global));
        trial.ir().add_comdats_of(module);
        trial.ir().set_data_layout(&layout);
        let borrowed = source.types_borrowed(self.ctx());
        let parsed = trial.parsing(source, || {
            trial.ctx().copy_structs(&borrowed)?;
            source.add_to(trial.ir(), target)
        });
        parsed.map_err(|error| error.map_message(explain_redefinition))?;
        // IR that was built for one target would mean something else under another.
        let mut target = target.clone();
        if keeps_triple && target.triple.is_none() {
            check_same_triple(module, trial.ir(), source.name)?;
        }
        if keeps_layout && target.data_layout.replace(layout).is_none() {
            check_same_layout(module, trial.ir(), source.name)?;
        }

        let marks = Marks::of(module);
        let added = self.parsing(source, || source.add_to(module, &target)).and_then(|()| {
            if keeps_triple {
                marks.restore_triple()
            } else {
                self.impose_target(module)
            }
            let verified = if was_valid {
                self.verify_module(module)
            } else {
                let mut added = marks.added_globals().into_iter().filter_map(Val::as_func);
                added.try_for_each(|function| self.verify_function(function))
            };
            verified.map_err(|error| point_at_line(error, source))
        });
        if self.check_usable().is_ok() {
            if added.is_err() {
                marks.roll_back(borrowed);
            }
            self.share_layout_with_sequence(module);
        }
        added
    }

    fn parsing<T>(&self, source: Source, parse: impl FnOnce() -> Result<T, String>) -> Result<T> {
        self.contain(|| format!("LLVM's parser, on {},", source.name), parse)?.map_err(Error::new)
    }

    fn check_has_no_globals(&self) -> Result {
        match self.state().owner.raw_module().and_then(|it| it.globals().first().copied()) {
            Some(global) => bail!(
                "a world has one module, and this one holds {} already\n\
                 join another to it with `link`",
                label(global)
            ),
            None => Ok(()),
        }
    }

    fn take_module(&self, module: Module) -> Result {
        let owner = &self.state().owner;
        self.check_has_no_globals()?;
        self.impose_target(Mod::of(&module));
        if !owner.supply(module) {
            bail!("this world has its module already\nuse one world for each module");
        }
        Ok(())
    }
}

/// Without a byte-order mark, or the NUL that ends inkwell's buffers from version 0.9 on.
fn trimmed(source: Source) -> Source {
    let bytes = source.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source.bytes);
    // Bitcode is whole words, and its own last byte may be zero.
    let may_have_nul = !source.is_bitcode() || bytes.len() % 4 == 1;
    Source { bytes: bytes.strip_suffix(&[0]).filter(|_| may_have_nul).unwrap_or(bytes), ..source }
}

fn explain_redefinition(message: String) -> String {
    if !message.lines().next().is_some_and(|first| first.contains("redefinition of")) {
        return message;
    }
    format!(
        "{}\ntext that is added to a module uses its functions and globals without declaring them again\n\
         to join two whole modules, use `link`",
        message.trim_end()
    )
}
