//! [`World`] itself.

use std::{fmt, ptr::NonNull, sync::Arc};

use super::{
    Backend, Editor, Hook, Tally, hierarchy,
    lookup::{find, or_panic},
    luggage::Luggage,
    parking,
};
use crate::{
    backend::{Access, Description, Epoch, Listed, Parts, Store},
    journal::Journal,
    query::Owner,
    types::{
        Bundle, Component, Entity, Error, Flat, Resources, Same, flatten,
        unwind::{UntilPanic, abort_on_panic},
    },
};

/// A world on which no schedule runs is tidied after this many removals.
pub(super) const REMOVALS_PER_TIDY: usize = 1024;

/// Entities, their components, and resources, stored by the library `B`.
///
/// It is `Send` and not `Sync` on every backend. `borrow`, `from_native`, `native_mut` and `into_native`
/// reach the library's own world.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Component)]
/// struct Health(u32);
///
/// fn example<B: Backend>() {
///     let mut world = World::<B>::new();
///     let tree = world.spawn(Health(3));
///     world.get_mut::<Health>(tree).unwrap().0 -= 1;
///     assert_eq!(world.query::<&Health>().iter().map(|health| health.0).sum::<u32>(), 2);
///
///     world.despawn(tree).unwrap();
///     assert!(world.get::<Health>(tree).is_none());
/// }
/// polyecs::for_each_backend!(B => example::<B>());
/// ```
pub struct World<B: Backend> {
    pub(crate) store: B::__Store,
    /// Not `Sync`, which makes the world so whatever the library.
    pub(crate) resources: Resources,
    pub(crate) epoch: Epoch,
    /// Whether native code has ever had the library's world.
    pub(crate) is_shared: bool,
    /// Whether it has had that since polyecs last caught up.
    pub(super) is_behind: bool,
    /// Of a shared world. While it is behind, this lies in the journal, where another `World` over the store can find it.
    pub(super) luggage: Option<Box<Luggage<B::__Store>>>,
    /// What the items of the last `query_mut` point to, if they can outlive it.
    pub(super) last_query: Option<Box<Owner<B::__Store>>>,
    pub(crate) tally: Tally,
    /// Entities and components removed since the last `tidy`.
    removals: usize,
}

