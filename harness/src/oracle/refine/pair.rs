//! Two modules, lowered and laid out so that their runs can be compared.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::attempt::MEMORY_LIMIT;
use super::difference::{Difference, Twins, address_taken};
use super::scene::Scene;
use super::{AFTER, BEFORE, Refinement, Side};
use crate::interpret::{
    Body, Explainer, Function, FunctionId, Layout, Machine, Observing, Pointer, Program, Step,
    Symbol, Variable, library,
};
use crate::llvm::Mod;
use crate::llvm::analysis::Library;

/// The size of a variable that is declared with none, such as `[0 x i32]`.
const UNSIZED_BYTES: u32 = 4096;

pub struct Pair<'a> {
    pub options: &'a Refinement,
    pub modules: [Mod; 2],
    pub programs: [Rc<Program>; 2],
    pub machines: [Machine; 2],
    pub difference: Difference,
    pub globals: Rc<[Global]>,
    pub scene: Rc<RefCell<Scene>>,
    /// The names of the types that an outside callee may throw. The first is unknown to the module.
    pub exception_types: Vec<Rc<str>>,
    /// For each side, where each variable is among `globals`.
    pub shared_variables: [Vec<Option<u32>>; 2],
    /// For each variable of the later module, whether anything loads it.
    pub loaded: OnceCell<Vec<bool>>,
    /// For each side and function, whether it is used other than by a call.
    pub is_address_taken: [Vec<bool>; 2],
    /// Whether the earlier module has a personality anywhere.
    handles_exceptions: bool,
    /// The callees of the last explained run's outside calls.
    pub callees: Vec<String>,
    /// The instructions that have run, and what other work counts as.
    pub work: u64,
    /// Whether LLVM knows what a declared function does.
    known: [Vec<OnceCell<bool>>; 2],
    /// The machines that are not in use: those that report everything, or the usual ones.
    spare: Option<[Machine; 2]>,
}

/// A variable or a function that both modules have, at one address.
pub struct Global {
    pub start: [Pointer; 2],
    /// Its position among each program's variables.
    pub variable: Option<[usize; 2]>,
    /// The world outside can reach it by its name.
    pub is_visible: bool,
    pub is_constant: bool,
    /// Its initialiser says nothing sure of what it holds.
    pub is_unknown: bool,
}

