//! Fuzzes a pipeline with control-flow shapes, on every core.

use std::io::{Write, stdout};

use ir_harness::prelude::*;
use ir_harness::process::Workers;
use ir_harness::runner::label_case;

use crate::pass_flags::PassFlags;

#[derive(clap::Args)]
pub struct Args {
    /// The pipeline, as `opt -passes` takes it. With hooks, it may name `eh-cleanup`.
    #[arg(long)]
    passes: String,
    /// With --exit: also check that the calls of the two hooks pair up.
    #[arg(long, requires = "exit")]
    entry: Option<String>,
    #[arg(long, requires = "entry")]
    exit: Option<String>,
    /// Let the pairs of hooks nest, as they do after inlining.
    #[arg(long, requires = "entry")]
    nested: bool,
    /// Another function that the pipeline may add calls of. A `*` at the end matches any rest.
    #[arg(long, value_name = "NAME")]
    hook: Vec<String>,
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,
    /// Give each machine its own.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The target, for a pass that needs one.
    #[arg(long)]
    triple: Option<String>,
    /// Check the IR only, which is much quicker.
    #[arg(long)]
    no_execution: bool,
    /// Print how often the cases reach each feature.
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    pass_flags: PassFlags,
}

/// What at least one case must show, for the run to have tested anything.
const CHANGED: &str = "changed";
const CALLS_A_HOOK: &str = "calls a hook";

pub fn run(args: Args) -> Result {
    // A bad pipeline is bad input, and no failing case.
    let settings = args.pass_flags.settings();
    let try_on_nothing = |()| {
        let empty = IrWorld::new();
        args.set_target(&empty)?;
        transform(&empty, &args)
    };
    Workers::new(&settings, try_on_nothing).run(())?;
    let name = [Some(&args.passes), args.entry.as_ref(), args.exit.as_ref()].into_iter().flatten();
    let fuzz = Fuzz::new(shapes().with_exceptions())
        .named(&name.map(String::as_str).collect::<Vec<_>>().join(" "))
        .cases(args.cases)
        .seed(args.seed)
        .settings(settings)
        .on_progress(|done| {
            if done % (args.cases / 20).clamp(100, 20_000) == 0 {
                eprintln!("{done} of {} cases", args.cases);
            }
        });
    let tally = fuzz.tally(|world, shape| check(world, &shape, &args))?;
    if tally.count(CHANGED) == 0 {
        return Err(Error::undecided(format!(
            "`{}` changed none of the {} cases, so it was not tested",
            args.passes, args.cases
        )));
    }
    if let Some((entry, exit)) = args.hooks().filter(|_| tally.count(CALLS_A_HOOK) == 0) {
        return Err(Error::undecided(format!(
            "no case calls `@{entry}` or `@{exit}`, so no balance was checked\nare those the hooks' names?"
        )));
    }
    writeln!(stdout(), "{} cases from seed {} passed", args.cases, args.seed)?;
    if args.coverage {
        write!(stdout(), "{}", fuzz.coverage()?)?;
    }
    Ok(())
}

fn transform(world: &IrWorld, args: &Args) -> Result {
    args.pass_flags.apply_to(world)?;
    if let Some((entry, exit)) = args.hooks().filter(|_| args.passes.contains("eh-cleanup")) {
        world.register_pass("eh-cleanup", EhCleanup::new(entry, exit));
    }
    world.run(&args.passes).map(drop)
}

fn check(world: &IrWorld, shape: &Shape, args: &Args) -> Result {
    args.set_target(world)?;
    let f = shape.build(world);
    let before = (!args.no_execution).then(|| shape.execute(world, f)).transpose()?;
    let names = || {
        world
            .module()
            .get_functions()
            .map(|function| function.get_name().to_string_lossy().into_owned())
    };
    let own: Vec<String> = names().collect();
    let input = world.to_string();
    transform(world, args)?;
    if input != world.to_string() {
        label_case(CHANGED);
    }

    if let Some((entry, exit)) = args.hooks() {
        // A pass may see no need to instrument a function.
        let calls = |f: FunctionHandle, hook| f.calls_to(hook).is_ok_and(|calls| !calls.is_empty());
        for f in world.functions().into_iter().filter(|f| calls(*f, entry) || calls(*f, exit)) {
            label_case(CALLS_A_HOOK);
            let balance = Balance::new(entry, exit);
            if args.nested { balance.allow_nesting() } else { balance }.check(world, f)?;
        }
    }
    let Some(before) = before else { return Ok(()) };
    let after = shape.execute(world, "shape").map_err(|error| {
        Error::new(format!(
            "{error}\nif the pipeline's output needs a runtime of its own, pass --no-execution"
        ))
    })?;
    if let Some((entry, exit)) =
        args.hooks().filter(|(entry, exit)| after.calls(entry) || after.calls(exit))
    {
        after.check_balance(entry, exit)?;
    }
    let added: Vec<String> = names().filter(|name| !own.contains(name)).collect();
    if let Some(callee) = added.iter().find(|name| !args.is_hook(name) && after.calls(name)) {
        return Err(Error::new(format!(
            "the pipeline added a call of `@{callee}`\nif it should, name that function with --hook"
        )));
    }
    let after = after.without(added);
    if after != before {
        return Err(Error::new(format!(
            "the pipeline changed what the shape does\nbefore: {before:?}\nafter: {after:?}"
        )));
    }
    Ok(())
}

impl Args {
    fn set_target(&self, world: &IrWorld) -> Result {
        self.triple.as_ref().map_or(Ok(()), |triple| world.set_triple(triple))
    }

    fn is_hook(&self, name: &str) -> bool {
        let named = self.hook.iter().chain(&self.entry).chain(&self.exit);
        named.map(|hook| hook.trim_start_matches('@')).any(|hook| match hook.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == hook,
        })
    }

    fn hooks(&self) -> Option<(&str, &str)> {
        let (entry, exit) = self.entry.as_deref().zip(self.exit.as_deref())?;
        Some((entry.trim_start_matches('@'), exit.trim_start_matches('@')))
    }
}
