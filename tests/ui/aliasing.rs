use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

#[system]
fn in_the_loop(_: &mut Health, _: Option<&Health>) {}

#[system]
fn against_a_query(_: &Health, _: &mut Query<&mut Health>) {}

#[derive(Resource)]
struct Score(u32);

#[system]
fn in_resources(#[resource] _: &Score, #[resource] _: &mut Score) {}

// The function and its type are still there.
fn add<B: Backend>(schedule: &mut Schedule<B>) {
    in_the_loop(&mut Health(1.0), None);
    schedule.add(InTheLoopSystem);
}

fn main() {}
