use std::env;
use std::path::PathBuf;
use std::rc::Rc;

use inkwell::attributes::AttributeLoc;

use super::Suite;

use super::conversion::Format;
use super::flags::{Argument, Flags};
use super::host::Input;
use super::shell::Environment;
use crate::llvm::process::{RemarkFlags, is_option, set_variable};
use crate::llvm::{Machine, Owned, Source, TargetOverride};
use crate::pass::Pipeline;
use crate::{Error, IrWorld, Result};

/// A call of `opt` that needs only the pass manager.
#[derive(Default)]
pub struct Opt<'a> {
    pipeline: Option<String>,
    pub alias_pipeline: Option<&'a str>,
    target: TargetOverride,
    cpu: &'a str,
    features: Vec<&'a str>,
    input: Option<&'a str>,
    output: Option<&'a str>,
    prints_text: bool,
    is_output_disabled: bool,
    remarks: RemarkFlags<'a>,
    pub plugins: Vec<&'a str>,
    /// The rest, which LLVM's library must know.
    pub options: Vec<String>,
}

/// How the options of the library start that count across runs, that print when the process ends,
/// or that need the `opt` program itself, which also adds extensions such as Polly to its pipelines.
const LEFT_TO_THE_TOOL: [&str; 16] = [
    "color",
    "debug",
    "disable-auto-upgrade",
    "dropped-variable",
    "experimental-debuginfo",
    "filter-print-funcs",
    "info-output-file",
    "load",
    "opt-",
    "polly",
    "preserve-",
    "print-",
    "stats",
    "time-",
    "whole-program-visibility",
    "write-experimental",
];

/// The exceptions, which only say what one analysis prints.
const PRINTED_BY_AN_ANALYSIS: [&str; 13] = [
    "print-all-alias-modref-info",
    "print-bfi",
    "print-bpi",
    "print-instruction-comments",
    "print-may-aliases",
    "print-mod",
    "print-modref",
    "print-must-aliases",
    "print-no-aliases",
    "print-no-modref",
    "print-partial-aliases",
    "print-ref",
    "print-region-style",
];

pub fn is_left_to_the_tool(flag: &str) -> bool {
    let name = flag.split('=').next().unwrap_or_default();
    LEFT_TO_THE_TOOL.iter().any(|start| name.starts_with(start))
        && !PRINTED_BY_AN_ANALYSIS.contains(&name)
}

