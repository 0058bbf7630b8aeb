//! A specs program that has gained one polyecs system: `cargo run --example adopt_specs --features specs`.
//!
//! Its components and its resource stay specs's own.

use polyecs::{
    Schedule, Specs,
    native::specs::{self, Builder, Join, ReadExpect, RunNow, VecStorage, WorldExt, WriteStorage},
    system,
};

struct Position(f32);
struct Velocity(f32);
struct Dt(f32);

impl specs::Component for Position {
    type Storage = VecStorage<Self>;
}

impl specs::Component for Velocity {
    type Storage = VecStorage<Self>;
}

struct Gravity;

impl<'a> specs::System<'a> for Gravity {
    type SystemData = (WriteStorage<'a, Velocity>, ReadExpect<'a, Dt>);

    fn run(&mut self, (mut velocities, dt): Self::SystemData) {
        (&mut velocities).join().for_each(|velocity| velocity.0 -= 10.0 * dt.0);
    }
}

#[system(foreign(Position, Velocity, Dt))]
fn movement(position: &mut Position, velocity: &Velocity, #[resource] dt: &Dt) {
    position.0 += velocity.0 * dt.0;
}

fn main() -> Result<(), polyecs::Error> {
    let mut world = specs::World::new();
    world.register::<Position>();
    world.register::<Velocity>();
    world.insert(Dt(0.5));
    let ball = world.create_entity().with(Position(100.0)).with(Velocity(0.0)).build();

    Specs::share::<Position>();
    Specs::share::<Velocity>();
    let mut ported = Schedule::<Specs>::new();
    ported.add(MovementSystem);

    for _ in 0..4 {
        Gravity.run_now(&world);
        ported.run_hosted(&mut world)?;
    }
    println!("the ball is at {}", world.read_storage::<Position>().get(ball).expect("it is alive").0);
    Ok(())
}
