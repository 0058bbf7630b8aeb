//! A system that reaches other entities and edits the world, to read the expansion of:
//! `cargo expand --example combat --no-default-features --features bevy`.

use polyecs::prelude::*;

#[derive(Component)]
struct Arrow {
    target: Entity,
    damage: u32,
}
#[derive(Component)]
struct Health(u32);
#[derive(Component)]
struct Shielded;

#[system]
fn strike(
    entity: Entity,
    arrow: &Arrow,
    victims: &mut Query<&mut Health, Without<Shielded>>,
    commands: &mut Commands,
) {
    if let Some(health) = victims.get_mut(arrow.target) {
        health.0 = health.0.saturating_sub(arrow.damage);
    }
    commands.despawn(entity);
}

fn volley<B: Backend>() -> Result<[Option<u32>; 2], polyecs::Error> {
    let mut world = World::<B>::new();
    let targets = [world.spawn(Health(10)), world.spawn((Health(10), Shielded))];
    world.spawn_batch(targets.map(|target| Arrow { target, damage: 3 }));
    Schedule::new().add(StrikeSystem).run(&mut world)?;
    Ok(targets.map(|target| world.get::<Health>(target).map(|health| health.0)))
}

fn main() {
    polyecs::for_each_backend!(B => println!("{}: {:?}", B::NAME, volley::<B>()));
}
