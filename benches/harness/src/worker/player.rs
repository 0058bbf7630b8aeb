//! A game in another process, which is played move by move.

use std::io;

use polyecs::snapshot::Digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Job, Request, Worker, reply, value};
use crate::{
    Failure, Workload,
    game::{self, Game, Plan, State},
    order::OUTSIDE,
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Move {
    Tick,
    /// Plays so many ticks, and rolls them back.
    Rehearse(u64),
    /// Gives a `u64`.
    Checksum,
    /// Gives an `Option<Digest>`.
    Digest,
    /// Plays a tick, and gives the name and the checksum of each of its steps.
    Trace,
    /// Plays a tick, and gives the digest after this step. `None` for the last, after which the game itself can be
    /// looked at.
    DigestAfter(usize),
}

pub struct Player(Worker);

impl Player {
    pub fn start(backend: &str, plan: &Plan) -> Result<Self, Failure> {
        let job = Job::Play { backend: backend.to_owned() };
        Worker::start(&Request { size: plan.setup.size, orders: plan.orders.clone(), job }).map(Self)
    }

    pub fn begin(&mut self, next: Move) {
        self.0.send(&next);
    }

    /// Waits for the move that was begun.
    pub fn outcome(&mut self) -> Result<Value, Failure> {
        self.0.answer()
    }
}

pub(super) fn serve<W: Workload>(workload: &W, backend: &str, plan: &Plan) -> Result<(), Failure> {
    let mut game = game::start(workload, backend, plan)?;
    for line in io::stdin().lines() {
        let next = serde_json::from_str(&line.map_err(Failure::other)?).map_err(Failure::other)?;
        reply(make(next, &mut *game))?;
    }
    Ok(())
}

fn make(next: Move, game: &mut dyn Game) -> Result<Value, Failure> {
    Ok(match next {
        Move::Tick => value(&game.tick()?),
        Move::Rehearse(ticks) => value(&game.rehearse(ticks)?),
        Move::Checksum => value(&game.checksum()?.sum()),
        Move::Digest => value(&game.digest()?),
        Move::Trace => value(&trace(game)?),
        Move::DigestAfter(step) => value(&digest_after(game, step)?),
    })
}

fn trace(game: &mut dyn Game) -> Result<Vec<(&'static str, u64)>, Failure> {
    let mut steps = Vec::new();
    game.tick_watched(&mut |name, world| steps.push(world.checksum().map(|state| (name, state.sum()))))?;
    steps.into_iter().chain([game.checksum().map(|state| (OUTSIDE, state.sum()))]).collect()
}

fn digest_after(game: &mut dyn Game, step: usize) -> Result<Option<Digest>, Failure> {
    let (mut steps, mut digest) = (0.., Ok(None));
    game.tick_watched(&mut |_, world: &dyn State| {
        if steps.next() == Some(step) {
            digest = world.digest();
        }
    })?;
    digest
}
