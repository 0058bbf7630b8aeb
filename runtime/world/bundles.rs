//! The editor's ways to insert and remove a bundle, for which the entity moves once.

use std::any::TypeId;

use super::{Editor, lookup::has};
use crate::{
    backend::{Batch, ComponentType, Description, Given, Parts, Store, Tuple},
    types::{Entity, Error, is_link, is_serial},
};

/// Whether polyecs itself keeps the type, so that an edit of it is more than the store's.
#[inline(always)]
pub(super) fn is_ours(id: TypeId) -> bool {
    is_link(id) || is_serial(id)
}

impl<S: Store> Editor<'_, S> {
    /// What the components of `N` require, and the entity lacks.
    #[inline(always)]
    pub(crate) fn missing<N: Parts>(&self, entity: Entity) -> Option<Batch<S>> {
        if const { N::REQUIRES } {
            Some(N::describe(|given| self.required_by(given, entity, &|_| true)))
        } else {
            None
        }
    }

    pub(super) fn required_by(
        &self,
        given: &[&'static Description<S>],
        entity: Entity,
        is_wanted: &dyn Fn(&ComponentType<S>) -> bool,
    ) -> Batch<S> {
        let is_there = |required: &'static Description<S>| {
            given.iter().any(|given| given.ty.id == required.ty.id)
                || required.storage(self.store).is_ok_and(|storage| has(self.store, entity, storage))
        };
        let mut batch = Batch::new(1);
        given.iter().for_each(|given| batch.add_required_by(given, &is_there, is_wanted));
        batch
    }

    /// Inserts the bundle, and what is `missing` for it. A component that is refused does not stop the others.
    ///
    /// # Safety
    ///
    /// `N::check` must have passed.
    #[inline]
    pub(crate) unsafe fn insert<N: Parts>(
        &mut self,
        entity: Entity,
        bundle: N,
        missing: Option<Batch<S>>,
    ) -> Result<(), Error> {
        if const { N::LEN == 1 && !N::REQUIRES } {
            return Given::only(bundle, |value| self.insert_value(entity, value));
        }
        if const { N::IS_NATIVE && !N::REQUIRES && N::LEN > 0 }
            && !N::Native::TYPES.iter().copied().any(is_ours)
            && !self.has_listeners()
            && N::meet(self.store, 1).is_ok()
        {
            // SAFETY: the check has found the types distinct.
            let is_alive = unsafe { self.store.insert_bundle(entity, bundle.into_native()) };
            return if is_alive { Ok(()) } else { Err(Error::NoSuchEntity(entity)) };
        }
        Given::all(bundle, missing.unwrap_or_else(|| Batch::new(1)), |all| self.insert_all(entity, all))
    }

    /// As `insert`, for values whose types are known only at run time. Those that it has taken leave the list.
    pub(crate) fn insert_given(&mut self, entity: Entity, all: &mut Vec<Given<'_, S>>) -> Result<(), Error> {
        all.iter().try_for_each(|value| value.description().ty.check_alignment())?;
        let is_plain =
            |value: &Given<'_, S>| !value.description().ty.requires && !is_ours(value.description().ty.id);
        if all.is_empty() || self.has_listeners() || !all.iter().all(is_plain) {
            let missing =
                self.required_by(&Vec::from_iter(all.iter().map(Given::description)), entity, &|_| true);
            return Given::all((), missing, |missing| {
                self.insert_all(entity, all.drain(..).chain(missing).collect())
            });
        }
        if all.len() == 1 {
            return self.put(entity, all.pop().expect("there is one"));
        }
        all.iter_mut().try_for_each(|value| self.admit(entity, value))?;
        if Given::insert_together(all, self.store, entity) {
            Ok(())
        } else {
            Err(Error::NoSuchEntity(entity))
        }
    }

    fn insert_all(&mut self, entity: Entity, all: Vec<Given<'_, S>>) -> Result<(), Error> {
        if !self.contains(entity) {
            return Err(Error::NoSuchEntity(entity));
        }
        let (mut outcome, mut ids, mut together) = (Ok(()), Vec::new(), Vec::<Given<'_, S>>::new());
        for mut value in all {
            let id = value.description().ty.id;
            if is_ours(id) {
                outcome = outcome.and(self.insert_value(entity, value));
            } else if let Err(error) = self.admit(entity, &mut value) {
                outcome = outcome.and(Err(error));
            } else if together.iter().all(|other| other.description().ty.id != value.description().ty.id) {
                ids.push(id);
                together.push(value);
            }
        }
        if together.is_empty() {
            return outcome;
        }
        let before =
            |(id, value): (&TypeId, &Given<'_, S>)| self.announce_insertion(entity, *id, value.description());
        let are_added: Vec<_> = ids.iter().zip(&together).map(before).collect();
        if Given::insert_together(&mut together, self.store, entity) {
            ids.into_iter()
                .zip(are_added)
                .for_each(|(id, is_added)| self.confirm_insertion(entity, id, is_added));
        }
        outcome
    }

    /// As `put`, for a value from a checkpoint. Of what that requires, the entity gets only what `is_wanted`.
    pub(crate) fn put_exactly(
        &mut self,
        entity: Entity,
        value: Given<'_, S>,
        is_wanted: &dyn Fn(&ComponentType<S>) -> bool,
    ) -> Result<(), Error> {
        self.tally.has_made_lists |= is_link(value.description().ty.id);
        if !value.description().ty.requires {
            return self.put(entity, value);
        }
        let missing = self.required_by(&[value.description()], entity, is_wanted);
        let withheld = missing.withheld();
        Given::all((), missing, |missing| {
            self.insert_all(entity, std::iter::once(value).chain(missing).collect())
        })?;
        if !withheld.is_empty() {
            self.store.remove_values(entity, &withheld);
        }
        Ok(())
    }

    /// Drops those of the bundle's components that the entity has. A type that is refused does not stop the others.
    #[inline]
    pub(crate) fn remove_bundle<N: Parts>(&mut self, entity: Entity) -> Result<(), Error> {
        if const { N::LEN == 1 } {
            return N::describe(|only| self.remove(entity, only[0]));
        }
        if const { !N::IS_NATIVE || N::LEN == 0 } || N::Native::TYPES.iter().copied().any(is_ours) {
            return N::describe(|all| self.remove_each(entity, all));
        }
        let is_there = !self.has_listeners() || N::describe(|all| self.announce_removals(entity, all));
        let is_alive = is_there && self.store.remove_bundle::<N::Native>(entity);
        if is_alive { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }

    /// It is false if the entity is parked.
    #[cold]
    fn announce_removals(&mut self, entity: Entity, types: &[&'static Description<S>]) -> bool {
        types.iter().all(|declared| matches!(self.before_removal(entity, declared), Ok(Some(_))))
    }

    pub(crate) fn remove_each(
        &mut self,
        entity: Entity,
        types: &[&'static Description<S>],
    ) -> Result<(), Error> {
        if !self.contains(entity) {
            return Err(Error::NoSuchEntity(entity));
        }
        let (mut outcome, mut together) = (Ok(()), Vec::with_capacity(types.len()));
        for declared in types {
            outcome = outcome.and(if is_ours(declared.ty.id) {
                self.remove(entity, declared)
            } else {
                self.before_removal(entity, declared).map(|storage| together.extend(storage))
            });
        }
        if !together.is_empty() {
            self.store.remove_values(entity, &together);
        }
        outcome
    }
}
