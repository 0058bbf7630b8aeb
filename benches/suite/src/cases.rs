//! What is measured. The first six follow rust-gamedev's ecs_bench_suite.

use glam::Vec3;
use polyecs::prelude::*;

use crate::{
    components::{
        self as parts, Counter, DT, Dt, Extra, Position, Prize, Rotation, Seeker, Transform, VELOCITY, Value,
        Velocity, body,
    },
    subject::Step,
    systems::*,
};

/// The number of entities, where a case does not say.
pub const MANY: usize = 10_000;
/// A loop of so many rows is too short for threads.
pub const SHORT: usize = 1000;
const HEAVY: usize = 1000;
const FRAGMENT: usize = 20;
/// Of the 1,024 archetypes in [`Case::FewMatches`].
const MATCHING: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    /// Four components each: a matrix and three vectors.
    SpawnBatch,
    /// `pos += vel * dt` on this many such entities.
    Iterate(usize),
    /// One float, in 26 archetypes of 20 entities.
    Fragmented,
    /// Three loops that swap floats, over four archetypes of 10,000.
    ThreeSystems,
    /// 100 matrix inversions on each of 1,000 entities.
    Invert,
    AddRemove,
    Spawn,
    Despawn,
    /// Each entity reads a component of another, in shuffled order.
    Lookup,
    /// Each entity is despawned, and another spawned.
    CommandsRenew,
    CommandsAddRemove,
    FewMatches,
    /// `pos += vel * dt` where half of the entities, in shuffled order, were given a velocity.
    Scattered,
    /// `pos += vel * dt` on one entity.
    Call,
    /// Each entity has each of so many floats by the toss of a coin. The loop takes the first `terms` of them.
    Random {
        tags: usize,
        terms: usize,
    },
}

macro_rules! each_letter {
    ($($letter:literal)*; $place:ident, $name:ident => $action:expr) => {
        let mut $place = 0..;
        $({
            const $name: char = $letter;
            let $place: usize = $place.next().unwrap();
            $action;
        })*
    };
}

impl Case {
    pub const ALL: [Self; 26] = [
        Self::Iterate(100),
        Self::Iterate(SHORT),
        Self::Iterate(MANY),
        Self::Iterate(100_000),
        Self::Iterate(1_000_000),
        Self::Fragmented,
        Self::FewMatches,
        Self::Scattered,
        Self::Random { tags: 6, terms: 1 },
        Self::Random { tags: 6, terms: 4 },
        Self::Random { tags: 10, terms: 1 },
        Self::Random { tags: 10, terms: 4 },
        Self::Random { tags: 10, terms: 8 },
        Self::Random { tags: 16, terms: 1 },
        Self::Random { tags: 16, terms: 4 },
        Self::Random { tags: 16, terms: 8 },
        Self::ThreeSystems,
        Self::Invert,
        Self::Lookup,
        Self::Call,
        Self::Spawn,
        Self::SpawnBatch,
        Self::Despawn,
        Self::AddRemove,
        Self::CommandsRenew,
        Self::CommandsAddRemove,
    ];

    pub fn name(self) -> String {
        let name = match self {
            Self::Iterate(entities) => return format!("iterate_{entities}"),
            Self::Random { tags, terms } => return format!("random_{terms}_of_{tags}"),
            Self::SpawnBatch => "spawn_batch",
            Self::Fragmented => "fragmented",
            Self::ThreeSystems => "three_systems",
            Self::Invert => "invert",
            Self::AddRemove => "add_remove",
            Self::Spawn => "spawn",
            Self::Despawn => "despawn",
            Self::Lookup => "lookup",
            Self::CommandsRenew => "commands_renew",
            Self::CommandsAddRemove => "commands_add_remove",
            Self::FewMatches => "few_matches",
            Self::Scattered => "scattered",
            Self::Call => "call",
        };
        name.to_owned()
    }

    /// Whether it changes values only, and not what entities there are or what they have.
    pub fn is_loop(self) -> bool {
        !self.needs_fresh_world()
            && !matches!(self, Self::AddRemove | Self::CommandsRenew | Self::CommandsAddRemove)
    }

    /// Whether a run uses its world up.
    pub fn needs_fresh_world(self) -> bool {
        matches!(self, Self::Spawn | Self::SpawnBatch | Self::Despawn)
    }

