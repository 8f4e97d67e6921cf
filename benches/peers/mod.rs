//! The benchmarks, and how they measure.

pub mod eh_cleanup;
pub mod front_ends;
pub mod fuzzing;
pub mod growth;
pub mod interpreter;
mod lit;
pub mod passes;
pub mod programs;
pub mod refinement;
pub mod unit_test;
pub mod user_crate;
pub mod workers;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use ir_harness::Result;

use crate::common::{llvm_tool, stdout_of};

pub type Timed<'a> = &'a mut dyn FnMut() -> Result<Duration>;

/// Measures the two in turn, and prints their medians and the median of the rounds' ratios.
pub fn side_by_side(
    work: &str,
    rounds: usize,
    ours: Timed,
    peer_name: &str,
    peer: Timed,
) -> Result {
    let pairs: Vec<(Duration, Duration)> =
        (0..rounds).map(|_| Ok((ours()?, peer()?))).collect::<Result<_>>()?;
    let seconds = |side: fn(&(Duration, Duration)) -> Duration| {
        Duration::from_secs_f64(median(pairs.iter().map(|pair| side(pair).as_secs_f64())))
    };
    let ratio = median(pairs.iter().map(|(ours, peer)| peer.div_duration_f64(*ours)));
    println!(
        "{work:<44} {:>9.1?} {:>9.1?} {ratio:>7.2}x  {peer_name}",
        seconds(|pair| pair.0),
        seconds(|pair| pair.1)
    );
    Ok(())
}

pub fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The time of one repetition.
pub fn time(repetitions: u32, mut work: impl FnMut() -> Result) -> Result<Duration> {
    let start = Instant::now();
    (0..repetitions).try_for_each(|_| work())?;
    Ok(start.elapsed() / repetitions)
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers").join(name)
}

pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// clang++, set up to compile `file` and link it with LLVM.
pub fn compiler(file: &Path, optimisation: &str) -> Command {
    let flags = stdout_of(llvm_tool("llvm-config").args([
        "--cxxflags",
        "--ldflags",
        "--libs",
        "--link-shared",
    ]));
    let mut command = llvm_tool("clang++");
    command.arg(file).arg(optimisation).arg("-I").arg(source("")).args(flags.split_whitespace());
    command
}

/// A C++ program that times itself.
pub struct Peer(PathBuf);

impl Peer {
    pub fn build(name: &str) -> Result<Peer> {
        let program = scratch(name);
        let newest_source = fs::read_dir(source(""))?
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|it| it != "rs"));
        let newest_source =
            newest_source.filter_map(|file| file.metadata().ok()?.modified().ok()).max();
        if fs::metadata(&program).and_then(|file| file.modified()).ok() < newest_source {
            stdout_of(compiler(&source(name).with_extension("cpp"), "-O2").arg("-o").arg(&program));
        }
        Ok(Peer(program))
    }

    pub fn time(
        &self,
        repetitions: u32,
        arguments: &[impl AsRef<std::ffi::OsStr>],
    ) -> Result<Duration> {
        let nanoseconds =
            stdout_of(Command::new(&self.0).arg(repetitions.to_string()).args(arguments));
        Ok(Duration::from_nanos(nanoseconds.trim().parse()?))
    }
}

pub fn compare_lit() -> Result {
    let folder = std::env::var_os("LIT_FOLDER").map(PathBuf::from);
    let (ours, lit, files) = lit::compare(folder.as_deref());
    let each = |total: Duration| Ok(total / files as u32);
    side_by_side(
        &format!("one of {files} files with RUN lines"),
        1,
        &mut || each(ours),
        "lit",
        &mut || each(lit),
    )
}
