//! What `compare` saves and `report` reads. A field added later must have a default.

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};

use crate::{
    Failure, files,
    machine::Machine,
    order,
    ranking::{self, Ranked},
    rates::Rates,
};

pub const FORMAT: u64 = 1;

pub const MAX_ROUNDS: usize = 1000;

/// At one size. A ranking compares each pair.
const MAX_BACKENDS: usize = 64;

/// No measurement is larger, and the charts could not draw one that is.
const MAX_SECONDS: f64 = 1e9;

#[derive(Debug, Serialize, Deserialize)]
pub struct Results {
    pub format: u64,
    pub workload: String,
    pub machine: Machine,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub warmup: u64,
    #[serde(default)]
    pub ticks: u64,
    #[serde(default = "one")]
    pub threads: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shuffle: Option<u64>,
    #[serde(default)]
    pub debug_build: bool,
    /// Whether some backend finished, and all that did agree at every size. A report works it out anew.
    #[serde(default)]
    pub verified: bool,
    /// `--unverified`.
    #[serde(default)]
    pub allow_unverified: bool,
    /// `--fix-order`.
    #[serde(default)]
    pub fix_order: bool,
    #[serde(default)]
    pub ordered: Vec<String>,
    /// Those of the ordered systems that `--fix-order` knows to take no attribute.
    #[serde(default)]
    pub exclusive: Vec<String>,
    pub results: Vec<Row>,
    #[serde(default)]
    pub divergences: Vec<Divergence>,
    #[serde(default)]
    pub failures: Vec<Crash>,
}

fn one() -> u64 {
    1
}

