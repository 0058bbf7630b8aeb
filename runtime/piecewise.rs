//! Parts of [`Library`] for a backend that stores each component by itself, and so loses nothing by
//! taking an entity's one at a time.

#![allow(dead_code, reason = "not every backend does")]

use std::any::TypeId;

use rustc_hash::FxHashMap;

use crate::{
    Entity,
    backend::{Layout, Library},
    backends::NativeComponent,
    bundle::{Parts, ValueVisitor},
};

pub(crate) fn insert_all<B: Library, N: Parts>(world: &mut B::NativeWorld, entity: Entity, bundle: N) {
    struct InsertEach<'w, B: Library>(&'w mut B::NativeWorld, Entity);

    impl<B: Library> ValueVisitor for InsertEach<'_, B> {
        #[inline]
        fn visit<T: NativeComponent>(&mut self, value: T) {
            B::insert(self.0, self.1, value);
        }
    }

    bundle.for_each_value(&mut InsertEach::<B>(world, entity));
}

/// [`Library::Column`]: it inserts its values, one for each of the entities.
pub type Column<World> = Box<dyn FnOnce(&mut World, &[Entity])>;

pub(crate) fn column<B: Library, T: NativeComponent>(values: Vec<T>) -> Column<B::NativeWorld> {
    Box::new(|world, entities| {
        entities.iter().zip(values).for_each(|(entity, value)| _ = B::insert(world, *entity, value))
    })
}

/// Says whether an entity has a component of one type.
pub(crate) type Membership<'w> = (Option<TypeId>, Box<dyn Fn(Entity) -> bool + 'w>);

pub(crate) fn layouts(entities: impl Iterator<Item = Entity>, storages: &[Membership<'_>]) -> Vec<Layout> {
    let (mut layouts, mut places, mut types) = (Vec::<Layout>::new(), FxHashMap::default(), Vec::new());
    for entity in entities {
        types.clear();
        types.extend(storages.iter().filter(|(_, has)| has(entity)).map(|(id, _)| *id));
        let place = places.get(&types).copied().unwrap_or_else(|| {
            places.insert(types.clone(), layouts.len());
            layouts.push(Layout { types: types.clone(), entities: Vec::new() });
            layouts.len() - 1
        });
        layouts[place].entities.push(entity);
    }
    layouts
}
