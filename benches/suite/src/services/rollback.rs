//! A checkpoint of 100,000 entities with four plain components, of which 1% are spawned or despawned before the restore.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use polyecs::{prelude::*, rollback::Rollback};

use super::{Form, subject};
use crate::subject::Subject;

const ENTITIES: usize = 100_000;
/// So many are despawned, and as many spawned.
const TURNOVER: usize = ENTITIES / 200;
const COPY: &str = "copying the columns";

#[derive(Component, Clone, Copy)]
struct Place([f32; 3]);
#[derive(Component, Clone, Copy)]
struct Speed(#[allow(dead_code, reason = "it is only copied")] [f32; 3]);
#[derive(Component, Clone, Copy)]
struct Turn(#[allow(dead_code, reason = "it is only copied")] [f32; 4]);
#[derive(Component, Clone, Copy)]
struct Health(#[allow(dead_code, reason = "it is only copied")] u32);

fn body(height: f32) -> (Place, Speed, Turn, Health) {
    (Place([0.0, 0.0, height]), Speed([1.0; 3]), Turn([0.5; 4]), Health(9))
}

struct Rewinds<B: Backend> {
    world: World<B>,
    rollback: Rollback<B>,
    entities: Vec<Entity>,
    times_restore: bool,
    runs: usize,
}

impl<B: Backend> Rewinds<B> {
    fn new(times_restore: bool) -> Self {
        let mut world = World::new();
        let entities = world.spawn_batch((0..ENTITIES).map(|_| body(1.0)));
        let rollback = Rollback::new()
            .component::<Place>()
            .component::<Speed>()
            .component::<Turn>()
            .component::<Health>();
        Self { world, rollback, entities, times_restore, runs: 0 }
    }

    fn once(&mut self) -> Duration {
        self.runs += 1;
        let start = Instant::now();
        let checkpoint = self.rollback.capture(&mut self.world).expect("all is listed");
        let capture = start.elapsed();

        // A prime stride spreads the victims over the world.
        let victims = (0..TURNOVER).map(|n| self.entities[(self.runs * TURNOVER + n) * 7919 % ENTITIES]);
        victims.for_each(|victim| self.world.despawn(victim).expect("it is alive"));
        self.world.spawn_batch((0..TURNOVER).map(|_| body(0.0)));
        self.world.query_mut::<&mut Place>().for_each_mut(|place| place.0[2] += 1.0);

        let start = Instant::now();
        self.rollback.restore(&mut self.world, &checkpoint).expect("all is listed");
        if self.times_restore { start.elapsed() } else { capture }
    }
}

impl<B: Backend> Subject for Rewinds<B> {
    fn run(&mut self, runs: u64) -> Duration {
        (0..runs).map(|_| self.once()).sum()
    }

    fn check(&self) {
        assert!(self.runs > 0 && self.world.len() == ENTITIES);
        assert!(
            self.entities
                .iter()
                .all(|entity| self.world.get::<Place>(*entity).is_some_and(|place| place.0[2] == 1.0))
        );
    }
}

/// Into vectors that are there already, which is the least that a checkpoint could do.
fn copies() -> Box<dyn Subject> {
    type Columns = (Vec<Place>, Vec<Speed>, Vec<Turn>, Vec<Health>);
    let [world, copy] = [1.0, 0.0].map(|height| (0..ENTITIES).map(|_| body(height)).collect::<Columns>());
    let step = |(world, copy): &mut (Columns, Columns)| {
        let world = black_box(&*world);
        copy.0.copy_from_slice(&world.0);
        copy.1.copy_from_slice(&world.1);
        copy.2.copy_from_slice(&world.2);
        copy.3.copy_from_slice(&world.3);
    };
    subject((world, copy), step, |(_, copy), _| copy.0.iter().all(|place| place.0[2] == 1.0))
}

pub fn forms() -> Vec<Form> {
    let mut forms = Vec::new();
    for (case, times_restore) in [("capture", false), ("restore", true)] {
        forms.push(Form { case, name: COPY.to_owned(), against: (&[], None), make: Box::new(copies) });
        polyecs::for_each_backend!(B => forms.push(Form {
            case,
            name: B::NAME.to_owned(),
            against: (&[COPY], match B::NAME { "hecs" => Some(2.0), "boxed" | "naive" => None, _ => Some(4.0) }),
            make: Box::new(move || Box::new(Rewinds::<B>::new(times_restore))),
        }));
    }
    forms
}
