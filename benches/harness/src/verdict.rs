//! Results as sentences, for the terminal and for the report alike.

use crate::{
    game::SHUFFLER,
    order,
    ranking::{Ranked, Standing, TIE},
    results::Results,
    table::name,
};

/// Stands over each table and chart of a size whose checksums differ.
pub const UNVERIFIED: &str = "Unverified: the checksums differ";

/// Which backend is the fastest, at the largest size that has a ranking.
pub fn verdict(results: &Results) -> String {
    let ranked = results.sizes().into_iter().rev().filter_map(|size| Some((size, results.ranking(size)?)));
    let ranked: Vec<_> = ranked.collect();
    let Some((size, ranking)) = ranked.first() else {
        let reason = if results.results.is_empty() { "no backend finished" } else { "the checksums differ" };
        return format!("There is no verdict on {}, as {reason}.", results.workload);
    };
    let other_winner = ranked[1..].iter().find(|(_, other)| {
        other.len() > 1
            && other[0].standing == Standing::Clear
            && other[0].row.backend != ranking[0].row.backend
    });
    let elsewhere =
        other_winner.map(|(size, other)| format!("; at size {size}, {} is the fastest", who(&other[0])));
    let caveat = if results.agree(*size) { "On" } else { "Unverified: on" };
    format!(
        "{caveat} {} at size {size}, {}{}.",
        results.workload,
        outcome(ranking),
        elsewhere.unwrap_or_default()
    )
}

fn outcome(ranking: &[Ranked<'_>]) -> String {
    let (leaders, rest): (Vec<_>, Vec<_>) = ranking.iter().partition(|ranked| !ranked.ratio.is_slower());
    let names = list(leaders.iter().map(|ranked| who(ranked)));
    let lead = match leaders.as_slice() {
        [_] if rest.is_empty() => return format!("only {names} was measured"),
        [_] => format!("{names} is the fastest"),
        _ if leaders.iter().all(|ranked| ranked.ratio.is_narrow()) => format!("{names} tie as the fastest"),
        _ => format!("it is not resolved which of {names} is the fastest"),
    };
    let times =
        |ranked: &Ranked<'_>| format!("{} takes {:.2} times as long", who(ranked), ranked.ratio.value);
    match rest.as_slice() {
        [] => lead,
        [only] => format!("{lead}; {}", times(only)),
        [next, .., last] => {
            format!("{lead}; {}, and the slowest, {}, {:.2} times", times(next), who(last), last.ratio.value)
        }
    }
}

fn who(ranked: &Ranked<'_>) -> String {
    name(&ranked.row.backend)
}

/// "a, b and c".
fn list(parts: impl Iterator<Item = String>) -> String {
    match parts.collect::<Vec<_>>().as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        one => one.concat(),
    }
}

pub fn protocol(results: &Results) -> String {
    let Results { workload, seed, warmup, ticks, .. } = results;
    let build = if results.debug_build { " (debug build)" } else { "" };
    let threads =
        if results.threads > 1 { format!(" on {} threads", results.threads) } else { String::new() };
    let shuffle = results
        .shuffle
        .map(|seed| format!("; {SHUFFLER} in shuffled order {seed}, which slows it"))
        .unwrap_or_default();
    match ticks {
        0 => format!("{workload}{build}"),
        _ => format!(
            "{workload}{build}: seed {seed}, {warmup} untimed and {ticks} timed ticks{threads}{shuffle}"
        ),
    }
}

pub fn heading(results: &Results, size: u64) -> String {
    match results.rows(size).first() {
        None => format!("Size {size}: no backend finished"),
        Some(row) if results.agree(size) => {
            let entities =
                if row.entities > 0 { format!("{} entities, ", row.entities) } else { String::new() };
            format!("Size {size}: {entities}checksum {} on every backend below", row.checksum)
        }
        Some(_) if results.allow_unverified => format!("Size {size}: the checksums differ"),
        Some(_) => format!("Size {size}: the checksums differ, so there is no ranking"),
    }
}

/// What was ordered, and how to make that a part of the game.
pub fn ordering(results: &Results) -> Option<String> {
    let in_words = |systems: &[&String]| list(systems.iter().map(|system| order::in_words(system)));
    let all: Vec<_> = results.ordered.iter().collect();
    let (exclusive, plain): (Vec<_>, Vec<_>) =
        all.iter().partition(|system| results.exclusive.contains(system));
    if all.is_empty() {
        let is_clean = results.fix_order && results.divergences.is_empty() && !results.results.is_empty();
        return is_clean
            .then(|| "No system's result depends on visit order, so none was ordered.".to_owned());
    }
    if !results.fix_order {
        return Some(format!("On every backend, {} ran in order.", in_words(&all)));
    }
    // Only an app's systems are named by their paths.
    if all.iter().any(|system| system.contains("::")) {
        return Some(format!(
            "The result depends on the visit order in {}, which therefore ran in order on every backend.\nTo make that permanent: sort the queries there, as with `.iter().sort::<&YourId>()`.",
            in_words(&all),
        ));
    }
    let steps = [
        Some("call `world.enable_serials()` before the first spawn".to_owned()),
        (!plain.is_empty()).then(|| format!("write `#[system(ordered)]` on {}", in_words(&plain))),
        (!exclusive.is_empty()).then(|| format!("iterate with `iter_ordered` in {}", in_words(&exclusive))),
    ];
    Some(format!(
        "The result depends on the visit order in {}, which therefore ran in order on every backend.\nTo make that permanent: {}.",
        in_words(&all),
        steps.into_iter().flatten().collect::<Vec<_>>().join("; "),
    ))
}

/// How to read the ranking.
pub fn legend(results: &Results) -> Option<String> {
    let row =
        results.results.iter().find(|row| !row.sample_seconds.is_empty() && results.is_ranked(row.size))?;
    let intervals = match row.sample_seconds.len() {
        1 => "One round resolves nothing; take nine or more.".to_owned(),
        rounds => format!(
            "Ratio: to the fastest, from {rounds} rounds in pairs. Its interval has 95% confidence or more.\n\
             Rank: the places that those intervals leave open. A tie is within {:.0}%.\n\
             Spread: a {:.0}% confidence interval for the median.",
            100.0 * (TIE - 1.0),
            100.0 * row.confidence
        ),
    };
    Some(format!(
        "{intervals}\nTick, p99 and worst are single ticks. Build is the set-up. Memory is the peak of the process."
    ))
}
