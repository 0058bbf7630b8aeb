//! Results as tables and sentences, for the terminal and for the report alike.

use std::iter;

use crate::{
    design,
    results::{Results, Row},
    session::SHUFFLER,
};

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The first so many columns hold words, and the rest figures.
    pub text_columns: usize,
}

impl Table {
    pub fn to_text(&self) -> String {
        let lines = || iter::once(&self.header).chain(&self.rows);
        let widths: Vec<_> = (0..self.header.len())
            .map(|column| lines().map(|line| line[column].chars().count()).max().unwrap_or(0))
            .collect();
        let pad = |(column, (cell, width)): (usize, (&String, &usize))| match column < self.text_columns {
            true => format!("{cell:<width$}"),
            false => format!("{cell:>width$}"),
        };
        lines()
            .map(|line| {
                line.iter()
                    .zip(&widths)
                    .enumerate()
                    .map(pad)
                    .collect::<Vec<_>>()
                    .join("  ")
                    .trim_end()
                    .to_owned()
                    + "\n"
            })
            .collect()
    }
}

/// Three significant digits, in a unit that suits them.
pub fn time(seconds: f64) -> String {
    if seconds == 0.0 {
        return "-".to_owned();
    }
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| seconds >= 0.9995 * scale).unwrap_or((1e-9, "ns"));
    let value = seconds / scale;
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$} {unit}")
}

pub fn megabytes(bytes: u64) -> String {
    if bytes == 0 { "-".to_owned() } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}

pub fn share(part: f64, whole: f64) -> String {
    if whole > 0.0 { format!("{:.1}%", 100.0 * part / whole) } else { "-".to_owned() }
}

pub fn protocol(results: &Results) -> String {
    let Results { workload, seed, warmup, ticks, .. } = results;
    let build = if results.debug_build { " (debug build)" } else { "" };
    let shuffle = results
        .shuffle
        .map(|seed| format!("; {SHUFFLER} in shuffled order {seed}, which slows it"))
        .unwrap_or_default();
    match ticks {
        0 => format!("{workload}{build}"),
        _ => format!("{workload}{build}: seed {seed}, {warmup} untimed and {ticks} timed ticks{shuffle}"),
    }
}

pub fn heading(results: &Results, size: u64) -> String {
    let rows = results.rows(size);
    match (results.ranking(size), rows.first()) {
        (_, None) => format!("Size {size}: no backend finished"),
        (None, _) => format!("Size {size}: the checksums differ, so there is no ranking"),
        (_, Some(row)) => {
            let entities =
                if row.entities > 0 { format!("{} entities, ", row.entities) } else { String::new() };
            format!("Size {size}: {entities}checksum {} on every backend below", row.checksum)
        }
    }
}

/// The ranking, or the checksums if they differ.
pub fn of_size(results: &Results, size: u64) -> Table {
    let Some(ranking) = results.ranking(size) else {
        let rows = results
            .rows(size)
            .into_iter()
            .map(|row| vec![row.backend.clone(), row.version.clone(), row.checksum.clone()]);
        return Table {
            header: ["backend", "version", "checksum"].map(String::from).into(),
            rows: rows.collect(),
            text_columns: 3,
        };
    };
    let header = [
        "rank", "backend", "version", "storage", "median", "spread", "ratio", "tick", "p99", "worst",
        "build", "memory",
    ];
    let rows = ranking.iter().map(|ranked| {
        let row = ranked.row;
        vec![
            format!("{}{}", ranked.place, if ranked.is_tie { " tie" } else { "" }),
            row.backend.clone(),
            row.version.clone(),
            design::label(&row.backend),
            time(row.median_seconds),
            format!("{} to {}", time(row.low_seconds), time(row.high_seconds)),
            if ranked.ratio.is_finite() { format!("{:.2}", ranked.ratio) } else { "-".to_owned() },
            time(row.tick_median_seconds),
            time(row.tick_p99_seconds),
            time(row.tick_worst_seconds),
            time(row.build_seconds),
            megabytes(row.peak_bytes),
        ]
    });
    Table { header: header.map(String::from).into(), rows: rows.collect(), text_columns: 4 }
}

/// In the order of the ranking. Without a warm-up, the first ten ticks are the game's first.
pub fn of_rates(results: &Results, size: u64) -> Option<Table> {
    let line = |row: &Row| Some(iter::once(name(&row.backend)).chain(row.rates?.cells()).collect());
    let rows = results
        .ranking(size)
        .filter(|_| results.warmup == 0)?
        .iter()
        .map(|ranked| line(ranked.row))
        .collect::<Option<_>>()?;
    let header = ["ticks per second", "first ten", "lowest", "highest", "mean", "mean CPU", "peak CPU"];
    Some(Table { header: header.map(String::from).into(), rows, text_columns: 1 })
}

/// A backend's name, where its storage does not stand beside it.
pub fn name(backend: &str) -> String {
    if design::is_reference(backend) { format!("{backend} (reference)") } else { backend.to_owned() }
}

/// The rows that have a profile.
pub fn profiled(results: &Results, size: u64) -> Vec<&Row> {
    let rows = results.ranking(size).map_or_else(Vec::new, |_| results.rows(size));
    rows.into_iter().filter(|row| !row.systems.is_empty()).collect()
}

/// The time of each system on each backend.
pub fn of_systems(rows: &[&Row]) -> Option<Table> {
    let lines = rows.first()?.systems.iter().enumerate().map(|(place, system)| {
        let times = rows.iter().map(|row| time(row.systems.get(place).map_or(0.0, |system| system.seconds)));
        iter::once(system.name.clone()).chain(times).collect()
    });
    let header = iter::once("system".to_owned()).chain(rows.iter().map(|row| row.backend.clone()));
    Some(Table { header: header.collect(), rows: lines.collect(), text_columns: 1 })
}

/// How to read the ranking.
pub fn legend(results: &Results) -> Option<String> {
    let row = results
        .results
        .iter()
        .find(|row| !row.sample_seconds.is_empty() && results.ranking(row.size).is_some())?;
    let spread = match row.sample_seconds.len() {
        1 => "One sample has no spread, so the ranking may be chance; take 5 or more.".to_owned(),
        samples => format!(
            "Spread: a {:.0}% confidence interval for the median of {samples} samples. Overlapping spreads tie.",
            100.0 * row.confidence
        ),
    };
    Some(format!(
        "{spread}\nTick, p99 and worst are single ticks. Build is the set-up. Memory is the peak of the process."
    ))
}

pub fn text(results: &Results, with_systems: bool) -> String {
    let mut parts = vec![format!("{}\n{}\n", protocol(results), results.machine)];
    for size in results.sizes() {
        let table = of_size(results, size);
        parts.push(format!(
            "{}\n{}",
            heading(results, size),
            if table.rows.is_empty() { String::new() } else { table.to_text() }
        ));
        parts.extend(of_rates(results, size).map(|table| table.to_text()));
        parts.extend(
            of_systems(&profiled(results, size)).filter(|_| with_systems).map(|table| table.to_text()),
        );
    }
    parts.extend(legend(results).map(|legend| legend + "\n"));
    parts.join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_have_three_digits() {
        let times = [0.0, 12.34, 0.99996, 0.09996, 0.00123, 2e-6, 4.5e-8].map(super::time);
        assert_eq!(times, ["-", "12.3 s", "1.00 s", "100 ms", "1.23 ms", "2.00 µs", "45.0 ns"]);
    }
}
