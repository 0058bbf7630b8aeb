//! Chooses between the two copies of a system's row loop, which give the same bits.
//!
//! The AVX2 copy is up to four times faster, but it loses up to a fifth when the function calls code
//! that is not inlined: a 32-byte load has to wait for the callee's two 16-byte stores. No signature
//! shows that, so now and then both copies are timed.

use std::time::{Duration, Instant};

/// Which runs of a trial take the plain copy. It is the Thue-Morse sequence, so that a load that
/// grows, or alternates, falls on both alike.
const PLAIN_RUNS: u16 = 0b0110_1001_1001_0110;
const TRIAL_RUNS: usize = u16::BITS as usize;
const FIRST_TRIAL_AFTER: u64 = 4;
/// Each pause is this many times the last, as worlds settle.
const PAUSE_GROWTH: u64 = 64;
/// Shorter runs are mostly the clock.
const SHORTEST_RUN: Duration = Duration::from_micros(2);
/// The plain copy has to be this much faster.
const MARGIN: f64 = 1.04;

pub(crate) struct Width {
    is_wide: bool,
    pause: u64,
    until_trial: u64,
    trial: [Duration; TRIAL_RUNS],
    trial_run: usize,
}

impl Width {
    pub(crate) fn new() -> Self {
        #[cfg(target_arch = "x86_64")]
        let has_avx2 = std::arch::is_x86_feature_detected!("avx2");
        #[cfg(not(target_arch = "x86_64"))]
        let has_avx2 = false;
        let pause = if has_avx2 { FIRST_TRIAL_AFTER } else { u64::MAX };
        Self { is_wide: has_avx2, pause, until_trial: pause, trial: Default::default(), trial_run: 0 }
    }

    /// `run` is told whether to take the AVX2 copy, which it is only on a processor that has AVX2.
    #[inline(always)]
    pub(crate) fn choose<T>(&mut self, run: impl FnOnce(bool) -> T) -> T {
        if self.until_trial > 0 {
            self.until_trial -= 1;
            return run(self.is_wide);
        }
        self.try_one(run)
    }

    #[cold]
    fn try_one<T>(&mut self, run: impl FnOnce(bool) -> T) -> T {
        let start = Instant::now();
        let result = run(is_wide(self.trial_run));
        self.record(start.elapsed());
        result
    }

    fn record(&mut self, time: Duration) {
        self.trial[self.trial_run] = time;
        self.trial_run = (self.trial_run + 1) % TRIAL_RUNS;
        if self.trial_run == 0 {
            let [wide, plain] = [true, false].map(|width| self.median(width));
            self.is_wide = wide < SHORTEST_RUN || wide <= plain.mul_f64(MARGIN);
            self.pause = self.pause.saturating_mul(PAUSE_GROWTH);
            self.until_trial = self.pause;
        }
    }

    fn median(&self, width: bool) -> Duration {
        let mut runs = (0..TRIAL_RUNS).filter(|run| is_wide(*run) == width);
        let mut times: [_; TRIAL_RUNS / 2] =
            std::array::from_fn(|_| runs.next().map_or(Duration::ZERO, |run| self.trial[run]));
        times.sort_unstable();
        times[times.len() / 2]
    }
}

fn is_wide(trial_run: usize) -> bool {
    PLAIN_RUNS >> trial_run & 1 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stays_wide(microseconds: impl Fn(usize) -> u64) -> bool {
        let mut width = Width::new();
        (0..TRIAL_RUNS).for_each(|run| width.record(Duration::from_micros(microseconds(run))));
        width.is_wide
    }

    #[test]
    fn the_plain_copy_is_taken_only_when_it_clearly_wins() {
        let costing = |wide, plain| move |run| if is_wide(run) { wide } else { plain };
        assert!(!stays_wide(costing(115, 100)));
        assert!(stays_wide(costing(102, 100)));
        assert!(stays_wide(costing(1, 0)), "too short to tell");
        assert!(stays_wide(|run| if run == 0 { 9000 } else { costing(30, 100)(run) }), "one interruption");
        assert!(stays_wide(|run| [1000, 10][run % 2] * costing(1, 3)(run)), "work on every other run");
    }
}
