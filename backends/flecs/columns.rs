//! Entities whose component types are known only at run time.

use std::{ptr, slice, vec};

use flecs_ecs::sys;
use rustc_hash::FxHashMap;

use super::{
    entities::{Live, handle},
    store,
    world::Raw,
};
use crate::{Entity, backend::Layout, backends::NativeComponent};

pub trait Column {
    fn id(&self, world: Raw<'_>) -> u64;

    /// # Safety
    ///
    /// As [`store::write_value`].
    unsafe fn write_next(&mut self, world: Raw<'_>, entity: u64, component: u64);
}

impl<T: NativeComponent> Column for vec::IntoIter<T> {
    fn id(&self, world: Raw<'_>) -> u64 {
        world.id::<T>()
    }

    unsafe fn write_next(&mut self, world: Raw<'_>, id: u64, component: u64) {
        // SAFETY: passed on to the caller.
        unsafe { store::write_value(Live { world, id }, component, self.next().expect("a value per entity")) }
    }
}

/// flecs's bulk path refuses entities that are alive, as reserved ones are.
pub(super) fn spawn(world: Raw<'_>, entities: &[Entity], mut columns: Vec<Box<dyn Column>>) {
    let ids: Vec<_> = columns.iter().map(|column| column.id(world)).collect();
    let Some(table) = store::table_of(world, &ids) else { return };
    for id in entities.iter().map(|entity| entity.0.get()) {
        // SAFETY: the entity is reserved and so empty, and each new column is written at once. What
        // `OnSet` observers do waits until then.
        unsafe {
            let added = sys::ecs_table_get_type(table.as_ptr());
            sys::ecs_commit(world.ptr, id, ptr::null_mut(), table.as_ptr(), added, ptr::null());
            sys::ecs_defer_begin(world.ptr);
            columns
                .iter_mut()
                .zip(&ids)
                .for_each(|(column, component)| column.write_next(world, id, *component));
            sys::ecs_defer_end(world.ptr);
        }
    }
}

pub(super) fn layouts(world: Raw<'_>) -> Vec<Layout> {
    let (mut layouts, mut places, types) = (Vec::new(), FxHashMap::default(), world.types_by_id());
    for entity in world.alive().iter().map(|id| handle(*id)).filter(|entity| world.user(*entity).is_some()) {
        let table = world.record(entity).expect("it is alive").table;
        let place = *places.entry(table).or_insert_with(|| {
            // SAFETY: the table is a live entity's, and its type has `count` ids.
            let ids = unsafe {
                let sys::ecs_type_t { array, count } = *sys::ecs_table_get_type(table);
                if count == 0 { &[] } else { slice::from_raw_parts(array, count as usize) }
            };
            layouts.push(Layout {
                types: ids.iter().map(|id| types.get(id).copied()).collect(),
                entities: Vec::new(),
            });
            layouts.len() - 1
        });
        layouts[place].entities.push(entity);
    }
    layouts
}