impl<'a> Opt<'a> {
    pub fn parse(arguments: &'a [String]) -> Option<Opt<'a>> {
        let (mut call, mut flags) = (Opt::default(), Flags::new(arguments));
        while let Some(argument) = flags.next() {
            let flag = match argument {
                Argument::File(path) if call.input.replace(path).is_none() => continue,
                Argument::File(_) => return None,
                Argument::Flag(flag) => flag,
            };
            let mut value = || flags.value_of(&flag).filter(|value| !value.is_empty());
            match flag.name {
                "passes" | "p" | "O0" | "O1" | "O2" | "O3" | "Os" | "Oz"
                    if call.pipeline.is_some() =>
                {
                    return None;
                }
                "passes" | "p" => call.pipeline = Some(value()?.to_owned()),
                "O0" | "O1" | "O2" | "O3" | "Os" | "Oz" => {
                    call.pipeline =
                        Some(flag.as_switch()?.then(|| format!("default<{}>", flag.name))?);
                }
                "aa-pipeline" => call.alias_pipeline = Some(flags.value_of(&flag)?),
                "mtriple" => call.target.triple = Some(value()?.to_owned()),
                "data-layout" => call.target.data_layout = Some(value()?.to_owned()),
                "mcpu" => call.cpu = value().filter(|cpu| !["native", "help"].contains(cpu))?,
                "mattr" => call.features.extend(value()?.split(',')),
                "load-pass-plugin" => call.plugins.push(value()?),
                "o" => call.output = Some(value()?),
                "S" => call.prints_text = flag.as_switch()?,
                "disable-output" => call.is_output_disabled = flag.as_switch()?,
                "pass-remarks-output" => call.remarks.path = value().filter(|path| *path != "-")?,
                "pass-remarks-filter" => call.remarks.filter = value()?,
                "pass-remarks-with-hotness" => call.remarks.with_hotness = flag.as_switch()?,
                name if name.is_empty() || is_left_to_the_tool(name) => return None,
                _ => call.options.push(flag.word.to_owned()),
            }
        }
        let are_signed = call
            .features
            .iter()
            .all(|feature| feature.starts_with(['+', '-']) && *feature != "+help");
        // `opt` has something to say about a flag that can have no effect.
        let has_idle_flag = call.alias_pipeline.is_some() && call.pipeline.is_none()
            || call.output.is_some() && call.is_output_disabled;
        (are_signed && !has_idle_flag).then_some(call)
    }

    /// An option that the library lacks may be `opt`'s own, or a legacy pass.
    pub fn prefers_real_tool(&self) -> bool {
        self.plugins.is_empty() && !self.options.iter().all(|option| is_option(option))
    }

    /// Whether the real `opt` could not run it.
    pub fn names_rust_pass(&self, suite: &Suite) -> bool {
        names_rust_pass(self.pipeline.as_deref().unwrap_or_default(), suite)
    }

    pub fn input_file(&self) -> Option<&str> {
        self.input.filter(|path| *path != "-")
    }

    /// Sets this process up for the call, but for LLVM's options, which a plugin may add to.
    pub fn world(&self, suite: &Suite, environment: &Environment) -> Result<IrWorld> {
        for (name, value) in &environment.changes {
            set_variable(name, value.as_deref());
        }
        let world = IrWorld::new();
        suite.plugins.iter().try_for_each(|plugin| world.load_plugin(plugin))?;
        self.plugins.iter().try_for_each(|plugin| world.load_plugin(find_plugin(plugin)?))?;
        if self.names_rust_pass(suite) {
            suite.passes.iter().for_each(|(name, register)| register(&world, name));
        }
        Ok(world)
    }

    pub fn run(&self, world: &IrWorld, standard_input: &str) -> Result {
        let input = Input::read(self.input, standard_input)?;
        world.ctx().merge_debug_types();
        world.ctx().print_diagnostics();
        let _remarks = self.remarks.apply_to(world.ctx()).map_err(Error::new)?;
        world.override_target(self.target.clone());
        world.read(input.source())?;
        let machine = self.choose_machine(world)?;

        // Passes may print as they are freed, which `opt` does after it has printed the module.
        let mut written = Ok(());
        let mut finish = || written = world.verify().and_then(|()| self.write(world));
        match self.pipeline() {
            Some(pipeline) => {
                pipeline.apply_as_opt(world, machine.as_ref().map(|it| ***it), &mut finish)?;
            }
            None => finish(),
        }
        written
    }

    pub fn pipeline(&self) -> Option<Pipeline> {
        let pipeline = Pipeline::new(self.pipeline.as_deref()?);
        Some(self.alias_pipeline.into_iter().fold(pipeline, Pipeline::alias_analyses))
    }

    /// Reads a module for the call's target. Its functions then name the processor.
    pub fn read(&self, world: &IrWorld, source: Source) -> Result {
        world.override_target(self.target.clone());
        world.read(source)?;
        self.name_processor(world)
    }

    /// The same, for a module that has been read.
    pub fn set_target(&self, world: &IrWorld) -> Result {
        let TargetOverride { triple, data_layout, .. } = &self.target;
        triple.iter().try_for_each(|triple| world.set_triple(triple))?;
        data_layout.iter().try_for_each(|layout| world.set_data_layout(layout))?;
        self.name_processor(world)
    }

    pub fn target_flags(&self) -> Vec<String> {
        let TargetOverride { triple, data_layout, .. } = self.target.clone();
        let values = [
            ("mtriple", triple.unwrap_or_default()),
            ("data-layout", data_layout.unwrap_or_default()),
            ("mcpu", self.cpu.to_owned()),
            ("mattr", self.features.join(",")),
        ];
        let given = values.into_iter().filter(|(_, value)| !value.is_empty());
        given.map(|(flag, value)| format!("-{flag}={value}")).collect()
    }

    fn name_processor(&self, world: &IrWorld) -> Result {
        // An unknown target is an error only to `opt`.
        if self.cpu.is_empty() && self.features.is_empty() {
            return Ok(());
        }
        self.choose_machine(world).map(drop)
    }

    /// Applies `-mcpu` and `-mattr`. Without them the machine is the one that the triple implies.
    fn choose_machine(&self, world: &IrWorld) -> Result<Option<Rc<Owned<Machine>>>> {
        let (triple, features) = (world.ir().triple(), self.features.join(",").to_lowercase());
        let has_target = !["", "unknown"].contains(&triple.split('-').next().unwrap_or_default());
        if !has_target {
            if !triple.is_empty() && world.ir().data_layout().is_empty() {
                eprintln!("opt: warning: failed to infer data layout from the triple `{triple}`");
            }
            return Ok(None);
        }
        Machine::shared(&triple).map_err(Error::new)?;
        if self.cpu.is_empty() && features.is_empty() {
            return Ok(None);
        }
        for function in world.module().get_functions() {
            let get = |name| function.get_string_attribute(AttributeLoc::Function, name);
            let set = |name, value: &str| {
                function.add_attribute(
                    AttributeLoc::Function,
                    world.context().create_string_attribute(name, value),
                );
            };
            if !self.cpu.is_empty() && get("target-cpu").is_none() {
                set("target-cpu", self.cpu);
            }
            if !features.is_empty() {
                let own = get("target-features")
                    .map(|own| own.get_string_value().to_string_lossy().into_owned());
                set(
                    "target-features",
                    format!("{},{features}", own.unwrap_or_default()).trim_start_matches(','),
                );
            }
        }
        Machine::with_cpu(&triple, self.cpu, &features).map(Some).map_err(Error::new)
    }

    fn write(&self, world: &IrWorld) -> Result {
        let format = if self.prints_text { Format::Text } else { Format::Bitcode };
        if self.is_output_disabled { Ok(()) } else { format.write(world, self.output) }
    }
}

/// As `dlopen` does for `opt`: a bare name is not looked for in the current folder.
fn find_plugin(name: &str) -> Result<PathBuf> {
    if name.contains('/') {
        return Ok(name.into());
    }
    let folders = env::var_os("LD_LIBRARY_PATH").filter(|folders| !folders.is_empty());
    let mut paths = folders.iter().flat_map(env::split_paths).map(|folder| folder.join(name));
    paths.find(|path| path.is_file()).ok_or_else(|| {
        Error::new(format!("the plugin {name} is not on `LD_LIBRARY_PATH`: give its path"))
    })
}

/// Of a pipeline that may still have the shell's quotes.
pub fn names_rust_pass(pipeline: &str, suite: &Suite) -> bool {
    let mut names = pipeline.split([',', '(', ')', '"', '\'', '\\']);
    names.any(|name| suite.passes.iter().any(|(known, _)| known == name))
}
