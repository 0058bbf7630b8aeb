//! Ranks backends by their samples, paired by round.
//!
//! A slow spell of the machine hits a whole round, and cancels in the ratio of two samples from it.

use std::ops::RangeInclusive;

use crate::{results::Row, statistics};

/// The chance of any two equal backends being told apart. It leaves room below 5% for the test of the first place,
/// and for six rounds, whose intervals are a little too narrow.
const FALSE_ALARMS: f64 = 0.03;

/// Two backends tie if neither can take more than this many times as long as the other.
pub const TIE: f64 = 1.05;

/// How many times as long one backend takes as another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    /// `None` from a single round.
    pub interval: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is told apart from every other.
    Clear,
    /// It is close to each that it is not told apart from.
    Tie,
    NotResolved,
}

pub struct Ranked<'a> {
    pub row: &'a Row,
    /// From 1: after all that are clearly faster, and before all that are clearly slower.
    pub places: RangeInclusive<usize>,
    pub standing: Standing,
    /// To the first of the ranking.
    pub ratio: Ratio,
}

impl Ratio {
    const ONE: Self = Self { value: 1.0, interval: Some([1.0; 2]) };

    fn of(row: &Row, other: &Row, confidence: f64) -> Self {
        let logarithms = row
            .sample_seconds
            .iter()
            .zip(&other.sample_seconds)
            .map(|(ours, theirs)| over(*ours, *theirs).ln());
        let logarithms: Vec<_> = logarithms.collect();
        if logarithms.is_empty() {
            // A file may have the summaries alone.
            let interval =
                [over(row.low_seconds, other.high_seconds), over(row.high_seconds, other.low_seconds)];
            return Self { value: over(row.median_seconds, other.median_seconds), interval: Some(interval) };
        }
        let (mean, margin) = statistics::trimmed_mean(&logarithms, confidence);
        let ratio = |logarithm: f64| logarithm.exp().min(f64::MAX);
        Self { value: ratio(mean), interval: margin.map(|margin| [mean - margin, mean + margin].map(ratio)) }
    }

    fn inverse(self) -> Self {
        let inverse = |ratio: f64| ratio.recip().min(f64::MAX);
        Self {
            value: inverse(self.value),
            interval: self.interval.map(|[low, high]| [high, low].map(inverse)),
        }
    }

    pub fn is_slower(self) -> bool {
        self.interval.is_some_and(|[low, _]| low > 1.0)
    }

    fn is_faster(self) -> bool {
        self.interval.is_some_and(|[_, high]| high < 1.0)
    }

    pub fn is_narrow(self) -> bool {
        self.interval.is_some_and(|[low, high]| low >= TIE.recip() && high <= TIE)
    }
}

/// A time can be shorter than the clock's step.
fn over(seconds: f64, other: f64) -> f64 {
    seconds.max(1e-9) / other.max(1e-9)
}

/// Of each row to each.
///
/// By Holm's rule, the pairs that are not yet told apart share the chance of a false alarm. So the intervals narrow
/// as long as that tells more pairs apart.
fn all_ratios(rows: &[&Row]) -> Vec<Vec<Ratio>> {
    let pairs = || (0..rows.len()).flat_map(|first| (0..first).map(move |second| (first, second)));
    let (mut ratios, mut open) = (vec![vec![Ratio::ONE; rows.len()]; rows.len()], pairs().count());
    loop {
        let confidence = 1.0 - FALSE_ALARMS / open.max(1) as f64;
        let mut still_open = 0;
        for (first, second) in pairs() {
            let ratio = Ratio::of(rows[first], rows[second], confidence);
            (ratios[first][second], ratios[second][first]) = (ratio, ratio.inverse());
            still_open += usize::from(!ratio.is_slower() && !ratio.is_faster());
        }
        if still_open >= open {
            return ratios;
        }
        open = still_open;
    }
}

/// To be first, a backend has to beat each other one. That is one claim and not many, so the pairs behind it take no
/// share of its chance of a false alarm (Gutmann and Maymin, 1987).
fn settle_first_place(rows: &[&Row], fastest: usize, ratios: &mut [Vec<Ratio>]) {
    let others = (0..rows.len()).filter(|index| *index != fastest);
    let to_fastest = |index: usize| (index, Ratio::of(rows[index], rows[fastest], 1.0 - FALSE_ALARMS));
    let behind: Vec<_> = others.map(to_fastest).collect();
    if behind.iter().all(|(_, ratio)| ratio.is_slower()) {
        for (index, ratio) in behind {
            (ratios[index][fastest], ratios[fastest][index]) = (ratio, ratio.inverse());
        }
    }
}