impl<'a> Pair<'a> {
    /// `None` if no function differs.
    pub fn new(
        options: &'a Refinement,
        modules: [Mod; 2],
        needs_difference: bool,
    ) -> Step<Option<Pair<'a>>> {
        let lower = |module: Mod, vscale| Program::lower(module, &module.globals(), vscale);
        let before = lower(modules[BEFORE], None);
        let after = lower(modules[AFTER], before.vscale);
        let mut programs = [before, after];
        for program in &mut programs {
            let functions = program.functions.iter_mut();
            for hook in functions.filter(|function| options.is_hook(&function.symbol.name)) {
                hook.body = Body::Declared(None);
            }
            for variable in program
                .variables
                .iter_mut()
                .filter(|it| it.initializer.is_none() && it.ty.stride == 0)
            {
                variable.ty = Layout::int(8 * UNSIZED_BYTES);
            }
            for variable in program.variables.iter_mut().filter(|it| it.ty.stride > MEMORY_LIMIT) {
                variable.initializer = None;
            }
        }
        declare_missing_variables(&mut programs);
        let difference = Difference::of(&programs);
        if needs_difference && difference.is_empty() {
            return Ok(None);
        }
        align_alike(&mut programs, &difference.twins);
        programs.iter_mut().for_each(Program::add_stand_ins);
        let programs = programs.map(Rc::new);
        let observing = |_: &Program| Observing { ordered_accesses: true, ..Observing::default() };
        let mut machines = make_machines(&programs, observing)?;
        let globals: Rc<[Global]> = shared_globals(options, &machines, &difference.twins).into();
        let scene =
            Scene::new(globals.clone(), &machines[BEFORE].memory, programs[BEFORE].pointer.clone());
        let scene = Rc::new(RefCell::new(scene));
        machines.iter_mut().for_each(|machine| machine.memory.supplier = Some(scene.clone()));
        let names = programs[BEFORE].variables.iter().map(|variable| variable.symbol.name.clone());
        let types = names.filter(|name| name.starts_with("_ZTI"));
        let mut shared_variables = programs.each_ref().map(|it| vec![None; it.variables.len()]);
        for (global, index) in globals.iter().zip(0..) {
            for (side, &variable) in global.variable.iter().flatten().enumerate() {
                shared_variables[side][variable] = Some(index);
            }
        }
        Ok(Some(Pair {
            shared_variables,
            loaded: OnceCell::new(),
            is_address_taken: programs.each_ref().map(|it| address_taken(it)),
            handles_exceptions: modules[BEFORE]
                .functions()
                .any(|it| it.personality_used().is_some()),
            callees: Vec::new(),
            work: 0,
            exception_types: ["_ZTI7Unknown".into()].into_iter().chain(types).collect(),
            known: programs.each_ref().map(|it| vec![OnceCell::new(); it.functions.len()]),
            spare: None,
            options,
            modules,
            programs,
            machines,
            difference,
            globals,
            scene,
        }))
    }

    pub fn explainer(&self, side: Side) -> Explainer<'_> {
        Explainer { machine: &self.machines[side], module: self.modules[side] }
    }

    /// Runs `body` with machines that report each value, block and access.
    pub fn tracing<T>(&mut self, body: impl FnOnce(&mut Pair) -> T) -> T {
        let observing = |program: &Program| Observing {
            ordered_accesses: true,
            traced: (0..program.functions.len()).collect(),
            ..Observing::default()
        };
        let mut traced = self.spare.take().unwrap_or_else(|| {
            make_machines(&self.programs, observing).expect("these programs had room before")
        });
        traced.iter_mut().for_each(|machine| machine.memory.supplier = Some(self.scene.clone()));
        let usual = std::mem::replace(&mut self.machines, traced);
        let result = body(self);
        self.spare = Some(std::mem::replace(&mut self.machines, usual));
        result
    }

    /// The machine of one side, and what its host needs of the rest.
    pub fn split(&mut self, side: Side) -> (&mut Machine, Knowledge<'_>) {
        let knowledge = Knowledge {
            options: self.options,
            module: self.modules[side],
            handles_exceptions: self.handles_exceptions,
            before: &self.programs[BEFORE],
            exception_types: &self.exception_types,
            known: &self.known[side],
            earlier_twins: &self.difference.twins.functions[AFTER],
        };
        (&mut self.machines[side], knowledge)
    }
}

#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub options: &'a Refinement,
    pub module: Mod,
    pub before: &'a Program,
    pub handles_exceptions: bool,
    pub exception_types: &'a [Rc<str>],
    known: &'a [OnceCell<bool>],
    earlier_twins: &'a [Option<FunctionId>],
}

impl Knowledge<'_> {
    /// Whether LLVM may use more than the attributes of a function that has no body.
    pub fn llvm_knows(&self, program: &Program, function: &Function) -> bool {
        *self.known[id_of(program, function)]
            .get_or_init(|| self.module.function(&function.symbol.name).is_some_and(Library::has))
    }

    /// Of a function of the later module.
    pub fn earlier_twin(&self, program: &Program, function: &Function) -> Option<&Function> {
        let twin = self.earlier_twins.get(id_of(program, function)).copied().flatten();
        twin.map(|twin| &self.before.functions[twin])
    }

    /// Likewise.
    pub fn was_defined(&self, program: &Program, function: &Function) -> bool {
        self.earlier_twin(program, function).is_some_and(Function::is_defined)
    }
}

/// The functions are in the module's order, and the stand-ins follow.
fn id_of(program: &Program, function: &Function) -> FunctionId {
    program.functions.partition_point(|other| other.symbol.position < function.symbol.position)
}

fn make_machines(
    programs: &[Rc<Program>; 2],
    observing: impl Fn(&Program) -> Observing,
) -> Step<[Machine; 2]> {
    let make =
        |side: Side, like| Machine::new(programs[side].clone(), observing(&programs[side]), like);
    let before = make(BEFORE, None)?;
    let after = make(AFTER, Some(&before))?;
    let mut machines = [before, after];
    machines.iter_mut().for_each(|machine| machine.choices.is_recording = true);
    Ok(machines)
}

