//! Checks a pipeline on generated programs or on mutants of a corpus, on every core.

use std::cell::Cell;
use std::io::{Write, stderr, stdout};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ir_harness::prelude::*;
use ir_harness::process::Settings;
use ir_harness::runner::Tally;
use ir_harness::{ErrorKind, ir_files_under};

use crate::hook_flags::CALLS_A_HOOK;
use crate::pass_flags::seconds;
use crate::setup::Setup;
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

/// How long one setup is fuzzed.
struct Budget {
    cases: Option<u64>,
    duration: Option<Duration>,
}

pub fn run(mut args: Args) -> Result {
    if args.corpus.is_none() {
        args.trial.passes.get_or_insert_with(|| "default<O2>".to_owned());
    }
    let setups = match (&args.corpus, &args.trial.passes) {
        (Some(folder), None) => Setup::all_in(&ir_files_under(folder)?, &args.trial)?,
        _ => vec![Setup::plain(&args.trial)],
    };
    let trials = setups.iter().map(|setup| Trial::new(setup, &args.settings(setup)));
    let trials: Vec<Trial> = trials.collect::<Result<_>>()?;

    let (mut tallies, mut faults, mut untested) = (Vec::new(), Vec::new(), Vec::new());
    for ((setup, trial), budget) in setups.iter().zip(&trials).zip(args.budgets(&setups)) {
        let heading = match (setups.len(), &setup.words[..]) {
            (1, _) => String::new(),
            (_, []) => "with no options: ".to_owned(),
            (_, words) => format!("with {}: ", words.join(" ")),
        };
        match args.search(setup, trial, &budget, &heading) {
            Ok(tally) => tallies.push(tally),
            Err(error) => match error.kind() {
                ErrorKind::Fault if args.keep_going => faults.push(format!("{heading}{error}")),
                ErrorKind::Undecided => untested.push(format!("{heading}{error}")),
                kind => return Err(Error::new(format!("{heading}{error}")).with_kind(kind)),
            },
        }
    }
    if tallies.is_empty() && faults.is_empty() {
        return Err(Error::undecided(untested.join("\n")));
    }
    untested.iter().for_each(|reason| _ = writeln!(stderr(), "warning: {reason}"));
    if !faults.is_empty() {
        return Err(Error::fault(faults.join("\n\n")));
    }
    let [cases, changed, decided] = [Tally::cases, Tally::changed, Tally::decided]
        .map(|count| tallies.iter().map(count).sum::<u64>());
    let seed = args.seed;
    writeln!(
        stdout(),
        "{cases} cases from seed {seed} passed: {changed} changed, {decided} decided"
    )?;
    if args.coverage {
        write!(stdout(), "{}", args.fuzz(&Setup::plain(&args.trial)).cases(cases).coverage()?)?;
    }
    Ok(())
}

impl Args {
    fn settings(&self, setup: &Setup) -> Settings {
        let mut settings = setup.flags.pass_flags.settings();
        if self.corpus.is_none() {
            settings.pass_time_limit.get_or_insert(DEFAULT_TIMEOUT);
        }
        settings
    }

    /// Each setup has a share that goes by the number of its files.
    fn budgets(&self, setups: &[Setup]) -> Vec<Budget> {
        let weight = |setup: &Setup| setup.runs.len().max(1) as u128;
        let (total, mut so_far) = (setups.iter().map(weight).sum::<u128>(), 0);
        let cases = self.cases.or(self.seconds.is_none().then_some(DEFAULT_CASES));
        let budget = |setup: &Setup| {
            let (start, end) = (so_far, so_far + weight(setup));
            so_far = end;
            let share = |all: u128| (all * end / total - all * start / total).max(1) as u64;
            Budget {
                cases: cases.map(|all| share(all.into())),
                duration: self.seconds.map(|all| all.mul_f64((end - start) as f64 / total as f64)),
            }
        };
        setups.iter().map(budget).collect()
    }

    fn search(
        &self,
        setup: &Setup,
        trial: &Trial,
        budget: &Budget,
        heading: &str,
    ) -> Result<Tally> {
        let (start, shown) = (Instant::now(), Cell::new(Instant::now()));
        let show_progress = |tally: &Tally| {
            if shown.get().elapsed() >= PROGRESS_INTERVAL {
                shown.set(Instant::now());
                _ = writeln!(stderr(), "{heading}after {} s, {tally}", start.elapsed().as_secs());
            }
        };
        let mut plugins = setup.flags.pass_flags.plugins().to_vec();
        plugins.extend(setup.own_plugins().iter().map(PathBuf::from));
        let fuzz = budget.duration.into_iter().fold(self.fuzz(setup), Fuzz::duration);
        let fuzz = (budget.cases.into_iter().fold(fuzz, Fuzz::cases))
            .named(&setup.name())
            .settings(self.settings(setup))
            .resuming(&plugins, &format!("{self:?}"))
            .on_tally(show_progress)
            .program_file(|reduced| trial.regression_test(reduced));
        let tally = fuzz.tally(|world, program| {
            program.build(world).and_then(|()| trial.check(world, program.file()))
        })?;
        match setup.flags.hook_flags.names() {
            Some((entry, exit)) if tally.count(CALLS_A_HOOK) == 0 => {
                Err(Error::undecided(format!(
                    "no case calls `@{entry}` or `@{exit}`, so no balance was checked\nare those the hooks' names?"
                )))
            }
            _ => Ok(tally),
        }
    }

    fn fuzz<'a>(&self, setup: &Setup) -> Fuzz<'a, Program> {
        let generated = if self.funclets { programs().with_funclets() } else { programs() };
        let fuzz = match &self.corpus {
            Some(folder) if setup.runs.is_empty() => Fuzz::new(corpus(folder)),
            Some(folder) => Fuzz::new(corpus(folder).only(|file| setup.runs.contains_key(file))),
            None if self.trial.triple.is_some() => Fuzz::new(generated.without_target()),
            None => Fuzz::new(generated),
        };
        let fuzz = fuzz.seed(self.seed);
        if self.keep_going { fuzz.keep_going() } else { fuzz }
    }
}
