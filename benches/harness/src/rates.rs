//! The measures of Adamek's thesis, for ticks in the place of frames.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

use crate::statistics;

/// CPU use is sampled over at least this long, as asking for it is a system call.
const WINDOW: Duration = Duration::from_millis(10);

/// Rates are in timed ticks per second, and CPU use is in cores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rates {
    pub first_ten: f64,
    /// After the first ten, which may set the game up, unless there are no more.
    pub lowest: f64,
    pub highest: f64,
    pub mean: f64,
    pub cpu_mean: f64,
    pub cpu_peak: f64,
}

impl Rates {
    /// `None` without ticks. They are in the order played.
    pub fn of<'t>(tick_seconds: &'t [f64], [cpu_mean, cpu_peak]: [f64; 2]) -> Option<Self> {
        // A tick can be shorter than the clock's step.
        let rate = |ticks: &[f64]| ticks.len() as f64 / ticks.iter().sum::<f64>().max(1e-9);
        let each = |ticks: &'t [f64]| ticks.chunks(1).map(rate);
        let (first_ten, later) = tick_seconds.split_at(tick_seconds.len().min(10));
        Some(Self {
            first_ten: rate(first_ten),
            lowest: each(if later.is_empty() { first_ten } else { later }).reduce(f64::min)?,
            highest: each(tick_seconds).reduce(f64::max)?,
            mean: rate(tick_seconds),
            cpu_mean,
            cpu_peak,
        })
    }

    /// The median of each measure.
    pub fn median(samples: &[Self]) -> Option<Self> {
        let median = |measure: fn(&Self) -> f64| {
            let mut values: Vec<_> = samples.iter().map(measure).collect();
            values.sort_by(f64::total_cmp);
            statistics::median(&values)
        };
        (!samples.is_empty()).then(|| Self {
            first_ten: median(|rates| rates.first_ten),
            lowest: median(|rates| rates.lowest),
            highest: median(|rates| rates.highest),
            mean: median(|rates| rates.mean),
            cpu_mean: median(|rates| rates.cpu_mean),
            cpu_peak: median(|rates| rates.cpu_peak),
        })
    }

    /// In the order of the fields.
    pub fn cells(&self) -> [String; 6] {
        let rate = |rate: f64| format!("{rate:.*}", usize::from(rate < 100.0));
        let cpu = |cores: f64| format!("{:.0}%", 100.0 * cores);
        [
            rate(self.first_ten),
            rate(self.lowest),
            rate(self.highest),
            rate(self.mean),
            cpu(self.cpu_mean),
            cpu(self.cpu_peak),
        ]
    }
}

#[derive(Clone, Copy)]
struct Reading(Instant, ProcessTime);

impl Reading {
    fn now() -> Self {
        Self(Instant::now(), ProcessTime::now())
    }

    fn use_since(self, earlier: Self) -> f64 {
        self.1.duration_since(earlier.1).as_secs_f64() / (self.0 - earlier.0).as_secs_f64().max(1e-9)
    }
}

/// The CPU time of the whole process, over the time on the wall.
pub struct CpuMeter {
    first: Reading,
    last: Reading,
    peak: f64,
}

impl CpuMeter {
    pub fn start() -> Self {
        let now = Reading::now();
        Self { first: now, last: now, peak: 0.0 }
    }

    pub fn sample(&mut self, now: Instant) {
        if now - self.last.0 >= WINDOW {
            let reading = Reading::now();
            self.peak = self.peak.max(reading.use_since(self.last));
            self.last = reading;
        }
    }

    /// The mean and the peak.
    pub fn stop(self) -> [f64; 2] {
        let mean = Reading::now().use_since(self.first);
        [mean, self.peak.max(mean)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_ticks_over_their_time() {
        let ticks = [[0.5; 2].as_slice(), &[0.125; 8], &[4.0, 2.0]].concat();
        let expected =
            Rates { first_ten: 5.0, lowest: 0.25, highest: 8.0, mean: 1.5, cpu_mean: 0.5, cpu_peak: 1.0 };
        assert_eq!(Rates::of(&ticks, [0.5, 1.0]), Some(expected));
        assert_eq!(Rates::of(&[], [0.0; 2]), None);
    }

    #[test]
    fn the_lowest_rate_leaves_out_the_first_ten_ticks() {
        let lowest = |ticks: &[f64]| Rates::of(ticks, [0.0; 2]).unwrap().lowest;
        assert_eq!(lowest(&[[8.0; 10].as_slice(), &[0.25, 0.5]].concat()), 2.0);
        assert_eq!(lowest(&[8.0, 1.0]), 0.125);
    }
}
