//! One game from its start, with what the picture remembers of it.

use polyecs_bench::Failure;
use shooter::{
    play::{self, Playable, Sight},
    rules::{Battle, DT, pilot::Pilot},
};

use crate::{camera::Chase, explosions::Explosions};

pub struct Round {
    pub backend: &'static str,
    pub battle: Battle,
    pub game: Box<dyn Playable>,
    pub sight: Sight,
    pub(crate) explosions: Explosions,
    pub(crate) chase: Chase,
    /// The sight before this one.
    earlier: Sight,
}

impl Round {
    pub fn start(backend: &'static str, battle: Battle, pilot: Pilot) -> Result<Self, Failure> {
        let mut round = Self {
            backend,
            battle,
            game: play::start(backend, battle, pilot)?,
            sight: Sight::default(),
            explosions: Explosions::new(&battle),
            chase: Chase::default(),
            earlier: Sight::default(),
        };
        round.look(0.0);
        Ok(round)
    }

    /// Catches up with the game, so many seconds after the last look.
    pub fn look(&mut self, seconds: f32) {
        std::mem::swap(&mut self.sight, &mut self.earlier);
        self.sight.enemies.clear();
        self.sight.shots.clear();
        self.game.show(&mut self.sight);
        self.explosions.notice(&self.earlier, &self.sight);
        self.chase.follow(&self.sight, seconds);
    }

    /// Plays as if a frame followed each tick.
    pub fn watch(&mut self, ticks: u64) -> Result<(), Failure> {
        (0..ticks).try_for_each(|_| self.game.advance(&mut |_, _| {}).map(|()| self.look(DT)))
    }
}
