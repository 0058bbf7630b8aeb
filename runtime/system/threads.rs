//! Spreads pieces of work over the calling thread and rayon's.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

/// Less work than this is done by the time that a sleeping thread has woken and reported back.
pub(crate) const WORTH_SHARING: Duration = Duration::from_micros(40);

static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);

/// For `polyecs-bench`: no loop and no schedule of this process uses more threads than this.
pub fn limit_threads(most: usize) {
    LIMIT.store(most, Ordering::Relaxed);
}

/// Whether any work can leave the calling thread. Asking does not start rayon's threads.
#[inline]
pub(crate) fn may_share() -> bool {
    cfg!(feature = "parallel") && LIMIT.load(Ordering::Relaxed) > 1
}

/// With the calling one.
pub(crate) fn count() -> usize {
    #[cfg(feature = "parallel")]
    if may_share() {
        return rayon::current_num_threads().min(LIMIT.load(Ordering::Relaxed));
    }
    1
}

/// Calls `work` with each number below `pieces`, and returns when all the calls have. A panic is passed on.
///
/// The calling thread starts at once, from the front. The others work from the back, so that a thread tends to get
/// the same data, in its own cache, every time.
#[cfg(feature = "parallel")]
pub(crate) fn spread(pieces: usize, work: &(dyn Fn(usize) + Sync)) {
    let left = std::sync::Mutex::new(0..pieces);
    let take_all = |take: fn(&mut std::ops::Range<usize>) -> Option<usize>| {
        std::iter::from_fn(|| take(&mut left.lock().expect("nothing panics under it"))).for_each(work);
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..count().min(pieces) {
            scope.spawn(|_| take_all(DoubleEndedIterator::next_back));
        }
        take_all(Iterator::next);
    });
}

#[cfg(not(feature = "parallel"))]
pub(crate) fn spread(pieces: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..pieces).for_each(work);
}
