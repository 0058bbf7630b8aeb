//! A run as a Markdown table of ratios, with each target and whether it is met.

use crate::{
    cases::{Case, MANY},
    references::{self, FACTORY, LIMIT},
    services::Form,
    subject::{Entry, FILTERED, GENERATED, IDIOMATIC, PARALLEL},
};

/// Seconds per run of one case on one library.
struct Times {
    generated: f64,
    idiomatic: f64,
    /// The fastest hand-written form, which may be the idiomatic one.
    tuned: f64,
    limit: Option<f64>,
    parallel: Option<f64>,
    filtered: Option<f64>,
}

pub fn table(measured: &[(Entry, f64)]) -> String {
    let time_of = |case, library, form| {
        measured
            .iter()
            .find(|(entry, _)| (entry.case, entry.library, entry.form) == (case, library, form))
            .map(|(_, time)| *time)
    };
    let mut lines = Vec::new();
    for (Entry { case, library, .. }, generated) in
        measured.iter().filter(|(entry, _)| entry.form == GENERATED)
    {
        let by_hand = measured.iter().filter(|(entry, _)| {
            (entry.case, entry.library) == (*case, library)
                && ![GENERATED, PARALLEL, FILTERED].contains(&entry.form)
        });
        let (Some(idiomatic), Some((best, tuned))) =
            (time_of(*case, library, IDIOMATIC), by_hand.min_by(|a, b| a.1.total_cmp(&b.1)))
        else {
            continue;
        };
        let (limit, parallel) =
            (time_of(*case, references::LIBRARY, LIMIT), time_of(*case, library, PARALLEL));
        let filtered = time_of(*case, library, FILTERED);
        let times = Times { generated: *generated, idiomatic, tuned: *tuned, limit, parallel, filtered };
        let verdicts = targets(*case, library, &times)
            .into_iter()
            .map(|(target, is_met)| if is_met { target } else { format!("**missed:** {target}") });
        lines.push(format!(
            "| {} | {library} | {} | {:.2} | {:.2} | {} | {} |\n",
            case.name(),
            duration(*generated),
            generated / idiomatic,
            generated / tuned,
            best.form,
            verdicts.collect::<Vec<_>>().join("; "),
        ));
    }
    if lines.is_empty() {
        return String::new();
    }
    let header = "\n| Case | Library | Generated | ÷ idiomatic | ÷ tuned | Tuned form | Target |\n|---|---|--:|--:|--:|---|---|\n";
    let [limit, factory] =
        [LIMIT, FACTORY].map(|form| time_of(Case::Iterate(MANY), references::LIBRARY, form));
    let footer = limit.zip(factory).map(|(limit, factory)| {
        format!(
            "\nOn plain vectors of {MANY}, the limit takes {} and a boxed processor {}.\n",
            duration(limit),
            duration(factory)
        )
    });
    [header.to_owned(), lines.concat(), footer.unwrap_or_default()].concat()
}

pub fn of_services(measured: &[(Form, f64)]) -> String {
    let line = |(Form { case, name, against: (others, most), .. }, time): &(Form, f64)| {
        let others =
            measured.iter().filter(|(other, _)| other.case == *case && others.contains(&other.name.as_str()));
        let comparison = others.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(other, other_time)| {
            let ratio = time / other_time;
            let verdict =
                most.map(|most| format!("{}≤ {most}", if ratio <= most { "" } else { "**missed:** " }));
            format!("{ratio:.2} | {} | {}", other.name, verdict.unwrap_or_default())
        });
        format!("| {case} | {name} | {} | {} |\n", duration(*time), comparison.as_deref().unwrap_or("| |"))
    };
    let header = "\n| Case | Form | Time | Ratio | To | Target |\n|---|---|--:|--:|---|---|\n";
    measured.first().map(|_| header.to_owned()).into_iter().chain(measured.iter().map(line)).collect()
}

fn targets(case: Case, library: &str, times: &Times) -> Vec<(String, bool)> {
    let Times { generated, idiomatic, tuned, limit, parallel, filtered } = *times;
    let against_tuned = |most: f64| (format!("≤ {most} tuned"), generated <= most * tuned);
    if ["shipyard", "specs"].contains(&library) {
        return vec![against_tuned(if case.is_loop() { 1.05 } else { 1.5 })];
    }
    let mut targets = vec![match case {
        Case::Iterate(_) | Case::Scattered | Case::ThreeSystems | Case::Invert => against_tuned(1.05),
        Case::Fragmented | Case::FewMatches | Case::Random { .. } => against_tuned(1.15),
        Case::Lookup => against_tuned(1.25),
        Case::Call => {
            (format!("tuned {:+.0} ns ≤ +20", (generated - tuned) * 1e9), generated <= tuned + 20e-9)
        }
        _ => ("≤ 1.15 idiomatic".to_owned(), generated <= 1.15 * idiomatic),
    }];
    if let (Case::Iterate(MANY), Some(limit)) = (case, limit) {
        // bevy also writes change ticks.
        let most = if library == "bevy" { 2.0 } else { 1.5 };
        targets.push((format!("{:.2} of the limit ≤ {most}", generated / limit), generated <= most * limit));
    }
    // A short loop should stay on its thread.
    let least = if case == Case::Invert { 1.7 } else { 0.9 };
    targets.extend(parallel.map(|parallel| {
        (format!("parallel {:.2}× ≥ {least}", generated / parallel), generated >= least * parallel)
    }));
    targets.extend(filtered.map(|filtered| {
        (format!("filtered {:.2} ≤ 1.15", filtered / generated), filtered <= 1.15 * generated)
    }));
    targets
}

fn duration(seconds: f64) -> String {
    match seconds * 1e9 {
        nanoseconds @ ..1e3 => format!("{nanoseconds:.0} ns"),
        nanoseconds @ ..1e6 => format!("{:.1} µs", nanoseconds / 1e3),
        nanoseconds => format!("{:.2} ms", nanoseconds / 1e6),
    }
}
