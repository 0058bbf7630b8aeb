use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

#[system]
fn component(_: Health) {}

#[system]
fn optional(_: Option<Health>) {}

#[system]
fn query(_: Query<&Health>) {}

#[system]
fn commands(_: Commands) {}

#[system]
fn resource(#[resource] _: u32) {}

#[system]
fn state(#[state] _: &u32) {}

fn main() {}
