//! Plays two games side by side, to find where they part. Tick 0 is the world as it was set up.

use std::num::NonZeroU64;

use polyecs::snapshot::Digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Failure,
    game::Plan,
    worker::player::{Move, Player},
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

/// Each game has a process, so that a global generator or counter of one is not the other's too.
struct Pair {
    players: [Player; 2],
    rollback: Option<NonZeroU64>,
    played: u64,
}

impl Pair {
    /// After so many ticks.
    fn at(rivals: &Rivals, plan: &Plan, ticks: u64) -> Result<Self, Failure> {
        let [first, second] = rivals.backends.each_ref().map(|backend| Player::start(backend, plan));
        let mut pair = Self { players: [first?, second?], rollback: rivals.rollback, played: 0 };
        (0..ticks).try_for_each(|_| pair.play(Move::Tick).map(drop))?;
        Ok(pair)
    }

    fn play(&mut self, tick: Move) -> Result<[Value; 2], Failure> {
        if let Some(ticks) = self.rollback.filter(|ticks| self.played % *ticks == 0) {
            self.players[1].begin(Move::Rehearse(ticks.get()));
            self.players[1].outcome()?;
        }
        self.played += 1;
        self.both(tick)
    }

    fn both(&mut self, next: Move) -> Result<[Value; 2], Failure> {
        self.players.iter_mut().for_each(|player| player.begin(next));
        let [first, second] = self.players.each_mut().map(Player::outcome);
        Ok([first?, second?])
    }

    fn differs(&mut self) -> Result<bool, Failure> {
        self.both(Move::Checksum).map(|[first, second]| first != second)
    }

    fn difference(&mut self) -> Result<Option<String>, Failure> {
        self.both(Move::Digest).map(in_words)
    }
}

fn in_words(digests: [Value; 2]) -> Option<String> {
    // A digest borrows its names for good. This process ends after a few of them.
    let [first, second] = digests.map(|digest| Digest::deserialize(&*Box::leak(Box::new(digest))).ok());
    Some(first?.difference(&second?)?.to_string())
}

/// The first tick after which the checksums differ, and how the worlds do then.
pub fn first_tick(rivals: &Rivals, plan: &Plan) -> Result<Parting, Failure> {
    let mut pair = Pair::at(rivals, plan, 0)?;
    for tick in 0..=plan.warmup + plan.ticks {
        if tick > 0 {
            pair.play(Move::Tick)?;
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
pub fn first_system(rivals: &Rivals, plan: &Plan, expected_tick: u64) -> Result<Parting, Failure> {
    let mut pair = Pair::at(rivals, plan, expected_tick - 1)?;
    if pair.differs()? {
        pair = Pair::at(rivals, plan, 0)?;
    }
    for tick in pair.played + 1..=plan.warmup + plan.ticks {
        let [first, second] = pair.play(Move::Trace)?.map(Vec::<(String, u64)>::deserialize);
        let (first, second) = (first.map_err(Failure::other)?, second.map_err(Failure::other)?);
        if first.last() == second.last() {
            continue;
        }
        let step = first.iter().zip(&second).take_while(|(first, second)| first == second).count();
        let step = step.min(first.len() - 1);
        let mut difference = pair.difference()?;
        if difference.is_some() {
            let mut again = Pair::at(rivals, plan, tick - 1)?;
            difference = in_words(again.play(Move::DigestAfter(step))?).or(difference);
        }
        return Ok(Parting { tick: Some(tick), system: Some(first[step].0.clone()), difference });
    }
    Ok(Parting::default())
}