    /// Gives the entities that the timed part is handed.
    pub fn set_up<B: Backend>(self, world: &mut World<B>) -> Vec<Entity> {
        world.insert_resource(Dt(DT));
        let mut bodies = |count| world.spawn_batch((0..count).map(|_| body()));
        match self {
            Self::Spawn | Self::SpawnBatch => Vec::new(),
            Self::Iterate(count) => bodies(count),
            Self::Invert => bodies(HEAVY),
            Self::Call => bodies(1),
            Self::Despawn => bodies(MANY),
            Self::AddRemove | Self::CommandsRenew | Self::CommandsAddRemove => {
                world.spawn_batch((0..MANY).map(|_| (Counter(0.0),)))
            }
            Self::Fragmented => {
                each_letter!('a' 'b' 'c' 'd' 'e' 'f' 'g' 'h' 'i' 'j' 'k' 'l' 'm' 'n' 'o' 'p' 'q' 'r' 's' 't' 'u' 'v' 'w' 'x' 'y' 'z';
                    place, LETTER => world.spawn_batch((0..FRAGMENT).map(|_| (Counter(0.0), Value::<LETTER>(place as f32)))));
                Vec::new()
            }
            Self::FewMatches => {
                for archetype in 0..1024 {
                    let matches = archetype % (1024 / MATCHING) == 7;
                    for _ in 0..if matches { FRAGMENT } else { 1 } {
                        let entity = if matches { world.spawn((Counter(0.0),)) } else { world.spawn(()) };
                        each_letter!('a' 'b' 'c' 'd' 'e' 'f' 'g' 'h' 'i' 'j';
                            bit, LETTER => if archetype >> bit & 1 == 1 { world.insert(entity, Value::<LETTER>(0.0)).unwrap() });
                    }
                }
                Vec::new()
            }
            Self::Random { tags, .. } => {
                for tosses in tosses() {
                    let entity = world.spawn(());
                    each_letter!('a' 'b' 'c' 'd' 'e' 'f' 'g' 'h' 'i' 'j' 'k' 'l' 'm' 'n' 'o' 'p';
                        bit, LETTER => if bit < tags && tosses >> bit & 1 == 1 { world.insert(entity, Value::<LETTER>(bit.min(1) as f32)).unwrap() });
                }
                Vec::new()
            }
            Self::ThreeSystems => {
                let (a, b, c, d, e) = (
                    Value::<'a'>(1.0),
                    Value::<'b'>(2.0),
                    Value::<'c'>(3.0),
                    Value::<'d'>(4.0),
                    Value::<'e'>(5.0),
                );
                world.spawn_batch((0..MANY).map(|_| (a, b)));
                world.spawn_batch((0..MANY).map(|_| (a, b, c)));
                world.spawn_batch((0..MANY).map(|_| (a, b, c, d)));
                world.spawn_batch((0..MANY).map(|_| (a, b, c, e)))
            }
            Self::Scattered => {
                let mut entities = world.spawn_batch((0..2 * MANY).map(|_| (body().1,)));
                shuffle(&mut entities);
                entities[..MANY].iter().for_each(|entity| world.insert(*entity, Velocity(VELOCITY)).unwrap());
                entities
            }
            Self::Lookup => {
                let mut targets = world.spawn_batch((1..=MANY as u32).map(|worth| (Prize(worth),)));
                shuffle(&mut targets);
                world.spawn_batch(targets.into_iter().map(|target| (Seeker { target, collected: 0 },)))
            }
        }
    }

    /// The case as a user of polyecs writes it.
    pub fn generated<B: Backend>(self, entities: Vec<Entity>) -> Step<World<B>> {
        let mut schedule = Schedule::new();
        match self {
            Self::Spawn => return Box::new(|world| (0..MANY).for_each(|_| _ = world.spawn(body()))),
            Self::SpawnBatch => return Box::new(|world| _ = world.spawn_batch((0..MANY).map(|_| body()))),
            Self::Despawn => {
                return Box::new(move |world| {
                    entities.iter().for_each(|entity| world.despawn(*entity).unwrap())
                });
            }
            Self::AddRemove => {
                return Box::new(move |world| {
                    entities.iter().for_each(|entity| world.insert(*entity, Extra(0.0)).unwrap());
                    entities[1..].iter().for_each(|entity| world.remove::<Extra>(*entity).unwrap());
                });
            }
            Self::Iterate(_) | Self::Scattered | Self::Call => schedule.add(MovementSystem),
            Self::Fragmented | Self::FewMatches => schedule.add(CountSystem),
            Self::ThreeSystems => schedule
                .add(SwapSystem::<'a', 'b'>::default())
                .add(SwapSystem::<'c', 'd'>::default())
                .add(SwapSystem::<'c', 'e'>::default()),
            Self::Random { terms: 1, .. } => schedule.add(OneTermSystem),
            Self::Random { terms: 4, .. } => schedule.add(FourTermsSystem),
            Self::Random { .. } => schedule.add(EightTermsSystem),
            Self::Invert => schedule.add(InvertSystem),
            Self::Lookup => schedule.add(SeekSystem),
            Self::CommandsRenew => schedule.add(RenewSystem),
            Self::CommandsAddRemove => schedule.add(AttachSystem).add(DetachSystem),
        };
        Box::new(move |world| schedule.run(world).unwrap())
    }

