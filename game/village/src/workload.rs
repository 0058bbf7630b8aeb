//! The game as the harness sees it.

use polyecs::prelude::*;
use polyecs_bench::{Checksum, Failure, Setup, Stats, Workload};

use crate::{
    behaviour, census, checksum, construction, deer,
    generation::{self, TILE},
    harvest, health, hunger, identity, movement, villagers, workplaces,
};

const MAX_SIDE: u64 = 131_072;

pub struct VillageGame;

/// One tick.
pub fn add_systems<B: Backend>(schedule: &mut Schedule<B>) {
    schedule
        .add(deer::WanderSystem)
        .add(deer::RefreshIndexSystem)
        .add(movement::MovementSystem)
        .add(behaviour::ThinkSystem)
        .add(movement::FollowPathSystem)
        .add(health::DamageSystem)
        .add(health::DeathSystem)
        .add(harvest::DropLootSystem)
        .add(harvest::ReleaseClaimSystem)
        .add(health::RemoveDeadSystem)
        .add(workplaces::CraftSystem)
        .add(villagers::GiveBehaviourSystem)
        .add(villagers::StaffSystem)
        .add(construction::ConstructSystem)
        .add(identity::NumberNewcomersSystem)
        .add(hunger::HungerSystem);
}

impl Workload for VillageGame {
    const NAME: &str = "village";
    const SIZE: u64 = 8192;

    fn check_size(size: u64) -> Result<(), String> {
        match (1..=MAX_SIDE).contains(&size) && size.is_multiple_of(TILE.into()) {
            true => Ok(()),
            false => Err(format!("the side of a world is a multiple of {TILE} from {TILE} to {MAX_SIDE}")),
        }
    }

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        generation::generate(world, setup.size as u32, setup.seed);
        add_systems(schedule);
        Ok(())
    }

    fn checksum<B: Backend>(&self, world: &World<B>, checksum: &mut Checksum) {
        checksum::add_world(world, checksum);
    }

    fn stats<B: Backend>(&self, world: &World<B>) -> Stats {
        census::take(world)
    }
}
