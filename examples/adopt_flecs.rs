//! A flecs program that has gained one polyecs system: `cargo run --example adopt_flecs --features flecs`.

use polyecs::{Flecs, Resources, Schedule, native::flecs_ecs::core::*, system};

// polyecs's derive makes these flecs components too.
#[derive(polyecs::Component)]
struct Position(f32);
#[derive(polyecs::Component)]
struct Velocity(f32);
#[derive(polyecs::Resource)]
struct Dt(f32);

#[system]
fn movement(position: &mut Position, velocity: &Velocity, #[resource] dt: &Dt) {
    position.0 += velocity.0 * dt.0;
}

fn main() -> Result<(), polyecs::Error> {
    let world = World::new();
    let ball = world.entity().set(Position(100.0)).set(Velocity(0.0));
    world.system::<&mut Velocity>().each_iter(|frame, _, velocity| velocity.0 -= 10.0 * frame.delta_time());

    let mut resources = Resources::new();
    resources.insert(Dt(0.5));
    let mut ported = Schedule::<Flecs>::new();
    ported.add(MovementSystem);

    for _ in 0..4 {
        world.progress_time(0.5);
        // SAFETY: between frames the world is not deferred, and nothing borrows a component.
        unsafe { ported.run_native(&world, &mut resources) }?;
    }
    ball.get::<&Position>(|position| println!("the ball is at {}", position.0));
    Ok(())
}
