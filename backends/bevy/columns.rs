//! Entities whose component types are known only at run time.

use std::ptr::NonNull;

use bevy_ecs::{
    component::{ComponentId, IS_RESOURCE},
    ptr::OwningPtr,
    world::World,
};

use super::native::to_native;
use crate::{Entity, backend::Layout, backends::NativeComponent};

pub trait Column {
    fn register(&self, world: &mut World) -> ComponentId;
    /// Forgets the values, and gives the first with the size of each. They stay where they are.
    fn give_away(&mut self, len: usize) -> (NonNull<u8>, usize);
}

impl<T: NativeComponent> Column for Vec<T> {
    fn register(&self, world: &mut World) -> ComponentId {
        world.register_component::<T>()
    }

    fn give_away(&mut self, len: usize) -> (NonNull<u8>, usize) {
        assert_eq!(self.len(), len);
        // SAFETY: shortening is sound, and a vector's pointer is never null.
        unsafe {
            self.set_len(0);
            (NonNull::new_unchecked(self.as_mut_ptr()).cast(), size_of::<T>())
        }
    }
}

pub(super) fn spawn(world: &mut World, entities: &[Entity], mut columns: Vec<Box<dyn Column>>) {
    let ids: Vec<_> = columns.iter().map(|column| column.register(world)).collect();
    let starts: Vec<_> = columns.iter_mut().map(|column| column.give_away(entities.len())).collect();
    for (row, entity) in entities.iter().enumerate() {
        let spawned = to_native(*entity).and_then(|entity| world.spawn_empty_at(entity).ok());
        // SAFETY: each column has this row, of the type of its id, and nothing else will drop it.
        unsafe {
            let values = starts.iter().map(|(first, size)| OwningPtr::new(first.add(row * size)));
            spawned.expect("a reserved entity").insert_by_ids(&ids, values);
        }
    }
}

pub(super) fn layouts(world: &World) -> Vec<Layout> {
    let type_of = |id: &ComponentId| world.components().get_info(*id)?.type_id();
    let of_users = world.archetypes().iter().filter(|archetype| !archetype.contains(IS_RESOURCE));
    let layouts = of_users.map(|archetype| Layout {
        types: archetype.components().iter().map(type_of).collect(),
        entities: archetype.entities().iter().map(|entity| entity.id().into()).collect(),
    });
    layouts.collect()
}
