//! What `compare` saves and `report` reads. A field added later must have a default.

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};

use crate::{Failure, files, machine::Machine, rates::Rates};

pub const FORMAT: u64 = 1;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shuffle: Option<u64>,
    #[serde(default)]
    pub debug_build: bool,
    pub results: Vec<Row>,
    #[serde(default)]
    pub divergences: Vec<Divergence>,
    #[serde(default)]
    pub failures: Vec<Crash>,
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
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Crash {
    pub backend: String,
    pub size: u64,
    pub message: String,
}

pub struct Ranked<'a> {
    pub row: &'a Row,
    /// Shared by results whose intervals overlap that of the first among them.
    pub place: usize,
    pub is_tie: bool,
    /// To the fastest.
    pub ratio: f64,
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

    /// Fastest first, unless the backends did not play the same game.
    pub fn ranking(&self, size: u64) -> Option<Vec<Ranked<'_>>> {
        let mut rows = self.rows(size);
        let agree = rows.iter().all(|row| row.checksum == rows[0].checksum);
        if rows.is_empty() || !agree || self.divergences.iter().any(|divergence| divergence.size == size) {
            return None;
        }
        rows.sort_by(|a, b| a.median_seconds.total_cmp(&b.median_seconds));

        let mut ranking = Vec::new();
        while let Some(leader) = rows.get(ranking.len()) {
            let rest = &rows[ranking.len()..];
            let tied = rest.iter().rposition(|row| row.low_seconds <= leader.high_seconds).unwrap_or(0) + 1;
            let place = ranking.len() + 1;
            let ratio = |row: &Row| row.median_seconds / rows[0].median_seconds;
            ranking.extend(rest[..tied].iter().map(|row| Ranked {
                row,
                place,
                is_tie: tied > 1,
                ratio: ratio(row),
            }));
        }
        Some(ranking)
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
        let mut times = own.into_iter().chain(others).chain(self.systems.iter().map(|system| system.seconds));
        own.is_sorted() && times.all(|seconds| (0.0..=MAX_SECONDS).contains(&seconds))
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size, backends: [first, second], tick } = self;
        let who =
            if first == second { format!("two runs of {first}") } else { format!("{first} and {second}") };
        write!(f, "checksums differ at size {size}: {who} ")?;
        match tick {
            Some(0) => f.write_str(
                "part at tick 0; the set-up or the checksum depends on visit order, entity ids or chance",
            ),
            Some(tick) => {
                write!(f, "part at tick {tick}; a system depends on visit order, entity ids or chance")
            }
            None => f.write_str("agreed when played again; the game depends on something outside it"),
        }
    }
}

#[cfg(test)]
mod tests {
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
    fn overlapping_intervals_tie() {
        let results = with_intervals(&[[7.0, 8.0, 9.0], [1.0, 2.0, 3.0], [2.9, 4.0, 4.5], [4.1, 5.0, 6.0]]);
        let ranking = results.ranking(0).unwrap();
        let places: Vec<_> =
            ranking.iter().map(|ranked| (ranked.place, ranked.is_tie, ranked.ratio)).collect();
        assert_eq!(places, [(1, true, 1.0), (1, true, 2.0), (3, false, 2.5), (4, false, 4.0)]);
    }

    #[test]
    fn differing_checksums_have_no_ranking() {
        let mut results = with_intervals(&[[1.0; 3], [2.0; 3]]);
        results.results[1].checksum = "other".to_owned();
        assert!(results.ranking(0).is_none());
    }

    #[test]
    fn implausible_and_newer_files_are_refused() {
        let refusal = |from, to| Results::parse(&MINIMAL.replace(from, to)).unwrap_err();
        assert!(refusal("\"format\": 1", "\"format\": 2").contains("format 2"));
        assert!(refusal("\"low_seconds\": 1", "\"low_seconds\": -1").contains("negative"));
        assert!(refusal("\"low_seconds\": 1", "\"low_seconds\": 2.5").contains("out of order"));
        assert!(refusal("\"size\": 8,", "").contains("missing field `size`"));
    }

    #[test]
    fn the_sample_of_format_1_opens_whole() {
        let text = include_str!("../tests/samples/results-1.json");
        let reread = serde_json::to_value(Results::parse(text).unwrap()).unwrap();
        assert_eq!(reread, serde_json::from_str::<serde_json::Value>(text).unwrap());
    }
}
