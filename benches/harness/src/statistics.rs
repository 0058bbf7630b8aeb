//! Statistics that outliers do not sway, as timings are skewed and few.

use distrs::StudentsT;

/// What an interval aims for.
const CONFIDENCE: f64 = 0.95;

const LEAST_CORRELATION: f64 = 0.4;

/// 0 if there are no values.
pub fn median(sorted: &[f64]) -> f64 {
    match sorted.len() {
        0 => 0.0,
        len => f64::midpoint(sorted[(len - 1) / 2], sorted[len / 2]),
    }
}

/// The smallest value that `percent` of all do not exceed; 0 if there are none.
pub fn percentile(sorted: &[f64], percent: usize) -> f64 {
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(0.0)
}

#[derive(Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    /// The chance that such an interval holds the true median.
    pub confidence: f64,
}

/// The narrowest pair of samples around the median that holds the true one with 95% confidence,
/// whatever the distribution; the whole range if there are too few for that.
pub fn median_interval(sorted: &[f64]) -> Interval {
    let len = sorted.len();
    // Each sample falls below the true median as a fair coin does. `tail` is the chance that at most
    // `dropped` do.
    let mut exactly = 0.5_f64.powi(len as i32);
    let (mut tail, mut dropped) = (exactly, 0);
    loop {
        exactly *= (len - dropped) as f64 / (dropped + 1) as f64;
        if 1.0 - 2.0 * (tail + exactly) < CONFIDENCE {
            return Interval {
                low: sorted[dropped],
                high: sorted[len - 1 - dropped],
                confidence: 1.0 - 2.0 * tail,
            };
        }
        tail += exactly;
        dropped += 1;
    }
}

/// The mean without the lowest and the highest fifth, and from two values on how far the true one may lie from it.
///
/// The margin is that of Tukey and McLaughlin (1963), from the spread of the values with the outer ones pulled in. It
/// is widened for values that follow their predecessors, so they come in the order in which they were taken.
pub fn trimmed_mean(series: &[f64], confidence: f64) -> (f64, Option<f64>) {
    let mut sorted = series.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (len, cut) = (sorted.len(), sorted.len() / 5);
    let kept = &sorted[cut..len - cut];
    let count = kept.len() as f64;

    let pulled_in = || series.iter().map(|value| value.clamp(kept[0], kept[kept.len() - 1]));
    let centre = pulled_in().sum::<f64>() / len as f64;
    let deviations: Vec<_> = pulled_in().map(|value| value - centre).collect();
    let variance = deviations.iter().map(|it| it * it).sum::<f64>() / (count * (count - 1.0));

    // So many values of such a series tell as much as one independent value.
    let correlation = correlation_to_allow_for(&deviations);
    let redundancy = (1.0 + correlation) / (1.0 - correlation);
    let quantile = || StudentsT::ppf(f64::midpoint(confidence, 1.0), count - 1.0);
    (kept.iter().sum::<f64>() / count, (len > 1).then(|| (variance * redundancy).sqrt() * quantile()))
}

/// Of each value with the next. A short series shows less than it has, so some is always assumed.
fn correlation_to_allow_for(deviations: &[f64]) -> f64 {
    let products: f64 = deviations.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let squares: f64 = deviations.iter().map(|it| it * it).sum();
    let shown = products / squares.max(f64::MIN_POSITIVE);
    (shown + 0.7 / (deviations.len() as f64).sqrt()).clamp(LEAST_CORRELATION, 0.9)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_to(last: u32) -> Vec<f64> {
        (1..=last).map(f64::from).collect()
    }

    #[test]
    fn medians_and_percentiles() {
        assert_eq!([0, 1, 4, 5].map(|len| median(&one_to(len))), [0.0, 1.0, 2.5, 3.0]);
        assert_eq!([0, 1, 100, 3600].map(|len| percentile(&one_to(len), 99)), [0.0, 1.0, 99.0, 3564.0]);
        assert_eq!(percentile(&one_to(7), 100), 7.0);
    }

    #[test]
    fn a_trimmed_mean_ignores_an_outlier() {
        // Pulled in, they are 2, 4, 3, 2, 4. Student's table has 4.303 for two degrees of freedom.
        let (mean, margin) = trimmed_mean(&[1.0, 500.0, 3.0, 2.0, 4.0], 0.95);
        assert_eq!(mean, 3.0);
        assert!((margin.unwrap() - 4.303 * (4.0_f64 / 6.0 * 1.4 / 0.6).sqrt()).abs() < 1e-3);
        assert_eq!(trimmed_mean(&[7.0], 0.95), (7.0, None));
    }

    #[test]
    fn a_drift_widens_the_margin() {
        let margin = |series: Vec<f64>| trimmed_mean(&series, 0.95).1.unwrap();
        let scattered = (0..40).map(|place| f64::from(place * 17 % 40 + 1)).collect();
        assert!(margin(one_to(40)) > 2.0 * margin(scattered));
    }

    #[test]
    fn intervals_follow_the_binomial_table() {
        assert_eq!(median_interval(&one_to(1)), Interval { low: 1.0, high: 1.0, confidence: 0.0 });
        assert_eq!(
            median_interval(&one_to(5)),
            Interval { low: 1.0, high: 5.0, confidence: 1.0 - 2.0 / 32.0 }
        );
        assert_eq!(
            median_interval(&one_to(9)),
            Interval { low: 2.0, high: 8.0, confidence: 1.0 - 20.0 / 512.0 }
        );
        let hundred = median_interval(&one_to(100));
        assert_eq!((hundred.low, hundred.high), (40.0, 61.0));
        assert!(median_interval(&one_to(1000)).confidence >= CONFIDENCE);
    }
}
