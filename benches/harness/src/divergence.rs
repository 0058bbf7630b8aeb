//! Plays two games side by side, to find where they part. Tick 0 is the world as it was set up.

use std::num::NonZeroU64;

use polyecs::snapshot::Digest;
use serde::{Deserialize, Serialize};

use crate::{
    Checksum, Failure, Workload,
    game::{self, Game, Plan, State},
    order::OUTSIDE,
};

/// What is known of the place where two games part.
#[derive(Default, Serialize, Deserialize)]
pub struct Parting {
    pub tick: Option<u64>,
    pub system: Option<String>,
    pub difference: Option<String>,
}

/// Two games that should be alike.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rivals {
    pub backends: [String; 2],
    /// The second plays every so many ticks twice, with a restore between.
    pub rollback: Option<NonZeroU64>,
}

struct Pair<'a> {
    games: [Box<dyn Game + 'a>; 2],
    rollback: Option<NonZeroU64>,
    played: u64,
}

impl<'a> Pair<'a> {
    /// After so many ticks.
    fn at<W: Workload>(workload: &'a W, rivals: &Rivals, plan: &Plan, ticks: u64) -> Result<Self, Failure> {
        let [first, second] = rivals.backends.each_ref().map(|backend| game::start(workload, backend, plan));
        let mut pair = Self { games: [first?, second?], rollback: rivals.rollback, played: 0 };
        (0..ticks).try_for_each(|_| pair.play(|game| game.tick()).map(drop))?;
        Ok(pair)
    }

    fn play<T>(&mut self, tick: impl FnMut(&mut dyn Game) -> Result<T, Failure>) -> Result<[T; 2], Failure> {
        if let Some(ticks) = self.rollback.filter(|ticks| self.played % *ticks == 0) {
            self.games[1].rehearse(ticks.get())?;
        }
        self.played += 1;
        self.both(tick)
    }

    fn both<T>(
        &mut self,
        mut act: impl FnMut(&mut dyn Game) -> Result<T, Failure>,
    ) -> Result<[T; 2], Failure> {
        let [first, second] = &mut self.games;
        Ok([act(&mut **first)?, act(&mut **second)?])
    }

    fn differs(&mut self) -> Result<bool, Failure> {
        self.both(|game| game.checksum()).map(|[first, second]| first != second)
    }

    fn difference(&mut self) -> Result<Option<String>, Failure> {
        self.both(|game| game.digest()).map(in_words)
    }
}

fn in_words([first, second]: [Option<Digest>; 2]) -> Option<String> {
    Some(first?.difference(&second?)?.to_string())
}

/// The first tick after which the checksums differ, and how the worlds do then.
pub fn first_tick<W: Workload>(workload: &W, rivals: &Rivals, plan: &Plan) -> Result<Parting, Failure> {
    let mut pair = Pair::at(workload, rivals, plan, 0)?;
    for tick in 0..=plan.warmup + plan.ticks {
        if tick > 0 {
            pair.play(|game| game.tick())?;
        }
        if pair.differs()? {
            return Ok(Parting {
                tick: Some(tick),
                system: None,
                difference: pair.difference().unwrap_or_default(),
            });
        }
    }
    Ok(Parting::default())
}

/// The first system after which the checksums differ, given the tick, and how the worlds do then. A checksum after each
/// system costs too much to be taken from the start, unless the game does not repeat itself.
pub fn first_system<W: Workload>(
    workload: &W,
    rivals: &Rivals,
    plan: &Plan,
    expected_tick: u64,
) -> Result<Parting, Failure> {
    let mut pair = Pair::at(workload, rivals, plan, expected_tick - 1)?;
    if pair.differs()? {
        pair = Pair::at(workload, rivals, plan, 0)?;
    }
    for tick in pair.played + 1..=plan.warmup + plan.ticks {
        let [first, second] = pair.play(trace)?;
        if first.last() == second.last() {
            continue;
        }
        let step = first.iter().zip(&second).take_while(|(first, second)| first == second).count();
        let step = step.min(first.len() - 1);
        let mut difference = pair.difference()?;
        if difference.is_some() {
            let mut again = Pair::at(workload, rivals, plan, tick - 1)?;
            difference = in_words(again.play(|game| digest_after(game, step))?).or(difference);
        }
        return Ok(Parting { tick: Some(tick), system: Some(first[step].0.to_owned()), difference });
    }
    Ok(Parting::default())
}

/// Plays a tick, and gives the checksum after each of its steps.
fn trace(game: &mut dyn Game) -> Result<Vec<(&'static str, Checksum)>, Failure> {
    let mut steps = Vec::new();
    game.tick_watched(&mut |name, world| steps.push(world.checksum().map(|state| (name, state))))?;
    steps.into_iter().chain([game.checksum().map(|state| (OUTSIDE, state))]).collect()
}

/// Plays a tick. `None` for its last step, after which the game itself can be looked at.
fn digest_after(game: &mut dyn Game, step: usize) -> Result<Option<Digest>, Failure> {
    let (mut steps, mut digest) = (0.., Ok(None));
    game.tick_watched(&mut |_, world: &dyn State| {
        if steps.next() == Some(step) {
            digest = world.digest();
        }
    })?;
    digest
}
