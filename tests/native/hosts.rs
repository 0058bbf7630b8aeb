//! A plugin in a world that stays its host's, on each library.

use std::panic::{self, AssertUnwindSafe};

use polyecs::{
    Error, Removals, Resources, Serial,
    messages::{Despawned, Removed, Spawned},
    prelude::*,
};

use crate::{Count, Doomed, Step};

/// A program that owns its world, and edits it natively.
trait Host: Sized {
    type B: Backend;

    fn new() -> Self;
    fn borrow<T>(&mut self, scope: impl FnOnce(&mut World<Self::B>) -> T) -> T;
    fn spawn(&mut self, count: u32) -> Entity;
    fn attach(&mut self, child: Entity, parent: Entity);
    fn strip(&mut self, entity: Entity);
    fn despawn(&mut self, entity: Entity);
    fn round_trip(world: World<Self::B>) -> World<Self::B>;

    fn run(&mut self, schedule: &mut Schedule<Self::B>) -> Result<(), Error> {
        self.borrow(|world| schedule.run(world))
    }
}

macro_rules! hosts {
    ($($feature:literal $module:ident $backend:ident $native:ty {
        borrow: |$world:ident, $resources:ident, $scope:ident| $borrow:expr,
        spawn: |$count:ident| $spawn:expr,
        attach: |$entity:ident, $link:ident| $attach:expr,
        strip: $strip:expr,
        despawn: $despawn:expr,
    })*) => {$(
        #[cfg(feature = $feature)]
        #[allow(unused_unsafe, clippy::undocumented_unsafe_blocks, clippy::useless_conversion, clippy::unnecessary_fallible_conversions)]
        mod $module {
            use super::*;

            struct Program($native, Resources);

            // For flecs: no other handle to the world is kept, and it is left as it was.
            impl Host for Program {
                type B = $backend;

                fn new() -> Self {
                    let mut world = World::<$backend>::new();
                    // specs needs its storages registered.
                    let parent = world.spawn(Count(0));
                    world.spawn(ChildOf::new(parent));
                    world.clear();
                    Self(world.into_native(), Resources::new())
                }

                fn borrow<T>(&mut self, $scope: impl FnOnce(&mut World<$backend>) -> T) -> T {
                    let Self($world, $resources) = self;
                    unsafe { $borrow }
                }

                fn spawn(&mut self, count: u32) -> Entity {
                    let ($world, $count) = (&mut self.0, Count(count));
                    $spawn.try_into().unwrap()
                }

                fn attach(&mut self, child: Entity, parent: Entity) {
                    let ($world, $entity, $link) = (&mut self.0, child.try_into().unwrap(), ChildOf::new(parent));
                    _ = $attach;
                }

                fn strip(&mut self, entity: Entity) {
                    let ($world, $entity) = (&mut self.0, entity.try_into().unwrap());
                    _ = $strip;
                }

                fn despawn(&mut self, entity: Entity) {
                    let ($world, $entity) = (&mut self.0, entity.try_into().unwrap());
                    _ = $despawn;
                }

                fn round_trip(world: World<$backend>) -> World<$backend> {
                    unsafe { World::<$backend>::from_native(world.into_native()) }
                }
            }

            hosts!(@ the_hosts_edits_are_heard, a_native_child_of_takes_effect, newcomers_get_serials,
                serials_outlive_a_round_trip, a_new_post_loses_no_message, the_host_keeps_its_world);
        }
    )*};
    (@ $($case:ident),*) => {$(
        #[test]
        fn $case() {
            super::$case::<Program>();
        }
    )*};
}

#[cfg(feature = "specs")]
use polyecs::native::specs::{Builder, WorldExt};

