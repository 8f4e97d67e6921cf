use std::path::Path;

use inkwell::module::Module;

use super::verify::InvalidFunction;
use super::{IrWorld, label};
use crate::error::Blame;
use crate::llvm::{Machine, Mod, Owned, Source, TargetOverride};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

impl IrWorld {
    /// Parses and verifies text IR. It becomes the module, or is added to the one that is there.
    ///
    /// After an error the world is as it was.
    #[track_caller]
    pub fn parse(&self, text: impl AsRef<str>) -> Result {
        self.read(Source { name: "<text>", bytes: text.as_ref().as_bytes() }).at_caller()
    }

    /// Like [`parse`](IrWorld::parse), for a file of text IR or bitcode.
    #[track_caller]
    pub fn load(&self, path: impl AsRef<Path>) -> Result {
        let name = path.as_ref().to_string_lossy();
        let bytes = std::fs::read(&path)
            .map_err(|error| Error::new(format!("cannot read {name}: {error}")));
        bytes.and_then(|bytes| self.read(Source { name: &name, bytes: &bytes })).at_caller()
    }

    /// Makes a module of [`context`](IrWorld::context) the world's module, finished or not.
    #[track_caller]
    pub fn adopt<'w>(&'w self, module: Module<'w>) -> Result {
        self.check_usable().and_then(|()| self.take_module(module)).at_caller()
    }

    /// Sets the target triple and its data layout, over any that parsed IR names.
    #[track_caller]
    pub fn set_triple(&self, triple: &str) -> Result {
        let machine = Machine::shared(triple)
            .map_err(|reason| Error::new(format!("unknown triple `{triple}`: {reason}")));
        let layout = machine.at_caller()?.data_layout();
        let mut target = self.state().target.borrow_mut();
        target.triple = Some(triple.to_owned());
        self.ir().set_triple(triple);
        self.ir().set_data_layout(target.data_layout.get_or_insert(layout));
        Ok(())
    }

    /// Sets the data layout, over any that parsed IR names or that the triple implies.
    #[track_caller]
    pub fn set_data_layout(&self, layout: &str) -> Result {
        if let Some(reason) = self.ir().set_data_layout(layout) {
            return Err(Error::new(format!("invalid data layout `{layout}`: {reason}")))
                .at_caller();
        }
        self.state().target.borrow_mut().data_layout = Some(layout.to_owned());
        Ok(())
    }

    /// Overrides the target of what is parsed next, exactly as `opt`'s flags do.
    pub(crate) fn override_target(&self, target: TargetOverride) {
        self.state().target.replace(target);
    }

    pub(crate) fn read(&self, source: Source) -> Result {
        self.check_usable()?;
        let source = Source {
            bytes: source.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source.bytes),
            ..source
        };
        let (owner, target) = (&self.state().owner, self.state().target.borrow().clone());
        let parser = || format!("LLVM's parser, on {},", source.name);
        let Some(current) = owner.raw_module().filter(|_| !source.is_bitcode()) else {
            let module =
                self.contain(parser, || source.parse(self.ctx(), &target))?.map_err(Error::new)?;
            return self.take_module(owner.wrap(self.verified(module, source)?));
        };
        // A failed parse leaves its module broken, so the first try is on a copy.
        self.verify()?;
        let trial = current.copy();
        let outcome = self.contain(parser, || source.parse_into(*trial, &target));
        match outcome {
            Ok(parsed) => parsed.map_err(Error::new)?,
            Err(crash) => {
                self.keep_unfreed(trial);
                return Err(crash);
            }
        }
        self.verified(trial, source)?;
        source.parse_into(current, &target).map_err(Error::new)?;
        finish(current, &target);
        Ok(())
    }

    fn verified(&self, module: Owned<Mod>, source: Source) -> Result<Owned<Mod>> {
        finish(*module, &self.state().target.borrow());
        match self.verify_module(*module) {
            Ok(()) => Ok(module),
            Err(error) if self.check_usable().is_err() => {
                self.keep_unfreed(module);
                Err(error)
            }
            Err(error) => Err(point_at_line(error, source)),
        }
    }

    fn take_module(&self, module: Module) -> Result {
        let owner = &self.state().owner;
        if module.get_context() != *owner.context() {
            bail!(
                "the module belongs to another context\nmake it with `world.context().create_module(..)`"
            );
        }
        if let Some(current) = owner.raw_module() {
            self.vacate(current)?;
        }
        if !owner.supply(module) {
            bail!("this world has its module already\nuse one world for each module");
        }
        Ok(())
    }

    /// Asking for the builder starts a sequence, which must not stand in the way while it is empty.
    fn vacate(&self, current: Mod) -> Result {
        let unused =
            self.sequence_function().filter(|sequence| sequence.instructions().nth(1).is_none());
        if let Some(global) =
            current.globals().into_iter().find(|global| Some(global) != unused.as_deref())
        {
            bail!(
                "a world has one module, and this one holds {} already\n\
                 adopt a module or load bitcode first, and add to it afterwards",
                label(global)
            );
        }
        self.keeping_builder_seated(|| unused.into_iter().for_each(|sequence| sequence.erase()));
        Ok(())
    }
}

fn finish(module: Mod, target: &TargetOverride) {
    if let Some(triple) = &target.triple {
        module.set_triple(triple);
    }
    // On current debug info the upgrade would only verify, and end the process on a complaint.
    if !module.has_current_debug_info() {
        module.upgrade_debug_info();
    }
}

/// The verifier prints instructions and not lines, so this looks for the first that it printed.
fn point_at_line(error: Error, source: Source) -> Error {
    let text = if source.is_bitcode() { "".into() } else { String::from_utf8_lossy(source.bytes) };
    let squeeze = |line: &str| line.split_whitespace().collect::<String>();
    let lines: Vec<String> = text.lines().map(squeeze).collect();
    let definition = error.detail().and_then(|InvalidFunction(name)| {
        let headers = [format!("@{name}("), format!("@\"{name}\"(")];
        lines.iter().position(|line| {
            line.starts_with("define") && headers.iter().any(|header| line.contains(header))
        })
    });
    let message = error.to_string();
    let offending = message.lines().skip(1).map(squeeze).find_map(|printed| {
        // A result's name is unique in its function, and the printer may add or drop details after it.
        let key = printed
            .split_inclusive('=')
            .next()
            .filter(|name| name.starts_with('%') && name.ends_with('='));
        let key = key.unwrap_or_else(|| printed.split(",align").next().unwrap_or(&printed));
        let start = definition.unwrap_or(0);
        let body = lines[start..]
            .iter()
            .enumerate()
            .take_while(|(_, line)| definition.is_none() || *line != "}");
        body.filter(|_| !key.is_empty())
            .find(|(_, line)| line.contains(key))
            .map(|(offset, _)| start + offset)
    });
    error.map_message(|message| {
        match offending.or(definition).and_then(|index| Some((index + 1, text.lines().nth(index)?)))
        {
            Some((number, line)) => {
                format!("{}:{number}: error: {message}\n{number:>5} | {line}", source.name)
            }
            None => format!("{}: error: {message}", source.name),
        }
    })
}
