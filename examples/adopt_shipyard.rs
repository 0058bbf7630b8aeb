//! A shipyard program that has gained one polyecs system:
//! `cargo run --example adopt_shipyard --features shipyard`.

use polyecs::{
    Component, Resource, Resources, Schedule, Shipyard,
    native::shipyard::{self, IntoIter, ViewMut},
    system,
};

#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);
#[derive(Resource)]
struct Dt(f32);

fn gravity(dt: f32, mut velocities: ViewMut<'_, Velocity>) {
    (&mut velocities).iter().for_each(|velocity| velocity.0 -= 10.0 * dt);
}

#[system]
fn movement(position: &mut Position, velocity: &Velocity, #[resource] dt: &Dt) {
    position.0 += velocity.0 * dt.0;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = shipyard::World::new();
    let ball = world.add_entity((Position(100.0), Velocity(0.0)));

    let mut resources = Resources::new();
    resources.insert(Dt(0.5));
    let mut ported = Schedule::<Shipyard>::new();
    ported.add(MovementSystem);

    for _ in 0..4 {
        world.run_with_data(gravity, 0.5);
        ported.run_native(&mut world, &mut resources)?;
    }
    println!("the ball is at {}", world.get::<&Position>(ball)?.0);
    Ok(())
}
