//! What the runtime asks of every library: to make, edit and list entities.

use std::{
    any::TypeId,
    ptr::NonNull,
    slice,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{Access, ComponentType, Description, Layout, Listed, Selection, Values};
use crate::{
    backends::NativeBundle,
    journal::{Carried, Journal},
    types::{Entity, Error, Resource, Resources, unwind::abort_on_panic},
};

/// A library's world.
///
/// The runtime checks alignment and repeated types before it calls, and aborts if an edit that drops
/// components unwinds. A store that can run a host's code during a spawn has to abort by itself if that unwinds.
///
/// # Safety
///
/// - Any handle may come in: a dead one, one of another world, one of the library's own entities. A
///   store must treat those as not alive.
/// - `identity` must change whenever something that a query keeps may have become invalid. A `world_check` must
///   not be true of such a world.
/// - `own_storage` must describe `T` or a transparent wrapper of it, and `find_resource` must find an `R`.
/// - `SUITS_THREADS` must be false unless it holds.
/// - `fill` and `insert_values` must take over each value, so that it is dropped once.
/// - In each stretch of a layout, the values of each known type must lie side by side, in the order of the entities.
pub unsafe trait Store: Listed + Send {
    /// Equal for as long as what a system keeps from one world stays valid.
    type Identity: Copy + Eq + Send;

    /// Whether the library asks for traits of its own, so that it may have to store a `Foreign<T>` for a `T`.
    const WRAPS_FOREIGN: bool = false;

    /// Whether threads may run systems that do not conflict on one cell, and one of them may `reserve` meanwhile.
    const SUITS_THREADS: bool = true;

    /// Whether an entity's id, the low half of its handle, decides its place in a loop and a layout. Threads then must not
    /// race for ids.
    const VISITS_BY_ID: bool = false;

    /// Whether the library notes when each value was last written, also by native code.
    const KEEPS_TICKS: bool = false;

    /// Whether the resources lie in the library's world, and never beside it.
    const KEEPS_RESOURCES: bool = false;

    fn empty() -> Self;
    fn identity(&self, epoch: Epoch) -> Self::Identity;
    /// A cell that is only read through.
    fn shared(&self) -> Self::Cell<'_>;
    fn exclusive(&mut self) -> Self::Cell<'_> {
        self.shared()
    }

    /// Native access ends an epoch, which has systems bound again where the identity is the epoch. To spare them that,
    /// this gives a test of whether a world is still one on which what a system with these selections keeps is valid.
    fn world_check(&mut self, _: &[Arc<Selection<Self>>]) -> Option<WorldCheck<Self>> {
        None
    }

    /// `None` if some entity may have the component. Otherwise, a quick test of whether none has it still.
    fn absence_check(&mut self, ty: ComponentType<Self>) -> Option<WorldCheck<Self>> {
        (!self.holds_any(&ty)).then(|| Box::new(move |store: &mut Self| !store.holds_any(&ty)) as _)
    }

    /// Native code is about to get the world for the first time.
    fn share(&mut self) {}

    /// The journal of a world that native code has. One that has none gets that from `make`, and keeps it for life.
    /// The default suits a library whose worlds cannot hold it, nor be told apart.
    fn journal(&mut self, beside: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        Carried::beside(beside, make)
    }

    /// With `KEEPS_TICKS`, a tick that is not before that of any write so far, and is before that of each later one.
    fn end_tick(_: Self::Cell<'_>) -> u32 {
        0
    }

    /// Whether some entity has had a component that makes edits of its own, as through a hook. `checked` is 0, or as
    /// the last call on this world left it.
    #[inline]
    fn has_hooks(_: Self::Cell<'_>, _checked: &mut usize) -> bool {
        false
    }

    /// Makes a type known to the world, before a system that names it first runs there.
    fn register(&mut self, _: &ComponentType<Self>) {}

    /// The library's own storage for a type that may lack its traits, described for this [use](super::uses).
    ///
    /// # Errors
    ///
    /// If there is one that the backend cannot reach.
    fn own_storage<T: Send + Sync + 'static, const USE: u8>(
        &self,
    ) -> Result<Option<&'static Description<Self>>, Error>;

    /// It is true if some entity has the component. Only a library that wraps foreign types has to be exact.
    #[inline]
    fn holds_any(&self, _: &ComponentType<Self>) -> bool {
        true
    }

    /// Fails if the library cannot hold so many more values in this storage.
    #[inline(always)]
    fn check_room(&self, _: &ComponentType<Self>, _more: usize) -> Result<(), Error> {
        Ok(())
    }

    /// Frees what the library keeps of past edits. It is called after each run of a schedule and after
    /// every so many direct edits, unless native code has had the world. `despawns` counts up until
    /// the store resets it.
    #[inline]
    fn tidy(&mut self, _despawns: &mut usize) {}

    /// A handle for an entity that is still to come. No query may meet it. Any cell will do, and the values that have
    /// been lent must stay where they are.
    ///
    /// # Safety
    ///
    /// No other thread may be reserving in this world, nor without `SUITS_THREADS` be looking entities
    /// up. The handle may be given to `fill` or `spawn_reserved` once.
    unsafe fn reserve(cell: Self::Cell<'_>) -> Entity;

    /// Spawns reserved entities, and moves one value of each column into each. The default suits a library
    /// of sets in which a reserved entity is alive already.
    ///
    /// # Safety
    ///
    /// The handles must be from `reserve` or `revive`, and there must be one at least. The columns must differ in
    /// type, and each must have a value per entity, which the caller gives up. The entities must not
    /// have been edited since, unless there is just one.
    #[inline]
    unsafe fn fill(&mut self, entities: &[Entity], columns: &[Values<Self>]) {
        // SAFETY: passed on to the caller.
        abort_on_panic(|| unsafe { Values::insert_all(columns, self, entities) });
    }

    /// Says whether the entity was alive.
    fn despawn(&mut self, entity: Entity) -> bool;

    /// Adds the entities that the library itself despawns with this one, such as its children in the library's hierarchy.
    #[inline(always)]
    fn dependents(&self, _: Entity, _found: &mut Vec<Entity>) {}

    /// Drops all the components of an entity that is alive, and keeps its id from being used again. It gives the empty
    /// entity that holds the id meanwhile, if one has to. That may be the entity itself.
    fn park(&mut self, entity: Entity) -> Option<Entity>;

    /// Makes the handles of parked entities as good as reserved ones. Their stand-ins are still there.
    fn revive(&mut self, _: &[Entity]) {}

    fn contains(&self, entity: Entity) -> bool;
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Has each of the user's entities once. `known` is every type that this backend has met.
    fn layouts(&self, known: &[ComponentType<Self>]) -> Vec<Layout>;

    // The next five are for a library that has a faster way than `reserve` and `fill`.

    fn reserve_many(&mut self, count: usize) -> Vec<Entity> {
        let cell = self.exclusive();
        // SAFETY: the cell is exclusive, and only this thread has it.
        (0..count).map(|_| unsafe { Self::reserve(cell) }).collect()
    }

    /// Spawns `len` new entities.
    ///
    /// # Safety
    ///
    /// `len` must not be 0. The columns must differ in type, and each must have so many values, which the caller gives up.
    unsafe fn spawn_columns(&mut self, len: usize, columns: &[Values<Self>]) -> Vec<Entity> {
        let entities = self.reserve_many(len);
        // SAFETY: the entities were just reserved, and the rest is passed on to the caller.
        unsafe { self.fill(&entities, columns) };
        entities
    }

    /// # Safety
    ///
    /// The types of the bundle must differ.
    #[inline]
    unsafe fn spawn<N: NativeBundle>(&mut self, bundle: N) -> Entity {
        // SAFETY: the cell is exclusive, and the handle is used once.
        unsafe {
            let entity = Self::reserve(self.exclusive());
            self.spawn_reserved(entity, bundle);
            entity
        }
    }

    /// An earlier command may have edited or despawned the entity, through a handle of another world
    /// that has the same bits.
    ///
    /// # Safety
    ///
    /// The handle must be from `reserve`, and the types of the bundle must differ.
    #[inline]
    unsafe fn spawn_reserved<N: NativeBundle>(&mut self, entity: Entity, bundle: N) {
        // SAFETY: as the caller promises, and each column holds the bundle's one value.
        bundle.give_away(|columns| unsafe { self.fill(slice::from_ref(&entity), columns) });
    }

    /// # Safety
    ///
    /// The types of the bundle must differ, and `bundles` must not panic, nor go on after its end.
    unsafe fn spawn_batch<N: NativeBundle>(&mut self, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        let mut batch = N::transpose(bundles);
        // The iterator may have held more than it promised.
        batch.locate(self).unwrap_or_else(|error| panic!("{error}"));
        batch.spawn(self)
    }

    // The next four are for a library of tables that can move an entity once for several components. Each says whether
    // the entity was alive.

    /// # Safety
    ///
    /// The columns must differ in type, and each must have one value, which the caller gives up.
    #[inline]
    unsafe fn insert_values(&mut self, entity: Entity, columns: &[Values<Self>]) -> bool {
        // SAFETY: passed on to the caller.
        unsafe { Values::insert_all(columns, self, slice::from_ref(&entity)) };
        self.contains(entity)
    }

    /// # Safety
    ///
    /// The types of the bundle must differ.
    #[inline]
    unsafe fn insert_bundle<N: NativeBundle>(&mut self, entity: Entity, bundle: N) -> bool {
        // SAFETY: as the caller promises, and each column holds the bundle's one value.
        bundle.give_away(|columns| unsafe { self.insert_values(entity, columns) })
    }

    /// There is one type at least.
    #[inline]
    fn remove_values(&mut self, entity: Entity, types: &[&'static Description<Self>]) -> bool {
        types.iter().all(|description| (description.remove)(self, entity))
    }

    /// There is one type at least, and they differ.
    #[inline]
    fn remove_bundle<N: NativeBundle>(&mut self, entity: Entity) -> bool {
        N::describe(|types| self.remove_values(entity, types))
    }

    // Resources live beside the world, unless the library has its own.

    /// Makes a type known to the world, as `register` does.
    fn register_resource<R: Resource>(&mut self) {}

    /// Whether the library stores this resource type as a component, which a loop could then reach.
    fn is_resource(&self, _: TypeId) -> bool {
        false
    }

    fn put_resource<R: Resource>(&mut self, beside: &mut Resources, resource: R) {
        beside.insert(resource);
    }

    fn take_resource<R: Resource>(&mut self, beside: &mut Resources) -> Option<R> {
        beside.remove()
    }

    /// With [`Access::Write`] the resource counts as changed.
    ///
    /// # Safety
    ///
    /// The caller must have this access. `hint` must be 0, or as the last call for `R` on this world left it.
    #[inline]
    unsafe fn find_resource<R: Resource>(
        _: Self::Cell<'_>,
        beside: &Resources,
        _: Access,
        hint: &mut usize,
    ) -> Result<NonNull<R>, Error> {
        beside.find(hint).ok_or_else(Error::missing_resource::<R>)
    }
}

/// See [`Store::world_check`]. It is not asked again after it has been false.
pub type WorldCheck<S> = Box<dyn FnMut(&mut S) -> bool + Send>;

/// A span of one world's life in which only polyecs has touched it.
///
/// Native code can do anything to a world, even swap it for another, so each access ends an epoch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Epoch(u64);

impl Epoch {
    pub(crate) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
