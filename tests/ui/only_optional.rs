use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

#[system]
fn optional(_: Option<&Health>) {}

#[system]
fn entity(_: Entity) {}

#[system(without(Health))]
fn without() {}

#[system]
fn query(_: &Query<(Entity, Option<&Health>)>) {}

#[system(without(Health))]
fn contradiction(_: &Health) {}

fn main() {}