    /// Whether the world is as it should be after this many runs.
    pub fn is_done<B: Backend>(self, world: &World<B>, runs: u64) -> bool {
        fn all<T>(items: impl IntoIterator<Item = T>, count: usize, is_right: impl Fn(T) -> bool) -> bool {
            items.into_iter().try_fold(0, |seen, item| is_right(item).then_some(seen + 1)) == Some(count)
        }
        let moved = |count| all(world.query::<&Position>(), count, |pos| pos.0 == position_after(runs));
        let counted = |count| all(world.query::<&Counter>(), count, |counter| counter.0 == steps(runs));
        let extras = || world.query::<&Extra>().iter().count();
        match self {
            Self::Spawn | Self::SpawnBatch => {
                let bodies = world.query::<(&Transform, &Position, &Rotation, &Velocity)>();
                all(&bodies, MANY, |(a, b, c, d)| (*a, *b, *c, *d) == body())
            }
            Self::Despawn => world.is_empty(),
            Self::Iterate(count) => moved(count),
            Self::Invert => moved(HEAVY),
            Self::Call => moved(1),
            Self::Scattered => {
                all(world.query::<(&Position, &Velocity)>(), MANY, |(pos, _)| pos.0 == position_after(runs))
            }
            Self::Fragmented => counted(26 * FRAGMENT),
            Self::FewMatches => counted(MATCHING * FRAGMENT),
            Self::Random { terms, .. } => {
                let matching = tosses().filter(|tosses| tosses.trailing_ones() as usize >= terms).count();
                let written = world.query::<&parts::A>();
                all(written.iter().filter(|a| a.0 != 0.0), matching, |a| a.0 == steps(runs))
            }
            // The first keeps its component, to show that any were added.
            Self::AddRemove => extras() == 1 && world.len() == MANY,
            Self::CommandsRenew | Self::CommandsAddRemove => counted(MANY) && extras() == 0,
            Self::ThreeSystems => {
                let is_swapped = |first: f32, second: f32| (first > second) == (runs % 2 == 1);
                all(world.query::<(&parts::A, &parts::B)>(), 4 * MANY, |(a, b)| is_swapped(a.0, b.0))
                    && all(world.query::<(&parts::C, &parts::D)>(), MANY, |(c, d)| is_swapped(c.0, d.0))
                    && all(world.query::<(&parts::C, &parts::E)>(), MANY, |(c, e)| is_swapped(c.0, e.0))
            }
            Self::Lookup => all(world.query::<&Seeker>(), MANY, |seeker| {
                world
                    .get::<Prize>(seeker.target)
                    .is_some_and(|prize| seeker.collected == prize.0.wrapping_mul(runs as u32))
            }),
        }
    }
}

/// Adding one to a float stops having an effect at 2^24.
fn steps(runs: u64) -> f32 {
    runs.min(1 << 24) as f32
}

pub fn position_after(runs: u64) -> Vec3 {
    VELOCITY * DT * steps(runs)
}

/// Knuth's linear congruential generator.
fn random_numbers() -> impl Iterator<Item = usize> {
    let next = |state: &u64| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    std::iter::successors(Some(1), next).skip(1).map(|state| (state >> 33) as usize)
}

/// For each entity, a bit for each component that it has.
fn tosses() -> impl Iterator<Item = usize> {
    random_numbers().take(MANY)
}

/// Fisher and Yates's shuffle.
pub fn shuffle<T>(items: &mut [T]) {
    (1..items.len())
        .rev()
        .zip(random_numbers())
        .for_each(|(last, random)| items.swap(last, random % (last + 1)));
}
