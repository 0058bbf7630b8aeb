//! `--threads`, on a game that counts the threads which run its loop.

use std::{
    collections::HashSet,
    sync::Mutex,
    thread::{self, ThreadId},
    time::Duration,
};

use polyecs::prelude::*;
use polyecs_bench::{Checksum, Failure, Setup, Stats, Workload};

use crate::{Age, backends, run};

#[derive(Resource, Default)]
struct Seen(Mutex<HashSet<ThreadId>>);

#[system(parallel)]
fn dawdle(age: &mut Age, #[resource] seen: &Seen) {
    age.0 += 1;
    seen.0.lock().unwrap().insert(thread::current().id());
    thread::sleep(Duration::from_micros(200));
}

pub struct Crowd;

impl Workload for Crowd {
    const NAME: &str = "crowd";
    const SIZE: u64 = 128;
    const WARMUP: u64 = 0;
    const TICKS: u64 = 10;

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        world.insert_resource(Seen::default());
        world.spawn_batch((0..setup.size).map(Age));
        schedule.add(DawdleSystem);
        Ok(())
    }

    fn checksum<B: Backend>(&self, world: &World<B>, checksum: &mut Checksum) {
        world.query::<&Age>().for_each(|age| checksum.add(age.0));
    }

    fn stats<B: Backend>(&self, world: &World<B>) -> Stats {
        vec![("seen", world.resource::<Seen>().unwrap().0.lock().unwrap().len() as u64)]
    }
}

pub fn a_game_gets_as_many_threads_as_are_asked_for() {
    let (one, three) = (run("crowd", "run --json").json(), run("crowd", "run --json --threads 3").json());
    assert_eq!(
        [&one["threads"], &one["stats"]["seen"], &three["threads"], &three["stats"]["seen"]],
        [1, 1, 3, 3]
    );
    assert_eq!(one["checksum"], three["checksum"]);

    let both =
        run("crowd", &format!("compare --json --threads 2 --samples 1 --backends {}", backends()[0])).json();
    assert_eq!([&both["threads"], &both["results"][0]["stats"]["seen"]], [2, 2]);
}
