use glam::Vec3;

use super::{Space, projectile::Projectile};
use crate::rules::weapons::{Beam, FAST_GUNS, Guns, Level, SLOW_GUNS};

pub trait Weapon {
    /// Called in each tick in which the trigger is held.
    fn update(&mut self, position: Vec3, heading: Vec3, space: &mut Space);

    /// The ticks for which its beam has widened.
    fn widened(&self) -> u32 {
        0
    }
}

pub fn of_level(level: Level) -> Box<dyn Weapon> {
    match level {
        Level::SlowShots => Box::new(SLOW_GUNS),
        Level::FastShots => Box::new(FAST_GUNS),
        Level::Beam => Box::new(Laser { growth: 0, widened: 0 }),
        Level::WideningBeam => Box::new(Laser { growth: 1, widened: 0 }),
    }
}

impl Weapon for Guns {
    fn update(&mut self, position: Vec3, heading: Vec3, space: &mut Space) {
        let salvo = self.salvo(&space.battle, space.score.tick);
        space
            .projectiles
            .extend(salvo.map(|id| Projectile::new(&space.battle, id, position, heading * self.speed)));
    }
}

struct Laser {
    growth: u32,
    widened: u32,
}

impl Weapon for Laser {
    fn update(&mut self, position: Vec3, heading: Vec3, space: &mut Space) {
        self.widened += self.growth;
        space.beam = Beam::new(position, heading, self.widened);
        Weapon::update(&mut { FAST_GUNS }, position, heading, space);
    }

    fn widened(&self) -> u32 {
        self.widened
    }
}
