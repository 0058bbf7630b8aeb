use polyecs::{filter::Changed, prelude::*};

#[derive(Component)]
struct Glow(f32);

#[derive(Component, Clone, PartialEq)]
struct Heat(f32);

#[system(filter(Changed<Glow>))]
fn no_copy(_: &Heat) {}

#[system]
fn not_a_mailbox(#[subscribe] _: &Heat) {}

#[system]
fn not_a_message(#[subscribe] _: &mut Mailbox<Heat>) {}

#[system]
fn wrong_first_value(#[state("one")] _: &mut u8) {}

#[system]
fn returns_a_value(heat: &Heat) -> f32 {
    heat.0
}

#[system]
fn no_clone(#[removed] _: &mut polyecs::Removals<Glow>) {}

#[system]
fn not_removals(#[removed] _: &Heat) {}

#[system]
fn two_patterns(#[subscribe(Spawned::pattern(), latest)] _: &mut Mailbox<polyecs::messages::Spawned>) {}

fn outside_a_system<B: Backend>(world: &World<B>) {
    world.query_filtered::<&Heat, Changed<Heat>>();
}

fn main() {}

// rustc prints the path of a name that two crates have. bevy has these, so they are doubled here.
pub mod namesakes {
    pub struct Added;
    pub struct Changed;
    pub struct Message;
    pub struct QueryFilter;
    pub struct Spawned;
}
