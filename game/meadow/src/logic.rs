//! Bees fly from their hives to flowers and back, until the space bar calls the night.
//!
//! This file is plain bevy, and is built both against bevy and against `polyecs-app`. Each bee has dice of its own and all
//! sums are whole numbers, so no result depends on the order of a query.

#![allow(clippy::type_complexity)]

use std::time::Duration;

use bevy::{
    ecs::system::SystemParam, input::common_conditions::input_just_pressed, prelude::*,
    state::app::StatesPlugin,
};

const BEES_PER_HIVE: u32 = 400;
const BEES_PER_FLOWER: u32 = 4;
const REACH: f32 = 0.75;
const NECTAR_PER_BEE: u32 = 3;
/// What a hive can store in a second. It keeps the number of bees in bounds.
const INTAKE: f32 = 48.0;

/// The whole game. `size` is about the number of entities.
pub struct MeadowPlugin {
    pub size: u32,
    pub seed: u32,
}

impl Plugin for MeadowPlugin {
    fn build(&self, app: &mut App) {
        let bees = (self.size * BEES_PER_FLOWER / (BEES_PER_FLOWER + 1)).max(1);
        app.add_plugins((MinimalPlugins, StatesPlugin))
            .insert_resource(Layout { bees, seed: self.seed })
            .init_resource::<ButtonInput<KeyCode>>()
            .init_resource::<Tally>()
            .init_state::<Daytime>()
            .add_message::<Delivered>()
            .add_observer(count_sips)
            .add_observer(hatch)
            .configure_sets(Update, (Phase::Fly, Phase::Work, Phase::Keep).chain())
            .add_systems(Startup, sow)
            .add_systems(OnEnter(Daytime::Night), light_fireflies)
            .add_systems(
                Update,
                (
                    (steer.run_if(in_state(Daytime::Day)), fly, flap).chain().in_set(Phase::Fly),
                    (sip, deliver).chain().run_if(in_state(Daytime::Day)).in_set(Phase::Work),
                    (store, bloom, age).chain().in_set(Phase::Keep),
                    turn_the_sky.run_if(input_just_pressed(KeyCode::Space)),
                ),
            );
    }
}

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Daytime {
    #[default]
    Day,
    Night,
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Fly,
    Work,
    Keep,
}

#[derive(Resource)]
struct Layout {
    bees: u32,
    seed: u32,
}

/// Each flower's entity and place. They never move or die.
#[derive(Resource, Deref)]
struct Plots(Vec<(Entity, Vec3)>);

#[derive(Resource, Default)]
struct Tally {
    sips: u64,
    hatched: u64,
    died: u64,
}

#[derive(Component, Clone, Copy)]
struct Dice(u32);

impl Dice {
    fn below(&mut self, end: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((u64::from(self.0) * u64::from(end)) >> 32) as u32
    }

    fn spread(&mut self, width: f32) -> f32 {
        (self.below(1024) as f32 / 1024.0 - 0.5) * width
    }
}

#[derive(Component)]
struct Hive {
    honey: u32,
    /// The first of its plots, and their number.
    plots: (u32, u32),
}

#[derive(Component)]
struct Flower {
    nectar: u32,
    regrowth: Timer,
}

#[derive(Component)]
#[require(Velocity, Wings)]
struct Bee {
    hive: Entity,
    flower: Entity,
    speed: f32,
}

#[derive(Component, Default, Deref, DerefMut)]
struct Velocity(Vec3);

#[derive(Component, Deref, DerefMut)]
struct Goal(Vec3);

/// How far through its beat a bee's wing is.
#[derive(Component, Default)]
struct Wings(f32);

#[derive(Component, Deref, DerefMut)]
struct Lifetime(Timer);

#[derive(Component)]
struct Laden;

#[derive(Component)]
struct Firefly;

#[derive(Message)]
struct Delivered {
    hive: Entity,
}

#[derive(EntityEvent)]
struct Hatch {
    entity: Entity,
}

/// Chooses a flower among a hive's.
fn next_plot(hive: &Hive, plots: &[(Entity, Vec3)], dice: &mut Dice) -> (Entity, Vec3) {
    plots[(hive.plots.0 + dice.below(hive.plots.1)) as usize]
}

