use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

#[derive(Resource)]
struct Dt(f32);

#[system]
fn resource_without_its_marker(_: &mut Health, _: &Dt) {}

#[system]
fn component_with_one(#[resource] _: &Health) {}

#[system]
fn two_markers(#[resource] #[state] _: &mut Dt) {}

fn main() {}
