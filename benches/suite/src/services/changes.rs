//! Finding the 1% of 100,000 twelve-byte values that were written through `Mut`. `changed` times only the search,
//! and `write_and_find` the writes too, which polyecs records.

use std::time::{Duration, Instant};

use polyecs::{
    filter::{Changed, Written},
    prelude::*,
};

use super::Form;
use crate::subject::Subject;

const VALUES: usize = 100_000;
const WRITTEN: usize = VALUES / 100;
const BEVY: &str = "bevy's own";

#[derive(Component, Clone, PartialEq)]
struct Place([f32; 3]);

#[derive(Resource)]
struct Found(usize);

#[derive(Resource)]
struct Targets(Vec<Entity>);

#[system]
fn lift(places: &mut Query<Mut<Place>>, #[resource] targets: &Targets) {
    for entity in &targets.0 {
        places.get_mut(*entity).expect("it is alive").0[2] += 1.0;
    }
}

#[system(filter(Written<Place>))]
fn find_written(place: &Place, #[resource] found: &mut Found) {
    found.0 += usize::from(place.0[2] > 0.0);
}

#[system(filter(Changed<Place>))]
fn find_changed(place: &Place, #[resource] found: &mut Found) {
    found.0 += usize::from(place.0[2] > 0.0);
}

type Write<W> = Box<dyn FnMut(&mut W, &[usize])>;

/// A world, a way to write the entities with some indices, and a scan that gives the number found so far.
struct Scans<W> {
    world: W,
    write: Write<W>,
    scan: Box<dyn FnMut(&mut W) -> usize>,
    times_writes: bool,
    written: usize,
    found: usize,
}

fn scans<W: 'static>(
    times_writes: bool,
    mut world: W,
    write: impl FnMut(&mut W, &[usize]) + 'static,
    mut scan: impl FnMut(&mut W) -> usize + 'static,
) -> Box<dyn Subject> {
    assert_eq!(scan(&mut world), 0);
    Box::new(Scans {
        world,
        write: Box::new(write),
        scan: Box::new(scan),
        times_writes,
        written: 0,
        found: 0,
    })
}

impl<W> Subject for Scans<W> {
    fn run(&mut self, runs: u64) -> Duration {
        let run = |_| {
            // Squares are scattered, and differ from run to run, so that no branch is learnt.
            let turn = self.written / WRITTEN;
            let indices: Vec<_> =
                (0..WRITTEN).map(|block| 100 * block + (block + turn).pow(2) % 97).collect();
            let start = Instant::now();
            (self.write)(&mut self.world, &indices);
            let start = if self.times_writes { start } else { Instant::now() };
            self.written += WRITTEN;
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

fn generated<B: Backend>(find: impl System, times_writes: bool) -> Box<dyn Subject> {
    let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    let entities = world.spawn_batch(places());
    world.insert_resource(Found(0));
    schedule.add(find);
    let mut writer = Schedule::new();
    writer.add(LiftSystem);
    let write = move |world: &mut World<B>, indices: &[usize]| {
        world.insert_resource(Targets(indices.iter().map(|index| entities[*index]).collect()));
        writer.run(world).expect("it has its resource");
    };
    scans(times_writes, world, write, move |world| {
        schedule.run(world).expect("it has its resource");
        world.resource::<Found>().expect("as above").0
    })
}

#[cfg(feature = "bevy")]
fn native(times_writes: bool) -> Box<dyn Subject> {
    use polyecs::native::bevy_ecs::{query::Changed, world::World};

    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch(places()).collect();
    let (mut changed, mut found) = (world.query_filtered::<&Place, Changed<Place>>(), 0);
    let mut places = world.query::<&mut Place>();
    let write = move |world: &mut World, indices: &[usize]| {
        let (targets, mut places) =
            (Vec::from_iter(indices.iter().map(|index| entities[*index])), places.query_mut(world));
        targets.iter().for_each(|entity| places.get_mut(*entity).expect("it is alive").0[2] += 1.0);
    };
    scans(times_writes, world, write, move |world| {
        changed.iter(world).for_each(|place| found += usize::from(place.0[2] > 0.0));
        world.clear_trackers();
        found
    })
}

pub fn forms() -> Vec<Form> {
    let mut forms = Vec::new();
    for (case, times_writes) in [("changed", false), ("write_and_find", true)] {
        let form = |name: String, against, make: fn(bool) -> _| Form {
            case,
            name,
            against,
            make: Box::new(move || make(times_writes)),
        };
        let at_most = |ratio| (&[BEVY][..], (!times_writes).then_some(ratio));
        #[cfg(feature = "bevy")]
        forms.push(form(BEVY.to_owned(), (&[][..], None), native));
        polyecs::for_each_backend!(B => {
            forms.push(form(format!("Written on {}", B::NAME), at_most(1.0), |all| generated::<B>(FindWrittenSystem, all)));
            forms.push(form(format!("Changed on {}", B::NAME), at_most(1.5), |all| generated::<B>(FindChangedSystem, all)));
        });
    }
    forms
}
