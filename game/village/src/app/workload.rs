//! The game as the harness sees it.

use std::path::PathBuf;

use polyecs::{prelude::*, rollback::Rollback};
use polyecs_bench::{Checksum, Failure, Setup, Stats, Workload, files};

use crate::{
    app::{
        census, checksum,
        journal::{self, Journal},
        save, state,
    },
    model::{
        scenario::Scenario,
        space::{Origin, check_side},
    },
    rules::{generation, schedule},
};

#[derive(Default)]
pub struct VillageGame {
    pub scenario: Scenario,
    pub load: Option<PathBuf>,
    pub save: Option<PathBuf>,
    pub events: Option<PathBuf>,
}

impl Workload for VillageGame {
    const NAME: &str = "village";
    const SIZE: u64 = 8192;

    fn check_size(size: u64) -> Result<(), String> {
        check_side(size)
    }

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        match &self.load {
            Some(path) => *world = save::read(path)?,
            None => {
                let origin = Origin { side: setup.size as u32, seed: setup.seed };
                generation::generate(world, origin, &self.scenario).map_err(Failure::input)?;
            }
        }
        *schedule = schedule::tick();
        if self.events.is_some() {
            journal::open(world, schedule);
        }
        Ok(())
    }

    fn setup_of<B: Backend>(&self, world: &World<B>) -> Option<Setup> {
        world.resource::<Origin>().ok().map(|origin| Setup::new(origin.side.into(), origin.seed))
    }

    fn finish<B: Backend>(&self, world: &World<B>) -> Result<(), Failure> {
        // Both are tried, so that one failure loses only one file.
        let saved = self.save.iter().try_for_each(|path| save::write(world, path));
        let write_journal =
            |path: &PathBuf| files::write_whole(path, world.resource::<Journal>()?.lines.as_bytes());
        saved.and(self.events.iter().try_for_each(write_journal))
    }

    fn rollback<B: Backend>(&self) -> Option<Rollback<B>> {
        Some(state::rollback())
    }

    fn checksum<B: Backend>(&self, world: &World<B>, checksum: &mut Checksum) {
        checksum::add_world(world, checksum);
    }

    fn stats<B: Backend>(&self, world: &World<B>) -> Stats {
        census::take(world)
    }
}
