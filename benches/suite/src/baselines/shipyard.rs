use polyecs::{
    Shipyard,
    native::shipyard::{AllStoragesViewMut, EntityId, Get, IntoIter, View, ViewMut, World},
};

use super::{Baselines, Forms, form, handles};
use crate::{
    cases::{Case, MANY},
    components::*,
    subject::IDIOMATIC,
    systems::collect,
};

macro_rules! view {
    (mut $type:ty) => { ViewMut<$type> };
    (ref $type:ty) => { View<$type> };
}

macro_rules! loops {
    (|$($name:ident: $mode:tt $type:ty),*| $body:expr) => {
        vec![
            form(IDIOMATIC, move |_, _| move |world: &mut World| world.run(|$(mut $name: view!($mode $type)),*| {
                for ($($name),*) in ($(lend!($mode $name)),*).iter() {
                    $body;
                }
            })),
            form("for_each", move |_, _| move |world: &mut World| {
                $(let mut $name = world.borrow::<view!($mode $type)>().unwrap();)*
                ($(lend!($mode $name)),*).iter().for_each(|($($name),*)| $body)
            }),
        ]
    };
}

impl Baselines for Shipyard {
    type Native = World;

    fn native(world: &mut polyecs::World<Self>) -> &mut World {
        world.native_mut()
    }

    #[allow(
        unused_mut,
        unused_parens,
        reason = "one macro writes the loops for one view or two, of either kind"
    )]
    fn forms(case: Case) -> Forms<World> {
        match case {
            Case::Spawn => vec![form(IDIOMATIC, |_, _| {
                |world: &mut World| (0..MANY).for_each(|_| _ = world.add_entity(body()))
            })],
            Case::SpawnBatch => vec![form(IDIOMATIC, |_, _| {
                |world: &mut World| _ = world.bulk_add_entity((0..MANY).map(|_| body()))
            })],
            Case::Despawn => vec![form(IDIOMATIC, |_, entities| {
                let entities = handles::<EntityId>(entities);
                move |world: &mut World| {
                    entities.iter().for_each(|entity| assert!(world.delete_entity(*entity)))
                }
            })],
            Case::AddRemove => vec![form(IDIOMATIC, |_, entities| {
                let entities = handles::<EntityId>(entities);
                move |world: &mut World| {
                    entities.iter().for_each(|entity| world.add_component(*entity, Extra(0.0)));
                    entities[1..].iter().for_each(|entity| _ = world.remove::<(Extra,)>(*entity));
                }
            })],
            Case::Lookup => vec![form(IDIOMATIC, |_, _| {
                |world: &mut World| {
                    world.run(|mut seekers: ViewMut<Seeker>, prizes: View<Prize>| {
                        (&mut seekers).iter().for_each(|seeker| {
                            collect(
                                seeker,
                                EntityId::try_from(seeker.target)
                                    .ok()
                                    .and_then(|target| prizes.get(target).ok()),
                            )
                        })
                    })
                }
            })],
            // shipyard has no commands. Its users note what to do, or change the sets that the loop is not on.
            Case::CommandsRenew => vec![form(IDIOMATIC, |_, _| {
                let mut noted = Vec::new();
                move |world: &mut World| {
                    world.run(|mut all: AllStoragesViewMut| {
                        all.run(|counters: View<Counter>| {
                            noted.extend(counters.iter().with_id().map(|(id, counter)| (id, counter.0)))
                        });
                        for (entity, count) in noted.drain(..) {
                            all.delete_entity(entity);
                            all.add_entity(Counter(count + 1.0));
                        }
                    })
                }
            })],
            Case::CommandsAddRemove => vec![form(IDIOMATIC, |_, _| {
                use polyecs::native::shipyard::{AddComponent, Remove};
                |world: &mut World| {
                    world.run(|mut counters: ViewMut<Counter>, mut extras: ViewMut<Extra>| {
                        for (entity, counter) in counters.iter().with_id() {
                            extras.add_component_unchecked(entity, Extra(counter.0 + 1.0));
                        }
                        for (entity, counter) in (&mut counters).iter().with_id() {
                            counter.0 = extras.remove(entity).unwrap().0;
                        }
                    })
                }
            })],
            _ => iteration_forms!(case),
        }
    }
}