hosts! {
    "hecs" on_hecs Hecs polyecs::native::hecs::World {
        borrow: |world, resources, scope| World::<Hecs>::borrow(world, resources, scope),
        spawn: |count| world.spawn((count,)),
        attach: |entity, link| world.insert_one(entity, link),
        strip: world.remove_one::<Count>(entity),
        despawn: world.despawn(entity),
    }
    "bevy" on_bevy Bevy polyecs::native::bevy_ecs::world::World {
        borrow: |world, _resources, scope| World::<Bevy>::borrow(world, scope),
        spawn: |count| world.spawn(count).id(),
        attach: |entity, link| world.entity_mut(std::convert::identity::<polyecs::native::bevy_ecs::entity::Entity>(entity)).insert(link),
        strip: world.entity_mut(std::convert::identity::<polyecs::native::bevy_ecs::entity::Entity>(entity)).remove::<Count>(),
        despawn: world.despawn(entity),
    }
    "flecs" on_flecs Flecs polyecs::native::flecs_ecs::core::World {
        borrow: |world, resources, scope| World::<Flecs>::borrow(world, resources, scope),
        spawn: |count| polyecs::native::flecs_ecs::core::Entity::from(world.entity().set(count)),
        attach: |entity, link| view(world, entity).set(link),
        strip: view(world, entity).remove(polyecs::native::flecs_ecs::core::id::<Count>()),
        despawn: view(world, entity).destruct(),
    }
    "legion" on_legion Legion polyecs::native::legion::World {
        borrow: |world, resources, scope| World::<Legion>::borrow(world, resources, scope),
        spawn: |count| world.push((count,)),
        attach: |entity, link| world.entry(entity).map(|mut entry| entry.add_component(link)),
        strip: world.entry(entity).map(|mut entry| entry.remove_component::<Count>()),
        despawn: world.remove(entity),
    }
    "shipyard" on_shipyard Shipyard polyecs::native::shipyard::World {
        borrow: |world, resources, scope| World::<Shipyard>::borrow(world, resources, scope),
        spawn: |count| world.add_entity(count),
        attach: |entity, link| world.add_component(entity, link),
        strip: world.remove::<Count>(entity),
        despawn: world.delete_entity(entity),
    }
    "specs" on_specs Specs polyecs::native::specs::World {
        borrow: |world, resources, scope| World::<Specs>::borrow(world, resources, scope),
        spawn: |count| world.create_entity().with(count).build(),
        attach: |entity, link| world.write_storage().insert(entity, link),
        strip: world.write_storage::<Count>().remove(entity),
        despawn: world.delete_entity(entity),
    }
}

#[cfg(feature = "flecs")]
fn view(
    world: &polyecs::native::flecs_ecs::core::World,
    entity: polyecs::native::flecs_ecs::core::Entity,
) -> polyecs::native::flecs_ecs::core::EntityView<'_> {
    world.entity_from_id(entity)
}

#[derive(Resource, Default)]
struct Heard(Vec<u32>);

fn heard<H: Host>(host: &mut H) -> Vec<u32> {
    host.borrow(|world| std::mem::take(&mut world.resource_mut::<Heard>().unwrap().0))
}

fn set_up<H: Host>() -> (H, Schedule<H::B>) {
    let mut host = H::new();
    host.borrow(|world| world.insert_resource(Heard::default()));
    (host, Schedule::new())
}

#[system]
fn free(#[removed] gone: &mut Removals<Count>, #[resource] heard: &mut Heard) {
    heard.0.extend(gone.read().map(|(_, count)| count.0));
    heard.0.sort_unstable();
}

fn the_hosts_edits_are_heard<H: Host>() {
    let (mut host, mut schedule) = set_up::<H>();
    let [first, second, third] = [1, 2, 3].map(|count| host.spawn(count));
    host.run(schedule.add(FreeSystem)).unwrap();
    let (mut removed, mut despawned, mut spawned) = host.borrow(|world| {
        let removed = world.subscribe(Removed::<Count>::pattern());
        (removed, world.subscribe(Despawned::pattern()), world.subscribe(Spawned::pattern()))
    });
    host.despawn(first);
    host.strip(second);
    let new = host.spawn(4);
    (0..2).for_each(|_| host.run(&mut schedule).unwrap());

    assert_eq!(heard(&mut host), [1, 2]);
    let removed: Vec<_> = removed.read().map(|notice| notice.entity).collect();
    assert!(removed == [first, second] || removed == [second, first], "{removed:?} beside {third:?}");
    assert!(despawned.read().map(|notice| notice.entity).eq([first]));
    assert!(spawned.read().map(|notice| notice.entity).eq([new]));
}

