use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

struct Velocity;
struct Frozen;
struct Target;
struct Dt;

#[system]
fn in_the_loop(_: &Health, _: &mut Velocity) {}

#[system(without(Frozen))]
fn in_a_filter(_: &Health) {}

#[system]
fn in_a_query(_: &Query<(&Health, &Target)>) {}

#[system]
fn as_a_resource(#[resource] _: &Dt) {}

#[system]
fn as_state(#[state] _: &mut Dt) {}

fn add<B: Backend>(schedule: &mut Schedule<B>) {
    schedule.add(InTheLoopSystem);
}

fn main() {}