/// A declaration that a pass adds or drops stands for a variable that was there all along.
fn declare_missing_variables(programs: &mut [Program; 2]) {
    let twins = Twins::of(programs);
    for side in [BEFORE, AFTER] {
        let is_missing = |(variable, twin): &(&Variable, &Option<usize>)| {
            let symbol = &variable.symbol;
            let is_private =
                symbol.is_local || variable.is_constant && variable.initializer.is_some();
            twin.is_none()
                && !is_private
                && !symbol.name.is_empty()
                && !symbol.name.starts_with("llvm.")
        };
        let declaration = |(variable, _): (&Variable, _)| Variable {
            symbol: Symbol {
                name: variable.symbol.name.clone(),
                position: usize::MAX,
                ..variable.symbol
            },
            ty: variable.ty.clone(),
            is_constant: variable.is_constant,
            initializer: None,
        };
        let variables = programs[side].variables.iter().zip(&twins.variables[side]);
        let missing: Vec<Variable> = variables.filter(is_missing).map(declaration).collect();
        programs[1 - side].variables.extend(missing);
    }
}

/// A pass may raise the alignment of a definition, and the earlier one may happen to have it too.
fn align_alike([before, after]: &mut [Program; 2], twins: &Twins) {
    for (variable, twin) in before.variables.iter_mut().zip(&twins.variables[BEFORE]) {
        if let Some(twin) = twin {
            variable.symbol.alignment =
                variable.symbol.alignment.max(after.variables[*twin].symbol.alignment);
        }
    }
    for (function, twin) in before.functions.iter_mut().zip(&twins.functions[BEFORE]) {
        if let Some(twin) = twin {
            function.symbol.alignment =
                function.symbol.alignment.max(after.functions[*twin].symbol.alignment);
        }
    }
}

/// An internal global that a pass may merge or rename is left out, and is compared like an `alloca`.
fn shared_globals(
    options: &Refinement,
    [before, after]: &[Machine; 2],
    twins: &Twins,
) -> Vec<Global> {
    let mut globals = Vec::new();
    for (index, twin) in twins.variables[BEFORE].iter().enumerate() {
        let Some(twin) = *twin else { continue };
        let (variable, later) = (&before.program.variables[index], &after.program.variables[twin]);
        let (symbol, is_constant) = (&variable.symbol, variable.is_constant);
        let start = [before.variable_address(index), after.variable_address(twin)];
        let is_mergeable =
            is_constant && variable.initializer.is_some() && symbol.has_unnamed_address;
        let is_librarys = variable.initializer.is_none()
            && library::size_of_global(&before.program, &symbol.name).is_some();
        let is_private = symbol.is_local && (is_constant || symbol.name.is_empty());
        let is_reshaped = variable.ty.stride != later.ty.stride && symbol.is_local;
        if start[BEFORE].address != start[AFTER].address
            || is_mergeable
            || is_private
            || is_reshaped
            || variable.ty.stride.max(later.ty.stride) > MEMORY_LIMIT
        {
            continue;
        }
        globals.push(Global {
            start,
            variable: Some([index, twin]),
            is_visible: !symbol.is_local
                && !later.symbol.is_local
                && !options.is_hook(&symbol.name),
            is_constant: is_constant || is_librarys,
            is_unknown: !is_librarys && (variable.initializer.is_none() || symbol.is_interposable),
        });
    }
    for (id, twin) in twins.functions[BEFORE].iter().enumerate() {
        let (Some(twin), function) = (*twin, &before.program.functions[id]) else { continue };
        let start = [before.function_address(id), after.function_address(twin)];
        let is_mergeable = function.is_defined() && function.symbol.has_unnamed_address;
        if start[BEFORE].address == start[AFTER].address
            && !is_mergeable
            && !function.has_addressed_blocks
        {
            let (is_visible, is_constant, is_unknown) = (false, true, false);
            globals.push(Global { start, variable: None, is_visible, is_constant, is_unknown });
        }
    }
    globals
}
