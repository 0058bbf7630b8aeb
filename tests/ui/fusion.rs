use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);
#[derive(Resource)]
struct Total(f32);

#[system]
fn heal(_: &mut Health) {}

#[system]
fn bury(_: &Health, _: &mut Commands) {}

#[system]
fn sum(_: &Health, #[resource] _: &mut Total) {}

#[system]
fn once(#[resource] _: &Total) {}

fn set_up<B: Backend>(schedule: &mut Schedule<B>) {
    schedule.add_fused((HealSystem, BurySystem));
    schedule.add_fused((SumSystem, HealSystem));
    schedule.add_fused((HealSystem, OnceSystem));
}

fn main() {}