fn a_native_child_of_takes_effect<H: Host>() {
    let (mut host, mut schedule) = set_up::<H>();
    let [car, truck, wheel, nut, seat] = [0, 1, 2, 3, 4].map(|count| host.spawn(count));
    let children =
        |host: &mut H, parent| host.borrow(|world| world.get::<Children>(parent).map(|list| list.to_vec()));
    [(wheel, car), (nut, wheel), (seat, truck)]
        .into_iter()
        .for_each(|(child, parent)| host.attach(child, parent));
    assert_eq!(children(&mut host, car), Some(vec![wheel]));

    host.attach(wheel, truck);
    assert_eq!([car, truck].map(|parent| children(&mut host, parent)), [None, Some(vec![seat, wheel])]);
    host.despawn(seat);
    assert_eq!(children(&mut host, truck), Some(vec![wheel]));

    host.attach(truck, nut);
    assert_eq!(children(&mut host, nut), None);
    assert!(matches!(host.run(&mut schedule), Err(Error::Cycle { child, .. }) if child == truck));
    assert_eq!(host.run(&mut schedule), Ok(()));

    host.despawn(truck);
    assert_eq!(host.borrow(|world| world.entities()), [car]);

    // The last list goes with the last child, although no `ChildOf` is left to show that there was one.
    let door = host.borrow(|world| world.spawn(ChildOf::new(car)));
    host.despawn(door);
    assert_eq!(children(&mut host, car), None);
}

#[system(ordered)]
fn line_up(count: &Count, #[resource] heard: &mut Heard) {
    heard.0.push(count.0);
}

fn newcomers_get_serials<H: Host>() {
    let (mut host, mut schedule) = set_up::<H>();
    let first = [1, 2, 3].map(|count| host.spawn(count));
    let error = host.run(schedule.add(LineUpSystem)).unwrap_err();
    assert!(error.to_string().contains("World::borrow"), "{error}");
    let numbered = host.borrow(|world| {
        let entities = world.entities();
        world.enable_serials().map(|()| entities == world.entities())
    });
    assert_eq!(numbered, Ok(true));
    host.run(&mut schedule).unwrap();
    let mut expected = heard(&mut host);

    host.despawn(first[0]);
    host.spawn(4);
    schedule.add_exclusive(|world: &mut World<H::B>| _ = world.spawn(Count(5)));
    host.run(&mut schedule).unwrap();
    heard(&mut host);
    host.spawn(6);
    host.run(&mut schedule).unwrap();
    expected.retain(|count| *count != 1);
    assert_eq!(heard(&mut host), [&expected[..], &[4, 5, 6]].concat());
}

fn serials_outlive_a_round_trip<H: Host>() {
    let mut world = World::<H::B>::new();
    world.enable_serials().unwrap();
    let [_, last] = [(); 2].map(|()| world.spawn(()));
    world.despawn(last).unwrap();
    let mut world = H::round_trip(world);
    let later = world.spawn(());
    assert_eq!((world.get::<Serial>(later).map(|serial| serial.get()), world.len()), (Some(2), 2));
}

#[derive(Message, Clone, Debug)]
struct Contact;

#[system]
fn insert_post(commands: &mut Commands) {
    commands.insert_resource(Post::new());
}

#[system]
fn overwrite_post(#[resource] post: &mut Post) {
    *post = Post::new();
}

#[system]
fn touch(#[resource] post: &Post) {
    post.publish(Contact);
}

#[system]
fn listen(#[subscribe] contacts: &mut Mailbox<Contact>, #[resource] heard: &mut Heard) {
    heard.0.push(contacts.read().count() as u32);
}

fn a_new_post_loses_no_message<H: Host>() {
    let (mut host, mut schedule) = set_up::<H>();
    schedule.add((
        TouchSystem,
        InsertPostSystem,
        TouchSystem,
        OverwritePostSystem,
        TouchSystem,
        ListenSystem,
    ));
    (0..2).for_each(|_| host.run(&mut schedule).unwrap());
    assert_eq!(heard(&mut host), [3, 3]);
}

fn the_host_keeps_its_world<H: Host>() {
    let (mut host, _) = set_up::<H>();
    let entity = host.spawn(1);
    let scope = |world: &mut World<H::B>| {
        world.insert_resource(Step(2));
        world.insert(entity, Doomed).unwrap();
        panic!("on purpose")
    };
    assert!(panic::catch_unwind(AssertUnwindSafe(|| host.borrow(scope))).is_err());
    assert!(host.borrow(|world| world.resource::<Step>().is_ok() && world.get::<Doomed>(entity).is_some()));

    // One that is put in its place is the host's from then on, and the old one is whoever's has taken it.
    let old = host.borrow(std::mem::take);
    // specs needs its storage registered again.
    host.borrow(|world| (world.spawn(Count(0)), world.clear()));
    host.spawn(7);
    assert_eq!(
        host.borrow(|world| (crate::counts(world), world.resource::<Step>().is_ok())),
        (vec![7], false)
    );
    assert_eq!(crate::counts(&old), [1]);
}
