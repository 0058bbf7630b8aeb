//! A bundle of four goes into each of 1,000 entities and out again, beside the library's own calls.

use polyecs::prelude::*;

use super::{Form, subject};
use crate::subject::Subject;

const ENTITIES: usize = 1000;
const NATIVE: &str = "native";

#[derive(Component)]
struct Part<const NUMBER: usize>(#[allow(dead_code, reason = "it is only moved")] [f32; 3]);

type Four = (Part<1>, Part<2>, Part<3>, Part<4>);

fn four() -> Four {
    (Part([1.0; 3]), Part([2.0; 3]), Part([3.0; 3]), Part([4.0; 3]))
}

/// `has` is asked only of the last entity, after each half of a run.
fn cycling<W: 'static, E: Copy + 'static>(
    mut world: W,
    spawn: impl Fn(&mut W) -> E,
    insert: impl Fn(&mut W, E) + 'static,
    remove: impl Fn(&mut W, E) + 'static,
    has: fn(&W, E) -> bool,
) -> Box<dyn Subject> {
    let entities: Vec<_> = (0..ENTITIES).map(|_| spawn(&mut world)).collect();
    let step = move |(world, cycles): &mut (W, u64)| {
        entities.iter().for_each(|entity| insert(world, *entity));
        let was_there = has(world, entities[ENTITIES - 1]);
        entities.iter().for_each(|entity| remove(world, *entity));
        *cycles += u64::from(was_there && !has(world, entities[ENTITIES - 1]));
    };
    subject((world, 0), step, |(_, cycles), runs| *cycles == runs)
}

#[allow(dead_code, reason = "only two libraries have such calls")]
fn pair<B: Backend>(native: fn() -> Box<dyn Subject>) -> [Form; 2] {
    let ours = || {
        cycling(
            World::<B>::new(),
            |world| world.spawn(Part::<0>([0.0; 3])),
            |world, entity| world.insert(entity, four()).expect("it is alive"),
            |world, entity| world.remove::<Four>(entity).expect("it is alive"),
            |world, entity| world.get::<Part<4>>(entity).is_some(),
        )
    };
    let case = format!("bundle/{}", B::NAME).leak();
    [
        Form { case, name: NATIVE.to_owned(), against: (&[], None), make: Box::new(native) },
        Form { case, name: "polyecs".to_owned(), against: (&[NATIVE], Some(1.25)), make: Box::new(ours) },
    ]
}

pub fn forms() -> Vec<Form> {
    let pairs: Vec<[Form; 2]> = vec![
        #[cfg(feature = "hecs")]
        pair::<Hecs>(|| {
            cycling(
                polyecs::native::hecs::World::new(),
                |world| world.spawn((Part::<0>([0.0; 3]),)),
                |world, entity| world.insert(entity, four()).expect("it is alive"),
                |world, entity| _ = world.remove::<Four>(entity).expect("it has them"),
                |world, entity| world.satisfies::<&Part<4>>(entity),
            )
        }),
        #[cfg(feature = "bevy")]
        pair::<Bevy>(|| {
            cycling(
                polyecs::native::bevy_ecs::world::World::new(),
                |world| world.spawn(Part::<0>([0.0; 3])).id(),
                |world, entity| {
                    // bevy logs each removal until this is called, as polyecs does every so often.
                    if entity.index_u32().is_multiple_of(256) {
                        world.clear_trackers();
                    }
                    world.entity_mut(entity).insert(four());
                },
                |world, entity| _ = world.entity_mut(entity).remove::<Four>(),
                |world, entity| world.get::<Part<4>>(entity).is_some(),
            )
        }),
    ];
    pairs.into_iter().flatten().collect()
}
