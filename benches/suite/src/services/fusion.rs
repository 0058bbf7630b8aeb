//! Seven small systems on particles: one after another, fused, and merged into one by hand.

use glam::Vec3;
use polyecs::prelude::*;

use super::{Form, subject};
use crate::{
    components::{Counter, DT, Dt, Extra, Position, VELOCITY, Velocity},
    subject::Subject,
    systems::{CountSystem, MovementSystem, count, movement},
};

const APART: &str = "add";

#[system]
fn fall(vel: &mut Velocity, #[resource] dt: &Dt) {
    vel.0 += Vec3::NEG_Y * dt.0;
}

#[system]
fn drag(vel: &mut Velocity) {
    vel.0 = vel.0 * 0.75 + 0.125;
}

#[system]
fn confine(pos: &mut Position) {
    pos.0 = pos.0.clamp(Vec3::splat(-64.0), Vec3::splat(64.0));
}

#[system]
fn brake(vel: &mut Velocity, pos: &Position) {
    vel.0 -= pos.0 * 0.001;
}

#[system]
fn fade(opacity: &mut Extra, age: &Counter) {
    opacity.0 = (1.0 - age.0 * 0.001).max(0.0);
}

#[system]
fn merged(
    pos: &mut Position,
    vel: &mut Velocity,
    age: &mut Counter,
    opacity: &mut Extra,
    #[resource] dt: &Dt,
) {
    fall(vel, dt);
    drag(vel);
    movement(pos, vel, dt);
    confine(pos);
    brake(vel, pos);
    count(age);
    fade(opacity, age);
}

fn particle() -> (Position, Velocity, Counter, Extra) {
    (Position(Vec3::ZERO), Velocity(VELOCITY), Counter(0.0), Extra(1.0))
}

type Add<B> = fn(&mut Schedule<B>) -> &mut Schedule<B>;

fn particles<B: Backend>(rows: usize, add: Add<B>) -> Box<dyn Subject> {
    let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    world.insert_resource(Dt(DT));
    world.spawn_batch((0..rows).map(|_| particle()));
    add(&mut schedule);
    let step = move |world: &mut World<B>| schedule.run(world).expect("it has its resource");
    subject(world, step, |world, runs| {
        let (mut pos, mut vel, mut age, mut opacity) = particle();
        (0..runs).for_each(|_| merged(&mut pos, &mut vel, &mut age, &mut opacity, &Dt(DT)));
        let all = world.query::<(&Position, &Velocity, &Counter, &Extra)>();
        all.iter().all(|(p, v, a, o)| (p.0, v.0, a.0, o.0) == (pos.0, vel.0, age.0, opacity.0))
    })
}

fn forms_on<B: Backend>(rows: usize) -> [Form; 3] {
    const SEVEN: (
        FallSystem,
        DragSystem,
        MovementSystem,
        ConfineSystem,
        BrakeSystem,
        CountSystem,
        FadeSystem,
    ) = (FallSystem, DragSystem, MovementSystem, ConfineSystem, BrakeSystem, CountSystem, FadeSystem);
    let case = &*format!("fusion_{rows}/{}", B::NAME).leak();
    let form = |name: &str, against, add: Add<B>| Form {
        case,
        name: name.to_owned(),
        against,
        make: Box::new(move || particles(rows, add)),
    };
    [
        form(APART, (&[], None), |schedule| schedule.add(SEVEN)),
        form("add_fused", (&[APART], Some(if rows < 1_000_000 { 1.0 } else { 0.5 })), |schedule| {
            schedule.add_fused(SEVEN)
        }),
        form("merged by hand", (&[APART], None), |schedule| schedule.add(MergedSystem)),
    ]
}

pub fn forms() -> Vec<Form> {
    let mut forms = Vec::new();
    for rows in [100, 1000, 10_000, 100_000, 1_000_000] {
        polyecs::for_each_backend!(B => if !["boxed", "naive"].contains(&B::NAME) {
            forms.extend(forms_on::<B>(rows));
        });
    }
    forms
}
