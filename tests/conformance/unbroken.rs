//! Random games, each of which must end the same whether it is played through, saved and loaded, or rolled back.

use std::{cell::Cell, collections::VecDeque};

use polyecs::{
    Error, Removals, Serial,
    filter::{Added, Changed, Written},
    hierarchy::{ChildOf, Children},
    messages::Despawned,
    prelude::*,
    rollback::Rollback,
    snapshot::{Form, Schema},
};
use serde::{Deserialize, Serialize};

const TICKS: u64 = 40;
const SEEDS: u64 = 2;

thread_local! {
    static TOKENS: Cell<i64> = const { Cell::new(0) };
}

/// Counts the living, and has memory for the sanitizer to watch.
#[derive(Component, Serialize, Deserialize, PartialEq)]
#[serde(from = "u64", into = "u64")]
struct Token(Box<u64>);

impl From<u64> for Token {
    fn from(number: u64) -> Self {
        TOKENS.set(TOKENS.get() + 1);
        Self(Box::new(number))
    }
}

impl From<Token> for u64 {
    fn from(token: Token) -> Self {
        *token.0
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        (*self.0).into()
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        TOKENS.set(TOKENS.get() - 1);
    }
}

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
struct Health(u64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Aims(Entity);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Tag;
#[derive(Component, Clone, Serialize, Deserialize)]
struct Letters(Mailbox<Shout>);
#[derive(Component)]
struct Sprite;

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
struct Shout {
    #[key]
    channel: u64,
    about: Option<Entity>,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Tick(u64);
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Seed(u64);
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Truce;

/// All that the systems have been shown, and how much each.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Trace(u64, [u32; 8]);

fn mixed(number: u64) -> u64 {
    let product = u128::from(number ^ 0x1234_5678_9ABC_DEF1) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

impl Trace {
    fn add(&mut self, system: usize, number: u64) {
        self.0 = mixed(mixed(self.0 ^ system as u64) ^ number);
        self.1[system] += 1;
    }
}

fn serial_of(entity: Entity, serials: &Query<&Serial>) -> u64 {
    serials.get(entity).map_or(u64::MAX, |serial| serial.get())
}

#[system]
#[allow(clippy::too_many_arguments)]
fn stir(
    all: &Query<(Entity, &Serial)>,
    healths: &mut Query<Mut<Health>>,
    #[state] dice: &mut u64,
    #[scratch] entities: &mut Vec<Entity>,
    #[resource] seed: &Seed,
    #[resource] tick: &mut Tick,
    #[resource] post: &Post,
    commands: &mut Commands,
) {
    tick.0 += 1;
    entities.clear();
    entities.extend(all.iter_ordered().map(|(entity, _)| entity));
    let mut roll = |sides: u64| {
        *dice = mixed(dice.wrapping_add(seed.0));
        *dice % sides
    };
    for _ in 0..12 {
        let [one, other] =
            [(); 2].map(|()| entities.get(roll(entities.len().max(1) as u64) as usize).copied());
        match (roll(16), one.zip(other)) {
            (0..=1, _) | (_, None) => _ = commands.spawn((Health(roll(3)), Token::from(roll(9)))),
            (2, Some((one, _))) => {
                _ = commands.spawn((Health(roll(3)), Token::from(0), ChildOf::new(one), Sprite))
            }
            (3, Some((one, other))) => _ = commands.spawn((Aims(other), ChildOf::new(one))),
            (4, Some((one, _))) => commands.despawn(one),
            (5, Some((one, _))) => commands.insert(one, Health(roll(3))),
            (6, Some((one, _))) => commands.remove::<Health>(one),
            (7, Some((one, other))) => commands.insert(one, (Aims(other), Tag)),
            (8, Some((one, _))) => commands.remove::<Tag>(one),
            (9, Some((one, other))) => commands.insert(one, ChildOf::new(other)),
            (10, Some((one, _))) => {
                commands.insert(one, Letters(post.subscribe(Shout::pattern().channel(roll(2))).bounded(2)))
            }
            (11, Some((one, _))) => post.publish(Shout { channel: roll(2), about: Some(one) }),
            (12, _) if roll(2) == 0 => commands.insert_resource(Truce),
            (12, _) => commands.remove_resource::<Truce>(),
            (_, Some((one, _))) => healths.get_mut(one).into_iter().for_each(|mut health| health.0 = roll(2)),
        }
    }
}

#[system(filter(Added<Health>), ordered)]
fn welcome(serial: &Serial, #[resource] trace: &mut Trace) {
    trace.add(0, serial.get());
}

#[system(filter(Written<Health>), ordered)]
fn note_written(serial: &Serial, #[resource] trace: &mut Trace) {
    trace.add(1, serial.get());
}

/// What it has not reached when it fails stays news.
#[system(filter(Changed<Health>), ordered)]
fn note_changed(serial: &Serial, #[resource] trace: &mut Trace) -> Result<(), &'static str> {
    trace.add(2, serial.get());
    if trace.0.is_multiple_of(4) { Err("it has had enough") } else { Ok(()) }
}

#[system(filter(Changed<Children>), ordered)]
fn count_children(children: &Children, serials: &Query<&Serial>, #[resource] trace: &mut Trace) {
    children.iter().for_each(|child| trace.add(3, serial_of(*child, serials)));
}

#[system]
fn bury(
    #[removed] gone: &mut Removals<Token>,
    #[removed] hurt: &mut Removals<Health>,
    serials: &Query<&Serial>,
    #[resource] trace: &mut Trace,
) {
    gone.read().take(2).for_each(|(_, token)| trace.add(4, token.into()));
    hurt.read().take(3).for_each(|(entity, health)| trace.add(4, health.0 ^ serial_of(entity, serials)));
}

#[system]
fn listen(
    #[subscribe(Shout::pattern().channel(0))] shouts: &mut Mailbox<Shout>,
    #[subscribe] deaths: &mut Mailbox<Despawned>,
    serials: &Query<&Serial>,
    #[resource] trace: &mut Trace,
) {
    shouts
        .read()
        .take(1)
        .for_each(|shout| trace.add(5, shout.about.map_or(7, |about| serial_of(about, serials))));
    trace.add(5, deaths.read().count() as u64);
}

#[system]
fn overhear(#[subscribe(recent)] shouts: &mut Mailbox<Shout>, #[resource] trace: &mut Trace) {
    shouts.read().for_each(|shout| trace.add(6, shout.channel));
}

#[system(ordered)]
fn read_letters(letters: &mut Letters, #[resource] trace: &mut Trace) {
    letters.0.read().take(1).for_each(|shout| trace.add(7, shout.channel));
}

fn schedule<B: Backend>() -> Schedule<B> {
    let every = |ticks: u64| move |tick: &Tick| tick.0.is_multiple_of(ticks);
    let mut schedule = Schedule::new();
    schedule
        .add((WelcomeSystem, StirSystem))
        .add_if(every(2), (NoteWrittenSystem, CountChildrenSystem))
        .add_if(every(4), (BurySystem, OverhearSystem))
        .add_if(every(3), (ListenSystem, ReadLettersSystem, NoteChangedSystem));
    schedule
}

macro_rules! listed {
    ($($kind:ident $($type:ident)*;)* [$($system:ident)*]) => {
        fn schema<B: Backend>() -> Schema<B> {
            Schema::new("stir", 1) $($(.$kind::<$type>(stringify!($type)))*)* $(.system($system, stringify!($system)))*
                .transient::<Sprite>()
        }

        fn rollback<B: Backend>() -> Rollback<B> {
            Rollback::new() $($(.$kind::<$type>())*)* $(.system($system))* .transient::<Sprite>()
        }
    };
}

listed! {
    component Token Health Aims Tag Letters;
    resource Tick Seed Truce Trace;
    [StirSystem WelcomeSystem NoteWrittenSystem NoteChangedSystem CountChildrenSystem BurySystem ListenSystem OverhearSystem]
}

fn start<B: Backend>(seed: u64) -> World<B> {
    let mut world = World::new();
    world.enable_serials().unwrap();
    world.insert_resource(Tick(0));
    world.insert_resource(Seed(seed));
    world.insert_resource(Trace::default());
    world.spawn_batch((0..20).map(|number| (Health(1), Token::from(number), Sprite)));
    world.publish(Shout { channel: 0, about: None });
    world
}

fn run<B: Backend>(world: &mut World<B>, schedule: &mut Schedule<B>) {
    let outcome = schedule.run(world);
    assert!(matches!(outcome, Ok(()) | Err(Error::Failed { .. } | Error::Cycle { .. })), "{outcome:?}");
}

/// The checksum after it.
fn tick<B: Backend>(world: &mut World<B>, schedule: &mut Schedule<B>) -> u64 {
    run(world, schedule);
    schema().checksum(world).unwrap()
}

/// Each game must give these checksums, and drop each token once.
fn as_unbroken<B: Backend>(play: impl Fn(u64) -> Vec<u64>) {
    for seed in 0..SEEDS {
        let (mut world, mut schedule) = (start::<B>(seed), schedule());
        let unbroken: Vec<_> = (0..TICKS).map(|_| tick(&mut world, &mut schedule)).collect();
        let shown = world.resource::<Trace>().unwrap().1;
        assert!(shown.iter().all(|count| *count > 0), "{shown:?}");
        drop((world, schedule));
        assert_eq!(play(seed), unbroken, "seed {seed}");
        assert_eq!(TOKENS.get(), 0);
    }
}

fn form(tick: u64) -> Form {
    if tick % 5 < 3 { Form::Binary } else { Form::Text }
}

fn load_and_tick<B: Backend>(saved: &mut Vec<u8>, form: Form) -> u64 {
    let (mut world, mut schedule) = (schema::<B>().load(&saved[..]).unwrap(), schedule());
    let checksum = tick(&mut world, &mut schedule);
    *saved = schema().save(&world, form).unwrap();
    checksum
}

on_every_backend! {
    fn a_game_goes_on_the_same_after_a_load_at_every_tick_also_into_another_backend<B>() {
        let mut legs: Vec<fn(&mut Vec<u8>, Form) -> u64> = Vec::new();
        polyecs::for_each_backend!(Other => legs.extend([load_and_tick::<B>, load_and_tick::<Other>]));
        as_unbroken::<B>(|seed| {
            let mut saved = schema().save(&start::<B>(seed), form(seed)).unwrap();
            (0..TICKS).zip(legs.iter().cycle()).map(|(tick, leg)| leg(&mut saved, form(tick))).collect()
        });
    }

    fn a_game_goes_on_the_same_after_a_quick_load_at_every_tick<B>() {
        as_unbroken::<B>(|seed| {
            let (mut world, mut schedule) = (start::<B>(seed), schedule());
            let mut play = |number| {
                let saved = schema().save(&world, form(number)).unwrap();
                (0..mixed(number) % 3).for_each(|_| run(&mut world, &mut schedule));
                schema().reload(&mut world, &saved[..]).unwrap();
                tick(&mut world, &mut schedule)
            };
            (0..TICKS).map(&mut play).collect()
        });
    }

    fn a_game_goes_on_the_same_after_a_rollback_of_up_to_eight_ticks_at_every_tick<B>() {
        as_unbroken::<B>(|seed| {
            let (mut world, mut schedule, rollback) = (start::<B>(seed), schedule(), rollback());
            let (mut ring, mut checksums) = (VecDeque::new(), Vec::new());
            for number in 0..TICKS {
                let again = (mixed(number + seed) % 9).min(ring.len() as u64) as usize;
                if let Some((checkpoint, entities)) = ring.drain(ring.len() - again..).next() {
                    rollback.restore(&mut world, &checkpoint).unwrap();
                    assert_eq!(world.entities(), entities);
                }
                for _ in 0..=again {
                    ring.push_back((rollback.capture(&mut world).unwrap(), world.entities()));
                    run(&mut world, &mut schedule);
                }
                checksums.push(schema().checksum(&world).unwrap());
                ring.drain(..ring.len().saturating_sub(8));
            }
            checksums
        });
    }
}
