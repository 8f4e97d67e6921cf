//! Checks a pipeline on generated programs or on mutants of a corpus, on every core.

use std::cell::Cell;
use std::io::{Write, stderr, stdout};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ir_harness::prelude::*;
use ir_harness::runner::Tally;

use crate::hook_flags::CALLS_A_HOOK;
use crate::pass_flags::seconds;
use crate::trial::{Trial, TrialFlags};

const DEFAULT_CASES: u64 = 20_000;
/// A generated program is small, so a pass that takes this long will not end.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Mutate the .ll and .bc files under this folder, and generate none
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// How many cases to run [default: 20000, and no limit with --seconds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Start no case after this time
    #[arg(long, value_name = "N", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Give each machine its own
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Go on after a failure, and leave one reduced file for each cause
    #[arg(long)]
    keep_going: bool,
    /// Generate exceptions as MSVC's funclets
    #[arg(long, conflicts_with = "corpus")]
    funclets: bool,
    /// Print how often the cases reach each feature of control flow
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    trial: TrialFlags,
}

pub fn run(mut args: Args) -> Result {
    let mut settings = args.trial.pass_flags.settings();
    if args.corpus.is_none() {
        args.trial.passes.get_or_insert_with(|| "default<O2>".to_owned());
        settings.pass_time_limit.get_or_insert(DEFAULT_TIMEOUT);
    }
    let trial = Trial::new(&args.trial, &settings)?;
    let (start, shown) = (Instant::now(), Cell::new(Instant::now()));
    let show_progress = |tally: &Tally| {
        if shown.get().elapsed() >= PROGRESS_INTERVAL {
            shown.set(Instant::now());
            _ = writeln!(stderr(), "after {} s, {tally}", start.elapsed().as_secs());
        }
    };
    let fuzz = (args.fuzz().named(&args.trial.name()).settings(settings))
        .resuming(args.trial.pass_flags.plugins(), &format!("{args:?}"))
        .on_tally(show_progress)
        .program_file(|reduced| trial.regression_test(reduced));
    let tally = fuzz.tally(|world, program| {
        program.build(world).and_then(|()| trial.check(world, program.file()))
    })?;
    if let Some((entry, exit)) =
        args.trial.hook_flags.names().filter(|_| tally.count(CALLS_A_HOOK) == 0)
    {
        return Err(Error::undecided(format!(
            "no case calls `@{entry}` or `@{exit}`, so no balance was checked\nare those the hooks' names?"
        )));
    }
    writeln!(
        stdout(),
        "{} cases from seed {} passed: {} changed, {} decided",
        tally.cases(),
        args.seed,
        tally.changed(),
        tally.decided()
    )?;
    if args.coverage {
        write!(stdout(), "{}", fuzz.cases(tally.cases()).coverage()?)?;
    }
    Ok(())
}

impl Args {
    fn fuzz<'a>(&self) -> Fuzz<'a, Program> {
        let generated = if self.funclets { programs().with_funclets() } else { programs() };
        let mut fuzz = match &self.corpus {
            Some(folder) => Fuzz::new(corpus(folder)),
            None if self.trial.triple.is_some() => Fuzz::new(generated.without_target()),
            None => Fuzz::new(generated),
        };
        fuzz = match self.seconds {
            Some(duration) => fuzz.duration(duration),
            None => fuzz.cases(DEFAULT_CASES),
        };
        fuzz = self.cases.into_iter().fold(fuzz, Fuzz::cases).seed(self.seed);
        if self.keep_going { fuzz.keep_going() } else { fuzz }
    }
}
