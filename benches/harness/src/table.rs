//! Results as tables, for the terminal and for the report alike.

use std::iter;

use crate::{
    design,
    profile::{self, Profile},
    ranking::{Ranked, Standing},
    results::{Results, Row},
    verdict,
};

pub struct Table {
    pub caption: Option<&'static str>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The first so many columns hold words, and the rest figures.
    pub text_columns: usize,
}

impl Table {
    pub fn new<'a>(
        header: impl IntoIterator<Item = &'a str>,
        text_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header = header.into_iter().map(String::from).collect();
        Self { caption: None, header, rows: rows.into_iter().collect(), text_columns }
    }

    pub fn to_text(&self) -> String {
        let lines = || iter::once(&self.header).chain(&self.rows);
        let widths: Vec<_> = (0..self.header.len())
            .map(|column| lines().map(|line| line[column].chars().count()).max().unwrap_or(0))
            .collect();
        let pad = |(column, (cell, width)): (usize, (&String, &usize))| match column < self.text_columns {
            true => format!("{cell:<width$}"),
            false => format!("{cell:>width$}"),
        };
        let lines =
            lines().map(|line| line.iter().zip(&widths).enumerate().map(pad).collect::<Vec<_>>().join("  "));
        self.caption
            .map(String::from)
            .into_iter()
            .chain(lines)
            .map(|line| line.trim_end().to_owned() + "\n")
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

/// A backend's name, where its storage does not stand beside it.
pub fn name(backend: &str) -> String {
    if design::is_reference(backend) { format!("{backend} (reference)") } else { backend.to_owned() }
}

/// The tables of one size.
pub struct Tables<'a> {
    results: &'a Results,
    size: u64,
    /// Empty if there is none.
    pub ranking: Vec<Ranked<'a>>,
    /// What each table and chart has to say of itself.
    pub caption: Option<&'static str>,
}

impl<'a> Tables<'a> {
    pub fn of(results: &'a Results, size: u64) -> Self {
        let caption = (results.is_ranked(size) && !results.agree(size)).then_some(verdict::UNVERIFIED);
        Self { results, size, ranking: results.ranking(size).unwrap_or_default(), caption }
    }

    fn finish(&self, table: Table) -> Option<Table> {
        (!table.rows.is_empty()).then_some(Table { caption: self.caption, ..table })
    }

    /// If they differ.
    pub fn checksums(&self) -> Option<Table> {
        let rows = self.results.rows(self.size).into_iter().filter(|_| !self.results.agree(self.size));
        let rows = rows.map(|row| vec![row.backend.clone(), row.version.clone(), row.checksum.clone()]);
        self.finish(Table::new(["backend", "version", "checksum"], 3, rows))
    }

    pub fn ranks(&self) -> Option<Table> {
        let rows = self.ranking.iter().enumerate().map(|(place, Ranked { row, places, standing, ratio })| {
            let (best, worst) = (places.start(), places.end());
            let rank = match standing {
                Standing::Clear => best.to_string(),
                Standing::Tie => format!("{best}-{worst} tie"),
                Standing::NotResolved => format!("{best}-{worst} not resolved"),
            };
            let interval = ratio.interval.filter(|[_, high]| place > 0 && *high < 1e6);
            vec![
                rank,
                row.backend.clone(),
                row.version.clone(),
                design::label(&row.backend),
                format!("{:.2}", ratio.value),
                interval.map_or("-".to_owned(), |[low, high]| format!("{low:.2} to {high:.2}")),
                time(row.median_seconds),
            ]
        });
        self.finish(Table::new(
            ["rank", "backend", "version", "storage", "ratio", "interval", "median"],
            4,
            rows,
        ))
    }

    pub fn details(&self) -> Option<Table> {
        let rows = self.ranking.iter().map(|Ranked { row, .. }| {
            let spread = format!("{} to {}", time(row.low_seconds), time(row.high_seconds));
            let times =
                [row.tick_median_seconds, row.tick_p99_seconds, row.tick_worst_seconds, row.build_seconds];
            [name(&row.backend), spread]
                .into_iter()
                .chain(times.map(time))
                .chain([megabytes(row.peak_bytes)])
                .collect()
        });
        self.finish(Table::new(["backend", "spread", "tick", "p99", "worst", "build", "memory"], 1, rows))
    }

    /// Only without a warm-up, as the first ten ticks are then the game's first.
    pub fn rates(&self) -> Option<Table> {
        let line = |Ranked { row, .. }: &Ranked<'_>| {
            Some(iter::once(name(&row.backend)).chain(row.rates?.cells()).collect())
        };
        let rows: Vec<_> =
            self.ranking.iter().filter(|_| self.results.warmup == 0).map(line).collect::<Option<_>>()?;
        let header = ["ticks per second", "first ten", "lowest", "highest", "mean", "mean CPU", "peak CPU"];
        self.finish(Table::new(header, 1, rows))
    }

    /// The ranked rows that have a profile, and those profiles.
    pub fn profiles(&self) -> (Vec<&'a Row>, Vec<Profile<'a>>) {
        let rows = self.ranking.iter().map(|ranked| ranked.row).filter(|row| !row.systems.is_empty());
        rows.map(|row| (row, Profile::of(row))).unzip()
    }

    /// The time of each system on each backend.
    pub fn systems(&self) -> Option<Table> {
        let (rows, profiles) = self.profiles();
        let lines = Profile::parts(&profiles).into_iter().map(|part| {
            let times = profiles.iter().map(|profile| time(profile.seconds(|other| other == part)));
            iter::once(profile::label(part.0)).chain(times).collect()
        });
        self.finish(Table::new(iter::once("system").chain(rows.iter().map(|row| &*row.backend)), 1, lines))
    }

    /// Each ordered system's share of the time on each backend.
    pub fn ordered(&self) -> Option<Table> {
        let (rows, profiles) = self.profiles();
        let lines = self.results.ordered.iter().filter(|_| !rows.is_empty()).map(|system| {
            let shares = profiles.iter().map(|it| share(it.seconds(|(name, _)| name == system), it.total()));
            iter::once(profile::label(system)).chain(shares).collect()
        });
        let header = iter::once("ordered: share of the time").chain(rows.iter().map(|row| &*row.backend));
        self.finish(Table::new(header, 1, lines))
    }
}

pub fn text(results: &Results, with_systems: bool) -> String {
    let mut parts = vec![format!("{}\n{}\n", verdict::protocol(results), results.machine)];
    for size in results.sizes() {
        let of = Tables::of(results, size);
        let systems = of.systems().filter(|_| with_systems);
        let tables = [of.checksums(), of.ranks(), of.details(), of.rates(), systems, of.ordered()];
        let tables: Vec<_> = tables.iter().flatten().map(Table::to_text).collect();
        parts.push(format!("{}\n{}", verdict::heading(results, size), tables.join("\n")));
    }
    let sentences = [verdict::legend(results), verdict::ordering(results), Some(verdict::verdict(results))];
    parts.extend(sentences.into_iter().flatten().map(|text| text + "\n"));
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
