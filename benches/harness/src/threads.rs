//! `--threads`.

use crate::Failure;

pub const MAX: u64 = 256;

/// Does the work on this thread, with as many others as make `threads`.
pub fn with<T>(threads: u64, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    // As one of the pool, this thread helps where it would otherwise sleep. The pool also bounds a workload's other schedules.
    let _pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads as usize)
        .use_current_thread()
        .build()
        .map_err(|error| Failure::other(format!("cannot start {threads} threads: {error}")))?;
    work()
}
