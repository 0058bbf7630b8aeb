use glam::Vec3;
use polyecs::prelude::*;
use polyecs_bench::{Checksum, Stats};

use super::{Battle, bits, enemies::hull_after, weapons::Level};

#[derive(Clone, Copy, Hash)]
pub enum Fate {
    Killed,
    /// An enemy that reached the mother ship.
    Rammed,
    /// A shot that hit, or whose time ran out.
    Spent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Won,
    Lost,
}

#[derive(Resource, Clone, Copy, Default, Hash)]
pub struct Score {
    /// The number of ticks finished.
    pub tick: u32,
    pub kills: u32,
    pub rammings: u32,
    spent: u64,
    /// Of when and where each thing ended. By the last tick little else is left to check.
    endings: Checksum,
    /// The tick in which each of the three better weapons was earned, or 0.
    upgrades: [u32; 3],
    /// With its tick. The game can be played on, which does not change it.
    pub outcome: Option<(Outcome, u32)>,
}

impl Score {
    pub fn record(&mut self, fate: Fate, id: u64, position: Vec3) {
        match fate {
            Fate::Killed => self.kills += 1,
            Fate::Rammed => self.rammings += 1,
            Fate::Spent => self.spent += 1,
        }
        let [x, y, z] = bits(position);
        self.endings.add((fate as u32, id, self.tick, x, y, z));
    }

    pub fn end_tick(&mut self, battle: &Battle) {
        self.tick += 1;
        let earned = &mut self.upgrades[..Level::earned(battle, self.kills) as usize];
        earned.iter_mut().filter(|tick| **tick == 0).for_each(|tick| *tick = self.tick);
        if hull_after(battle, self.rammings) == 0 {
            self.outcome.get_or_insert((Outcome::Lost, self.tick));
        } else if self.enemies_left(battle) == 0 {
            self.outcome.get_or_insert((Outcome::Won, self.tick));
        }
    }

    /// With those of the waves to come.
    pub fn enemies_left(&self, battle: &Battle) -> u32 {
        battle.enemies - self.kills - self.rammings
    }

    pub fn stats(&self, enemies: usize, shots: usize, hull: u32) -> Stats {
        let [fast_shots, beam, widening_beam] = self.upgrades.map(u64::from);
        let tick_of = |wanted| {
            self.outcome.filter(|(outcome, _)| *outcome == wanted).map_or(0, |(_, tick)| tick.into())
        };
        vec![
            // With the two ships.
            ("entities", (enemies + shots + 2) as u64),
            ("enemies", enemies as u64),
            ("projectiles", shots as u64),
            ("destroyed", self.kills.into()),
            ("fired", self.spent + shots as u64),
            ("hull", hull.into()),
            ("fast_shots_at", fast_shots),
            ("beam_at", beam),
            ("widening_beam_at", widening_beam),
            ("won_at", tick_of(Outcome::Won)),
            ("lost_at", tick_of(Outcome::Lost)),
        ]
    }
}
