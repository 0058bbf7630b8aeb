//! A legion program that has gained one polyecs system: `cargo run --example adopt_legion --features legion`.
//!
//! Its components and its resource stay legion's own.

use polyecs::{
    Legion, Schedule,
    native::legion::{self, EntityStore, IntoQuery},
    system,
};

struct Position(f32);
struct Velocity(f32);
struct Dt(f32);

fn gravity(world: &mut legion::World, resources: &legion::Resources) {
    let dt = resources.get::<Dt>().expect("it was inserted").0;
    <&mut Velocity>::query().for_each_mut(world, |velocity| velocity.0 -= 10.0 * dt);
}

#[system(foreign(Position, Velocity, Dt))]
fn movement(position: &mut Position, velocity: &Velocity, #[resource] dt: &Dt) {
    position.0 += velocity.0 * dt.0;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = legion::World::default();
    let ball = world.push((Position(100.0), Velocity(0.0)));

    let mut resources = legion::Resources::default();
    resources.insert(Dt(0.5));
    let mut ported = Schedule::<Legion>::new();
    ported.add(MovementSystem);

    for _ in 0..4 {
        gravity(&mut world, &resources);
        ported.run_hosted(&mut world, &mut resources)?;
    }
    println!("the ball is at {}", world.entry_ref(ball)?.get_component::<Position>()?.0);
    Ok(())
}
