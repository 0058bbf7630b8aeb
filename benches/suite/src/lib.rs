//! Generated loops against hand-written ones. `docs/performance.md` has the method and the figures.

#[macro_use]
mod baselines;
mod cases;
mod components;
mod ratios;
mod references;
mod services;
mod subject;
mod systems;

use std::{env, time::Duration};

use criterion::{Criterion, SamplingMode};

use crate::{
    cases::Case,
    subject::{Entry, Subject},
};

/// A shorter sample is at the mercy of the clock.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(500);

/// Every form of a case on every enabled backend.
fn entries(case: Case) -> Vec<Entry> {
    let mut entries = references::entries(case);
    polyecs::for_each_backend!(B => entries.extend(subject::entries::<B>(case)));
    entries
}

/// Runs criterion, with its usual arguments, and prints the ratios of what it ran.
///
/// Criterion measures one form after another, and a shared machine has slow spells. So the whole
/// suite runs in `ROUNDS` rounds (3 unless set), and each form counts with its fastest sample.
pub fn main() {
    let rounds: u32 =
        env::var("ROUNDS").map_or(3, |rounds| rounds.parse().expect("ROUNDS is a whole number"));
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(30))
        .measurement_time(Duration::from_millis(150))
        .nresamples(2000)
        .configure_from_args();

    let mut loops: Vec<_> =
        Case::ALL.into_iter().flat_map(entries).map(|entry| (entry, f64::INFINITY)).collect();
    let mut services: Vec<_> = services::forms().into_iter().map(|form| (form, f64::INFINITY)).collect();
    for round in 1..=rounds {
        for (Entry { case, library, form, make }, fastest) in &mut loops {
            let shortest = if case.needs_fresh_world() { Duration::ZERO } else { SHORTEST_SAMPLE };
            let name = [format!("{}/{library}", case.name()), format!("{form}/{round}")];
            *fastest = fastest.min(measure(&mut criterion, name, make, shortest));
        }
        for (form, fastest) in &mut services {
            let name = [form.case.to_owned(), format!("{}/{round}", form.name)];
            *fastest = fastest.min(measure(&mut criterion, name, &form.make, SHORTEST_SAMPLE));
        }
    }
    loops.retain(|(_, fastest)| fastest.is_finite());
    services.retain(|(_, fastest)| fastest.is_finite());
    print!("{}{}", ratios::table(&loops), ratios::of_services(&services));
}

/// The seconds of one run in the fastest sample; infinite if criterion's filter leaves the form out.
fn measure(
    criterion: &mut Criterion,
    [group, name]: [String; 2],
    make: &dyn Fn() -> Box<dyn Subject>,
    shortest_sample: Duration,
) -> f64 {
    let (mut subject, mut fastest) = (None, f64::INFINITY);
    criterion.benchmark_group(group).sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| {
        let subject = subject.get_or_insert_with(make);
        bencher.iter_custom(|runs| {
            let time = subject.run(runs);
            if time >= shortest_sample {
                fastest = fastest.min(time.as_secs_f64() / runs as f64);
            }
            time
        });
    });
    subject.iter().for_each(|subject| subject.check());
    fastest
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest worlds differ in nothing but their size.
    fn small_cases() -> impl Iterator<Item = Case> {
        Case::ALL.into_iter().filter(|case| {
            !matches!(
                case,
                Case::Iterate(100_000..)
                    | Case::Random { tags: 11.., .. }
                    | Case::Random { tags: 10, terms: ..8 }
            )
        })
    }

    #[test]
    fn every_form_does_the_work_of_its_case() {
        for entry in small_cases().flat_map(entries) {
            println!("{} {} {}", entry.case.name(), entry.library, entry.form);
            let mut subject = (entry.make)();
            subject.run(1);
            subject.check();
        }
    }

    #[test]
    fn every_service_does_its_work() {
        let is_small = |form: &&services::Form| {
            !["fusion_100000", "frame_65536", "frame_1000000"]
                .iter()
                .any(|large| form.case.starts_with(large))
                && form.name != "100000"
        };
        for form in services::forms().iter().filter(is_small) {
            println!("{} {}", form.case, form.name);
            let mut subject = (form.make)();
            subject.run(2);
            subject.check();
        }
    }

    #[test]
    fn every_check_fails_if_the_work_is_skipped() {
        polyecs::for_each_backend!(B => for case in small_cases() {
            let mut world = polyecs::World::<B>::new();
            case.set_up(&mut world);
            assert!(!case.is_done(&world, 1), "{}", case.name());
        });
    }
}