/// Fastest first.
pub fn rank<'a>(rows: &[&'a Row]) -> Vec<Ranked<'a>> {
    let (count, mut ratios) = (rows.len(), all_ratios(rows));
    let worst = |index: &usize| ratios[*index].iter().map(|ratio| ratio.value).fold(0.0, f64::max);
    let Some(fastest) = (0..count).min_by(|a, b| worst(a).total_cmp(&worst(b))) else { return Vec::new() };
    settle_first_place(rows, fastest, &mut ratios);

    let mut order: Vec<_> = (0..count).filter(|index| *index != fastest).collect();
    order.sort_by(|a, b| ratios[*a][fastest].value.total_cmp(&ratios[*b][fastest].value));
    let ranked = |index: usize| {
        let ratios = &ratios[index];
        let first = 1 + ratios.iter().filter(|ratio| ratio.is_slower()).count();
        let last = count - ratios.iter().filter(|ratio| ratio.is_faster()).count();
        let is_settled = |ratio: &Ratio| ratio.is_slower() || ratio.is_faster() || ratio.is_narrow();
        let standing = match (first == last, ratios.iter().all(is_settled)) {
            (true, _) => Standing::Clear,
            (false, true) => Standing::Tie,
            (false, false) => Standing::NotResolved,
        };
        Ranked { row: rows[index], places: first..=last, standing, ratio: ratios[fastest] }
    };
    std::iter::once(fastest).chain(order).map(ranked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Checksum;

    fn row(sample_seconds: Vec<f64>) -> Row {
        Row { sample_seconds, ..Row::default() }
    }

    fn standings(rows: &[Row]) -> Vec<(RangeInclusive<usize>, Standing)> {
        rank(&Vec::from_iter(rows)).into_iter().map(|ranked| (ranked.places, ranked.standing)).collect()
    }

    /// A shared machine: each round has a speed of its own, each sample varies by 3% more, and one in twenty is
    /// held up by as much as its own length. A backend's variation has this correlation from round to round.
    fn noisy(run: u32, true_seconds: &[f64], rounds: u32, correlation: f64) -> Vec<Row> {
        let uniform = |key: (u32, usize, u32)| {
            let mut hash = Checksum::new();
            hash.add((run, key));
            (hash.sum() >> 11) as f64 / (1_u64 << 53) as f64
        };
        let samples = |backend: usize| {
            let normal = |round| (0..12).map(|part| uniform((round, backend, part))).sum::<f64>() - 6.0;
            let mut variation = normal(rounds);
            let sample = |round| {
                variation = correlation * variation + (1.0 - correlation.powi(2)).sqrt() * normal(round);
                let hold_up =
                    if uniform((round, backend, 12)) < 0.05 { uniform((round, backend, 13)) } else { 0.0 };
                let of_round = 1.0 + uniform((round, 99, 0));
                true_seconds[backend] * of_round * (0.03 * variation).exp() * (1.0 + hold_up)
            };
            row((0..rounds).map(sample).collect())
        };
        (0..true_seconds.len()).map(samples).collect()
    }

    fn percent_of_runs(
        true_seconds: &[f64],
        rounds: u32,
        correlation: f64,
        holds: impl Fn(&[Row], &[Ranked<'_>]) -> bool,
    ) -> f64 {
        let holds_in = |run: &u32| {
            let rows = noisy(*run, true_seconds, rounds, correlation);
            holds(&rows, &rank(&Vec::from_iter(&rows)))
        };
        (0..1000).filter(holds_in).count() as f64 / 10.0
    }

    #[test]
    fn equal_backends_are_separated_in_at_most_5_percent_of_runs() {
        for (backends, rounds) in [(2, 6), (2, 12), (2, 40), (4, 6), (4, 12), (4, 40), (8, 6), (8, 12)] {
            for correlation in [0.0, 0.4] {
                let is_separated =
                    |_: &[Row], ranking: &[Ranked<'_>]| ranking.iter().any(|it| it.places != (1..=backends));
                let percent = percent_of_runs(&vec![1.0; backends], rounds, correlation, is_separated);
                assert!(percent <= 5.0, "{percent}% of {backends} in {rounds} rounds at {correlation}");
            }
        }
    }

    #[test]
    fn a_first_place_is_found_whatever_is_open_behind_it() {
        let is_found = |rows: &[Row], ranking: &[Ranked<'_>]| {
            std::ptr::eq(ranking[0].row, &rows[1]) && ranking[0].standing == Standing::Clear
        };
        let crowd = [1.4, 1.0, 1.4, 1.4, 1.4, 1.4, 1.4, 1.4].as_slice();
        for (seconds, rounds, least) in [
            ([1.2, 1.0].as_slice(), 6, 75.0),
            (&[1.2, 1.0], 12, 96.0),
            (&[1.2, 1.0, 1.5, 1.7], 6, 70.0),
            (&[1.2, 1.0, 1.5, 1.7], 12, 96.0),
            (crowd, 6, 70.0),
            (crowd, 12, 96.0),
        ] {
            let percent = percent_of_runs(seconds, rounds, 0.0, is_found);
            assert!(percent >= least, "{percent}% of {seconds:?} in {rounds} rounds");
        }
    }

    #[test]
    fn of_two_equal_leaders_neither_is_first() {
        for rounds in [6, 12, 40] {
            let has_first = |_: &[Row], ranking: &[Ranked<'_>]| ranking[0].places == (1..=1);
            let percent = percent_of_runs(&[1.0, 1.0, 1.5, 1.5], rounds, 0.4, has_first);
            assert!(percent <= 5.0, "{percent}% in {rounds} rounds");
        }
    }

    #[test]
    fn only_a_narrow_interval_is_a_tie() {
        let around = |time: f64, swing: f64| {
            row((0..10).map(|round| time * (1.0 + swing * f64::from(round % 3 - 1))).collect())
        };
        let (tie, unresolved) = ((1..=2, Standing::Tie), (1..=2, Standing::NotResolved));
        assert_eq!(
            standings(&[around(2.0, 0.0), around(1.0, 0.0), around(1.0, 0.01)]),
            [tie.clone(), tie, (3..=3, Standing::Clear)]
        );
        assert_eq!(
            standings(&[around(1.0, 0.0), around(1.0, 0.2)]),
            [unresolved.clone(), unresolved.clone()]
        );
        assert_eq!(standings(&[row(vec![1.0]), row(vec![9.0])]), [unresolved.clone(), unresolved]);
    }

    #[test]
    fn a_noisy_backend_does_not_hide_what_is_clear_about_the_others() {
        let rows = [row(vec![1.0; 6]), row(vec![1.5; 6]), row(vec![0.5, 3.0, 0.6, 2.5, 0.7, 2.0])];
        let places: Vec<_> = standings(&rows).into_iter().map(|(places, _)| places).collect();
        assert_eq!(places, [1..=2, 1..=3, 2..=3]);
    }
}
