//! Spreads pieces of work over the calling thread and rayon's.

use std::time::Duration;

/// Less work than this is done by the time that a sleeping thread has woken and reported back.
pub(crate) const WORTH_SHARING: Duration = Duration::from_micros(40);

/// The number of threads that may share work, the caller's included, if a run allows `most`. Asking starts rayon's.
#[cfg(feature = "parallel")]
pub(crate) fn count(most: usize) -> usize {
    rayon::current_num_threads().min(most)
}

/// Calls `work` with each number below `pieces`, on `most` threads or fewer, and returns when all the calls have. A panic
/// is passed on.
///
/// The calling thread starts at once, from the front. The others work from the back, so that a thread tends to get
/// the same data, in its own cache, every time.
#[cfg(feature = "parallel")]
pub(crate) fn spread(pieces: usize, most: usize, work: &(dyn Fn(usize) + Sync)) {
    let left = std::sync::Mutex::new(0..pieces);
    let take_all = |take: fn(&mut std::ops::Range<usize>) -> Option<usize>| {
        std::iter::from_fn(|| take(&mut left.lock().expect("nothing panics under it"))).for_each(work);
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..count(most).min(pieces) {
            scope.spawn(|_| take_all(DoubleEndedIterator::next_back));
        }
        take_all(Iterator::next);
    });
}

#[cfg(not(feature = "parallel"))]
pub(crate) fn count(_: usize) -> usize {
    1
}

#[cfg(not(feature = "parallel"))]
pub(crate) fn spread(pieces: usize, _: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..pieces).for_each(work);
}
