use glam::Vec3;
use polyecs::prelude::*;

use super::{
    bodies::{Fresh, Id, Position, Velocity},
    projectiles::Projectile,
};
use crate::rules::{
    Battle,
    flight::{self, Controls, Input},
    score::Score,
    weapons::{Beam, FAST_GUNS, Level, SHOT_LIFETIME, SLOW_GUNS},
};

/// The ticks for which the beam has widened.
#[derive(Component)]
pub struct Widened(pub u32);

#[system]
pub fn pilot(#[resource] battle: &Battle, #[resource] score: &Score, #[resource] post: &Post) {
    flight::script(battle, score.tick).into_iter().flatten().for_each(|input| post.publish(input));
}

#[system]
pub fn steer(
    controls: &mut Controls,
    position: &Position,
    velocity: &mut Velocity,
    #[subscribe] inputs: &mut Mailbox<Input>,
) {
    inputs.read().for_each(|input| controls.obey(input));
    velocity.0 = controls.velocity(position.0);
}

#[system]
pub fn fire(
    (controls, position, widened): (&Controls, &Position, &mut Widened),
    #[resource] beam: &mut Beam,
    #[resource] battle: &Battle,
    #[resource] score: &Score,
    commands: &mut Commands,
) {
    *beam = Beam::default();
    if !controls.is_firing {
        return;
    }
    let level = Level::earned(battle, score.kills);
    widened.0 += u32::from(level == Level::WideningBeam);
    if matches!(level, Level::Beam | Level::WideningBeam) {
        *beam = Beam::from(position.0, widened.0);
    }
    let guns = if level == Level::SlowShots { SLOW_GUNS } else { FAST_GUNS };
    for id in guns.salvo(battle, score.tick) {
        let projectile = Projectile { ticks_left: SHOT_LIFETIME };
        commands.spawn((Id(id), projectile, Fresh, Position(position.0), Velocity(Vec3::Z * guns.speed)));
    }
}
