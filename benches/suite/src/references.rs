//! Two yardsticks for `pos += vel * dt` on plain vectors, with no ECS at all.

use std::{hint::black_box, time::Duration};

use crate::{
    cases::{Case, MANY, position_after},
    components::{DT, Dt, Position, Velocity, body},
    subject::{Entry, Step, Subject, time},
    systems::movement,
};

pub const LIBRARY: &str = "vectors";
/// Slices in an AVX2 function.
pub const LIMIT: &str = "limit";
/// The design that polyecs replaces: a boxed processor, called once per entity.
pub const FACTORY: &str = "factory";

type Columns = (Vec<Position>, Vec<Velocity>);

struct Vectors {
    columns: Columns,
    step: Step<Columns>,
    runs: u64,
}

impl Subject for Vectors {
    fn run(&mut self, runs: u64) -> Duration {
        self.runs += runs;
        time(&mut self.step, &mut self.columns, runs)
    }

    fn check(&self) {
        assert!(self.columns.0.iter().all(|pos| pos.0 == position_after(self.runs)));
    }
}

pub fn entries(case: Case) -> Vec<Entry> {
    let Case::Iterate(count) = case else { return Vec::new() };
    let entry = |form, make_step: fn() -> Step<Columns>| {
        let (_, pos, _, vel) = body();
        let make = move || {
            Box::new(Vectors { columns: (vec![pos; count], vec![vel; count]), step: make_step(), runs: 0 })
                as _
        };
        Entry { case, library: LIBRARY, form, make: Box::new(make) }
    };
    let mut entries = vec![entry(LIMIT, limit)];
    entries.extend((count == MANY).then(|| entry(FACTORY, factory)));
    entries
}

fn limit() -> Step<Columns> {
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    unsafe fn wide(positions: &mut [Position], velocities: &[Velocity], dt: Dt) {
        positions.iter_mut().zip(velocities).for_each(|(pos, vel)| movement(pos, vel, &dt));
    }

    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx2") {
        return Box::new(|(positions, velocities)| {
            positions.iter_mut().zip(velocities).for_each(|(pos, vel)| movement(pos, vel, &Dt(DT)))
        });
    }
    let dt = black_box(Dt(DT));
    // SAFETY: on x86-64, the processor has AVX2.
    Box::new(move |(positions, velocities)| unsafe { wide(positions, velocities, dt) })
}

fn factory() -> Step<Columns> {
    trait Processor {
        fn process(&self, pos: &mut Position, vel: &Velocity);
    }

    impl Processor for Dt {
        fn process(&self, pos: &mut Position, vel: &Velocity) {
            movement(pos, vel, self);
        }
    }

    let processor = black_box(Box::new(Dt(DT)) as Box<dyn Processor>);
    Box::new(move |(positions, velocities)| {
        positions.iter_mut().zip(velocities).for_each(|(pos, vel)| processor.process(pos, vel))
    })
}
