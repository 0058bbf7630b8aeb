//! Components, their lives, and relations.

use bevy::{
    ecs::{lifecycle::HookContext, system::RunSystemOnce, world::DeferredWorld},
    prelude::*,
};

use super::{Id, family, id, sorted};

pub fn requirements(mut app: App) {
    #[derive(Component, Debug, Default)]
    struct Legs(u32);
    #[derive(Component, Debug, Default)]
    enum Diet {
        #[default]
        Grass,
        Meat,
    }
    #[derive(Component, Debug, Default)]
    #[require(Legs(4), Diet, Name = "beast")]
    struct Beast;
    #[derive(Component)]
    #[require(Beast, Legs(8), Diet::Meat)]
    struct Spider;
    #[derive(Component)]
    struct Tame;
    #[derive(Bundle)]
    struct Pet {
        tame: Tame,
        parts: (Beast, Id),
        #[bundle(ignore)]
        _note: u8,
    }

    app.register_required_components_with::<Tame, Legs>(|| Legs(3));
    let world = app.world_mut();
    let show = |entity: &EntityWorldMut| {
        say!(
            "{:?} {:?} {:?} {}",
            entity.get::<Legs>(),
            entity.get::<Diet>(),
            entity.get::<Name>(),
            entity.contains::<Beast>()
        )
    };
    show(&world.spawn(Spider));
    show(&world.spawn((Beast, Spider)));
    show(&world.spawn((Spider, Legs(7))));
    show(world.spawn(Legs(2)).insert(Spider));
    show(world.spawn(Spider).remove::<Beast>());
    show(world.spawn(Spider).remove_with_requires::<Beast>());
    show(world.spawn((Spider, Id(1))).retain::<Beast>());
    show(world.spawn(Spider).clear());
    show(world.spawn(Spider).insert_if_new((Legs(1), Id(2))));
    let mut pet = world.spawn(Pet { tame: Tame, parts: (Beast, Id(5)), _note: 1 });
    show(&pet);
    say!("{:?}", pet.take::<(Legs, Spider)>().map(|(legs, _)| legs.0));
    say!("{:?} {}", pet.take::<Pet>().map(|pet| pet.parts.1), pet.contains::<Tame>());
}

pub fn hooks_and_observers(mut app: App) {
    fn hook(moment: &'static str) -> impl Fn(DeferredWorld, HookContext) {
        move |mut world, context| {
            say!("hook {moment} {:?}", world.get::<Lamp>(context.entity));
            world.commands().queue(move |_: &mut World| say!("after hook {moment}"));
        }
    }
    #[derive(Component, Debug, PartialEq)]
    #[component(immutable, storage = "SparseSet", on_add = hook("add"), on_insert = hook("insert"))]
    #[component(on_discard = hook("discard"), on_remove = hook("remove"), on_despawn = hook("despawn"))]
    struct Lamp(u32);
    #[derive(Component)]
    #[require(Lamp(9))]
    struct Tower;

    macro_rules! observe {
        ($($moment:ident)*) => {$(
            app.add_observer(|event: On<$moment<(Lamp, Tower)>>, lamps: Query<&Lamp>, mut commands: Commands| {
                say!("observer {} {:?}", stringify!($moment), lamps.get(event.entity).ok());
                commands.queue(|_: &mut World| say!("after observer {}", stringify!($moment)));
            });
        )*};
    }
    observe!(Add Insert Discard Remove Despawn);

    let world = app.world_mut();
    let mut lamp = world.spawn(Lamp(1));
    lamp.insert(Lamp(2)).insert_if_new(Lamp(3)).insert(Tower).remove::<Lamp>().remove::<Lamp>().insert(Tower);
    say!("{:?}", lamp.modify_component(|lamp: &mut Lamp| std::mem::replace(&mut lamp.0, 4)));
    let lamp = lamp.id();
    let mut commands = world.commands();
    commands
        .entity(lamp)
        .insert_if_neq(Lamp(4))
        .insert_if_neq(Lamp(5))
        .entry::<Id>()
        .or_default()
        .and_modify(|mut id| id.0 += 1);
    commands.queue(move |world: &mut World| say!("{:?}", id(world, lamp)));
    commands.entity(lamp).despawn();
    commands.entity(lamp).try_insert(Id(1)).remove::<Id>().insert(Id(2)).despawn();
    world.flush();
    world.spawn_batch([Lamp(6), Lamp(7)]);
}

