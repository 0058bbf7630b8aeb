//! One game on one backend, which is chosen at run time.

use std::{any::Any, time::Duration};

use polyecs::{Backend, Schedule, World, snapshot::Digest};

use crate::{
    Baseline, Checksum, Failure, Setup, Stats, Systems, Workload,
    order::{Imposer, Orders},
    systems,
    workload::checksum_by_schema,
};

/// The backend that can shuffle its visit order.
pub const SHUFFLER: &str = "naive";

/// The compiled backends, and then the workload's baselines.
pub fn backends<W: Workload>() -> Vec<&'static str> {
    let mut names = Vec::with_capacity(polyecs::BACKENDS.len());
    polyecs::for_each_backend!(B => names.push(B::NAME));
    names.extend(W::BASELINES);
    names
}

/// What to play and to measure.
#[derive(Clone)]
pub struct Plan {
    pub setup: Setup,
    pub warmup: u64,
    pub ticks: u64,
    pub profile: bool,
    /// The seed of the visit order on [`SHUFFLER`].
    pub shuffle: Option<u64>,
    pub orders: Option<Orders>,
    pub threads: u64,
}

/// A game's state at one moment.
pub trait State {
    fn checksum(&self) -> Result<Checksum, Failure>;

    /// `None` without a schema.
    fn digest(&self) -> Result<Option<Digest>, Failure> {
        Ok(None)
    }
}

/// The defaults are those of a baseline.
pub trait Game: State {
    fn tick(&mut self) -> Result<(), Failure>;
    fn entities(&self) -> u64;
    fn stats(&self) -> Stats;

    /// `watch` is shown the state before each run of the schedule and after each system, with the name of what has just run.
    fn tick_watched(&mut self, _watch: &mut dyn FnMut(&'static str, &dyn State)) -> Result<(), Failure> {
        self.tick()
    }

    /// Plays so many ticks, and rolls them back.
    fn rehearse(&mut self, _ticks: u64) -> Result<(), Failure> {
        Ok(())
    }

    fn version(&self) -> &'static str {
        "-"
    }

    fn setup(&self) -> Option<Setup> {
        None
    }

    fn finish(&self) -> Result<(), Failure> {
        Ok(())
    }

    fn start_profile(&mut self) {}

    fn profile(&self) -> Vec<(&'static str, Duration)> {
        Vec::new()
    }

    /// The systems that are in the schedule now.
    fn scheduled(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// The systems that have run, if the plan has orders, each with whether it is exclusive.
    fn calls(&self) -> Vec<(&'static str, bool)> {
        Vec::new()
    }
}

struct OnBackend<'a, W, B: Backend> {
    workload: &'a W,
    world: World<B>,
    systems: Systems<B>,
}

impl<W: Workload, B: Backend> State for (&W, &World<B>) {
    fn checksum(&self) -> Result<Checksum, Failure> {
        let (workload, world) = *self;
        Checksum::unless_abandoned(|checksum| workload.checksum(world, checksum)).ok_or_else(|| {
            checksum_by_schema(workload, world).err().unwrap_or_else(|| Failure::other("the checksum failed"))
        })
    }

    fn digest(&self) -> Result<Option<Digest>, Failure> {
        self.0.schema().map(|schema| Digest::of(&schema, self.1)).transpose().map_err(Failure::other)
    }
}

impl<W: Workload, B: Backend> State for OnBackend<'_, W, B> {
    fn checksum(&self) -> Result<Checksum, Failure> {
        (self.workload, &self.world).checksum()
    }

    fn digest(&self) -> Result<Option<Digest>, Failure> {
        (self.workload, &self.world).digest()
    }
}

