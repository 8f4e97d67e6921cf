use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::time::SystemTime;
use std::{env, fs, io, process};

/// insta keeps only the pending inline snapshots of the last run, and takes each process for a run
/// unless this variable names one.
const RUN_VARIABLE: &str = "NEXTEST_RUN_ID";

/// Makes a test program and its workers one run for insta. It runs before `main`, while the
/// environment can be changed safely.
extern "C" fn share_snapshot_run() {
    if env::var_os("CARGO_MANIFEST_DIR").is_some() && env::var_os(RUN_VARIABLE).is_none() {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        // SAFETY: there is no other thread yet.
        unsafe { env::set_var(RUN_VARIABLE, format!("{}-{}", process::id(), now.as_nanos())) };
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = share_snapshot_run;

/// The variables that this process started with, whatever its tests have done to them since.
pub fn original_environment() -> io::Result<Vec<(OsString, OsString)>> {
    let variable = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|byte| *byte == b'=')?);
        Some((OsString::from_vec(name.to_vec()), OsString::from_vec(value[1..].to_vec())))
    };
    let entries = fs::read("/proc/self/environ")?;
    let run = env::var_os(RUN_VARIABLE).map(|id| (RUN_VARIABLE.into(), id));
    Ok(entries.split(|byte| *byte == 0).filter_map(variable).chain(run).collect())
}
