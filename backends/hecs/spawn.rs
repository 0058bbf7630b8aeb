//! Spawns many entities as a column batch, and one as a row, for which a batch costs too much.

use std::{any::TypeId, array, vec::Drain};

use hecs::{ColumnBatch, ColumnBatchType, DynamicBundle, TypeInfo, World};

use crate::{
    backend::{MAX_TERMS, Values, spawn_in_pieces},
    backends::{NativeBundle, archetypes::to_native},
    types::Entity,
};

/// Below this many, hecs's own `spawn_batch` is the faster.
const FEWEST_FOR_COLUMNS: usize = 64;

/// # Safety
///
/// The columns must differ in type, and each must have `len` values, which the caller gives up.
pub(super) unsafe fn column_batch(len: usize, columns: &[Values<World>]) -> ColumnBatch {
    let mut types = ColumnBatchType::new();
    columns.iter().for_each(|column| _ = types.add_dynamic((column.filler().info)()));
    let batch = types.into_batch(len.try_into().expect("hecs counts entities in a u32"));
    // SAFETY: as the caller promises.
    columns.iter().for_each(|column| unsafe { (column.filler().pour)(&batch, column.first, len) });
    batch.build().expect("a value per entity in each column")
}

pub(super) fn batch<N: NativeBundle>(world: &mut World, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
    spawn_in_pieces(bundles, |piece, entities| match piece.len() {
        ..FEWEST_FOR_COLUMNS => entities.extend(world.spawn_batch(piece).map(Entity::from)),
        _ => entities.extend(world.spawn_column_batch(N::into_columns(piece)).map(Entity::from)),
    })
}

/// A bundle whose columns can be written side by side.
pub trait Bundle: hecs::Bundle + Sized {
    fn into_columns(bundles: Drain<'_, Self>) -> ColumnBatch;
}

macro_rules! impl_bundle {
    ($($type:ident $value:ident,)*) => {
        #[allow(non_snake_case)]
        impl<$($type: hecs::Component),*> Bundle for ($($type,)*) {
            fn into_columns(bundles: Drain<'_, Self>) -> ColumnBatch {
                let mut types = ColumnBatchType::new();
                types.add_bundle::<Self>();
                let batch = types.into_batch(bundles.len() as u32);
                {
                    $(let mut $type = batch.writer::<$type>().expect("a declared type");)*
                    for ($($value,)*) in bundles {
                        $(_ = $type.push($value);)*
                    }
                }
                batch.build().expect("a value per entity in each column")
            }
        }
    };
}

for_tuples_to_15!(impl_bundle);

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