impl<W: Workload, B: Backend> Game for OnBackend<'_, W, B> {
    fn tick(&mut self) -> Result<(), Failure> {
        self.systems.order_outside(&mut self.world).map_err(Failure::input)?;
        self.workload.tick(&mut self.world, &mut self.systems)
    }

    fn entities(&self) -> u64 {
        self.world.len() as u64
    }

    fn stats(&self) -> Stats {
        self.workload.stats(&self.world)
    }

    fn tick_watched(&mut self, watch: &mut dyn FnMut(&'static str, &dyn State)) -> Result<(), Failure> {
        let workload = self.workload;
        let mut probe = |name, world: &dyn Any| {
            watch(name, &(workload, world.downcast_ref::<World<B>>().expect("a tick has one backend")));
        };
        systems::probing(&mut probe, || self.tick())
    }

    fn rehearse(&mut self, ticks: u64) -> Result<(), Failure> {
        let lacking = || Failure::input("`--rollback` needs the workload to implement `rollback`");
        let rollback = self.workload.rollback().ok_or_else(lacking)?;
        let checkpoint = rollback.capture(&mut self.world)?;
        (0..ticks).try_for_each(|_| self.tick())?;
        Ok(rollback.restore(&mut self.world, &checkpoint)?)
    }

    fn version(&self) -> &'static str {
        B::VERSION
    }

    fn setup(&self) -> Option<Setup> {
        self.workload.setup_of(&self.world)
    }

    fn finish(&self) -> Result<(), Failure> {
        self.workload.finish(&self.world)
    }

    fn start_profile(&mut self) {
        self.systems.profile = Some(Vec::new());
    }

    fn profile(&self) -> Vec<(&'static str, Duration)> {
        self.systems.profile.clone().unwrap_or_default()
    }

    fn scheduled(&self) -> Vec<&'static str> {
        self.systems.schedule.names()
    }

    fn calls(&self) -> Vec<(&'static str, bool)> {
        self.systems.calls.iter().map(|call| (call.name, call.is_exclusive)).collect()
    }
}

struct WithoutPolyecs(Box<dyn Baseline>);

impl State for WithoutPolyecs {
    fn checksum(&self) -> Result<Checksum, Failure> {
        let mut checksum = Checksum::new();
        self.0.checksum(&mut checksum);
        Ok(checksum)
    }
}

impl Game for WithoutPolyecs {
    fn tick(&mut self) -> Result<(), Failure> {
        self.0.tick()
    }

    fn entities(&self) -> u64 {
        self.0.entities()
    }

    fn stats(&self) -> Stats {
        self.0.stats()
    }
}

#[allow(unused, reason = "there may be no backend")]
pub fn start<'a, W: Workload>(
    workload: &'a W,
    backend: &str,
    plan: &Plan,
) -> Result<Box<dyn Game + 'a>, Failure> {
    fn start_on<'a, W: Workload, B: Backend>(
        workload: &'a W,
        plan: &Plan,
    ) -> Result<Box<dyn Game + 'a>, Failure> {
        if let Some(game) = workload.__start::<B>(plan) {
            return game;
        }
        let (imposer, threads) = (plan.orders.clone().map(Imposer::new), plan.threads as usize);
        let mut systems =
            Systems { schedule: Schedule::new(), threads, profile: None, imposer, calls: Vec::new() };
        let mut world = World::<B>::new();
        shuffle(&mut world, plan.shuffle);
        systems.order_outside(&mut world)?;
        workload.set_up(&plan.setup, &mut world, &mut systems.schedule)?;
        // Again, as the set-up may have put another world in its place.
        shuffle(&mut world, plan.shuffle);
        systems.order_outside(&mut world).map_err(Failure::input)?;
        Ok(Box::new(OnBackend { workload, world, systems }))
    }

    fn shuffle(world: &mut dyn Any, seed: Option<u64>) {
        polyecs::__private::if_naive! {
            if let Some((world, seed)) = world.downcast_mut::<World<polyecs::Naive>>().zip(seed) {
                world.shuffle(seed);
            }
        }
    }

    polyecs::for_each_backend!(B => if B::NAME == backend { return start_on::<W, B>(workload, plan) });
    match W::BASELINES.contains(&backend) {
        true => Ok(Box::new(WithoutPolyecs(workload.baseline(backend, &plan.setup)?))),
        false => Err(Failure::input(format!("the backend `{backend}` is not compiled in"))),
    }
}
