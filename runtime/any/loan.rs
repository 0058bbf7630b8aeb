//! One run's borrow of a world, from which its parameters are taken.

use std::{ptr::NonNull, sync::atomic::Ordering::Relaxed};

use super::{
    params::{Params, QueryKey, ResourceKey, ResourceMutKey, SetKey},
    world::AnyWorld,
};
use crate::{
    backend::{Access, Pointers, Store},
    query::{AnySelected, Query, QueryData, filter::QueryFilter},
    types::{Entity, Error, Resource},
    world::Backend,
};

/// A world that is lent to one group of [`Params`].
///
/// Each call panics for a key of other parameters. What can be written is lent once, and not by a shared loan.
#[derive(Clone, Copy, Debug)]
pub struct Loan<'w> {
    /// Its own methods that read values are not to be called, as those may be lent out.
    world: &'w AnyWorld,
    params: u64,
    /// `None` for a shared loan.
    turn: Option<u64>,
}

/// The groups of a [`SetKey`], of which one at a time can be lent.
#[derive(Debug)]
pub struct SetLoan<'w, 'k> {
    loan: Loan<'w>,
    members: &'k [u64],
}

impl AnyWorld {
    /// Lends the world to these parameters.
    ///
    /// # Panics
    ///
    /// If they were made for another.
    #[inline]
    #[track_caller]
    pub fn lend(&mut self, params: &Params) -> Loan<'_> {
        params.check_world(self);
        with_typed!(&mut self, typed: B => typed.begin_loan());
        Loan { world: self, params: params.id, turn: Some(self.next_turn()) }
    }

    /// As [`lend`](Self::lend), for those of the parameters that only read.
    #[inline]
    #[track_caller]
    pub fn lend_shared(&self, params: &Params) -> Loan<'_> {
        params.check_world(self);
        Loan { world: self, params: params.id, turn: None }
    }

    #[inline]
    fn next_turn(&self) -> u64 {
        self.turns.set(self.turns.get() + 1);
        self.turns.get()
    }
}

impl<'w> Loan<'w> {
    /// The query of a key.
    #[inline]
    #[track_caller]
    pub fn query<Q: QueryData, F: QueryFilter>(self, key: &QueryKey<Q, F>) -> Query<'w, Q, F> {
        let writes = const { Q::Pointers::WRITTEN != 0 };
        key.ticket.check(self.params);
        if writes {
            key.ticket.spend(self.turn);
        }
        // SAFETY: the key's query was kept for `Q` and `F`, and aliases no other parameter of this loan. If it writes, this is
        // its only borrow.
        unsafe { Query::of_any(self.open(key.place, writes)) }
    }

    /// # Safety
    ///
    /// `writes` must be true of the kept query, and only in an exclusive loan.
    #[inline]
    unsafe fn open(self, place: usize, writes: bool) -> AnySelected<'w> {
        with_typed!(&self.world, typed: B => {
            // SAFETY: an exclusive loan has borrowed the world since its `begin_loan`.
            AnySelected::new(unsafe { typed.open(place, self.turn.is_some()) }, false, writes)
        })
    }

    /// The resource of a key.
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    #[inline]
    #[track_caller]
    pub fn resource<R: Resource>(self, key: &ResourceKey<R>) -> Result<&'w R, Error> {
        key.ticket.check(self.params);
        // SAFETY: no parameter of this loan writes it.
        unsafe { Ok(self.find(key, Access::Read)?.as_ref()) }
    }

    /// As [`resource`](Self::resource), to be written.
    ///
    /// # Errors
    ///
    /// If the world has none of this type, or bevy holds it immutable.
    #[inline]
    #[track_caller]
    pub fn resource_mut<R: Resource>(
        self,
        ResourceMutKey(key): &ResourceMutKey<R>,
    ) -> Result<&'w mut R, Error> {
        key.ticket.check(self.params);
        key.ticket.spend(self.turn);
        // SAFETY: the loan is exclusive, and this is its only borrow of the resource.
        unsafe { Ok(self.find(key, Access::Write)?.as_mut()) }
    }

    /// # Safety
    ///
    /// The key must be of this loan, which must have this access.
    #[inline]
    unsafe fn find<R: Resource>(self, key: &ResourceKey<R>, access: Access) -> Result<NonNull<R>, Error> {
        let mut hint = key.hint.load(Relaxed);
        let found = with_typed!(&self.world, typed: B => {
            // SAFETY: as the caller promises, and the hint is of this world.
            unsafe { <B as Backend>::__Store::find_resource(typed.cell(self.turn.is_some()), &typed.world().resources, access, &mut hint) }
        });
        key.hint.store(hint, Relaxed);
        found
    }

    /// The groups of a key.
    #[inline]
    #[track_caller]
    pub fn set(self, key: &SetKey) -> SetLoan<'w, '_> {
        key.ticket.check(self.params);
        if self.turn.is_some() {
            key.ticket.spend(self.turn);
        }
        SetLoan { loan: self, members: &key.members }
    }

    /// As [`AnyWorld::reserve`].
    #[inline]
    pub fn reserve(self) -> Entity {
        self.world.reserve()
    }

    /// As [`AnyWorld::is_reserved`].
    #[inline]
    pub fn is_reserved(self, entity: Entity) -> bool {
        self.world.is_reserved(entity)
    }

    /// As [`AnyWorld::contains`].
    #[inline]
    pub fn contains(self, entity: Entity) -> bool {
        self.world.contains(entity)
    }
}

impl SetLoan<'_, '_> {
    /// Lends the group at this place.
    ///
    /// # Panics
    ///
    /// If the set has fewer.
    #[inline]
    pub fn member(&mut self, place: usize) -> Loan<'_> {
        let Loan { world, turn, .. } = self.loan;
        Loan { world, params: self.members[place], turn: turn.map(|_| world.next_turn()) }
    }
}
