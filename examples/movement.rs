//! One system, to read the expansion of:
//! `cargo expand --example movement --no-default-features --features bevy`.

use polyecs::prelude::*;

#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);
#[derive(Component)]
struct Frozen;
#[derive(Resource)]
struct Dt(f32);

#[system(without(Frozen))]
fn movement(pos: &mut Position, vel: &Velocity, #[resource] dt: &Dt) {
    pos.0 += vel.0 * dt.0;
}

fn step<B: Backend>() -> Result<Option<f32>, polyecs::Error> {
    let mut world = World::<B>::new();
    world.insert_resource(Dt(0.5));
    let ball = world.spawn((Position(0.0), Velocity(3.0)));
    Schedule::new().add(MovementSystem).run(&mut world)?;
    Ok(world.get::<Position>(ball).map(|pos| pos.0))
}

fn main() {
    polyecs::for_each_backend!(B => println!("{}: {:?}", B::NAME, step::<B>()));
}
