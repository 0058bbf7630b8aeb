use polyecs::prelude::*;

use super::{
    bodies::{Fresh, Id, Position, Velocity},
    projectiles::Projectile,
};
use crate::rules::{
    Battle,
    flight::{Controls, Input},
    pilot::script,
    score::Score,
    weapons::{Beam, FAST_GUNS, Level, SHOT_LIFETIME, SLOW_GUNS},
};

/// The ticks for which the beam has widened.
#[derive(Component, Clone)]
pub struct Widened(pub u32);

#[system]
pub fn pilot(
    (position, controls): (&Position, &Controls),
    #[resource] battle: &Battle,
    #[resource] score: &Score,
    #[resource] post: &Post,
) {
    script(battle, score.tick, position.0, controls.heading)
        .into_iter()
        .for_each(|input| post.publish(input));
}

#[system]
pub fn steer(controls: &mut Controls, velocity: &mut Velocity, #[subscribe] inputs: &mut Mailbox<Input>) {
    inputs.read().for_each(|input| controls.obey(input));
    velocity.0 = controls.fly();
}

#[system]
pub fn fire(
    (controls, position, widened): (&Controls, &Position, &mut Widened),
    #[resource] beam: &mut Beam,
    #[resource] battle: &Battle,
    #[resource] score: &Score,
    commands: &mut Commands,
) {
    let salvo;
    (*beam, salvo) = shoot(controls, position, widened, battle, score);
    salvo.for_each(|shot| _ = commands.spawn(shot));
}

type Shot = (Id, Projectile, Fresh, Position, Velocity);

/// The beam of this tick, and its shots.
#[inline]
pub fn shoot(
    controls: &Controls,
    &Position(muzzle): &Position,
    widened: &mut Widened,
    battle: &Battle,
    score: &Score,
) -> (Beam, impl Iterator<Item = Shot> + use<>) {
    let level = Level::earned(battle, score.kills);
    widened.0 += u32::from(controls.is_firing && level == Level::WideningBeam);
    let has_beam = controls.is_firing && matches!(level, Level::Beam | Level::WideningBeam);
    let guns = if level == Level::SlowShots { SLOW_GUNS } else { FAST_GUNS };
    let salvo = guns.salvo(battle, score.tick).take(if controls.is_firing { usize::MAX } else { 0 });
    let heading = controls.heading;
    let shot = move |id| {
        (
            Id(id),
            Projectile { ticks_left: SHOT_LIFETIME },
            Fresh,
            Position(muzzle),
            Velocity(heading * guns.speed),
        )
    };
    (if has_beam { Beam::new(muzzle, heading, widened.0) } else { Beam::default() }, salvo.map(shot))
}
