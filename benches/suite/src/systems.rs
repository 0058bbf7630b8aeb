//! The work of each case. Hand-written loops call these same functions.

use std::mem;

use polyecs::{
    filter::{Or, With, Without},
    prelude::*,
};

use crate::components::*;

#[system]
pub fn movement(pos: &mut Position, vel: &Velocity, #[resource] dt: &Dt) {
    pos.0 += vel.0 * dt.0;
}

#[system(parallel)]
pub fn movement_in_parallel(pos: &mut Position, vel: &Velocity, #[resource] dt: &Dt) {
    movement(pos, vel, dt);
}

#[system]
pub fn count(counter: &mut Counter) {
    counter.0 += 1.0;
}

#[system]
pub fn swap<const FIRST: char, const SECOND: char>(first: &mut Value<FIRST>, second: &mut Value<SECOND>) {
    mem::swap(&mut first.0, &mut second.0);
}

#[system]
pub fn one_term(a: &mut A) {
    a.0 += 1.0;
}

#[system]
pub fn four_terms(a: &mut A, b: &B, c: &C, d: &D) {
    a.0 += b.0 * c.0 * d.0;
}

#[system]
pub fn eight_terms((a, b, c, d): (&mut A, &B, &C, &D), (e, f, g, h): (&E, &F, &G, &H)) {
    a.0 += b.0 * c.0 * d.0 * e.0 * f.0 * g.0 * h.0;
}

#[system]
pub fn invert(transform: &mut Transform, pos: &mut Position) {
    for _ in 0..100 {
        transform.0 = transform.0.inverse();
    }
    pos.0 = transform.0.transform_point3(pos.0);
}

#[system(parallel)]
pub fn invert_in_parallel(transform: &mut Transform, pos: &mut Position) {
    invert(transform, pos);
}

#[inline]
pub fn collect(seeker: &mut Seeker, prize: Option<&Prize>) {
    if let Some(prize) = prize {
        seeker.collected = seeker.collected.wrapping_add(prize.0);
    }
}

#[system]
pub fn seek(seeker: &mut Seeker, prizes: &Query<&Prize>) {
    collect(seeker, prizes.get(seeker.target));
}

type Eligible = (Without<Extra>, Or<(With<Counter>, Without<Seeker>)>);

/// Every prize passes, so the work is that of `seek`.
#[system]
pub fn seek_filtered(seeker: &mut Seeker, prizes: &Query<&Prize, Eligible>) {
    collect(seeker, prizes.get(seeker.target));
}

#[system]
pub fn renew(entity: Entity, counter: &Counter, commands: &mut Commands) {
    commands.despawn(entity);
    commands.spawn((Counter(counter.0 + 1.0),));
}

#[system]
pub fn attach(entity: Entity, counter: &Counter, commands: &mut Commands) {
    commands.insert(entity, Extra(counter.0 + 1.0));
}

#[system]
pub fn detach(entity: Entity, counter: &mut Counter, extra: &Extra, commands: &mut Commands) {
    counter.0 = extra.0;
    commands.remove::<Extra>(entity);
}
