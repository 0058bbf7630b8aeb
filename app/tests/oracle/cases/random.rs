//! An app that is drawn from a seed: its systems, their sets, order and conditions, and all that they do.

use std::{cell::RefCell, time::Duration};

use bevy::{
    ecs::{
        lifecycle::HookContext,
        schedule::{ScheduleConfigs, ScheduleLabel},
        system::ScheduleSystem,
        world::DeferredWorld,
    },
    prelude::*,
    state::app::StatesPlugin,
    time::TimeUpdateStrategy,
};

use super::{Id, family, id, sorted};

#[derive(Clone)]
struct Dice(u64);

impl Dice {
    /// SplitMix64, as Steele, Lea and Flood give it.
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % end as u64) as usize
    }

    fn fork(&mut self) -> Self {
        Self(self.below(usize::MAX) as u64)
    }
}

// Every entity that has been asked for, by its `Id`.
thread_local!(static ROSTER: RefCell<Vec<Entity>> = const { RefCell::new(Vec::new()) });

fn hook(moment: &'static str) -> impl Fn(DeferredWorld, HookContext) {
    move |world, context| {
        say!("hook {moment} {:?} {:?}", id(&world, context.entity), world.get::<Fur>(context.entity))
    }
}

#[derive(Component, Debug, Default)]
#[component(on_add = hook("add"), on_insert = hook("insert"), on_discard = hook("discard"), on_remove = hook("remove"))]
struct Fur(#[allow(dead_code)] usize);
#[derive(Component, Debug, PartialEq)]
struct Age(usize);
#[derive(Component)]
#[require(Fur)]
struct Wolf;
#[derive(Component)]
struct Scoped;
#[derive(Resource, Debug, PartialEq)]
struct Moon(usize);
#[derive(Message, Debug)]
struct Howl(#[allow(dead_code)] usize);
#[derive(Event)]
struct Thunder(usize);
#[derive(EntityEvent)]
#[entity_event(propagate, auto_propagate)]
struct Bite(Entity);
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Season(usize);
#[derive(SubStates, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[source(Season = Season(1 | 2))]
struct Storm(bool);
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Group {
    /// Systems are in these, and these in no other.
    Band(usize),
    /// A system's own, by which later ones are ordered against it.
    Own(usize),
}

fn command(dice: &mut Dice, commands: &mut Commands) {
    let roster = ROSTER.with_borrow(Vec::clone);
    let (place, value) = (roster.len().saturating_sub(1 + dice.below(8)), dice.below(4));
    let (Some(&entity), kind @ 3..) = (roster.get(place), dice.below(20)) else {
        let id = Id(roster.len() as u32);
        let new = match dice.below(4) {
            0 => commands.spawn((id, Age(value))),
            1 => commands.spawn((Wolf, id, Age(value))),
            2 => commands.spawn((id, Fur(value))),
            _ => commands.spawn(id),
        };
        return ROSTER.with_borrow_mut(|roster| roster.push(new.id()));
    };
    let mut target = commands.entity(entity);
    match kind {
        3 => _ = target.insert(Fur(value)),
        4 => _ = target.try_insert((Wolf, Age(value))),
        5 => _ = target.try_insert_if_new((Fur(value), Age(value))),
        6 => _ = target.remove::<Fur>(),
        7 => _ = target.try_remove::<(Age, Wolf, Fur)>(),
        8 => target.despawn(),
        // A parent is older than its child, so that there is no cycle.
        9 | 10 if place > 0 => _ = target.try_insert(ChildOf(roster[place.saturating_sub(1 + value)])),
        11 => _ = target.remove::<ChildOf>(),
        12 => _ = target.trigger(Bite),
        13 => commands.trigger(Thunder(value)),
        14 => _ = commands.write_message(Howl(value)),
        15 if value == 0 => commands.remove_resource::<Moon>(),
        15 => commands.insert_resource(Moon(value)),
        16 => commands.set_state(Season(value % 3)),
        17 => commands.set_state_if_different(Storm(value < 2)),
        18 => _ = commands.spawn((Scoped, DespawnOnExit(Season(value)))),
        _ => say!("known: {}", commands.get_entity(entity).is_ok()),
    }
}

fn system(name: usize, dice: &mut Dice) -> ScheduleConfigs<ScheduleSystem> {
    let mut own = dice.fork();
    match dice.below(12) {
        0..=3 => (move |mut commands: Commands| {
            say!("{name} commands");
            (0..own.below(4)).for_each(|_| command(&mut own, &mut commands));
        })
        .into_configs(),
        4 => (move |mut all: Query<(&Id, &mut Age)>,
                    mut howls: MessageWriter<Howl>,
                    moon: Option<ResMut<Moon>>| {
            let turn = own.below(3);
            say!("{name} writes");
            all.iter_mut()
                .filter(|(id, _)| id.0 as usize % 3 == turn)
                .for_each(|(_, mut age)| _ = age.set_if_neq(Age(turn)));
            howls.write(Howl(turn));
            moon.into_iter().for_each(|mut moon| _ = moon.set_if_neq(Moon(turn)));
        })
        .into_configs(),
        5 | 6 => (move |changed: Query<(&Id, Ref<Age>), Changed<Age>>,
                        new: Query<&Id, Or<(Added<Fur>, Changed<Children>)>>,
                        mut gone: RemovedComponents<Fur>,
                        mut howls: MessageReader<Howl>| {
            let changed = sorted(changed.iter().map(|(id, age)| (id.0, age.0, age.is_added())));
            say!(
                "{name} reads {changed} | {} | {} | {:?}",
                sorted(&new),
                gone.read().count(),
                howls.read().collect::<Vec<_>>()
            );
        })
        .into_configs(),
        7 => (move |world: &mut World| {
            say!("{name} has all: {}", sorted(world.query_filtered::<&Id, Changed<Fur>>().iter(world)));
            command(&mut own, &mut world.commands());
        })
        .into_configs(),
        8 => (move |wolf: Single<&Id, With<Wolf>>, moon: If<Res<Moon>>| {
            say!("{name} sees {:?} {}", *wolf, moon.is_changed())
        })
        .into_configs(),
        9 => (move |moon: Res<Moon>, mut commands: Commands| -> Result {
            say!("{name} tries {}", moon.is_added());
            command(&mut own, &mut commands);
            if moon.0 == 2 { Err("eclipse".into()) } else { Ok(()) }
        })
        .into_configs(),
        10 => ApplyDeferred.into_configs(),
        _ => (move |all: Query<(), With<Id>>, scoped: Query<&Scoped>| {
            say!("{name} counts {} {}", all.count(), scoped.count())
        })
        .into_configs(),
    }
}

/// Gives a condition to some of what it is given.
macro_rules! maybe_if {
    ($configs:expr, $dice:expr) => {{
        let (configs, mut own) = ($configs, $dice.fork());
        match $dice.below(16) {
            0 => configs.run_if(move || own.below(3) > 0),
            1 => configs.run_if(not(in_state(Season(own.below(3))))),
            2 => configs.run_if(resource_exists_and_changed::<Moon>.or_else(on_message::<Howl>)),
            3 => configs.run_if(any_with_component::<Wolf>),
            _ => configs,
        }
    }};
}

/// Every rule runs from a lower band to a higher, or within one from an earlier system to a later, so there is no cycle.
fn fill(app: &mut App, label: impl ScheduleLabel + Clone, most: usize, dice: &mut Dice, names: &mut usize) {
    for band in 0..3 {
        let mut set = maybe_if!(Group::Band(band).into_configs(), dice);
        if band > 0 && dice.below(3) > 0 {
            let earlier = Group::Band(dice.below(band));
            set = if dice.below(4) == 0 { set.after_ignore_deferred(earlier) } else { set.after(earlier) };
        }
        app.configure_sets(label.clone(), set);
        let first = *names;
        for _ in 0..dice.below(most) {
            let known = *names;
            let mut one = |dice: &mut Dice| {
                *names += 1;
                let mut configs = maybe_if!(system(*names - 1, dice).in_set(Group::Own(*names - 1)), dice);
                if known > first && dice.below(2) == 0 {
                    configs = configs.after(Group::Own(first + dice.below(known - first)));
                }
                configs
            };
            let configs = match dice.below(5) {
                0 => (one(dice), one(dice)).into_configs(),
                1 => (one(dice), (one(dice), one(dice)), one(dice)).chain(),
                2 => (one(dice), one(dice)).chain_ignore_deferred(),
                _ => one(dice),
            };
            app.add_systems(label.clone(), maybe_if!(configs, dice).in_set(Group::Band(band)));
        }
    }
}

/// bevy leaves open the order of two observers of one event, so each event has one.
fn observe(app: &mut App, dice: &mut Dice) {
    macro_rules! react {
        ($($event:ty: |$on:ident| $what:expr, $odds:literal;)*) => {$(
            let mut own = dice.fork();
            if dice.below(4) > 0 {
                app.add_observer(move |$on: On<$event>, ids: Query<&Id>, mut commands: Commands| {
                    let what: Result<Entity, usize> = $what;
                    say!("{} {:?}", stringify!($event), what.map(|entity| ids.get(entity).ok()));
                    if own.below($odds) == 0 {
                        command(&mut own, &mut commands);
                    }
                });
            }
        )*};
    }
    react! {
        Thunder: |on| Err(on.0), 2;
        Bite: |on| Ok(on.0), 3;
        Add<(Wolf, Age)>: |on| Ok(on.entity), 4;
        Insert<Fur>: |on| Ok(on.entity), 4;
        Discard<Fur>: |on| Ok(on.entity), 4;
        Remove<Children>: |on| Ok(on.entity), 4;
        Despawn<Id>: |on| Ok(on.entity), 3;
    }
}

pub fn play(mut app: App, seed: u64) {
    let (mut dice, mut names) = (Dice(seed), 0);
    ROSTER.take();
    app.add_plugins((MinimalPlugins, StatesPlugin))
        .init_state::<Season>()
        .add_sub_state::<Storm>()
        .add_message::<Howl>();
    // The order of the hooks in a despawn goes by these numbers.
    let world = app.world_mut();
    _ = (
        world.register_component::<Fur>(),
        world.register_component::<ChildOf>(),
        world.register_component::<Children>(),
    );
    observe(&mut app, &mut dice);
    fill(&mut app, Startup, 2, &mut dice, &mut names);
    fill(&mut app, Update, 5, &mut dice, &mut names);
    fill(&mut app, FixedUpdate, 2, &mut dice, &mut names);
    fill(&mut app, OnEnter(Season(1)), 2, &mut dice, &mut names);
    fill(&mut app, OnExit(Storm(false)), 2, &mut dice, &mut names);
    for frame in 0..16 {
        if frame == 8 {
            fill(&mut app, PostUpdate, 3, &mut dice, &mut names);
            app.add_systems(Update, system(usize::MAX, &mut dice).after(Group::Band(1)));
        }
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(dice.below(30) as u64)))
            .update();
        let storm = app.world().get_resource::<State<Storm>>().map(|storm| *storm.get());
        let season = *app.world().resource::<State<Season>>().get();
        say!("{season:?} {storm:?} {}", family(app.world_mut()));
    }
}
