//! Finds the systems whose result depends on visit order.
//!
//! With everything ordered, a game has one result on every backend. A system depends on order if that result changes
//! when it alone goes backwards, or in a shuffled order. Systems are tried in halves, as most do not.

use serde::{Deserialize, Serialize};

use super::{OUTSIDE, Orders, Way};
use crate::{Failure, results::Cause};

/// One game, played to its end.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// Of its state at several ticks, so that a difference which fades is seen too.
    pub checksum: String,
    /// Each that ran, and whether it is exclusive.
    pub systems: Vec<(String, bool)>,
}

#[derive(Debug, PartialEq)]
pub enum Finding {
    /// To order these is enough. Each comes with whether it is exclusive.
    Systems(Vec<(String, bool)>),
    /// The game differs even with everything ordered.
    NotOrder(Cause),
}

/// Plays on a backend. `None` if the game failed, which a disturbed order can bring about.
pub type Play<'a> = dyn FnMut(&str, Option<Orders>) -> Result<Option<Trial>, Failure> + 'a;

pub fn search(backends: &[&str], play: &mut Play<'_>) -> Result<Finding, Failure> {
    // A backend that fails is left for the samples to report.
    let mut finished = Vec::new();
    for &backend in backends {
        finished.extend(play(backend, Some(Orders::all()))?.map(|trial| (backend, trial)));
    }
    let Some((first, reference)) = finished.first() else { return Ok(Finding::Systems(Vec::new())) };
    let mut search = Search { play, expected: &reference.checksum };
    if !search.agrees(first, Some(Orders::all()))? {
        return Ok(Finding::NotOrder(Cause::Chance));
    }
    if finished.iter().any(|(_, trial)| trial.checksum != reference.checksum) {
        return Ok(Finding::NotOrder(Cause::Handles));
    }

    let all: Vec<_> = reference.systems.iter().cloned().chain([(OUTSIDE.to_owned(), true)]).collect();
    let names: Vec<_> = all.iter().map(|(name, _)| name.clone()).collect();
    let mut found = search.dependent(first, &names)?;
    for (backend, _) in &finished {
        if !search.agrees(backend, Orders::only(&found))? {
            found = search.needed_on(backend, &names, &found)?;
        }
    }
    Ok(Finding::Systems(all.into_iter().filter(|(name, _)| found.contains(name)).collect()))
}

struct Search<'a, 'p> {
    play: &'a mut Play<'p>,
    expected: &'a str,
}

impl Search<'_, '_> {
    fn agrees(&mut self, backend: &str, orders: Option<Orders>) -> Result<bool, Failure> {
        Ok((self.play)(backend, orders)?.is_some_and(|trial| trial.checksum == self.expected))
    }

    fn dependent(&mut self, backend: &str, suspects: &[String]) -> Result<Vec<String>, Failure> {
        let disturbed = |way| Some(Orders::all_but(suspects, way));
        if self.agrees(backend, disturbed(Way::Reversed))?
            && self.agrees(backend, disturbed(Way::Shuffled))?
        {
            return Ok(Vec::new());
        }
        if suspects.len() == 1 {
            return Ok(suspects.to_vec());
        }
        let (first, second) = suspects.split_at(suspects.len() / 2);
        Ok([self.dependent(backend, first)?, self.dependent(backend, second)?].concat())
    }

    /// For a library whose order shows what neither disturbance did: lets go of each system that it can do without.
    fn needed_on(&mut self, backend: &str, all: &[String], known: &[String]) -> Result<Vec<String>, Failure> {
        let mut needed = all.to_vec();
        for name in all.iter().filter(|name| !known.contains(name)) {
            let fewer: Vec<_> = needed.iter().filter(|other| *other != name).cloned().collect();
            if self.agrees(backend, Orders::only(&fewer))? {
                needed = fewer;
            }
        }
        Ok(needed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `shows` says whether a system, in some way on some backend, changes the result.
    fn found(shows: impl Fn(&str, Way, &str) -> bool) -> Vec<String> {
        let names = ["a", "b", "c", "d", "e", OUTSIDE];
        let mut play = |backend: &str, orders: Option<Orders>| {
            let way = |name| orders.as_ref().map_or(Way::Native, |orders| orders.way(name));
            let shown = names
                .into_iter()
                .filter(|name| way(name) != Way::BySerial && shows(name, way(name), backend));
            let systems = names[..5].iter().map(|name| (name.to_string(), false)).collect();
            Ok((backend != "broken").then(|| Trial { checksum: shown.collect(), systems }))
        };
        let Finding::Systems(systems) = search(&["broken", "one", "two"], &mut play).unwrap() else {
            panic!()
        };
        systems.into_iter().map(|(name, _)| name).collect()
    }

    #[test]
    fn a_dependence_is_found_whichever_order_shows_it() {
        assert!(found(|_, _, _| false).is_empty());
        assert_eq!(found(|name, _, _| ["b", OUTSIDE].contains(&name)), ["b", OUTSIDE]);
        assert_eq!(
            found(|name, way, _| matches!((name, way), ("a", Way::Shuffled) | ("e", Way::Reversed))),
            ["a", "e"]
        );
        assert_eq!(
            found(|name, way, backend| name == "d" || (name, way, backend) == ("b", Way::Native, "two")),
            ["b", "d"]
        );
    }
}
