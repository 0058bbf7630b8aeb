use polyecs::{Commands as Orders, prelude::*};

#[derive(Component)]
struct Seed;

#[derive(Component)]
struct Root;

type Roots<'a> = Query<'a, &'static Root>;

#[system]
fn another_crates(_: &std::time::Duration) {}

#[system]
fn a_tuple(_: &(Seed, Root)) {}

#[system]
fn as_in_legion(_: &Entity, _: &Seed) {}

#[system]
fn renamed(_: &Seed, _: &mut Orders<'_>) {}

#[system]
fn aliased(_: &Seed, _: &Roots<'_>) {}

#[system(foreign(Duration))]
fn spelt_twice(_: &std::time::Duration) {}

fn as_in_bevy<B: Backend>(world: &mut World<B>, entity: Entity) {
    _ = world.insert(entity, (Seed, std::cell::Cell::new(0_u8)));
}

fn main() {}

// rustc prints the path of a name that two crates have. bevy has these, so they are doubled here.
pub mod namesakes {
    pub struct ChildOf;
    pub struct Children;
    pub struct Commands;
    pub struct Duration;
}
