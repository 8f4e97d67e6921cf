use std::time::Duration;

/// How a worker runs its jobs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// How long a job may take. The default is a minute. A limit that is given also lifts the
    /// default one of a pass.
    pub time_limit: Option<Duration>,
    /// How long one run of a pass, or one execution, may take. The default is 10 seconds. A limit
    /// that is given also lifts the default one of a job.
    pub pass_time_limit: Option<Duration>,
    /// How many bytes a worker's memory may grow by. The default is 2 GiB.
    pub memory_limit: Option<u64>,
    /// Options as `opt` takes them. Those of a plugin are set when a world loads it.
    pub llvm_options: Vec<String>,
}
