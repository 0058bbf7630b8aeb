//! A hecs program that has gained one polyecs system: `cargo run --example adopt_hecs`.

use polyecs::{Component, Hecs, Resource, Resources, Schedule, native::hecs, system};

#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);
#[derive(Resource)]
struct Dt(f32);

fn gravity(world: &mut hecs::World, dt: f32) {
    for velocity in world.query_mut::<&mut Velocity>() {
        velocity.0 -= 10.0 * dt;
    }
}

#[system]
fn movement(position: &mut Position, velocity: &Velocity, #[resource] dt: &Dt) {
    position.0 += velocity.0 * dt.0;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = hecs::World::new();
    let ball = world.spawn((Position(100.0), Velocity(0.0)));

    let mut resources = Resources::new();
    resources.insert(Dt(0.5));
    let mut ported = Schedule::<Hecs>::new();
    ported.add(MovementSystem);

    for _ in 0..4 {
        gravity(&mut world, 0.5);
        ported.run_native(&mut world, &mut resources)?;
    }
    println!("the ball is at {}", world.get::<&Position>(ball)?.0);
    Ok(())
}
