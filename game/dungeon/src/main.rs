//! The game that `docs/tutorial.md` builds: `cargo run -p dungeon -- dddd`.

#![allow(clippy::type_complexity)]

use glam::IVec2;
use polyecs::{Error, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
struct Hero;
#[derive(Component, Serialize, Deserialize)]
struct Rat;
#[derive(Component, Serialize, Deserialize)]
struct Sword;
#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
struct Health(i32);

const LEVELS: [&str; 2] =
    ["#########\n#@/.r..>#\n#########", "#########\n#@..#..r#\n#./.r.#.#\n#.#....>#\n#########"];

#[derive(Resource, Serialize, Deserialize)]
struct Map {
    level: usize,
}

impl Map {
    fn tiles(&self) -> impl Iterator<Item = (IVec2, char)> {
        let rows = LEVELS[self.level].lines().zip(0..);
        rows.flat_map(|(row, y)| row.chars().zip(0..).map(move |(tile, x)| (IVec2::new(x, y), tile)))
    }

    fn has(&self, at: IVec2, tile: char) -> bool {
        // A row is nine tiles and a line break.
        LEVELS[self.level].as_bytes().get((10 * at.y + at.x) as usize) == Some(&(tile as u8))
    }
}

#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Phase {
    /// The hero is about to take this step.
    Hero(IVec2),
    Rats,
    Waiting,
    Stairs,
    Won,
    Lost,
}

#[derive(Resource, Default)]
struct Log(Vec<String>);

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
struct Hit {
    victim: Entity,
    damage: i32,
}

#[system(with(Hero), foreign(IVec2))]
fn walk(
    (at, carried): (&mut IVec2, Option<&Children>),
    rats: &Query<(Entity, &IVec2), (With<Rat>, Without<Hero>)>,
    #[resource] map: &Map,
    #[resource] phase: &mut Phase,
    #[resource] post: &Post,
) {
    let Phase::Hero(step) = *phase else { return };
    if let Some((victim, _)) = rats.iter().find(|(_, rat)| **rat == *at + step) {
        post.publish(Hit { victim, damage: 1 + carried.map_or(0, |swords| swords.len() as i32) });
    } else if !map.has(*at + step, '#') {
        *at += step;
    }
    *phase = if map.has(*at, '>') { Phase::Stairs } else { Phase::Rats };
}

#[system(with(Sword), foreign(IVec2))]
fn pick_up(
    (sword, at): (Entity, &IVec2),
    heroes: &Query<(Entity, &IVec2), With<Hero>>,
    #[resource] log: &mut Log,
    commands: &mut Commands,
) -> Result<(), Error> {
    let (hero, hero_at) = heroes.single()?;
    if at == hero_at {
        commands.remove::<Foreign<IVec2>>(sword);
        commands.insert(sword, ChildOf::new(hero));
        log.0.push("You pick up a sword.".into());
    }
    Ok(())
}

#[system(with(Rat), foreign(IVec2))]
fn chase(
    at: &mut IVec2,
    heroes: &Query<(Entity, &IVec2), (With<Hero>, Without<Rat>)>,
    #[resource] map: &Map,
    #[resource] post: &Post,
) -> Result<(), Error> {
    let (victim, goal) = heroes.single()?;
    let steps = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| *at + step);
    match steps.into_iter().filter(|to| !map.has(*to, '#')).min_by_key(|to| to.distance_squared(*goal)) {
        Some(to) if to != *goal => *at = to,
        _ => post.publish(Hit { victim, damage: 1 }),
    }
    Ok(())
}

#[system]
fn end_turn(#[resource] phase: &mut Phase) {
    *phase = Phase::Waiting;
}

#[system]
fn wound(#[subscribe] hits: &mut Mailbox<Hit>, bodies: &mut Query<&mut Health>) {
    for hit in hits.read() {
        if let Some(health) = bodies.get_mut(hit.victim) {
            health.0 -= hit.damage;
        }
    }
}

