//! Spawns many entities as a column batch, and one as a row, for which a batch costs too much.

use std::{any::TypeId, mem, ptr};

use hecs::{ColumnBatch, ColumnBatchBuilder, ColumnBatchType, DynamicBundle, TypeInfo, World};

use crate::{
    backend::{MAX_TERMS, Values, spawn_in_pieces},
    backends::{NativeBundle, archetypes::to_native},
    types::Entity,
};

/// So many columns of a single entity fit on the stack: those of a tuple, and a serial.
const USUAL_ROW: usize = MAX_TERMS + 1;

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
    built(batch)
}

pub(super) fn batch<N: NativeBundle>(world: &mut World, mut bundles: impl Iterator<Item = N>) -> Vec<Entity> {
    let promised = bundles.size_hint().0;
    let is_direct = const { !mem::needs_drop::<N>() } && promised >= FEWEST_FOR_COLUMNS;
    let mut entities = if is_direct { as_promised(world, promised, &mut bundles) } else { Vec::new() };
    spawn_in_pieces(bundles, &mut entities, |piece, entities| match piece.len() {
        0 => {}
        1..FEWEST_FOR_COLUMNS => entities.extend(world.spawn_batch(piece).map(Entity::from)),
        len => {
            let batch = builder::<N>(len);
            N::write(&batch, piece);
            spawn_columns(world, built(batch), entities);
        }
    });
    entities
}

/// Writes up to `len` bundles straight into columns of that length. They must need no drop.
///
/// hecs takes only full columns, and gives nothing back from others. So if the bundles end early, as after a panic, the
/// gap is filled with copies of one, which are despawned before anyone sees them.
fn as_promised<N: NativeBundle>(
    world: &mut World,
    len: usize,
    mut bundles: impl Iterator<Item = N>,
) -> Vec<Entity> {
    assert!(!mem::needs_drop::<N>());
    let Some(mut last) = bundles.next() else { return Vec::new() };
    let batch = builder::<N>(len);
    let before = N::write(&batch, bundles.take(len - 1).map(|next| mem::replace(&mut last, next)));
    if before < len - 1 {
        // SAFETY: nothing reads or drops the copies. The original moves after them, so what it borrows stays its own.
        N::write(&batch, (before..len - 1).map(|_| unsafe { ptr::read(&last) }));
    }
    N::write(&batch, [last].into_iter());

    let mut entities = Vec::new();
    spawn_columns(world, built(batch), &mut entities);
    // The first despawn moves the last row into the gap, so the rows stay in order.
    entities.drain(before..len - 1).filter_map(to_native).for_each(|copy| _ = world.despawn(copy));
    entities
}

fn builder<N: NativeBundle>(len: usize) -> ColumnBatchBuilder {
    let mut types = ColumnBatchType::new();
    N::declare(&mut types);
    types.into_batch(len.try_into().expect("hecs counts entities in a u32"))
}

fn built(batch: ColumnBatchBuilder) -> ColumnBatch {
    batch.build().expect("a value per entity in each column")
}

/// Adds the handles in order. hecs makes a call for each, so new ids, which follow the reused ones, are counted here.
pub(super) fn spawn_columns(world: &mut World, batch: ColumnBatch, entities: &mut Vec<Entity>) {
    let reusable = world.freelist().len();
    let mut spawned = world.spawn_column_batch(batch).map(Entity::from);
    entities.reserve(spawned.len());
    entities.extend(spawned.by_ref().take(reusable));
    let count = spawned.len() as u64;
    if let Some(first) = spawned.next() {
        entities.extend((0..count).map(|place| Entity(first.0.saturating_add(place))));
    }
}

/// A bundle whose columns can be written side by side.
pub trait Bundle: hecs::Bundle + Sized {
    fn declare(types: &mut ColumnBatchType);

    /// Gives the number of rows that it has added. The batch must have room for them.
    fn write(batch: &ColumnBatchBuilder, bundles: impl Iterator<Item = Self>) -> usize;
}

macro_rules! impl_bundle {
    ($($type:ident $value:ident,)*) => {
        #[allow(non_snake_case, unused_variables)]
        impl<$($type: hecs::Component),*> Bundle for ($($type,)*) {
            fn declare(types: &mut ColumnBatchType) {
                $(types.add::<$type>();)*
            }

            #[inline]
            fn write(batch: &ColumnBatchBuilder, bundles: impl Iterator<Item = Self>) -> usize {
                $(let mut $type = batch.writer::<$type>().expect("a declared type");)*
                let mut rows = 0;
                for ($($value,)*) in bundles {
                    $(_ = $type.push($value);)*
                    rows += 1;
                }
                rows
            }
        }
    };
}

for_tuples_to_15!(impl_bundle);

/// Values that are given up, in the order that hecs wants their types in.
struct LooseBundle<'a>(&'a [(TypeInfo, *mut u8)]);

// SAFETY: the types are distinct and sorted, and each pointer is to a value of its type.
unsafe impl DynamicBundle for LooseBundle<'_> {
    fn with_ids<T>(&self, visit: impl FnOnce(&[TypeId]) -> T) -> T {
        with_list(self.0.iter().map(|(ty, _)| ty.id()), TypeId::of::<()>(), |ids| visit(ids))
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
/// As `Store::insert_values`.
pub(super) unsafe fn insert_row(world: &mut World, entity: Entity, columns: &[Values<World>]) -> bool {
    let parts = columns.iter().map(|column| ((column.filler().info)(), column.first.as_ptr()));
    let is_alive = with_list(parts, (TypeInfo::of::<()>(), ptr::null_mut()), |row| {
        row.sort_unstable_by_key(|(ty, _)| *ty);
        to_native(entity).is_some_and(|entity| world.insert(entity, LooseBundle(row)).is_ok())
    });
    if !is_alive {
        // SAFETY: hecs has not taken the values, which the caller gives up.
        columns.iter().for_each(|column| unsafe { column.discard() });
    }
    is_alive
}

/// A usual row allocates nothing.
fn with_list<T: Copy, R>(
    items: impl ExactSizeIterator<Item = T>,
    blank: T,
    visit: impl FnOnce(&mut [T]) -> R,
) -> R {
    let (mut usual, mut wide) = ([blank; USUAL_ROW], Vec::new());
    let list = usual.get_mut(..items.len()).unwrap_or_else(|| {
        wide.resize(items.len(), blank);
        &mut wide
    });
    list.iter_mut().zip(items).for_each(|(place, item)| *place = item);
    visit(list)
}
