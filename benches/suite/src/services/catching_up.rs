//! What polyecs does on getting a world back from its host. The time is linear if ten times the entities take about ten
//! times as long.

use polyecs::{Serial, messages::Despawned, prelude::*};

use super::{Form, subject};
use crate::subject::Subject;

#[derive(Component)]
struct Body;

/// Has the host despawn an entity and spawn an empty one.
type Edit<B> = fn(&mut World<B>, Entity) -> Entity;

#[derive(Clone, Copy)]
enum Duty {
    Serials,
    /// Each tenth entity is the parent of the next nine.
    Parents,
    Observers,
}

fn catching_up<B: Backend>(duty: Duty, len: usize, edit: Edit<B>) -> Box<dyn Subject> {
    let mut world = World::<B>::new();
    if let Duty::Serials = duty {
        world.enable_serials().expect("it is empty");
    }
    for family in
        world.spawn_batch((0..len).map(|_| Body)).chunks(10).filter(|_| matches!(duty, Duty::Parents))
    {
        family[1..]
            .iter()
            .for_each(|child| world.insert(*child, ChildOf::new(family[0])).expect("both are alive"));
    }
    let mut despawns = matches!(duty, Duty::Observers).then(|| world.subscribe(Despawned::pattern()));
    let mut latest = world.spawn(());
    let step = move |(world, done): &mut (World<B>, u64)| {
        let child = matches!(duty, Duty::Parents).then(|| world.spawn(ChildOf::new(latest)));
        latest = edit(world, latest);
        world.catch_up().expect("there is no cycle");
        *done += u64::from(match duty {
            Duty::Serials => world.get::<Serial>(latest).is_some(),
            Duty::Parents => child.is_some_and(|child| !world.contains(child)),
            Duty::Observers => despawns.as_mut().is_some_and(|despawns| despawns.read().count() == 1),
        });
    };
    subject((world, 0), step, |(_, done), runs| *done == runs)
}

#[allow(dead_code, reason = "a reference design has no host")]
fn on<B: Backend>(edit: Edit<B>) -> Vec<Form> {
    let duties = [("serials", Duty::Serials), ("parents", Duty::Parents), ("observers", Duty::Observers)];
    let sizes = [(10_000, (&[][..], None)), (100_000, (&["10000"][..], Some(20.0)))];
    let forms = |(name, duty)| {
        let case = &*format!("catch_up_{name}/{}", B::NAME).leak();
        sizes.map(|(len, against)| Form {
            case,
            name: len.to_string(),
            against,
            make: Box::new(move || catching_up(duty, len, edit)),
        })
    };
    duties.into_iter().flat_map(forms).collect()
}

#[allow(dead_code, reason = "a reference design has no host")]
fn native<Handle: TryFrom<Entity, Error = polyecs::Error>>(entity: Entity) -> Handle {
    entity.try_into().expect("it is this library's")
}

pub fn forms() -> Vec<Form> {
    let all: Vec<Vec<Form>> = vec![
        #[cfg(feature = "hecs")]
        on::<Hecs>(|world, old| {
            world.native_mut().despawn(native(old)).expect("it is alive");
            world.native_mut().spawn(()).into()
        }),
        #[cfg(feature = "bevy")]
        on::<Bevy>(|world, old| {
            world.native_mut().despawn(native(old));
            world.native_mut().clear_trackers();
            world.native_mut().spawn_empty().id().into()
        }),
        #[cfg(feature = "flecs")]
        on::<Flecs>(|world, old| {
            // SAFETY: no other handle to the world is kept, and it is left as it was.
            let world = unsafe { world.native_mut() };
            world.entity_from_id(old.to_bits()).destruct();
            polyecs::native::flecs_ecs::core::Entity::from(world.entity()).try_into().expect("it is not null")
        }),
        #[cfg(feature = "legion")]
        on::<Legion>(|world, old| {
            world.native_mut().remove(native(old));
            world.native_mut().push(()).into()
        }),
        #[cfg(feature = "shipyard")]
        on::<Shipyard>(|world, old| {
            world.native_mut().delete_entity(native(old));
            world.native_mut().add_entity(()).into()
        }),
        #[cfg(feature = "specs")]
        on::<Specs>(|world, old| {
            use polyecs::native::specs::{Builder, WorldExt};
            world.native_mut().delete_entity(native(old)).expect("it is alive");
            world.native_mut().create_entity().build().into()
        }),
    ];
    all.into_iter().flatten().collect()
}