impl<B: Backend> World<B> {
    /// A world without the resources that services expect, which `setup.rs` adds.
    #[inline(always)]
    pub(crate) fn bare(
        store: B::__Store,
        resources: Resources,
        journal: Arc<Journal>,
        hook: &'static Hook,
    ) -> Self {
        let (is_shared, mut tally) = (journal.is_shared(), Tally::new(journal, hook));
        tally.spawned = (!is_shared).then(Vec::new);
        let (epoch, is_behind) = (Epoch::next(), is_shared);
        Self {
            store,
            resources,
            epoch,
            is_shared,
            is_behind,
            luggage: None,
            last_query: None,
            tally,
            removals: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn editor(&mut self) -> Editor<'_, B::__Store> {
        self.keep_up();
        Editor { store: &mut self.store, resources: &mut self.resources, tally: &mut self.tally }
    }

    /// A host may rely on what its library keeps, so a shared world is the host's to tidy.
    #[inline]
    pub(crate) fn tidy(&mut self) {
        self.removals = 0;
        if self.tally.spawned.is_some() {
            self.tidy_spawned();
        }
        if self.tally.journal().has_checkpoints() {
            self.edit(|world| world.release_parked());
        }
        if !self.is_shared {
            self.store.tidy(&mut self.tally.despawns);
        }
    }

    /// Creates an entity.
    ///
    /// # Panics
    ///
    /// Before the world is touched, if a type is in the bundle twice, has an alignment that the
    /// library cannot honour, has no room left in the library, requires itself, or would get [two storages](Error::TwoStorages).
    #[inline]
    pub fn spawn<T: Bundle>(&mut self, bundle: T) -> Entity {
        self.admit::<T>(1);
        // SAFETY: the check has passed.
        unsafe { self.editor().spawn(flatten(bundle)) }
    }

    /// Creates an entity for each bundle, on the library's bulk path, and returns them in order.
    ///
    /// # Panics
    ///
    /// As [`spawn`](Self::spawn). If the iterator panics, the bundles before that are spawned.
    pub fn spawn_batch<T: Bundle>(&mut self, bundles: impl IntoIterator<Item = T>) -> Vec<Entity> {
        let mut bundles = UntilPanic::new(bundles.into_iter().map(flatten));
        self.admit::<T>(bundles.size_hint().0);
        // SAFETY: the check has passed, and a panic is held back.
        let entities = unsafe { self.editor().spawn_batch(&mut bundles) };
        bundles.resume_panic();
        entities
    }

    #[inline]
    fn admit<T: Bundle>(&self, count: usize) {
        or_panic(Flat::<T>::check::<B::__Store>());
        or_panic(Flat::<T>::meet(&self.store, count));
    }

    /// Destroys an entity and its [descendants](crate::hierarchy), and drops their components.
    ///
    /// # Errors
    ///
    /// If the entity is not alive.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        if !self.edit(|world| world.despawn(entity)) {
            return Err(Error::NoSuchEntity(entity));
        }
        self.count_removals(1);
        Ok(())
    }

    /// Destroys every entity. The resources stay.
    pub fn clear(&mut self) {
        self.keep_up();
        let mut entities = self.entities();
        // Children go with their parents, and then need not be looked for in a list.
        entities.sort_by_cached_key(|entity| hierarchy::parent_of(&self.store, *entity).is_some());
        entities.into_iter().for_each(|entity| _ = self.despawn(entity));
    }

    /// Gives an entity a component or a [`Bundle`], dropping any others of those types.
    ///
    /// # Errors
    ///
    /// If the entity is not alive, or the library cannot honour a type's alignment. A
    /// [`ChildOf`](crate::hierarchy::ChildOf) must name a live parent and make no cycle; that does not stop the rest of its
    /// bundle.
    ///
    /// # Panics
    ///
    /// Before the world is touched, if a type is in the bundle twice or requires itself.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Level(u32);
    /// # fn example<B: Backend>(world: &mut World<B>, hero: Entity) -> Result<(), polyecs::Error> {
    /// world.insert(hero, Level(2))?;
    /// assert_eq!(world.take::<Level>(hero).map(|level| level.0), Some(2));
    /// # Ok(()) }
    /// # polyecs::for_each_backend!(B => { let mut world = World::<B>::new(); let hero = world.spawn(()); example(&mut world, hero).unwrap() });
    /// ```
    #[inline]
    pub fn insert<T: Bundle>(&mut self, entity: Entity, bundle: T) -> Result<(), Error> {
        Flat::<T>::check::<B::__Store>()?;
        let (bundle, mut world) = (flatten(bundle), self.editor());
        let missing = world.missing::<Flat<T>>(entity);
        // SAFETY: the check has passed.
        abort_on_panic(|| unsafe { world.insert(entity, bundle, missing) })
    }

    /// Drops those components of the [`Bundle`] `T` that the entity has.
    ///
    /// # Errors
    ///
    /// If the entity is not alive.
    ///
    /// # Panics
    ///
    /// Before the world is touched, if a type is in the bundle twice.
    #[inline]
    pub fn remove<T: Bundle>(&mut self, entity: Entity) -> Result<(), Error> {
        Flat::<T>::assert_distinct::<B::__Store>();
        self.edit(|world| world.remove_bundle::<Flat<T>>(entity))?;
        self.count_removals(Flat::<T>::LEN);
        Ok(())
    }

    /// Removes an entity's component and returns it, if the entity is alive and has one.
    ///
    /// # Panics
    ///
    /// If the type has [two storages](Error::TwoStorages), or is a flecs host's own and needs `Drop`.
    pub fn take<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let taken = or_panic(self.edit(|world| world.take::<T::__Native>(entity)))?;
        self.count_removals(1);
        Some(taken.into_user())
    }

    /// Drops the `T` of every entity that has one.
    ///
    /// # Panics
    ///
    /// If the type has [two storages](Error::TwoStorages).
    pub fn remove_all<T: Component>(&mut self) {
        let count = or_panic(self.edit(|world| world.remove_all::<T::__Native>()));
        self.count_removals(count);
    }

    #[inline]
    pub(crate) fn edit<T>(&mut self, edit: impl FnOnce(&mut Editor<'_, B::__Store>) -> T) -> T {
        abort_on_panic(|| edit(&mut self.editor()))
    }

    #[inline]
    pub(crate) fn count_removals(&mut self, count: usize) {
        self.removals += count;
        if self.removals >= REMOVALS_PER_TIDY {
            self.tidy();
        }
    }

    /// Borrows a component, if the entity is alive and has it.
    ///
    /// # Panics
    ///
    /// If the type has [two storages](Error::TwoStorages).
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        let storage = or_panic(B::__Store::describe::<T::__Native>().storage(&self.store));
        // SAFETY: it is a `T`. polyecs never lends the store through `&self`, so nothing writes meanwhile.
        Some(unsafe { find(&self.store, entity, storage)?.cast().as_ref() })
    }

    /// Borrows a component mutably, if the entity is alive and has it, and bevy does not hold it immutable.
    ///
    /// # Panics
    ///
    /// As [`get`](Self::get), and for a [`Serial`](crate::Serial) and the components of the
    /// [hierarchy](crate::hierarchy), which are read-only.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        // SAFETY: it is a `T`, and the world is borrowed exclusively.
        Some(unsafe { self.find_mut(entity, B::__Store::describe::<T::__Native>())?.cast().as_mut() })
    }

    /// The value counts as written.
    #[inline(always)]
    pub(crate) fn find_mut(
        &mut self,
        entity: Entity,
        declared: &'static Description<B::__Store>,
    ) -> Option<NonNull<u8>> {
        or_panic(declared.ty.check_writable());
        let find = or_panic(declared.storage(&self.store)).find;
        self.editor().record_write(declared.ty.id, entity);
        // SAFETY: the world is borrowed exclusively.
        unsafe { find(self.store.exclusive(), entity, Access::Write) }
    }

    /// Every entity: in the library's own order, or by serial if the world [has serials](Self::enable_serials).
    pub fn entities(&self) -> Vec<Entity> {
        let layouts = parking::layouts(&self.store, self.tally.journal());
        let mut entities: Vec<_> = layouts.into_iter().flat_map(|layout| layout.entities).collect();
        self.tally.sort(&self.store, &mut entities);
        entities
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.contains(entity) && !self.tally.journal().hides(entity)
    }

    /// The number of entities, not counting any that the library keeps for itself.
    ///
    /// It takes constant time until native code has had the world. After that, some libraries count.
    pub fn len(&self) -> usize {
        let count = || self.store.len() - parking::stand_ins(&self.store, self.tally.journal());
        if self.is_shared {
            return count();
        }
        debug_assert_eq!(self.tally.alive, count());
        self.tally.alive
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        if self.is_shared && !self.tally.journal().has_checkpoints() {
            self.store.is_empty()
        } else {
            self.len() == 0
        }
    }
}

impl<B: Backend> fmt::Debug for World<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("backend", &B::NAME).field("len", &self.len()).finish()
    }
}
