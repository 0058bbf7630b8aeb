//! Takes one sample of each backend per round, so that a slow spell of the machine hits them alike.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::Options;
use crate::{
    Failure,
    measure::Sample,
    order::Orders,
    rates::Rates,
    results::{MAX_ROUNDS, Row},
    statistics,
    worker::{self, Job, Request},
};

/// Without `--samples`, as many rounds are played as fit in this time.
const BUDGET: Duration = Duration::from_secs(15);
/// And no fewer than this. With six, the intervals of a noisy machine are about twice as wide.
const FEWEST_ROUNDS: u32 = 9;

/// All that is known about one backend at one size.
pub struct Series {
    pub backend: &'static str,
    pub size: u64,
    pub outcome: Result<Samples, Failure>,
}

#[derive(Default)]
pub struct Samples {
    by_round: Vec<Sample>,
    profiled: Option<Sample>,
}

pub fn play(
    all: &mut [Series],
    options: &Options,
    orders: Option<&Orders>,
    progress: &ProgressBar,
) -> Result<(), Failure> {
    let play_round = |all: &mut [Series], round: u32, profile: bool| {
        for of_size in all.chunks_mut(options.backends.len()) {
            // No backend is always first.
            let (later, sooner) = of_size.split_at_mut(round as usize % options.backends.len());
            for series in sooner.iter_mut().chain(later) {
                progress.set_message(format!(
                    "round {}: {} at size {}",
                    round + 1,
                    series.backend,
                    series.size
                ));
                series.extend(orders, profile)?;
            }
        }
        Ok::<_, Failure>(())
    };

    let (start, mut rounds) = (Instant::now(), 0);
    loop {
        play_round(all, rounds, false)?;
        rounds += 1;
        let goes_on = match options.samples {
            Some(samples) => u64::from(rounds) < samples,
            None => can_be_ranked(options, all) && another_fits(rounds, start.elapsed()),
        };
        if !goes_on {
            break;
        }
    }
    // Timing systems costs a little, so it has a round of its own.
    if options.plan.profile || options.out.is_some() || orders.is_some() {
        play_round(all, rounds, true)?;
    }
    Ok(())
}

fn another_fits(rounds: u32, elapsed: Duration) -> bool {
    rounds < FEWEST_ROUNDS || (rounds as usize) < MAX_ROUNDS && elapsed + elapsed / rounds <= BUDGET
}

/// At some size.
fn can_be_ranked(options: &Options, all: &[Series]) -> bool {
    let mut finished = all.iter().filter(|series| series.outcome.is_ok());
    finished.any(|series| options.unverified || disagreements(all, series.size).is_empty())
}

/// Each backend that has a checksum other than that of the first sample, after the backend of that sample.
pub fn disagreements(all: &[Series], size: u64) -> Vec<[&'static str; 2]> {
    let of_size = all.iter().filter(|series| series.size == size);
    let finished: Vec<_> =
        of_size.filter_map(|it| Some((it.backend, &it.outcome.as_ref().ok()?.by_round))).collect();
    let Some((first, reference)) = finished.first() else { return Vec::new() };
    let differs = |samples: &[Sample]| samples.iter().any(|sample| sample.checksum != reference[0].checksum);
    finished.iter().filter(|(_, samples)| differs(samples)).map(|(backend, _)| [*first, *backend]).collect()
}

impl Series {
    /// By size, then by backend.
    pub fn all(options: &Options) -> Vec<Self> {
        let of_size = |&size| {
            options.backends.iter().map(move |backend| Self {
                backend,
                size,
                outcome: Ok(Samples::default()),
            })
        };
        options.sizes.iter().flat_map(of_size).collect()
    }

    fn extend(&mut self, orders: Option<&Orders>, profile: bool) -> Result<(), Failure> {
        let Ok(samples) = &mut self.outcome else { return Ok(()) };
        let job = Job::Measure { backend: self.backend.to_owned(), profile };
        match worker::ask(&Request { size: self.size, orders: orders.cloned(), job }) {
            Ok(sample) if profile => samples.profiled = Some(sample),
            Ok(sample) => samples.by_round.push(sample),
            Err(failure) if failure.is_input() => return Err(failure),
            Err(failure) => self.outcome = Err(failure),
        }
        Ok(())
    }
}

impl Samples {
    pub fn summary(self, backend: &str, size: u64) -> Row {
        let Self { by_round: samples, profiled } = self;
        let sorted = |field: fn(&Sample) -> f64| {
            let mut values: Vec<_> = samples.iter().map(field).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let median = |field| statistics::median(&sorted(field));
        let interval = statistics::median_interval(&sorted(|sample| sample.seconds));
        Row {
            backend: backend.to_owned(),
            version: samples[0].version.clone(),
            size,
            checksum: samples[0].checksum.clone(),
            median_seconds: median(|sample| sample.seconds),
            low_seconds: interval.low,
            high_seconds: interval.high,
            peak_bytes: samples.iter().map(|sample| sample.peak_bytes).max().unwrap_or(0),
            confidence: interval.confidence,
            sample_seconds: samples.iter().map(|sample| sample.seconds).collect(),
            entities: samples[0].entities,
            build_seconds: median(|sample| sample.build_seconds),
            tick_median_seconds: median(|sample| sample.tick_median_seconds),
            tick_p99_seconds: median(|sample| sample.tick_p99_seconds),
            tick_worst_seconds: statistics::percentile(&sorted(|sample| sample.tick_worst_seconds), 100),
            rates: Rates::median(&samples.iter().filter_map(|sample| sample.rates).collect::<Vec<_>>()),
            stats: samples[0].stats.clone(),
            outside_seconds: profiled.as_ref().and_then(|sample| sample.outside_seconds),
            systems: profiled.and_then(|sample| sample.systems).unwrap_or_default(),
            ..Row::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_fill_the_time_but_are_at_least_six() {
        let rounds_of =
            |millis| (1..).find(|rounds| !another_fits(*rounds, Duration::from_millis(millis) * *rounds));
        assert_eq!([60_000, 1400, 400, 1].map(rounds_of), [9, 10, 37, 1000].map(Some));
    }
}