pub fn removals(mut app: App) {
    fn count(mut gone: RemovedComponents<Id>) {
        say!("{} {}", gone.len(), gone.read().count());
    }
    let every_third = |mut frame: Local<u32>| (*frame += 1, (*frame).is_multiple_of(3)).1;
    app.add_systems(Update, count).add_systems(Last, count.run_if(every_third));
    for frame in 0..8 {
        let world = app.world_mut();
        world.spawn(Id(0)).despawn();
        (0..frame % 3).for_each(|_| _ = world.spawn(Id(0)).remove::<Id>());
        say!("{}", world.removed::<Id>().count());
        app.update();
    }
}

pub fn relationships(mut app: App) {
    #[derive(Component)]
    #[relationship(relationship_target = Fans)]
    struct Likes {
        #[relationship]
        idol: Entity,
        years: u32,
    }
    #[derive(Component)]
    #[relationship_target(relationship = Likes)]
    struct Fans(Vec<Entity>);
    #[derive(Component)]
    #[relationship(relationship_target = Rider)]
    struct Rides(Entity);
    #[derive(Component)]
    #[relationship_target(relationship = Rides, linked_spawn)]
    struct Rider(Entity);

    let world = app.world_mut();
    let show = |world: &mut World| {
        let mut all = world.query::<(&Id, Option<&Likes>, Option<&Fans>, Has<Rides>, Has<Rider>)>();
        let rows = all.iter(world).map(|(id, likes, fans, rides, ridden)| {
            (id.0, likes.map(|it| it.years), fans.map(Fans::len), rides, ridden)
        });
        say!("{}", sorted(rows));
    };
    let idol = world.spawn((Id(0), related!(Fans[Id(1), Id(2)]))).id();
    let [other, fan] = [3, 4].map(|id| world.spawn((Id(id), Likes { idol, years: id })).id());
    show(world);
    world.entity_mut(other).add_one_related::<Likes>(fan).insert(Likes { idol: other, years: 1 });
    show(world);
    world.despawn(idol);
    world.spawn((Id(5), Likes { idol, years: 0 }));
    show(world);
    world.entity_mut(fan).insert(Rides(other));
    world.spawn((Id(6), Rides(other)));
    show(world);
    world.despawn(other);
    show(world);
}

pub fn family_edits(mut app: App) {
    app.add_observer(|event: On<Add<Id>>, all: Query<(&Id, Has<ChildOf>, Option<&Children>)>| {
        say!(
            "{:?}",
            all.get(event.entity)
                .map(|(id, is_child, children)| (id.0, is_child, children.map(|it| it.len())))
                .ok()
        );
    });
    app.add_observer(|event: On<Despawn<Id>>, ids: Query<&Id>| say!("gone {:?}", ids.get(event.entity).ok()));
    let world = app.world_mut();
    let root = world.spawn((Id(0), children![(Id(1), children![Id(2), Id(3)]), Id(4)])).id();
    let more = (SpawnIter((6..8).map(Id)), SpawnWith(|parent: &mut ChildSpawner| _ = parent.spawn(Id(8))));
    let other = world.spawn((Id(5), Children::spawn(more))).id();
    let [first, second, third] = [9, 10, 11].map(|id| world.spawn(Id(id)).id());
    let walk = move |ids: Query<&Id>,
                     down: Query<&Children>,
                     up: Query<&ChildOf>,
                     both: Query<(Option<&ChildOf>, Option<&Children>)>| {
        let named = |all: &mut dyn Iterator<Item = Entity>| {
            ids.iter_many(all).matched().map(|id| id.0).collect::<Vec<_>>()
        };
        say!(
            "{:?} {:?}",
            named(&mut down.iter_descendants(root)),
            named(&mut down.iter_descendants_depth_first(root))
        );
        say!(
            "{:?} {:?} {:?}",
            named(&mut down.iter_leaves(root)),
            named(&mut up.iter_ancestors(first)),
            named(&mut both.iter_siblings(first))
        );
        say!("{:?}", ids.get(up.root_ancestor(first)).ok());
    };
    let edits: [&dyn Fn(&mut Commands); 9] = [
        &|commands| {
            _ = commands.entity(root).add_children(&[first, second]).insert_children(1, &[third, second])
        },
        &|commands| _ = commands.entity(other).add_child(first).with_child(Id(12)).insert(ChildOf(root)),
        &|commands| _ = commands.entity(root).detach_child(second).detach_child(first),
        &|commands| _ = commands.entity(other).replace_children(&[second, first]),
        &|commands| {
            _ = commands.entity(third).with_children(|parent| _ = parent.spawn(Id(13)).with_child(Id(14)))
        },
        &|commands| {
            _ = commands
                .entity(other)
                .add_child(third)
                .replace_children(&[third])
                .insert_recursive::<Children>(Name::new("kin"))
        },
        &|commands| _ = commands.entity(other).detach_all_children().add_child(first),
        &|commands| _ = commands.entity(third).despawn_children(),
        &|commands| commands.entity(root).despawn(),
    ];
    for edit in edits {
        edit(&mut world.commands());
        world.flush();
        say!(
            "{}; {} named",
            family(world),
            world.query_filtered::<(), (With<Name>, With<Id>)>().iter(world).len()
        );
        world.run_system_once(walk).unwrap();
    }
}

