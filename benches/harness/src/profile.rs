//! Where the time of a profiled game went.

use crate::{
    order::OUTSIDE,
    results::{Row, SystemTime},
};

/// A system's name, and how often that name has come before it, as a schedule can have a system twice.
pub type Part<'a> = (&'a str, usize);

/// One game's times, with that outside its systems last.
pub struct Profile<'a>(Vec<(Part<'a>, f64)>);

impl<'a> Profile<'a> {
    pub fn new(systems: &'a [SystemTime], outside_seconds: Option<f64>) -> Self {
        let times = systems.iter().enumerate().map(|(place, SystemTime { name, seconds })| {
            (
                (name.as_str(), systems[..place].iter().filter(|earlier| earlier.name == *name).count()),
                *seconds,
            )
        });
        Self(times.chain(outside_seconds.map(|seconds| ((OUTSIDE, 0), seconds))).collect())
    }

    pub fn of(row: &'a Row) -> Self {
        Self::new(&row.systems, row.outside_seconds)
    }

    /// Those of all the profiles, each once.
    pub fn parts(profiles: &[Self]) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        for (part, _) in profiles.iter().flat_map(|profile| &profile.0) {
            if !parts.contains(part) {
                parts.push(*part);
            }
        }
        parts.sort_by_key(|(name, _)| *name == OUTSIDE);
        parts
    }

    pub fn seconds(&self, is_wanted: impl Fn(Part<'_>) -> bool) -> f64 {
        self.0.iter().filter(|(part, _)| is_wanted(*part)).fold(0.0, |sum, (_, seconds)| sum + seconds)
    }

    pub fn total(&self) -> f64 {
        self.seconds(|_| true)
    }
}

/// For a table or a chart.
pub fn label(name: &str) -> String {
    if name == OUTSIDE { "(outside systems)".to_owned() } else { name.to_owned() }
}
