//! Which systems of a schedule can run at once.

use std::{fmt, ops::Range};

use super::{Schedule, entry::Entry, public::Step};
use crate::{backend::Store, world::Backend};

/// What [`Schedule::run_parallel`] may run at once, to be displayed. Each line is a stage, and says why it cannot be
/// part of the one before.
#[derive(Clone, Debug)]
pub struct Plan(Vec<String>);

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().zip(1..).try_for_each(|(line, number)| writeln!(f, "{number}. {line}"))
    }
}

/// Steps that can run at once. If there are several, they are systems.
pub(super) struct Stage {
    pub(super) steps: Range<usize>,
    /// Why its first system is not in the stage before.
    reason: Option<String>,
}

impl<B: Backend> Schedule<B> {
    /// Says what [`run_parallel`](Self::run_parallel) may run at once, and what keeps the other systems apart.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Position(f32);
    /// # #[derive(Component)] struct Age(u32);
    /// # #[system] fn fall(position: &mut Position) { position.0 -= 1.0 }
    /// # #[system] fn grow(age: &mut Age) { age.0 += 1 }
    /// # #[system] fn draw(position: &Position) { println!("{}", position.0) }
    /// # polyecs::for_each_backend!(B => {
    /// let mut schedule = Schedule::<B>::new();
    /// schedule.add((FallSystem, GrowSystem, DrawSystem));
    /// // 1. fall, grow
    /// // 2. draw (after fall: `game::Position`)
    /// println!("{}", schedule.plan());
    /// # });
    /// ```
    pub fn plan(&self) -> Plan {
        let line = |Stage { steps, reason }: Stage| match &self.steps[steps] {
            [Step::If { len, .. }] => Some(format!("a condition on the next {len} of the systems")),
            [Step::Exclusive { name, .. }] => Some(format!("{name} (exclusive)")),
            [Step::Fused(fusion)] => Some(match fusion.obstacle() {
                None => format!("{} (fused)", fusion.name),
                Some((system, reason)) => format!("{} (not fused, as {system} {reason})", fusion.name),
            }),
            steps => {
                let names: Vec<_> =
                    steps.iter().filter_map(Step::enabled).map(|entry| entry.runner.name()).collect();
                let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
                (!names.is_empty()).then(|| names.join(", ") + &reason)
            }
        };
        Plan(self.stages().into_iter().filter_map(line).collect())
    }

    pub(super) fn stages(&self) -> Vec<Stage> {
        let (mut stages, mut end_of_condition) = (Vec::<Stage>::new(), 0);
        for (place, step) in self.steps.iter().enumerate() {
            let is_open = |stage: &&mut Stage| {
                matches!([&self.steps[stage.steps.start], step], [Step::System(_), Step::System(_)])
                    && place != end_of_condition
            };
            let open = stages.last_mut().filter(is_open);
            let reason = open.as_ref().zip(step.enabled()).and_then(|(stage, later)| {
                let earlier = self.steps[stage.steps.clone()].iter().filter_map(Step::enabled);
                earlier.rev().find_map(|earlier| reason_to_wait(earlier, later))
            });
            match open {
                Some(stage) if reason.is_none() => stage.steps.end += 1,
                _ => stages.push(Stage { steps: place..place + 1, reason }),
            }
            if let Step::If { len, .. } = step {
                end_of_condition = place + 1 + len;
            }
        }
        stages
    }
}

fn reason_to_wait<B: Backend>(earlier: &Entry<B>, later: &Entry<B>) -> Option<String> {
    let (first, second) = (&earlier.runner.access, &later.runner.access);
    let reason = match first.conflict(second) {
        Some(type_name) => format!("`{type_name}`"),
        // Any value can hold a mailbox.
        None if first.publishes || second.publishes => "a system that takes `Post` runs alone".to_owned(),
        None if first.commands > 0 => "its commands apply first".to_owned(),
        None if first.can_fail => "it can return an error".to_owned(),
        None if !B::__Store::SUITS_THREADS => format!("{} runs one system at a time", B::NAME),
        None => return None,
    };
    Some(format!("after {}: {reason}", earlier.runner.name()))
}
