//! An enemy that is no longer there has exploded. The game needs to know nothing of that.

use std::collections::VecDeque;

use glam::Vec3;
use shooter::{play::Sight, rules::Battle};

pub const TICKS: u32 = 45;
/// More would only be a white screen.
const MOST: usize = 10_000;

pub struct Explosion {
    pub enemy: u64,
    pub position: Vec3,
    pub tick: u32,
}

pub struct Explosions {
    /// The oldest first.
    pub burning: VecDeque<Explosion>,
    /// By enemy, the tick in which it was last seen.
    seen: Vec<u32>,
}

impl Explosions {
    pub fn new(battle: &Battle) -> Self {
        Self { burning: VecDeque::new(), seen: vec![0; battle.enemies as usize] }
    }

    pub fn notice(&mut self, earlier: &Sight, now: &Sight) {
        let tick = now.score.tick;
        if tick < earlier.score.tick {
            // Time runs backwards: whoever is gone has not arrived yet.
            return self.burning.retain(|explosion| explosion.tick <= tick);
        }
        now.enemies.iter().for_each(|enemy| self.seen[enemy.id as usize] = tick);
        let gone = earlier.enemies.iter().filter(|enemy| self.seen[enemy.id as usize] != tick);
        self.burning.extend(gone.map(|enemy| Explosion { enemy: enemy.id, position: enemy.position, tick }));

        let over = self.burning.partition_point(|explosion| explosion.tick + TICKS <= tick);
        self.burning.drain(..over.max(self.burning.len().saturating_sub(MOST)));
    }
}