fn bee(hive: Entity, at: Vec3, (flower, goal): (Entity, Vec3), mut dice: Dice) -> impl Bundle {
    let (speed, lifetime) =
        (6.0 + dice.spread(4.0), Duration::from_millis(5000 + u64::from(dice.below(40_000))));
    let lifetime = Lifetime(Timer::new(lifetime, TimerMode::Once));
    (Bee { hive, flower, speed }, Transform::from_translation(at), Goal(goal), lifetime, dice)
}

fn sow(layout: Res<Layout>, mut commands: Commands) {
    let (mut dice, mut plots) = (Dice(layout.seed), Vec::new());
    for first in (0..layout.bees).step_by(BEES_PER_HIVE as usize) {
        let bees = BEES_PER_HIVE.min(layout.bees - first);
        let at = Vec3::new(dice.spread(2000.0), 0.0, dice.spread(2000.0));
        let hive = Hive { honey: 0, plots: (plots.len() as u32, bees.div_ceil(BEES_PER_FLOWER)) };
        let home = commands.spawn((Transform::from_translation(at), Dice(dice.below(u32::MAX)))).id();
        commands.entity(home).with_children(|garden| {
            for _ in 0..hive.plots.1 {
                let offset = Vec3::new(dice.spread(60.0), 0.0, dice.spread(60.0));
                let regrowth = Timer::from_seconds(2.0 + dice.spread(2.0), TimerMode::Repeating);
                plots.push((
                    garden.spawn((Flower { nectar: 2, regrowth }, Transform::from_translation(offset))).id(),
                    at + offset,
                ));
            }
        });
        for _ in 0..bees {
            commands.spawn(bee(home, at, next_plot(&hive, &plots, &mut dice), Dice(dice.below(u32::MAX))));
        }
        commands.entity(home).insert(hive);
    }
    commands.insert_resource(Plots(plots));
}

fn steer(mut bees: Query<(&Bee, &Transform, &Goal, &mut Velocity), Changed<Goal>>) {
    for (bee, transform, goal, mut velocity) in &mut bees {
        **velocity = (**goal - transform.translation).normalize_or_zero() * bee.speed;
    }
}

fn fly(time: Res<Time>, mut fliers: Query<(&mut Transform, &Velocity)>) {
    let step = time.delta_secs();
    for (mut transform, velocity) in &mut fliers {
        transform.translation += **velocity * step;
    }
}

fn flap(time: Res<Time>, mut wings: Query<&mut Wings>) {
    let step = time.delta_secs() * 11.0;
    wings.par_iter_mut().for_each(|mut wings| {
        let beat = wings.0 + step;
        wings.0 = if beat < 1.0 { beat } else { beat - 1.0 };
    });
}

/// Whether a flier is at its goal, or has flown past it.
fn has_arrived(transform: &Transform, goal: &Goal, velocity: &Velocity) -> bool {
    (**goal - transform.translation).dot(**velocity) < REACH
}

#[derive(SystemParam)]
struct Homes<'w, 's> {
    hives: Query<'w, 's, (&'static Hive, &'static Transform)>,
    plots: Res<'w, Plots>,
}

fn sip(
    mut bees: Query<(Entity, &Bee, &Transform, &Velocity, &mut Goal), Without<Laden>>,
    mut flowers: Query<&mut Flower>,
    homes: Homes,
    mut commands: Commands,
) -> Result {
    for (entity, bee, transform, velocity, mut goal) in &mut bees {
        if has_arrived(transform, &goal, velocity) {
            let mut flower = flowers.get_mut(bee.flower)?;
            flower.nectar = flower.nectar.saturating_sub(1);
            **goal = homes.hives.get(bee.hive)?.1.translation;
            commands.entity(entity).insert(Laden);
        }
    }
    Ok(())
}

fn count_sips(_: On<Add<Laden>>, mut tally: ResMut<Tally>) {
    tally.sips += 1;
}