#[system]
fn narrate(#[subscribe] hits: &mut Mailbox<Hit>, rats: &Query<&Rat>, #[resource] log: &mut Log) {
    for hit in hits.read() {
        let who = if rats.contains(hit.victim) { "You hit a rat" } else { "A rat bites you" };
        log.0.push(format!("{who} for {}.", hit.damage));
    }
}

#[system(filter(Changed<Health>))]
fn die(
    (body, health, hero): (Entity, &Health, Option<&Hero>),
    #[resource] phase: &mut Phase,
    commands: &mut Commands,
) {
    if health.0 <= 0 {
        commands.despawn(body);
        if hero.is_some() {
            *phase = Phase::Lost;
        }
    }
}

fn take_stairs<B: Backend>(world: &mut World<B>) -> Result<(), Error> {
    if *world.resource::<Phase>()? != Phase::Stairs {
        return Ok(());
    }
    let level = world.resource::<Map>().map_or(0, |map| map.level + 1);
    if level == LEVELS.len() {
        world.insert_resource(Phase::Won);
        return Ok(());
    }

    let hero = world.query_filtered::<Entity, With<Hero>>().single()?;
    let left: Vec<_> =
        world.query_filtered::<Entity, (With<Foreign<IVec2>>, Without<Hero>)>().iter().collect();
    left.into_iter().try_for_each(|entity| world.despawn(entity))?;

    let map = Map { level };
    for (at, tile) in map.tiles() {
        match tile {
            '@' => world.insert(hero, Foreign(at))?,
            'r' => _ = world.spawn((Rat, Foreign(at), Health(3))),
            '/' => _ = world.spawn((Sword, Foreign(at))),
            _ => {}
        }
    }
    world.insert_resource(map);
    world.insert_resource(Phase::Waiting);
    Ok(())
}

fn start<B: Backend>(health: i32) -> World<B> {
    let mut world = World::new();
    world.spawn((Hero, Health(health)));
    world.insert_resource(Phase::Stairs);
    world.insert_resource(Log::default());
    world
}

fn turn<B: Backend>() -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule
        .add_if(|phase: &Phase| *phase == Phase::Rats, (ChaseSystem, EndTurnSystem))
        .add_if(|phase: &Phase| matches!(phase, Phase::Hero(_)), (WalkSystem, PickUpSystem))
        .add((NarrateSystem, WoundSystem, DieSystem))
        .add_exclusive(take_stairs);
    schedule
}

fn play<B: Backend>(world: &mut World<B>, keys: &str) -> Result<(Phase, Vec<String>), Error> {
    let mut schedule = turn();
    let steps = [('w', IVec2::NEG_Y), ('a', IVec2::NEG_X), ('s', IVec2::Y), ('d', IVec2::X)];
    let mut steps = keys.chars().filter_map(|key| steps.into_iter().find(|(other, _)| *other == key));
    loop {
        let phase = world.resource_mut::<Phase>()?;
        match *phase {
            Phase::Won | Phase::Lost => break,
            Phase::Waiting => match steps.next() {
                Some((_, step)) => *phase = Phase::Hero(step),
                None => break,
            },
            _ => {}
        }
        schedule.run(world)?;
    }
    Ok((*world.resource::<Phase>()?, world.resource::<Log>()?.0.clone()))
}

const WINNING_KEYS: &str = "dddddddddsdddddddsddd";

fn tell(keys: Option<String>) -> Result<(), Error> {
    let keys = keys.unwrap_or(WINNING_KEYS.into());
    polyecs::for_each_backend!(B => {
        let (phase, log) = play::<B>(&mut start(5), &keys)?;
        println!("{}: {} {phase:?}.", B::NAME, log.join(" "));
    });
    Ok(())
}

use polyecs::snapshot::{Form, Schema};
use polyecs_bench::{Failure, files};