/// One backend at one size.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub backend: String,
    pub version: String,
    pub size: u64,
    pub checksum: String,
    pub median_seconds: f64,
    pub low_seconds: f64,
    pub high_seconds: f64,
    pub peak_bytes: u64,
    // These five are `None` without a ranking. A report works them out anew.
    pub rank: Option<usize>,
    pub worst_rank: Option<usize>,
    pub ratio: Option<f64>,
    pub ratio_low: Option<f64>,
    pub ratio_high: Option<f64>,
    #[serde(default)]
    pub confidence: f64,
    #[serde(default)]
    pub sample_seconds: Vec<f64>,
    #[serde(default)]
    pub entities: u64,
    #[serde(default)]
    pub build_seconds: f64,
    #[serde(default)]
    pub tick_median_seconds: f64,
    #[serde(default)]
    pub tick_p99_seconds: f64,
    #[serde(default)]
    pub tick_worst_seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rates: Option<Rates>,
    #[serde(default)]
    pub stats: serde_json::Map<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub systems: Vec<SystemTime>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outside_seconds: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SystemTime {
    pub name: String,
    pub seconds: f64,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Divergence {
    pub size: u64,
    pub backends: [String; 2],
    /// `None` if playing both again showed no difference.
    pub tick: Option<u64>,
    pub system: Option<String>,
    pub difference: Option<String>,
    /// Only `--fix-order` looks for one.
    pub cause: Option<Cause>,
}

/// Why two games differ although they visit their entities in one order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// One backend does not repeat itself.
    Chance,
    /// Each does, but they differ from each other.
    Handles,
    /// The backends agree.
    Baseline,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Crash {
    pub backend: String,
    pub size: u64,
    pub message: String,
}

impl Results {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        Self::parse(&files::read_text(path)?)
            .map_err(|reason| Failure::input(format!("{}: {reason}", path.display())))
    }

    fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }

        let broken = |error: serde_json::Error| format!("these are not results of `compare`: {error}");
        let Header { format } = serde_json::from_str(text).map_err(broken)?;
        if format != FORMAT {
            return Err(format!(
                "it has format {format}, and this program reads format {FORMAT}; use the release that wrote it"
            ));
        }
        let results: Self = serde_json::from_str(text).map_err(broken)?;
        if results.results.is_empty() && results.failures.is_empty() {
            return Err("it holds no results".to_owned());
        }
        let is_long = |row: &Row| row.sample_seconds.len() > MAX_ROUNDS;
        if results.results.iter().any(is_long)
            || results.sizes().iter().any(|size| results.rows(*size).len() > MAX_BACKENDS)
        {
            return Err(format!(
                "it has more than {MAX_BACKENDS} backends at one size, or more than {MAX_ROUNDS} rounds"
            ));
        }
        match results.results.iter().find(|row| !row.is_plausible()) {
            Some(row) => Err(format!(
                "the times of `{}` at size {} are negative, too large or out of order",
                row.backend, row.size
            )),
            None => Ok(results),
        }
    }

    pub fn sizes(&self) -> Vec<u64> {
        let mut sizes: Vec<_> = self
            .results
            .iter()
            .map(|row| row.size)
            .chain(self.failures.iter().map(|crash| crash.size))
            .collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    pub fn rows(&self, size: u64) -> Vec<&Row> {
        self.results.iter().filter(|row| row.size == size).collect()
    }

    /// Whether the backends played the same game.
    pub fn agree(&self, size: u64) -> bool {
        let rows = self.rows(size);
        rows.iter().all(|row| row.checksum == rows[0].checksum)
            && self.divergences.iter().all(|divergence| divergence.size != size)
    }

    pub fn is_ranked(&self, size: u64) -> bool {
        !self.rows(size).is_empty() && (self.allow_unverified || self.agree(size))
    }

    /// Fastest first.
    pub fn ranking(&self, size: u64) -> Option<Vec<Ranked<'_>>> {
        self.is_ranked(size).then(|| ranking::rank(&self.rows(size)))
    }

    /// Fills in the fields that follow from the others.
    pub fn conclude(&mut self) {
        self.verified = !self.results.is_empty() && self.divergences.is_empty();
        let ranked = self.sizes().into_iter().filter_map(|size| self.ranking(size)).flatten();
        let place = |row| self.results.element_offset(row).expect("it is one of these");
        let ranked: Vec<_> = ranked.map(|ranked| (place(ranked.row), ranked.places, ranked.ratio)).collect();
        for (place, places, ratio) in ranked {
            let (row, [low, high]) = (&mut self.results[place], ratio.interval.unwrap_or([ratio.value; 2]));
            (row.rank, row.worst_rank) = (Some(*places.start()), Some(*places.end()));
            [row.ratio, row.ratio_low, row.ratio_high] = [ratio.value, low, high].map(Some);
        }
    }

    /// What to do about the divergences, a sentence each.
    pub fn advice(&self) -> Vec<String> {
        let mut advice: Vec<_> = self.divergences.iter().map(Divergence::advice).collect();
        advice.sort_unstable();
        advice.dedup();
        if !advice.is_empty() && !self.allow_unverified {
            advice.push("`--unverified` ranks the backends all the same, and labels the result");
        }
        advice.into_iter().map(String::from).collect()
    }

    /// What went wrong at a size, a sentence each.
    pub fn problems(&self, size: u64) -> Vec<String> {
        let crashes = self.failures.iter().filter(|crash| crash.size == size);
        let crashes =
            crashes.map(|crash| format!("{} failed at size {size}: {}", crash.backend, crash.message));
        crashes
            .chain(
                self.divergences
                    .iter()
                    .filter(|divergence| divergence.size == size)
                    .map(Divergence::to_string),
            )
            .collect()
    }
}

impl Row {
    fn is_plausible(&self) -> bool {
        let own = [self.low_seconds, self.median_seconds, self.high_seconds];
        let others =
            [self.build_seconds, self.tick_median_seconds, self.tick_p99_seconds, self.tick_worst_seconds];
        let profile = self.systems.iter().map(|system| system.seconds).chain(self.outside_seconds);
        let mut times =
            own.into_iter().chain(others).chain(profile).chain(self.sample_seconds.iter().copied());
        own.is_sorted() && times.all(|seconds| (0.0..=MAX_SECONDS).contains(&seconds))
    }
}

