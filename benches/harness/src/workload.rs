use polyecs::{Backend, Schedule, World, rollback::Rollback, snapshot::Schema};

use crate::{
    Checksum, Failure, Systems,
    game::{Game, Plan},
};

/// Named counts that describe a world, such as `("trees", 5310)`.
pub type Stats = Vec<(&'static str, u64)>;

/// A game that plays the same on every backend. Besides `set_up`, it needs a [`schema`](Self::schema) or a
/// [`checksum`](Self::checksum).
pub trait Workload: 'static {
    /// The name of the program, and of the workload in results.
    const NAME: &'static str;
    /// `--size`, where it is not given. What a size means is up to the workload.
    const SIZE: u64;
    /// `--warmup`, where it is not given.
    const WARMUP: u64 = 1800;
    /// `--ticks`, where it is not given.
    const TICKS: u64 = 3600;
    /// Names for versions of the game that do not use polyecs. Each is chosen and ranked like a backend.
    const BASELINES: &'static [&'static str] = &[];

    /// Refuses a size before anything is allocated. By default it must be from 1 to 100,000,000.
    ///
    /// # Errors
    ///
    /// A message that gives the valid sizes.
    fn check_size(size: u64) -> Result<(), String> {
        if (1..=100_000_000).contains(&size) {
            Ok(())
        } else {
            Err("a size is from 1 to 100000000".to_owned())
        }
    }

    /// Fills an empty world and an empty schedule. The result must depend on `self` and `setup` only.
    ///
    /// # Errors
    ///
    /// If the game cannot start.
    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure>;

    /// Starts one of [`BASELINES`](Self::BASELINES).
    ///
    /// # Errors
    ///
    /// If the game cannot start.
    fn baseline(&self, name: &str, _setup: &Setup) -> Result<Box<dyn Baseline>, Failure> {
        Err(Failure::no_baseline(name))
    }

    /// Plays one tick. Override it to do more than run the schedule, such as to feed in input.
    ///
    /// # Errors
    ///
    /// If a system cannot run.
    fn tick<B: Backend>(&self, world: &mut World<B>, systems: &mut Systems<B>) -> Result<(), Failure> {
        Ok(systems.run(world)?)
    }

    /// The size and seed to report, if they need not be those of the flags, as for a world from a file.
    fn setup_of<B: Backend>(&self, _world: &World<B>) -> Option<Setup> {
        None
    }

    /// Called by `run` after the last tick, outside the measured time, such as to save the world.
    ///
    /// # Errors
    ///
    /// If that fails.
    fn finish<B: Backend>(&self, _world: &World<B>) -> Result<(), Failure> {
        Ok(())
    }

    /// The types that make up the game's state. With it, `compare` can say in which value two backends differ.
    fn schema<B: Backend>(&self) -> Option<Schema<B>> {
        None
    }

    /// The types and the systems that a rollback takes back. `compare --rollback` checks that they are all that matters.
    fn rollback<B: Backend>(&self) -> Option<Rollback<B>> {
        None
    }

    /// Adds every value that affects later ticks, and no entity handle, as those differ by backend. By default it is
    /// the [`schema`](Self::schema)'s checksum.
    ///
    /// # Panics
    ///
    /// By default, if there is no schema or it leaves out a type of the world. The harness reports that as an error.
    fn checksum<B: Backend>(&self, world: &World<B>, checksum: &mut Checksum) {
        match checksum_by_schema(self, world) {
            Ok(sum) => checksum.add(sum),
            Err(failure) => checksum.abandon(&failure),
        }
    }

    /// What `run` prints about the final state.
    fn stats<B: Backend>(&self, world: &World<B>) -> Stats {
        vec![("entities", world.len() as u64)]
    }

    /// For a game that brings a world of its own.
    #[doc(hidden)]
    fn __start<B: Backend>(&self, _: &Plan) -> Option<Result<Box<dyn Game + '_>, Failure>> {
        None
    }
}

pub(crate) fn checksum_by_schema<W: Workload + ?Sized, B: Backend>(
    workload: &W,
    world: &World<B>,
) -> Result<u64, Failure> {
    let lacking =
        || Failure::other("the workload has no state to check; implement its `schema` or its `checksum`");
    let checksum = workload.schema().ok_or_else(lacking)?.checksum(world);
    checksum.map_err(|error| Failure::other(format!("cannot take a checksum: {error}")))
}

/// The same game without polyecs, such as in objects or on an ECS of your own. It has to end with the
/// backends' checksum.
pub trait Baseline {
    /// As [`Workload::tick`].
    ///
    /// # Errors
    ///
    /// If the game cannot go on.
    fn tick(&mut self) -> Result<(), Failure>;

    /// As [`Workload::checksum`].
    fn checksum(&self, checksum: &mut Checksum);

    /// What the backends would count as entities.
    fn entities(&self) -> u64;

    /// As [`Workload::stats`].
    fn stats(&self) -> Stats {
        vec![("entities", self.entities())]
    }
}

/// Which world to build.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// `--size`.
    pub size: u64,
    /// `--seed`.
    pub seed: u64,
}

impl Setup {
    /// A setup of one's own, as for a test.
    pub fn new(size: u64, seed: u64) -> Self {
        Self { size, seed }
    }
}
