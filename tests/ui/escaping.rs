use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

#[system]
fn component(_: &'static Health) {}

#[system]
fn resource(#[resource] _: &'static u32) {}

#[system]
fn query(_: &Query<'static, &Health>) {}

#[system]
fn commands(_: &mut Commands<'static>) {}

#[system]
fn by_a_bound<'a: 'static>(_: &'a Health) {}

fn main() {}