impl Divergence {
    fn advice(&self) -> &'static str {
        match self.cause {
            None if self.backends[0] == self.backends[1] => {
                "one backend does not repeat itself; look for a clock, an unseeded generator or the order of a `HashMap` \
                 or a `HashSet`"
            }
            None => {
                "most often a system depends on visit order; `--fix-order` finds such systems, and ranks with them ordered"
            }
            Some(Cause::Chance) => {
                "visit order is not the cause, as two runs in one order differ too; look for a clock, an unseeded \
                 generator or the order of a `HashMap` or a `HashSet`"
            }
            Some(Cause::Handles) => {
                "visit order is not the cause, as the backends differ with every system ordered; look for a use of a \
                 handle's bits, such as `Entity::to_bits` or the order of a map whose keys are handles"
            }
            Some(Cause::Baseline) => {
                "the backends agree, so it is the baseline that differs; it must visit in the order of spawning where they do"
            }
        }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size, backends: [first, second], tick, system, difference, .. } = self;
        let who =
            if first == second { format!("two runs of {first}") } else { format!("{first} and {second}") };
        write!(f, "checksums differ at size {size}: {who} ")?;
        match tick {
            Some(0) => f.write_str("part at tick 0, in the set-up or in the checksum itself")?,
            Some(tick) => write!(f, "part at tick {tick}")?,
            None => f.write_str("were not seen to part when played again")?,
        }
        system.iter().try_for_each(|system| write!(f, ", in {}", order::in_words(system)))?;
        difference.iter().try_for_each(|difference| write!(f, ": {difference}"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const MINIMAL: &str = r#"{"format": 1, "workload": "w", "machine": {"cpu": "c", "cores": 1, "rustc": "r"},
        "results": [{"backend": "b", "version": "1", "size": 8, "checksum": "ab",
                     "median_seconds": 2, "low_seconds": 1, "high_seconds": 3, "peak_bytes": 0}]}"#;

    fn with_intervals(intervals: &[[f64; 3]]) -> Results {
        let row = |&[low_seconds, median_seconds, high_seconds]: &[f64; 3]| Row {
            low_seconds,
            median_seconds,
            high_seconds,
            ..Row::default()
        };
        Results { results: intervals.iter().map(row).collect(), ..Results::parse(MINIMAL).unwrap() }
    }

    #[test]
    fn summaries_without_samples_are_ranked_by_their_spreads() {
        let mut results = with_intervals(&[[7.0, 8.0, 9.0], [1.0, 2.0, 3.0], [2.9, 4.0, 4.5]]);
        results.conclude();
        let ranks = results
            .results
            .iter()
            .map(|row| (row.rank.unwrap(), row.worst_rank.unwrap(), row.ratio.unwrap()));
        assert_eq!(ranks.collect::<Vec<_>>(), [(3, 3, 4.0), (1, 2, 1.0), (1, 2, 2.0)]);
    }

    #[test]
    fn differing_checksums_have_no_ranking() {
        let mut results = with_intervals(&[[1.0; 3], [2.0; 3]]);
        results.results[1].checksum = "other".to_owned();
        assert!(results.ranking(0).is_none());
        results.allow_unverified = true;
        assert!(results.ranking(0).is_some());
    }

    #[test]
    fn implausible_and_newer_files_are_refused() {
        let refusal = |from, to| Results::parse(&MINIMAL.replace(from, to)).unwrap_err();
        assert!(refusal("\"format\": 1", "\"format\": 2").contains("format 2"));
        assert!(refusal("\"low_seconds\": 1", "\"low_seconds\": -1").contains("negative"));
        assert!(refusal("\"low_seconds\": 1", "\"low_seconds\": 2.5").contains("out of order"));
        let rounds = format!("\"sample_seconds\": {:?}, \"size\"", [1.0; 1001]);
        assert!(refusal("\"size\"", &rounds).contains("more than 1000 rounds"));
        assert!(refusal("\"size\": 8,", "").contains("missing field `size`"));
    }

    /// Whether `new` is `old`, but for fields that have been added.
    fn holds(new: &Value, old: &Value) -> bool {
        match (new, old) {
            (Value::Object(new), Value::Object(old)) => {
                old.iter().all(|(name, old)| new.get(name).is_some_and(|new| holds(new, old)))
            }
            (Value::Array(new), Value::Array(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
            }
            _ => new == old,
        }
    }

    #[test]
    fn the_sample_of_format_1_opens_whole() {
        let text = include_str!("../tests/samples/results-1.json");
        let reread = serde_json::to_value(Results::parse(text).unwrap()).unwrap();
        assert!(holds(&reread, &serde_json::from_str(text).unwrap()));
    }
}
