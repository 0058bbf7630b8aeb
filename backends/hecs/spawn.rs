//! One entity from types that are known only at run time, for which a column batch costs too much.

use std::{any::TypeId, array};

use hecs::{DynamicBundle, TypeInfo, World};

use crate::{
    backend::{MAX_TERMS, Values},
    backends::archetypes::to_native,
    types::Entity,
};

/// Values that are given up, in the order that hecs wants their types in.
struct Row<'a>(&'a [(TypeInfo, *mut u8)]);

// SAFETY: the types are distinct and sorted, and each pointer is to a value of its type.
unsafe impl DynamicBundle for Row<'_> {
    fn with_ids<T>(&self, visit: impl FnOnce(&[TypeId]) -> T) -> T {
        let ids: [_; MAX_TERMS] =
            array::from_fn(|place| self.0.get(place).map_or(TypeId::of::<()>(), |(ty, _)| ty.id()));
        visit(&ids[..self.0.len()])
    }

    fn type_info(&self) -> Vec<TypeInfo> {
        self.0.iter().map(|(ty, _)| *ty).collect()
    }

    unsafe fn put(self, mut take: impl FnMut(*mut u8, TypeInfo)) {
        self.0.iter().for_each(|(ty, value)| take(*value, *ty));
    }
}

/// # Safety
///
/// As `Store::fill`, for up to `MAX_TERMS` columns.
pub(super) unsafe fn fill_one(world: &mut World, entity: Entity, columns: &[Values<World>]) {
    let row = &mut [(TypeInfo::of::<()>(), std::ptr::null_mut()); MAX_TERMS][..columns.len()];
    row.iter_mut()
        .zip(columns)
        .for_each(|(part, column)| *part = ((column.filler().info)(), column.first.as_ptr()));
    row.sort_unstable_by_key(|(ty, _)| *ty);
    if to_native(entity).is_none_or(|entity| world.insert(entity, Row(row)).is_err()) {
        // SAFETY: hecs has not taken the values, which the caller gives up.
        columns.iter().for_each(|column| unsafe { column.discard() });
    }
}
