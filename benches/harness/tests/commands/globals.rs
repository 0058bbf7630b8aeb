//! A game with a seeded generator in a static, as roguelikes have.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use polyecs::prelude::*;
use polyecs_bench::{Checksum, Failure, Setup, Workload};

use crate::{backends, run};

static ROLLS: AtomicU64 = AtomicU64::new(0);

fn roll() -> u64 {
    ROLLS.fetch_add(1, Relaxed)
}

#[derive(Resource, Default)]
struct Fortune {
    weather: u64,
    prize: u64,
    is_rigged: bool,
}

#[system]
fn forecast(#[resource] fortune: &mut Fortune) {
    fortune.weather = roll();
}

#[system]
fn raffle(#[resource] fortune: &mut Fortune) {
    fortune.prize = roll() + u64::from(fortune.is_rigged && fortune.weather > 5);
}

/// Its raffle is rigged on the last backend.
pub struct Fair;

impl Workload for Fair {
    const NAME: &str = "fair";
    const SIZE: u64 = 1;
    const WARMUP: u64 = 0;
    const TICKS: u64 = 10;

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        ROLLS.store(setup.seed, Relaxed);
        world.insert_resource(Fortune {
            is_rigged: backends().last() == Some(&B::NAME),
            ..Fortune::default()
        });
        schedule.add((ForecastSystem, RaffleSystem));
        Ok(())
    }

    fn checksum<B: Backend>(&self, world: &World<B>, checksum: &mut Checksum) {
        let fortune = world.resource::<Fortune>().unwrap();
        checksum.add((fortune.weather, fortune.prize));
    }
}

pub fn a_global_generator_does_not_get_an_innocent_system_blamed() {
    let json = run("fair", "compare --json --samples 1").json();
    let divergence = &json["divergences"][0];
    assert_eq!(divergence["tick"], 4);
    assert_eq!(divergence["system"], "raffle");
}
