//! An ordered loop over 10,000 entities beside the plain one: in a world that lies as it was spawned, in one
//! whose storage order owes nothing to its serials, and there with 1% replaced before each run. That is not timed.

use std::time::{Duration, Instant};

use polyecs::prelude::*;

use super::Form;
use crate::subject::Subject;

const ENTITIES: usize = 10_000;
const PLAIN: &str = "plain";

#[derive(Component)]
struct Place([f32; 3]);
#[derive(Component)]
struct Speed([f32; 3]);

#[system]
fn advance(place: &mut Place, speed: &Speed) {
    (0..3).for_each(|axis| place.0[axis] += speed.0[axis]);
}

struct Crowd<B: Backend> {
    world: World<B>,
    schedule: Schedule<B>,
    entities: Vec<Entity>,
    replaced_per_run: usize,
    replaced: usize,
}

fn mover() -> (Place, Speed) {
    (Place([0.0; 3]), Speed([1.0; 3]))
}

impl<B: Backend> Crowd<B> {
    fn new(is_ordered: bool, replaced_at_first: usize, replaced_per_run: usize) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.enable_serials().expect("it is empty");
        schedule.add(AdvanceSystem).set_ordered(AdvanceSystem, is_ordered).expect("it was just added");
        let entities = world.spawn_batch((0..ENTITIES).map(|_| mover()));
        let mut crowd = Self { world, schedule, entities, replaced_per_run, replaced: 0 };
        crowd.replace(replaced_at_first);
        crowd.schedule.run(&mut crowd.world).expect("it has serials");
        crowd.world.query_mut::<&mut Place>().for_each_mut(|place| place.0 = [0.0; 3]);
        crowd
    }

    fn replace(&mut self, count: usize) {
        for _ in 0..count {
            self.replaced += 1;
            // Squares, modulo a prime, are scattered.
            let entity = &mut self.entities[(self.replaced % 999_983).pow(2) % 999_983 % ENTITIES];
            self.world.despawn(*entity).expect("it is alive");
            *entity = self.world.spawn(mover());
        }
    }
}

impl<B: Backend> Subject for Crowd<B> {
    fn run(&mut self, runs: u64) -> Duration {
        let run = |_| {
            self.replace(self.replaced_per_run);
            let start = Instant::now();
            self.schedule.run(&mut self.world).expect("it has serials");
            start.elapsed()
        };
        (0..runs).map(run).sum()
    }

    fn check(&self) {
        assert_eq!(self.world.query::<&Place>().iter().filter(|place| place.0[2] > 0.0).count(), ENTITIES);
    }
}

pub fn forms() -> Vec<Form> {
    let worlds =
        [("as_spawned", 0, 0), ("scattered", 3 * ENTITIES, 0), ("changing", 3 * ENTITIES, ENTITIES / 100)];
    let mut forms = Vec::new();
    polyecs::for_each_backend!(B => for (world, at_first, per_run) in worlds {
        let case = format!("ordered/{world}/{}", B::NAME).leak();
        forms.extend([(PLAIN, &[][..]), ("ordered", &[PLAIN][..])].map(|(name, others)| Form {
            case,
            name: name.to_owned(),
            against: (others, None),
            make: Box::new(move || Box::new(Crowd::<B>::new(name != PLAIN, at_first, per_run))),
        }));
    });
    forms
}
