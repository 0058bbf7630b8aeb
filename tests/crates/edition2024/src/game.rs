//! A small game with most features at once, in a crate that depends on polyecs alone.

use polyecs::{
    filter::{Changed, With, Without},
    hierarchy::ChildOf,
    prelude::*,
    Foreign,
};

/// The standard library's, so it derives nothing of polyecs's.
type Point = [i32; 2];

#[derive(Component)]
struct Player;
#[derive(Component)]
struct Monster;
#[derive(Component)]
struct Sword;
#[derive(Component, Clone, PartialEq)]
struct Health(usize);
#[derive(Component)]
struct Bar(usize);
#[derive(Resource)]
struct Score(usize);

#[derive(Resource, PartialEq)]
enum Turn {
    Player,
    Monsters,
}

#[derive(Message, Clone, Debug)]
struct Hit {
    by: Entity,
}

fn step_towards(at: Point, goal: Point) -> Point {
    [0, 1].map(|axis| at[axis] + (goal[axis] - at[axis]).signum())
}

#[system(with(Monster), foreign(Point))]
fn chase(
    me: Entity,
    at: &mut Point,
    players: &Query<'_, &Point, (With<Player>, Without<Monster>)>,
    #[resource] post: &Post,
) -> Result<(), polyecs::Error> {
    let goal = players.single()?;
    *at = step_towards(*at, *goal);
    if *at == *goal {
        post.publish(Hit { by: me });
    }
    Ok(())
}

#[system]
fn count_hits(#[subscribe] hits: &mut Mailbox<Hit>, #[resource] score: Option<&mut Score>) {
    let count = hits.read().count();
    if let Some(score) = score {
        score.0 += count;
    }
}

#[system]
fn suffer(health: &mut Health, #[subscribe] hits: &mut Mailbox<Hit>, commands: &mut Commands<'_>) {
    for hit in hits.read() {
        health.0 -= 1;
        commands.despawn(hit.by);
    }
}

#[system(filter(Changed<Health>))]
fn redraw(health: &Health, bar: &mut Bar) {
    bar.0 = health.0;
}

fn next_level<B: Backend>(world: &mut World<B>) {
    if world.query::<&Monster>().is_empty() {
        world.spawn_batch([[2, 0], [-3, 3]].map(|at: Point| (Monster, Foreign(at))));
        world.insert_resource(Turn::Player);
    }
}

fn set_up<B: Backend>(world: &mut World<B>, schedule: &mut Schedule<B>) -> Entity {
    let player = world.spawn((Player, Foreign::<Point>([0, 0]), Health(9), Bar(0)));
    world.spawn((Sword, ChildOf::new(player)));
    schedule
        .add_if(|turn: &Turn| *turn == Turn::Monsters, (ChaseSystem, CountHitsSystem, SufferSystem))
        .add(RedrawSystem)
        .add_exclusive(next_level::<B>);
    player
}

/// Plays so many turns of the monsters, and gives the score and the health bar.
///
/// # Errors
///
/// If a system fails.
pub fn play<B: Backend>(turns: usize) -> Result<(usize, usize), polyecs::Error> {
    let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    let player = set_up(&mut world, &mut schedule);
    world.insert_resource(Score(0));
    world.insert_resource(Turn::Player);
    schedule.run(&mut world)?;
    for _ in 0..turns {
        world.insert_resource(Turn::Monsters);
        schedule.run(&mut world)?;
    }
    Ok((world.resource::<Score>()?.0, world.get::<Bar>(player).map_or(0, |bar| bar.0)))
}

#[test]
fn it_plays_the_same_on_every_backend() {
    polyecs::for_each_backend!(B => {
        println!("on {}", B::NAME);
        assert_eq!([0, 1, 2, 3, 5].map(|turns| play::<B>(turns).unwrap()), [(0, 9), (0, 9), (1, 8), (2, 7), (3, 6)]);
    });
}
