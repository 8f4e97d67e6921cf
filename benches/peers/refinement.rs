use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use ir_harness::oracle::Refinement;
use ir_harness::prelude::*;

/// On one thread, and without the time to parse and to run the pipeline.
pub fn time_corpus() -> Result {
    let Some(folder) = env::var_os("CORPUS") else {
        println!(
            "refinement: set CORPUS to a folder of `.ll` files with `RUN: opt -passes='...'` lines"
        );
        return Ok(());
    };
    let mut totals = Totals::default();
    totals.add_all(Path::new(&folder))?;
    let Totals { files, functions, decided, time } = totals;
    let rate = functions as f64 / time.as_secs_f64();
    println!(
        "refinement: {files} files, {decided} of {functions} changed functions decided, {rate:.0} a second"
    );
    Ok(())
}

#[derive(Default)]
struct Totals {
    files: usize,
    functions: usize,
    decided: usize,
    time: Duration,
}

impl Totals {
    fn add_all(&mut self, path: &Path) -> Result {
        if path.is_dir() {
            return fs::read_dir(path)?.try_for_each(|entry| self.add_all(&entry?.path()));
        }
        if path.extension().is_none_or(|extension| extension != "ll") {
            return Ok(());
        }
        let text = fs::read_to_string(path)?;
        let pipeline = text.split("-passes='").nth(1).and_then(|rest| rest.split('\'').next());
        let (before, after) = (IrWorld::new(), IrWorld::new());
        // A file that needs more of `opt` than its pipeline is left out of the count.
        let is_ready = before.parse(&text).and(after.parse(&text)).is_ok();
        if pipeline.is_some_and(|pipeline| is_ready && after.run(pipeline).is_ok()) {
            let start = Instant::now();
            let comparison = Refinement::new().compare(&before, &after)?;
            self.time += start.elapsed();
            self.files += 1;
            self.functions += comparison.functions.len();
            self.decided += comparison.passed() + comparison.failed();
        }
        Ok(())
    }
}
