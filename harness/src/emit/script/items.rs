//! Functions, statics, text and the sequence.

use super::interpreter::{Binding, Interpreter, of_type};
use super::{Function, Item, List, Slot, Stmt};
use crate::Result;
use crate::emit::Emitter;
use crate::llvm::emit::AttributeSite;
use crate::llvm::{Func, Position, Source, Ty};
use crate::world::label;

impl Interpreter<'_> {
    /// Gives the function that the result stands for.
    ///
    /// Items may name each other in any order, so all are declared before any is defined.
    pub fn run(&mut self) -> Result<Option<Func>> {
        let items = self.script.items;
        if let [Item::Sequence(statements)] = items {
            let function = self.sequence(statements)?;
            self.verify(function)?;
            return Ok(Some(function));
        }
        let mut text = String::new();
        for item in items {
            match item {
                Item::Function(function) => self.declare_function(function)?,
                Item::Static(slot, _, ty, value) => {
                    self.declare(*slot, self.ty(ty)?, value.is_some())?
                }
                Item::Struct(name, is_packed, fields) => {
                    self.define_struct(name, *is_packed, fields)?
                }
                Item::Text(lines) => text.extend([lines, "\n"]),
                Item::Sequence(_) | Item::Insertion(_) => unreachable!("it stands alone"),
            }
        }
        if !text.is_empty() {
            self.world.read(Source { name: "<text items>", bytes: text.as_bytes() })?;
        }
        for item in items {
            self.complete_header(item)?;
        }
        let (mut defined, mut declared) = (Vec::new(), Vec::new());
        for item in items {
            let Item::Function(item) = item else { continue };
            let function = self.function_of(item);
            if let Some(body) = item.body {
                self.define(function, item, body)?;
            }
            self.verify(function)?;
            if item.body.is_some() { &mut defined } else { &mut declared }.push(function);
        }
        // LLVM verifies a variable only with its module.
        if items.iter().any(|item| matches!(item, Item::Static(_, [_, ..], ..))) {
            self.world.verify_module(self.world.ir())?;
        }
        Ok(match (&defined[..], &declared[..]) {
            ([function], _) | ([], [function]) => Some(*function),
            _ => None,
        })
    }

    fn verify(&self, function: Func) -> Result {
        if self.script.needs_verifier { self.world.verify_function(function) } else { Ok(()) }
    }

    fn function_of(&self, item: &Function) -> Func {
        self.named(item.slot).as_func().expect("it was declared as a function")
    }

    fn declare_function(&mut self, item: &Function) -> Result {
        let mut parameters = Vec::with_capacity(item.parameters.len());
        for (_, _, ty) in item.parameters {
            parameters.push(self.ty(ty)?);
        }
        let signature = self.result_type(&item.result.1)?.returned_by(&parameters, item.variadic);
        self.declare(item.slot, signature, item.body.is_some())
    }

    /// Makes a function or variable, or takes the one that the module has declared.
    fn declare(&mut self, slot: Slot, ty: Ty, defines: bool) -> Result {
        let (module, name) = (self.world.ir(), self.script.names[slot]);
        let global = match module.global(name) {
            None if ty.has_size() => module.new_variable(ty, name),
            None => module.get_or_declare(name, ty),
            Some(known) if known.content_type() != ty => bail!(
                "the module has {} already, as `{}` and not as `{ty}`",
                label(known),
                known.content_type()
            ),
            Some(known)
                if defines && !known.is_declaration()
                    || known.as_func().is_none() && !known.is_global_variable() =>
            {
                bail!("the module defines {} already", label(known))
            }
            Some(known) => known,
        };
        self.bindings[slot] = Binding::Value(global);
        self.fields[slot] = Some(global);
        Ok(())
    }

    /// Adds the attributes, on which calls depend, and a static's value.
    fn complete_header(&mut self, item: &Item) -> Result {
        match item {
            Item::Function(item) => {
                let function = *self.function_of(item);
                self.add_attributes(function, AttributeSite::Function, item.attributes)?;
                self.add_attributes(function, AttributeSite::Result, item.result.0)?;
                for (position, (_, attributes, _)) in (0..).zip(item.parameters) {
                    self.add_attributes(function, AttributeSite::Parameter(position), attributes)?;
                }
            }
            Item::Static(slot, attributes, _, value) => {
                let (global, ty) = (self.named(*slot), self.named(*slot).content_type());
                if let Some(value) = value {
                    global.initialize(of_type(self.true_constant(value, Some(ty))?, ty)?);
                }
                self.add_attributes(global, AttributeSite::Function, attributes)?;
            }
            Item::Struct(..) | Item::Text(_) | Item::Sequence(_) | Item::Insertion(_) => {}
        }
        Ok(())
    }

    fn define(&mut self, function: Func, item: &Function, body: List<Stmt>) -> Result {
        for (position, (slot, ..)) in (0..).zip(item.parameters) {
            let argument = function.parameter(position);
            argument.set_name(self.script.names[*slot]);
            self.bind(*slot, Binding::Value(argument));
        }
        let mut e = Emitter::new(function);
        if function.personality_used().is_some_and(|it| it.name().starts_with("__CxxFrameHandler"))
        {
            e.use_funclets();
        }
        self.statements(&mut e, body)?;
        if e.is_open() {
            // With a result to give, the macro has seen that nothing gets here.
            _ = if function.signature().return_type().is_void() {
                e.ret(None)
            } else {
                Some(e.unreachable())
            };
        }
        self.finish(e);
        Ok(())
    }

    /// The `ret` that ends the sequence moves behind the new code, whether that was built or not.
    fn sequence(&mut self, statements: List<Stmt>) -> Result<Func> {
        let Position { block, before } = self.world.sequence_end();
        self.world.reopen_sequence();
        let end = before.expect("the sequence has an end");
        let mut e = Emitter::continuing(block);
        end.detach();
        let outcome = self.statements(&mut e, statements);
        let (block, function) = (e.block(), e.function());
        end.insert(block, None);
        self.world.move_builder(Some(Position { block, before }));
        outcome?;
        self.finish(e);
        Ok(function)
    }

    /// A variable's field is its first phi, or else its last value.
    fn finish(&mut self, e: Emitter) {
        let resolved = e.finish();
        while let Some((slot, first)) = self.bound.pop() {
            let phi = match first {
                Binding::Variable(variable, _) => resolved.first_phi(variable),
                _ => None,
            };
            let value = phi.map(|phi| *phi).or(self.fields[slot]);
            self.fields[slot] = value.map(|value| resolved.value(value));
        }
    }
}
