//! A bevy program that has gained one polyecs system: `cargo run --example adopt_bevy --features bevy`.

use polyecs::{
    Bevy,
    native::bevy_ecs::{self, prelude::*},
    system,
};

// These keep bevy's derives, as the system is limited to bevy. With polyecs's, it would run anywhere.
#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);
#[derive(Resource)]
struct Dt(f32);

fn gravity(mut falling: Query<&mut Velocity>, dt: Res<Dt>) {
    for mut velocity in &mut falling {
        velocity.0 -= 10.0 * dt.0;
    }
}

#[system(backends(bevy))]
fn movement(position: &mut Position, velocity: &Velocity, #[resource] dt: &Dt) {
    position.0 += velocity.0 * dt.0;
}

fn announce(moved: Query<(&Name, &Position), Changed<Position>>) {
    for (name, position) in &moved {
        println!("the {name} is at {}", position.0);
    }
}

fn main() {
    let mut world = World::new();
    world.insert_resource(Dt(0.5));
    world.spawn((Name::new("ball"), Position(100.0), Velocity(0.0)));

    let mut schedule = Schedule::default();
    schedule.add_systems((gravity, Bevy::system(MovementSystem), announce).chain());
    for _ in 0..4 {
        schedule.run(&mut world);
    }
}
