//! Two micro-benchmarks of Adamek's thesis: creating 100,000 entities against as many objects, and a
//! virtual call against a direct one.

use std::hint::black_box;

use glam::Vec3;
use polyecs::prelude::*;

use super::{Form, subject};
use crate::{
    cases::position_after,
    components::{DT, Position, VELOCITY, Velocity},
};

const CREATED: usize = 100_000;
/// Few enough to stay in the cache, so that the calls are what is measured.
const CALLED: usize = 1000;

trait Ship {
    fn update(&mut self, dt: f32);
    fn position(&self) -> Vec3;
}

struct Fighter(Position, Velocity);

impl Ship for Fighter {
    #[inline(never)]
    fn update(&mut self, dt: f32) {
        self.0.0 += self.1.0 * dt;
    }

    fn position(&self) -> Vec3 {
        self.0.0
    }
}

fn parts() -> (Position, Velocity) {
    (Position(Vec3::ZERO), Velocity(VELOCITY))
}

fn fighter() -> Box<Fighter> {
    let (position, velocity) = parts();
    Box::new(Fighter(position, velocity))
}

fn fleet(len: usize) -> Vec<Box<dyn Ship>> {
    black_box((0..len).map(|_| fighter() as _).collect())
}

fn calls<S: Ship + ?Sized + 'static>(ships: Vec<Box<S>>) -> Box<dyn crate::subject::Subject> {
    subject(
        ships,
        |ships| ships.iter_mut().for_each(|ship| ship.update(black_box(DT))),
        |ships, runs| ships.iter().all(|ship| ship.position() == position_after(runs)),
    )
}

/// Each run of a `create` form also drops what the run before it made.
pub fn forms() -> Vec<Form> {
    let objects = || subject(Vec::new(), |ships| *ships = fleet(CREATED), |ships, _| ships.len() == CREATED);
    let mut forms = vec![Form {
        case: "create_100000",
        name: "objects".to_owned(),
        against: (&[], None),
        make: Box::new(objects),
    }];
    polyecs::for_each_backend!(B => forms.push(Form {
        case: "create_100000",
        name: format!("entities on {}", B::NAME),
        against: (&["objects"], None),
        make: Box::new(|| {
            let create = |world: &mut World<B>| {
                *world = World::new();
                world.spawn_batch((0..CREATED).map(|_| parts()));
            };
            subject(World::new(), create, |world, _| world.query::<(&Position, &Velocity)>().iter().count() == CREATED)
        }),
    }));
    let direct = || calls((0..CALLED).map(|_| fighter()).collect());
    forms.push(Form {
        case: "call_1000",
        name: "direct".to_owned(),
        against: (&[], None),
        make: Box::new(direct),
    });
    forms.push(Form {
        case: "call_1000",
        name: "virtual".to_owned(),
        against: (&["direct"], None),
        make: Box::new(|| calls(fleet(CALLED))),
    });
    forms
}
