//! `--threads`.

use polyecs::__private::limit_threads;

use crate::Failure;

pub const MAX: u64 = 256;

/// Does the work on this thread, with as many others as make `threads`.
pub fn with<T>(threads: u64, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    limit_threads(threads as usize);
    // As one of the pool, this thread helps where it would otherwise sleep.
    let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads as usize).use_current_thread().build();
    let _pool = (threads > 1)
        .then(pool)
        .transpose()
        .map_err(|error| Failure::other(format!("cannot start {threads} threads: {error}")))?;
    work()
}
