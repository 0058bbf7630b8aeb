//! The village on a backend that is chosen, and changed, at run time.

use std::{path::Path, time::Duration};

use glam::Vec2;
use polyecs::{Run, Timing, prelude::*, snapshot::Form};
use polyecs_bench::{Checksum, Failure};
use village::{
    app::save,
    model::{
        buildings::Village,
        identity::Id,
        neighbours::Stance,
        scenario::Scenario,
        space::{Origin, Position},
        time::Clock,
    },
    rules::{
        generation,
        orders::{ObeySystem, Order},
        schedule,
    },
};

use crate::{
    camera::Camera,
    inspect::{self, Inspection, Seat},
    sprites::{self, Sprites},
};

pub trait Game {
    fn backend(&self) -> &'static str;
    fn origin(&self) -> Origin;
    /// The ticks played.
    fn clock(&self) -> u64;
    fn entities(&self) -> usize;
    fn checksum(&self) -> Checksum;
    /// The village nearest to the middle of the world.
    fn home(&self) -> Vec2;
    fn post(&self) -> &Post;

    /// Reports each system's time.
    fn tick(&mut self, report: &mut dyn FnMut(&'static str, Duration)) -> Result<(), Failure>;
    /// Has it obeyed at once, which leaves the same world as obeying at the start of the next tick.
    /// Says whether the ground allows it.
    fn order(&mut self, order: Order) -> Result<bool, Failure>;

    fn gather(&mut self, camera: &Camera, sprites: &mut Sprites) -> Result<(), Failure>;
    fn pick(&self, camera: &Camera, point: Vec2) -> Option<Id>;
    fn inspect(&self, id: Id) -> Option<Inspection>;
    fn villages(&self) -> Vec<Seat>;
    fn decrees(&self) -> Vec<([Vec2; 2], Stance)>;

    fn save(&self, file: &Path) -> Result<(), Failure>;
    /// The same game on another backend, by way of a snapshot. This one is left as it is.
    fn moved_to(&self, backend: &str) -> Result<Box<dyn Game>, Failure>;
}

#[derive(Clone, Copy)]
pub enum Beginning<'a> {
    New(Origin, &'a Scenario),
    File(&'a Path),
    Snapshot(&'a [u8]),
}

pub fn backends() -> Vec<&'static str> {
    #[allow(unused_mut, reason = "there may be no backend")]
    let mut names = Vec::with_capacity(8);
    polyecs::for_each_backend!(B => names.push(B::NAME));
    names
}

#[allow(unused, reason = "there may be no backend")]
pub fn start(backend: &str, beginning: Beginning<'_>) -> Result<Box<dyn Game>, Failure> {
    polyecs::for_each_backend!(B => if B::NAME == backend { return Ok(Box::new(On::<B>::new(beginning)?)) });
    Err(Failure::input(format!("the backend `{backend}` is not compiled in")))
}

struct On<B: Backend> {
    world: World<B>,
    tick: Schedule<B>,
    obey: Schedule<B>,
    gather: Schedule<B>,
}

impl<B: Backend> On<B> {
    fn new(beginning: Beginning<'_>) -> Result<Self, Failure> {
        let world = match beginning {
            Beginning::New(origin, scenario) => {
                let mut world = World::new();
                generation::generate(&mut world, origin, scenario).map_err(Failure::input)?;
                world
            }
            Beginning::File(file) => save::read(file)?,
            Beginning::Snapshot(bytes) => save::restore(bytes).map_err(Failure::other)?,
        };
        let mut obey = Schedule::new();
        obey.add(ObeySystem);
        Ok(Self { tick: schedule::tick(), obey, gather: sprites::schedule(), world })
    }

    fn resource<R: Resource>(&self) -> &R {
        self.world.resource().expect("a new or a loaded village has it")
    }
}

impl<B: Backend> Game for On<B> {
    fn backend(&self) -> &'static str {
        B::NAME
    }

    fn origin(&self) -> Origin {
        *self.resource()
    }

    fn clock(&self) -> u64 {
        self.resource::<Clock>().0
    }

    fn entities(&self) -> usize {
        self.world.len()
    }

    fn checksum(&self) -> Checksum {
        let mut checksum = Checksum::new();
        village::app::checksum::add_world(&self.world, &mut checksum);
        checksum
    }

    fn home(&self) -> Vec2 {
        let middle = Vec2::splat(self.origin().side as f32 / 2.0);
        let villages = self.world.query::<(&Position, &Village)>();
        let centres = villages.iter().map(|(position, _)| position.0);
        centres.min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle))).unwrap_or(middle)
    }

    fn post(&self) -> &Post {
        self.resource()
    }

    fn tick(&mut self, report: &mut dyn FnMut(&'static str, Duration)) -> Result<(), Failure> {
        let observer = &mut |timing: Timing, _: &World<B>| report(timing.name, timing.time);
        Ok(self.tick.run_with(&mut self.world, Run { observer: Some(observer), ..Run::default() })?)
    }

    fn order(&mut self, order: Order) -> Result<bool, Failure> {
        self.world.publish(order);
        self.obey.run(&mut self.world)?;
        Ok(order.is_possible(self.resource()))
    }

    fn gather(&mut self, camera: &Camera, sprites: &mut Sprites) -> Result<(), Failure> {
        Ok(sprites.gather(camera, &mut self.world, &mut self.gather)?)
    }

    fn pick(&self, camera: &Camera, point: Vec2) -> Option<Id> {
        inspect::pick(&self.world, camera, point)
    }

    fn inspect(&self, id: Id) -> Option<Inspection> {
        inspect::describe(&self.world, id)
    }

    fn villages(&self) -> Vec<Seat> {
        inspect::villages(&self.world)
    }

    fn decrees(&self) -> Vec<([Vec2; 2], Stance)> {
        inspect::decrees(&self.world)
    }

    fn save(&self, file: &Path) -> Result<(), Failure> {
        save::write(&self.world, file)
    }

    fn moved_to(&self, backend: &str) -> Result<Box<dyn Game>, Failure> {
        start(
            backend,
            Beginning::Snapshot(&save::snapshot(&self.world, Form::Binary).map_err(Failure::other)?),
        )
    }
}