fn schema<B: Backend>() -> Schema<B> {
    Schema::new("dungeon", 1)
        .component::<Hero>("hero")
        .component::<Rat>("rat")
        .component::<Sword>("sword")
        .component::<Health>("health")
        .component::<Foreign<IVec2>>("at")
        .resource::<Map>("map")
        .resource::<Phase>("phase")
        .system(WoundSystem, "wound")
        .system(DieSystem, "die")
        .transient::<Log>()
        .transient_system(NarrateSystem)
}

fn go_on<B: Backend>(file: &std::path::Path, keys: &str) -> Result<(Phase, Vec<String>), Failure> {
    let mut world = match std::fs::read(file) {
        Ok(saved) => schema::<B>().load(&saved[..]).map_err(Failure::input)?,
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => start(5),
        Err(error) => return Err(Failure::input(error)),
    };
    world.insert_resource(Log::default());
    let story = play(&mut world, keys)?;
    files::write_whole(file, &schema().save(&world, Form::Text).map_err(Failure::other)?)?;
    Ok(story)
}

fn tell_and_save(keys: &str) -> Result<(), Failure> {
    polyecs::for_each_backend!(B => {
        let (phase, log) = go_on::<B>(format!("dungeon-{}.ron", B::NAME).as_ref(), keys)?;
        println!("{}: {} {phase:?}.", B::NAME, log.join(" "));
    });
    Ok(())
}

use polyecs_bench::{Setup, Systems, Workload};

struct Infested;

impl Workload for Infested {
    const NAME: &str = "dungeon";
    const SIZE: u64 = 1000;
    const WARMUP: u64 = 20;
    const TICKS: u64 = 400;

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        (*world, *schedule) = (start(i32::MAX), turn());
        take_stairs(world)?;
        let rat = |n: u64| (Rat, Foreign(IVec2::new(4, 1)), Health(1 + ((n ^ setup.seed) % 7) as i32));
        world.spawn_batch((0..setup.size).map(rat));
        Ok(())
    }

    fn tick<B: Backend>(&self, world: &mut World<B>, systems: &mut Systems<B>) -> Result<(), Failure> {
        let phase = world.resource_mut::<Phase>()?;
        if *phase == Phase::Waiting {
            *phase = Phase::Hero(IVec2::X);
        }
        world.resource_mut::<Log>()?.0.clear();
        Ok(systems.run(world)?)
    }

    fn schema<B: Backend>(&self) -> Option<Schema<B>> {
        Some(schema())
    }
}

fn main() -> std::process::ExitCode {
    let told = match std::env::args().nth(1) {
        Some(word) if ["run", "compare", "report"].contains(&&*word) => return polyecs_bench::main(Infested),
        Some(word) if word == "go" => tell_and_save(&std::env::args().nth(2).unwrap_or_default()),
        keys => tell(keys).map_err(Failure::from),
    };
    told.map_or_else(Failure::report, |()| 0.into())
}

#[test]
fn it_can_be_won_and_lost_in_the_same_way_on_every_backend() {
    polyecs::for_each_backend!(B => {
        let (phase, log) = play::<B>(&mut start(5), WINNING_KEYS).unwrap();
        assert_eq!((phase, log.iter().filter(|line| line.contains("sword")).count()), (Phase::Won, 2));
        assert_eq!(log[..3], ["You pick up a sword.", "You hit a rat for 2.", "A rat bites you for 1."]);

        let (phase, log) = play::<B>(&mut start(5), "wwwwwwwww").unwrap();
        assert_eq!((phase, log), (Phase::Lost, vec!["A rat bites you for 1.".to_owned(); 5]));
    });
}

#[test]
fn a_game_that_is_saved_after_each_move_tells_the_same_story() {
    polyecs::for_each_backend!(B => {
        let folder = tempfile::tempdir().unwrap();
        let (mut phase, mut log) = (Phase::Waiting, Vec::new());
        for key in WINNING_KEYS.chars() {
            let story = go_on::<B>(&folder.path().join("save.ron"), &key.to_string()).unwrap();
            phase = story.0;
            log.extend(story.1);
        }
        assert_eq!((phase, log), play::<B>(&mut start(5), WINNING_KEYS).unwrap());
    });
}
