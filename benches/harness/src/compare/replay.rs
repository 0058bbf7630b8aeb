//! `--rollback`: a game that is rolled back and played again must be the one that is played through.

use std::num::NonZeroU64;

use indicatif::ProgressBar;

use super::{locate, rounds::Series};
use crate::{
    Failure, Workload,
    divergence::{Parting, Rivals},
    failure::note,
    order::{self, Orders},
};

/// A backend on which it is not has failed, and is not timed.
pub fn check<W: Workload>(
    all: &mut [Series],
    ticks: NonZeroU64,
    orders: Option<&Orders>,
    progress: &ProgressBar,
) -> Result<(), Failure> {
    let mut checked = Vec::from_iter(all.iter_mut().filter(|series| !W::BASELINES.contains(&series.backend)));
    if checked.is_empty() {
        return Err(Failure::input("`--rollback` needs a backend, and only baselines are chosen"));
    }
    for Series { backend, size, outcome } in &mut checked {
        progress.set_message(format!("rolling back on {backend} at size {size}"));
        let rivals = Rivals { backends: [*backend; 2].map(String::from), rollback: Some(ticks) };
        match locate(*size, rivals, orders, false) {
            Ok(Parting { tick: None, .. }) => {}
            Ok(Parting { tick: Some(tick), system, difference }) => {
                let place =
                    system.map(|system| format!(", in {}", order::in_words(&system))).unwrap_or_default();
                let difference = difference.map(|difference| format!(": {difference}")).unwrap_or_default();
                *outcome = Err(Failure::other(format_args!(
                    "a game that is played through and one that is rolled back part at tick {tick}{place}{difference}. \
                     Look for state that `rollback` calls transient or that is outside the world, and for a dependence \
                     on visit order, which `--fix-order` or `--ordered` takes away"
                )));
            }
            Err(failure) if failure.is_input() => return Err(failure),
            Err(failure) => *outcome = Err(failure),
        }
    }
    if checked.iter().all(|series| series.outcome.is_ok()) {
        progress.suspend(|| {
            note(format_args!("A rollback every {ticks} ticks changes nothing, on any backend."))
        });
    }
    Ok(())
}