fn deliver(
    mut bees: Query<(Entity, &mut Bee, &Transform, &Velocity, &mut Goal, &mut Dice), With<Laden>>,
    homes: Homes,
    mut deliveries: MessageWriter<Delivered>,
    mut commands: Commands,
) -> Result {
    for (entity, mut bee, transform, velocity, mut goal, mut dice) in &mut bees {
        if has_arrived(transform, &goal, velocity) {
            (bee.flower, **goal) = next_plot(homes.hives.get(bee.hive)?.0, &homes.plots, &mut dice);
            deliveries.write(Delivered { hive: bee.hive });
            commands.entity(entity).remove::<Laden>();
        }
    }
    Ok(())
}

fn store(
    time: Res<Time>,
    mut deliveries: MessageReader<Delivered>,
    mut hives: Query<&mut Hive>,
    mut commands: Commands,
) -> Result {
    for &Delivered { hive: entity } in deliveries.read() {
        let mut hive = hives.get_mut(entity)?;
        if hive.honey as f32 >= time.elapsed_secs() * INTAKE {
            continue;
        }
        hive.honey += 1;
        if hive.honey.is_multiple_of(NECTAR_PER_BEE) {
            commands.trigger(Hatch { entity });
        }
    }
    Ok(())
}

fn hatch(
    event: On<Hatch>,
    mut hives: Query<(&Hive, &Transform, &mut Dice)>,
    plots: Res<Plots>,
    mut tally: ResMut<Tally>,
    mut commands: Commands,
) -> Result {
    let (hive, at, mut dice) = hives.get_mut(event.entity)?;
    commands.spawn(bee(
        event.entity,
        at.translation,
        next_plot(hive, &plots, &mut dice),
        Dice(dice.below(u32::MAX)),
    ));
    tally.hatched += 1;
    Ok(())
}

fn bloom(time: Res<Time>, mut flowers: Query<&mut Flower>) {
    for mut flower in &mut flowers {
        if flower.regrowth.tick(time.delta()).just_finished() {
            flower.nectar = (flower.nectar + 1).min(5);
        }
    }
}

fn age(
    time: Res<Time>,
    mut mortals: Query<(Entity, &mut Lifetime)>,
    mut tally: ResMut<Tally>,
    mut commands: Commands,
) {
    for (entity, mut lifetime) in &mut mortals {
        if lifetime.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
            tally.died += 1;
        }
    }
}

fn turn_the_sky(now: Res<State<Daytime>>, mut next: ResMut<NextState<Daytime>>) {
    next.set(if *now.get() == Daytime::Day { Daytime::Night } else { Daytime::Day });
}

fn light_fireflies(mut hives: Query<(&Transform, &mut Dice), With<Hive>>, mut commands: Commands) {
    for (at, mut dice) in &mut hives {
        let drift = Velocity(Vec3::new(dice.spread(2.0), 0.5, dice.spread(2.0)));
        commands.spawn((Firefly, *at, drift, DespawnOnExit(Daytime::Night)));
    }
}

/// The player: every 600 frames, a night of 30.
pub fn press_keys(frame: u64, world: &mut World) {
    let mut keys = world.resource_mut::<ButtonInput<KeyCode>>();
    keys.reset_all();
    if matches!(frame % 600, 540 | 570) {
        keys.press(KeyCode::Space);
    }
}

/// Shows each thing that later frames depend on, as numbers, in no particular order.
pub fn describe(world: &mut World, mut show: impl FnMut([u64; 6])) {
    let mut all =
        world
            .query::<(&Transform, Option<&Dice>, Option<&Flower>, Option<&Hive>, Option<&Wings>, Has<Laden>)>(
            );
    for (transform, dice, flower, hive, wings, is_laden) in all.iter(world) {
        let [x, y, z] = transform.translation.to_array().map(f32::to_bits);
        let stock =
            flower.map(|flower| flower.nectar).or(hive.map(|hive| hive.honey)).unwrap_or(is_laden.into());
        show(
            [x, y, z, dice.map_or(0, |dice| dice.0), stock, wings.map_or(0, |wings| wings.0.to_bits())]
                .map(u64::from),
        );
    }
    let Tally { sips, hatched, died } = *world.resource();
    show([sips, hatched, died, 0, 0, 0]);
}
