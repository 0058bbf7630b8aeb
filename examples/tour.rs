//! Four systems, written once, on every enabled backend:
//! `cargo run --example tour --features bevy,flecs,legion`.

use polyecs::prelude::*;

#[derive(Component)]
struct Position {
    x: f32,
    y: f32,
}
#[derive(Component)]
struct Velocity {
    x: f32,
    y: f32,
}
#[derive(Component)]
struct Health(f32);
#[derive(Component)]
struct Attack {
    target: Entity,
    per_second: f32,
}
#[derive(Component)]
struct Frozen;
#[derive(Resource)]
struct Dt(f32);
#[derive(Resource)]
struct Alive(usize);

#[system(without(Frozen))]
fn movement(pos: &mut Position, vel: &Velocity, #[resource] dt: &Dt) {
    pos.x += vel.x * dt.0;
    pos.y += vel.y * dt.0;
}

#[system]
fn damage(attack: &Attack, victims: &mut Query<&mut Health>, #[resource] dt: &Dt) {
    if let Some(health) = victims.get_mut(attack.target) {
        health.0 -= attack.per_second * dt.0;
    }
}

#[system] // components may also come as one tuple
fn death((entity, health): (Entity, &Health), commands: &mut Commands) {
    if health.0 < 0.0 {
        commands.despawn(entity);
    }
}

#[system] // nothing per entity, so it runs once
fn census(living: &Query<&Health>, #[resource] alive: &mut Alive) {
    alive.0 = living.iter().count();
}

fn simulate<B: Backend>() -> Result<usize, polyecs::Error> {
    let mut world = World::<B>::new();
    world.insert_resource(Dt(1.0 / 60.0));
    world.insert_resource(Alive(0));
    let tree = world.spawn((Position { x: 0.0, y: 0.0 }, Health(3.0)));
    world.spawn(Attack { target: tree, per_second: 1.0 });

    let mut schedule = Schedule::new();
    schedule.add(MovementSystem).add(DamageSystem).add(DeathSystem).add(CensusSystem);
    for _ in 0..200 {
        schedule.run(&mut world)?;
    }
    assert!(world.get::<Health>(tree).is_none());
    Ok(world.resource::<Alive>()?.0)
}

fn main() {
    polyecs::for_each_backend!(B => println!("{}: {:?}", B::NAME, simulate::<B>()));
}
