//! Many new entities at once.

use std::{
    any::{Any, TypeId},
    vec::Drain,
};

use super::{ComponentType, Description, Store, Values, description::Requirement, foreign, owned::Owned};
use crate::{
    backends::NativeComponent,
    types::{Entity, Error, id_of},
};

/// The components of some new entities, column by column. The columns differ in type.
pub struct Batch<S: Store> {
    len: usize,
    columns: Vec<(&'static Description<S>, Box<dyn Owned>)>,
    /// What the columns require, and the entities are not to have.
    withheld: Vec<&'static Description<S>>,
}

impl<S: Store> Batch<S> {
    /// Entities without components.
    pub(crate) fn new(len: usize) -> Self {
        Self { len, columns: Vec::new(), withheld: Vec::new() }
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
        assert!(values.len() == self.len && !self.has(id_of::<T>()));
        self.columns.push((S::describe::<T>(), Box::new(values)));
    }

    /// Adds the columns of the same entities' other components.
    pub(super) fn append(&mut self, other: Self) {
        assert!(other.len == self.len && other.types().all(|ty| !self.has(ty.id)));
        self.columns.extend(other.columns);
    }

    fn has(&self, id: TypeId) -> bool {
        self.types().any(|ty| ty.id == id)
    }

    /// Adds what the columns require and lack, if that `is_wanted`. It comes before `locate`.
    pub(crate) fn add_required(&mut self, is_wanted: &dyn Fn(&ComponentType<S>) -> bool) {
        for place in 0..self.columns.len() {
            self.add_required_by(self.columns[place].0, &|_| false, is_wanted);
        }
    }

    /// As `add_required`, for a component that the entities get from elsewhere. `is_there` tells which others they have.
    pub(crate) fn add_required_by(
        &mut self,
        component: &Description<S>,
        is_there: &dyn Fn(&'static Description<S>) -> bool,
        is_wanted: &dyn Fn(&ComponentType<S>) -> bool,
    ) {
        component.walk_requirements(&mut |Requirement { description, make }| {
            if self.has(description.ty.id) || is_there(description) {
            } else if is_wanted(&description.ty) {
                self.columns.push((description, make(self.len)));
            } else {
                self.withheld.push(description);
            }
        });
    }

    /// Those that have to be taken off the entities again, as the library itself adds what a component requires.
    pub(crate) fn withheld(&self) -> Vec<&'static Description<S>> {
        self.withheld.iter().copied().filter(|it| S::ADDS_REQUIRED && !it.ty.is_foreign()).collect()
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
    /// It fails if one cannot be aligned or has no room there.
    pub(crate) fn locate(&mut self, store: &S) -> Result<(), Error> {
        for (description, _) in &mut self.columns {
            description.ty.check_alignment()?;
            *description = description.storage_to_fill(store)?;
            store.check_room(&description.ty, self.len)?;
        }
        foreign::assert_distinct(self.columns.iter().map(|(description, _)| *description));
        Ok(())
    }

    /// Gives the handles in the order of the rows.
    pub(crate) fn spawn(self, store: &mut S) -> Vec<Entity> {
        let len = self.len;
        if len == 0 {
            return Vec::new();
        }
        // SAFETY: there is a row at least. The columns differ in type, and each has `len` values to give up.
        self.give_away(|columns| unsafe { store.spawn_columns(len, columns) })
    }

    /// Calls `take` with values that it has to move out.
    pub(crate) fn give_away<T>(mut self, take: impl FnOnce(&[Values<S>]) -> T) -> T {
        let columns = self.columns.iter_mut();
        take(&Vec::from_iter(
            columns.map(|(description, values)| Values { description, first: values.forget() }),
        ))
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
