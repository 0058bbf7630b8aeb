//! Many new entities at once.

use std::{
    any::{Any, TypeId},
    ptr::NonNull,
    vec::Drain,
};

use super::{ComponentType, Description, Store, Values, foreign};
use crate::{
    backends::NativeComponent,
    types::{Entity, Error, id_of},
};

/// The components of some new entities, column by column. The columns differ in type.
pub struct Batch<S: Store> {
    len: usize,
    columns: Vec<(&'static Description<S>, Box<dyn Owned>)>,
}

impl<S: Store> Batch<S> {
    /// Entities without components.
    pub(crate) fn new(len: usize) -> Self {
        Self { len, columns: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = &'static ComponentType<S>> {
        self.columns.iter().map(|(description, _)| &description.ty)
    }

    /// Gives each entity one more component.
    ///
    /// # Panics
    ///
    /// Unless there is a value for each, of a new type.
    pub(crate) fn push<T: NativeComponent>(&mut self, values: Vec<T>) {
        assert!(values.len() == self.len && self.types().all(|ty| ty.id != id_of::<T>()));
        self.columns.push((S::describe::<T>(), Box::new(values)));
    }

    pub(crate) fn column<T: 'static>(&self) -> Option<&[T]> {
        self.columns
            .iter()
            .find_map(|(_, values)| (&**values as &dyn Any).downcast_ref().map(Vec::<T>::as_slice))
    }

    /// Drops the column of a type, if there is one.
    pub(crate) fn remove(&mut self, id: TypeId) {
        self.columns.retain(|(description, _)| description.ty.id != id);
    }

    /// Points each column to its storage in this world, which a foreign one needs before it is given away.
    /// It fails if one has no room there.
    pub(crate) fn locate(&mut self, store: &S) -> Result<(), Error> {
        for (description, _) in &mut self.columns {
            *description = description.storage_to_fill(store)?;
            store.check_room(&description.ty, self.len)?;
        }
        foreign::assert_distinct(self.columns.iter().map(|(description, _)| *description));
        Ok(())
    }

    /// Gives the handles in the order of the rows.
    pub(crate) fn spawn(self, store: &mut S) -> Vec<Entity> {
        let (len, mut entities) = (self.len, Vec::new());
        // SAFETY: there is a row at least. The columns differ in type, and each has `len` values to give up.
        self.give_away(|columns| entities = unsafe { store.spawn_columns(len, columns) });
        entities
    }

    /// Calls `take` with values that it has to move out, unless there are no entities.
    pub(crate) fn give_away(mut self, take: impl FnOnce(&[Values<S>])) {
        if self.len > 0 {
            let columns = self.columns.iter_mut();
            let columns = columns.map(|(description, values)| Values { description, first: values.forget() });
            take(&columns.collect::<Vec<_>>());
        }
    }
}

trait Owned: Any {
    /// Forgets the values, which stay where they are, and gives the first.
    fn forget(&mut self) -> NonNull<u8>;
}

impl<T: 'static> Owned for Vec<T> {
    fn forget(&mut self) -> NonNull<u8> {
        // SAFETY: shortening is sound, and a vector's pointer is never null.
        unsafe {
            self.set_len(0);
            NonNull::new_unchecked(self.as_mut_ptr()).cast()
        }
    }
}

/// Spawns a batch in pieces, for a library that has to know the exact length of each. Adds the handles in order.
pub fn spawn_in_pieces<N>(
    mut bundles: impl Iterator<Item = N>,
    entities: &mut Vec<Entity>,
    mut spawn: impl FnMut(Drain<'_, N>, &mut Vec<Entity>),
) {
    const PIECE_BYTES: usize = 4 << 20;

    let (expected, rows) = (bundles.size_hint().0, PIECE_BYTES.div_ceil(size_of::<N>().max(1)));
    let mut piece = Vec::with_capacity(rows.min(expected));
    entities.reserve(expected);
    loop {
        piece.extend(bundles.by_ref().take(rows));
        let is_last = piece.len() < rows;
        spawn(piece.drain(..), entities);
        if is_last {
            return;
        }
    }
}
