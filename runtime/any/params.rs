//! Parameters that can be lent together, and the keys by which they are.

use std::{
    any::{Any, TypeId, type_name},
    fmt,
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use super::{
    typed::Typed,
    world::{AnyWorld, new_id},
};
use crate::{
    backend::{Access, Selection, Store, unsupported},
    query::{Invariant, QueryData, assert_shape, filter::QueryFilter, selection},
    types::{Error, Resource, wrapped_name},
    world::Backend,
};

/// The queries and resources of one function, of which none aliases another.
///
/// Each that is added gives a key, for which a [`Loan`](super::Loan) of these parameters has the thing itself. The world
/// keeps one query for each type of query, so parameters are cheap to make and to drop.
#[derive(Debug)]
pub struct Params {
    name: &'static str,
    pub(super) world: u64,
    pub(super) id: u64,
    claims: Vec<Claim>,
}

#[derive(Clone, Copy, Debug)]
enum Claim {
    /// By its place in the world.
    Query(usize),
    Resource {
        id: TypeId,
        name: &'static str,
        writes: bool,
    },
}

/// What all keys have.
#[derive(Debug)]
pub(super) struct Ticket {
    params: u64,
    /// The last loan that has lent it. It is atomic only so that keys are `Sync`.
    lent_in: AtomicU64,
}

impl Ticket {
    #[inline]
    #[track_caller]
    pub(super) fn check(&self, params: u64) {
        assert!(self.params == params, "this key belongs to other parameters than those of the loan");
    }

    /// Lets one loan give out one exclusive borrow. `turn` is `None` for a loan that only reads.
    #[inline]
    #[track_caller]
    pub(super) fn spend(&self, turn: Option<u64>) {
        let turn = turn.expect("a shared loan has nothing to write; call `AnyWorld::lend`");
        assert!(self.lent_in.load(Relaxed) != turn, "a loan lends what can be written only once");
        self.lent_in.store(turn, Relaxed);
    }
}

/// Stands for a [`Query`](crate::Query) among some [`Params`].
pub struct QueryKey<Q, F = ()> {
    pub(super) ticket: Ticket,
    pub(super) place: usize,
    pub(super) _query: Invariant<(Q, F)>,
}

/// Stands for a `&R` among some [`Params`].
pub struct ResourceKey<R> {
    pub(super) ticket: Ticket,
    /// For `Store::find_resource`.
    pub(super) hint: AtomicUsize,
    _resource: Invariant<R>,
}

/// Stands for a `&mut R` among some [`Params`].
pub struct ResourceMutKey<R>(pub(super) ResourceKey<R>);

/// Stands for several groups of parameters that may alias each other, and so are lent in turns.
#[derive(Debug)]
pub struct SetKey {
    pub(super) ticket: Ticket,
    pub(super) members: Vec<u64>,
}

impl Params {
    /// None yet, for this world. The name is that of their function, for errors.
    #[inline]
    pub fn new(name: &'static str, world: &AnyWorld) -> Self {
        Self { name, world: world.id, id: new_id(), claims: Vec::new() }
    }

    /// Adds a query.
    ///
    /// # Errors
    ///
    /// [`Error::Aliasing`], or if the library cannot hold a component or let it be written.
    ///
    /// # Panics
    ///
    /// Here and in the other calls, if the world is not that of [`new`](Self::new).
    pub fn add_query<Q, F>(&mut self, world: &mut AnyWorld) -> Result<QueryKey<Q, F>, Error>
    where
        Q: QueryData + 'static,
        F: QueryFilter + 'static,
    {
        assert_shape!(Q::Pointers, F);
        let selection: Arc<dyn Any + Send + Sync> = dispatch!(world.backend, S => selection::<S, Q, F>());
        match self.claim_query(world, TypeId::of::<(Q, F)>(), selection) {
            Ok(place) => Ok(QueryKey { ticket: self.ticket(), place, _query: PhantomData }),
            Err(error) => Err(error),
        }
    }

    /// The part of `add_query` that is compiled once, and not once per query.
    #[inline]
    fn claim_query(
        &mut self,
        world: &mut AnyWorld,
        key: TypeId,
        selection: Arc<dyn Any + Send + Sync>,
    ) -> Result<usize, Error> {
        self.check_world(world);
        with_typed!(&mut world, typed: B => self.keep(typed, Some(key), selection.downcast().expect("it is for this backend")))
    }

    /// Adds a resource to be read.
    ///
    /// # Errors
    ///
    /// [`Error::Aliasing`].
    pub fn add_resource<R: Resource>(&mut self, world: &mut AnyWorld) -> Result<ResourceKey<R>, Error> {
        self.claim_resource(world, TypeId::of::<R::__Plain>(), type_name::<R::__Plain>(), Access::Read)?;
        Ok(ResourceKey { ticket: self.ticket(), hint: AtomicUsize::new(0), _resource: PhantomData })
    }

    /// Adds a resource to be written.
    ///
    /// # Errors
    ///
    /// [`Error::Aliasing`], or if it is the [`Post`](crate::Post), which needs no `&mut`.
    pub fn add_resource_mut<R: Resource>(
        &mut self,
        world: &mut AnyWorld,
    ) -> Result<ResourceMutKey<R>, Error> {
        self.claim_resource(world, TypeId::of::<R::__Plain>(), type_name::<R::__Plain>(), Access::Write)?;
        Ok(ResourceMutKey(ResourceKey {
            ticket: self.ticket(),
            hint: AtomicUsize::new(0),
            _resource: PhantomData,
        }))
    }

    /// Adds groups that may alias each other, and none of the other parameters.
    ///
    /// # Errors
    ///
    /// [`Error::Aliasing`].
    ///
    /// ```
    /// # use polyecs::{any::{AnyWorld, Params, Row}, prelude::*};
    /// # #[derive(Component)] struct Gold(u32);
    /// # fn example(world: &mut AnyWorld) -> Result<(), polyecs::Error> {
    /// let [mut tax, mut census, mut both] = ["tax", "census", "both"].map(|name| Params::new(name, world));
    /// let (payers, purses) = (tax.add_query::<&mut Gold, ()>(world)?, census.add_query::<&Gold, ()>(world)?);
    /// let set = both.add_set(vec![tax, census], world)?;
    ///
    /// let mut set = world.lend(&both).set(&set);
    /// set.member(0).query(&payers).for_each_mut(|gold| gold.0 /= 2);
    /// let total: u32 = set.member(1).query(&purses).iter().map(|gold| gold.0).sum();
    /// # Ok(()) }
    /// # polyecs::for_each_backend!(B => example(&mut World::<B>::new().into()).unwrap());
    /// ```
    #[inline]
    pub fn add_set(&mut self, members: Vec<Self>, world: &AnyWorld) -> Result<SetKey, Error> {
        members.iter().chain([&*self]).for_each(|params| params.check_world(world));
        let claims = || members.iter().flat_map(|member| &member.claims).copied();
        with_typed!(&world, typed: B => claims().try_for_each(|claim| self.check(typed, claim))?);
        self.claims.extend(claims());
        Ok(SetKey { ticket: self.ticket(), members: members.iter().map(|member| member.id).collect() })
    }

    #[inline]
    #[track_caller]
    pub(super) fn check_world(&self, world: &AnyWorld) {
        assert!(self.world == world.id, "the parameters of `{}` were made for another world", self.name);
    }

    #[inline]
    pub(super) fn ticket(&self) -> Ticket {
        Ticket { params: self.id, lent_in: AtomicU64::new(0) }
    }

    pub(super) fn keep<B: Backend>(
        &mut self,
        typed: &mut Typed<B>,
        key: Option<TypeId>,
        selection: Arc<Selection<B::__Store>>,
    ) -> Result<usize, Error> {
        if let Some(ty) = selection.alias() {
            return Err(Error::Aliasing { type_name: (ty.name)(), system: self.name });
        }
        let place = typed.keep(key, selection).map_err(|error| error.in_system(self.name))?;
        self.check(typed, Claim::Query(place))?;
        self.claims.push(Claim::Query(place));
        Ok(place)
    }

    #[inline]
    fn claim_resource(
        &mut self,
        world: &AnyWorld,
        id: TypeId,
        name: &'static str,
        access: Access,
    ) -> Result<(), Error> {
        self.check_world(world);
        let claim = Claim::Resource { id, name, writes: access == Access::Write };
        with_typed!(&world, typed: B => {
            type S = <B as Backend>::__Store;
            if access == Access::Write && id == typed.world().tally.post() {
                return Err(unsupported::<S>(name, "it is shared; take it with `add_resource`"));
            }
            if S::KEEPS_RESOURCES && wrapped_name(name).is_some() {
                return Err(unsupported::<S>(name, "it could share its storage with the type inside; take one `Foreign` away"));
            }
            self.check(typed, claim)?;
        });
        self.claims.push(claim);
        Ok(())
    }

    /// A query never meets the entities in which bevy keeps resources, so the two kinds cannot alias.
    fn check<B: Backend>(&self, typed: &Typed<B>, new: Claim) -> Result<(), Error> {
        let alias = self.claims.iter().find_map(|old| match (*old, new) {
            (Claim::Query(old), Claim::Query(new)) => {
                typed.selection(old).conflict(typed.selection(new)).map(|ty| (ty.name)())
            }
            (Claim::Resource { id, name, writes }, Claim::Resource { id: other, writes: also, .. }) => {
                (id == other && (writes || also)).then_some(name)
            }
            _ => None,
        });
        alias.map_or(Ok(()), |type_name| Err(Error::Aliasing { type_name, system: self.name }))
    }
}

macro_rules! impl_debug {
    ($($key:ident<$($type:ident),*>)*) => {$(
        impl<$($type),*> fmt::Debug for $key<$($type),*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(type_name::<Self>())
            }
        }
    )*};
}

impl_debug!(QueryKey<Q, F> ResourceKey<R> ResourceMutKey<R>);