pub fn propagating_events(mut app: App) {
    #[derive(EntityEvent)]
    #[entity_event(propagate, auto_propagate)]
    struct Hit {
        #[event_target]
        victim: Entity,
        force: u32,
    }
    #[derive(EntityEvent)]
    #[entity_event(propagate)]
    struct Tap(Entity);

    let absorb = |mut hit: On<Hit>, ids: Query<&Id>| {
        say!(
            "{:?} of {:?} takes {}",
            ids.get(hit.victim).ok(),
            ids.get(hit.original_event_target()).ok(),
            hit.force
        );
        hit.force /= 4;
        let goes_on = hit.force > 0;
        hit.propagate(goes_on);
    };
    app.add_observer(|tap: On<Tap>, ids: Query<&Id>| {
        say!("tap {:?} {}", ids.get(tap.event_target()).ok(), tap.get_propagate())
    });
    app.add_observer(|hit: On<Hit>| say!("anyone, {}", hit.force));
    let world = app.world_mut();
    let body = world.spawn(Id(0)).observe(absorb).id();
    let arm = world.spawn((Id(1), ChildOf(body))).observe(absorb).id();
    let hand = world
        .spawn((Id(2), ChildOf(arm)))
        .observe(absorb)
        .observe(|mut tap: On<Tap>| tap.propagate(true))
        .id();
    for force in [3, 9, 100] {
        let mut hit = Hit { victim: hand, force };
        world.trigger_ref(&mut hit);
        say!("{} left at {:?}", hit.force, id(world, hit.victim));
    }
    world.entity_mut(arm).trigger(Tap);
    world.entity_mut(hand).trigger(Tap);
}

pub fn observers_come_and_go(mut app: App) {
    #[derive(Event)]
    struct Bell(u32);
    #[derive(EntityEvent)]
    struct Knock {
        entity: Entity,
    }
    #[derive(Resource)]
    struct Awake;

    let ring = |bell: On<Bell>, mut heard: Local<u32>, mut commands: Commands| -> Result {
        *heard += 1;
        say!("bell {} is number {}", bell.0, *heard);
        match bell.0 {
            0 => commands.entity(bell.observer()).despawn(),
            3 => return Err("cracked".into()),
            _ => commands.trigger(Bell(bell.0 - 1)),
        }
        Ok(())
    };
    app.add_observer(ring.run_if(resource_exists::<Awake>));
    let world = app.world_mut();
    world.trigger(Bell(9));
    world.insert_resource(Awake);
    for bell in [4, 2, 2] {
        world.trigger(Bell(bell));
        say!("triggered");
        world.flush();
    }

    let doors = [0, 1].map(|id| world.spawn(Id(id)).id());
    let watcher =
        world.spawn(Observer::new(|_: On<Knock>, _: Res<Awake>| say!("knock")).with_entities(doors)).id();
    for entity in doors {
        world.trigger(Knock { entity });
        world.remove_resource::<Awake>();
        world.despawn(entity);
        say!("{}", world.get_entity(watcher).is_ok());
    }
}
