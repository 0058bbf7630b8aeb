//! Finding the 1% of 100,000 twelve-byte values that have changed. The writes are not timed.

use std::time::{Duration, Instant};

use polyecs::{filter::Changed, prelude::*};

use super::Form;
use crate::subject::Subject;

const VALUES: usize = 100_000;
const WRITTEN: usize = VALUES / 100;
const BEVY: &str = "bevy's own";

#[derive(Component, Clone, PartialEq)]
struct Place([f32; 3]);

#[derive(Resource)]
struct Found(usize);

#[system(filter(Changed<Place>))]
fn find(place: &Place, #[resource] found: &mut Found) {
    found.0 += usize::from(place.0[2] > 0.0);
}

type Write<W> = Box<dyn Fn(&mut W, usize)>;

/// A world, a way to write the entity with an index, and a scan that gives the number found so far.
struct Scans<W> {
    world: W,
    write: Write<W>,
    scan: Box<dyn FnMut(&mut W) -> usize>,
    written: usize,
    found: usize,
}

fn scans<W: 'static>(
    mut world: W,
    write: impl Fn(&mut W, usize) + 'static,
    mut scan: impl FnMut(&mut W) -> usize + 'static,
) -> Box<dyn Subject> {
    assert_eq!(scan(&mut world), 0);
    Box::new(Scans { world, write: Box::new(write), scan: Box::new(scan), written: 0, found: 0 })
}

impl<W> Subject for Scans<W> {
    fn run(&mut self, runs: u64) -> Duration {
        let run = |_| {
            // Squares are scattered, and differ from run to run, so that no branch is learnt.
            let turn = self.written / WRITTEN;
            (0..WRITTEN)
                .for_each(|block| (self.write)(&mut self.world, 100 * block + (block + turn).pow(2) % 97));
            self.written += WRITTEN;
            let start = Instant::now();
            self.found = (self.scan)(&mut self.world);
            start.elapsed()
        };
        (0..runs).map(run).sum()
    }

    fn check(&self) {
        assert!(self.found > 0 && self.found == self.written);
    }
}

fn places() -> impl Iterator<Item = (Place,)> {
    (0..VALUES).map(|number| (Place([number as f32, 1.0, 0.0]),))
}

fn generated<B: Backend>() -> Box<dyn Subject> {
    let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    let entities = world.spawn_batch(places());
    world.insert_resource(Found(0));
    schedule.add(FindSystem);
    let write = move |world: &mut World<B>, index: usize| {
        world.get_mut::<Place>(entities[index]).expect("it is alive").0[2] += 1.0
    };
    scans(world, write, move |world| {
        schedule.run(world).expect("it has its resource");
        world.resource::<Found>().expect("as above").0
    })
}

#[cfg(feature = "bevy")]
fn native() -> Box<dyn Subject> {
    use polyecs::native::bevy_ecs::{query::Changed, world::World};

    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch(places()).collect();
    let (mut changed, mut found) = (world.query_filtered::<&Place, Changed<Place>>(), 0);
    let write = move |world: &mut World, index: usize| {
        world.get_mut::<Place>(entities[index]).expect("it is alive").0[2] += 1.0
    };
    scans(world, write, move |world| {
        changed.iter(world).for_each(|place| found += usize::from(place.0[2] > 0.0));
        world.clear_trackers();
        found
    })
}

pub fn forms() -> Vec<Form> {
    let form = |name: &str, against, make: fn() -> _| Form {
        case: "changed",
        name: name.to_owned(),
        against,
        make: Box::new(make),
    };
    let mut forms = Vec::new();
    #[cfg(feature = "bevy")]
    forms.push(form(BEVY, (&[], None), native));
    polyecs::for_each_backend!(B => {
        let has_target = ["hecs", "bevy", "flecs", "legion"].contains(&B::NAME);
        forms.push(form(B::NAME, (&[BEVY], has_target.then_some(3.0)), generated::<B>));
    });
    forms
}
