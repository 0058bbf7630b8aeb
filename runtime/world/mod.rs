//! The world, and every way to change it.

mod backend;
mod commands;
mod editor;
pub(crate) mod hooks;
mod queue;

use std::{
    any::{TypeId, type_name},
    fmt,
};

pub use self::{backend::Backend, commands::Commands};
pub(crate) use self::{
    backend::Seal,
    editor::{AnyEditor, Editor, Tally},
    queue::Queue,
};
use crate::{
    backend::{Access, Epoch, Listed, Parts, Store},
    query::{Query, QueryData, ReadOnlyQueryData, filter::QueryFilter},
    types::{
        Bundle, Component, Entity, Error, Resource, Resources, Same,
        unwind::{UntilPanic, abort_on_panic},
    },
};

/// A world on which no schedule runs is tidied after this many removals.
const REMOVALS_PER_TIDY: u32 = 1024;

/// Entities, their components, and resources, stored by the library `B`.
///
/// It is `Send` and not `Sync` on every backend. `from_native`, `native_mut` and `into_native`
/// reach the library's own world.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Component)]
/// struct Health(u32);
///
/// fn example<B: Backend>() {
///     let mut world = World::<B>::new();
///     let tree = world.spawn((Health(3),));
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
    resources: Resources,
    /// Of the resources that were inserted through polyecs, none of which a snapshot may overlook.
    pub(crate) resource_types: Vec<(TypeId, &'static str)>,
    pub(crate) epoch: Epoch,
    /// Whether native code has ever had the library's world.
    is_shared: bool,
    tally: Tally,
    /// Calls of `despawn` and `remove` since the last `tidy`.
    removals: u32,
}

impl<B: Backend> World<B> {
    /// A world without the resources that services expect, which `setup.rs` adds.
    pub(crate) fn bare(store: B::__Store, is_shared: bool) -> Self {
        let (resources, resource_types, tally) = Default::default();
        Self { store, resources, resource_types, epoch: Epoch::next(), is_shared, tally, removals: 0 }
    }

    /// Hands the library's world to code that polyecs knows nothing about.
    #[allow(dead_code, reason = "a reference design has no native access")]
    pub(crate) fn expose(&mut self) -> &mut B::__Store {
        self.epoch = Epoch::next();
        self.is_shared = true;
        &mut self.store
    }

    #[inline]
    pub(crate) fn editor(&mut self) -> Editor<'_, B::__Store> {
        Editor { store: &mut self.store, resources: &mut self.resources, tally: &mut self.tally }
    }

    /// A host may rely on what its library keeps, so a shared world is the host's to tidy.
    #[inline]
    pub(crate) fn tidy(&mut self) {
        self.removals = 0;
        if !self.is_shared {
            self.store.tidy(&mut self.tally.despawns);
        }
    }

    /// Creates an entity.
    ///
    /// # Panics
    ///
    /// Before the world is touched, if a type is in the bundle twice or has an alignment that the
    /// library cannot honour.
    #[inline]
    pub fn spawn<T: Bundle>(&mut self, bundle: T) -> Entity {
        T::__Native::check::<B::__Store>();
        // SAFETY: the check has passed.
        unsafe { self.editor().spawn(bundle.__into_native()) }
    }

    /// Creates an entity for each bundle, on the library's bulk path, and returns them in order.
    ///
    /// # Panics
    ///
    /// As [`spawn`](Self::spawn). If the iterator panics, the bundles before that are spawned.
    pub fn spawn_batch<T: Bundle>(&mut self, bundles: impl IntoIterator<Item = T>) -> Vec<Entity> {
        T::__Native::check::<B::__Store>();
        let mut bundles = UntilPanic::new(bundles.into_iter().map(T::__into_native));
        // SAFETY: the check has passed, and a panic is held back.
        let entities = unsafe { self.editor().spawn_batch(&mut bundles) };
        bundles.resume_panic();
        entities
    }

    /// Destroys an entity and drops its components.
    ///
    /// # Errors
    ///
    /// If the entity is not alive.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.removal(entity, |world| world.despawn(entity))
    }

    /// Gives an entity a component, dropping any other of its type.
    ///
    /// # Errors
    ///
    /// If the entity is not alive, or the library cannot honour the type's alignment.
    #[inline]
    pub fn insert<T: Component>(&mut self, entity: Entity, component: T) -> Result<(), Error> {
        B::__Store::component_type::<T::__Native>().check_alignment()?;
        self.edit(entity, |world| world.insert(entity, T::__Native::from_user(component)))
    }

    /// Drops an entity's component of type `T`, if it has one.
    ///
    /// # Errors
    ///
    /// If the entity is not alive.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<(), Error> {
        self.removal(entity, |world| world.remove(entity, B::__Store::describe::<T::__Native>()))
    }

    /// `edit` says whether the entity was alive.
    #[inline]
    fn edit(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut Editor<'_, B::__Store>) -> bool,
    ) -> Result<(), Error> {
        let was_alive = abort_on_panic(|| edit(&mut self.editor()));
        if was_alive { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }

    #[inline]
    fn removal(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut Editor<'_, B::__Store>) -> bool,
    ) -> Result<(), Error> {
        self.edit(entity, edit)?;
        self.removals += 1;
        if self.removals == REMOVALS_PER_TIDY {
            self.tidy();
        }
        Ok(())
    }

    /// Borrows a component, if the entity is alive and has it.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        let found = editor::find(&self.store, entity, B::__Store::describe::<T::__Native>())?;
        // SAFETY: it is a `T`. polyecs never lends the store through `&self`, so nothing writes meanwhile.
        Some(unsafe { found.cast().as_ref() })
    }

    /// Borrows a component mutably, if the entity is alive and has it.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let find = B::__Store::describe::<T::__Native>().find;
        // SAFETY: it is a `T`, and the world is borrowed exclusively.
        Some(unsafe { find(self.store.exclusive(), entity, Access::Write)?.cast().as_mut() })
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.contains(entity)
    }

    /// The number of entities, not counting any that the library keeps for itself.
    ///
    /// It takes constant time until native code has had the world. After that, some libraries count.
    pub fn len(&self) -> usize {
        if self.is_shared {
            return self.store.len();
        }
        debug_assert_eq!(self.tally.alive, self.store.len());
        self.tally.alive
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        if self.is_shared { self.store.is_empty() } else { self.tally.alive == 0 }
    }

    /// Reads the entities that match `Q`.
    ///
    /// Each call matches the world afresh. A system keeps its queries between runs.
    ///
    /// `Q` needs a component that is not optional, so this does not build:
    ///
    /// ```compile_fail,E0080
    /// # use polyecs::prelude::*;
    /// polyecs::for_each_backend!(B => World::<B>::new().query::<Entity>());
    /// ```
    pub fn query<Q: ReadOnlyQueryData>(&self) -> Query<'_, Q> {
        self.query_filtered()
    }

    /// Reads and writes the entities that match `Q`.
    ///
    /// # Panics
    ///
    /// If `Q` has a component mutably and also in another term.
    pub fn query_mut<Q: QueryData>(&mut self) -> Query<'_, Q> {
        self.query_filtered_mut()
    }

    /// As [`query`](Self::query), for the entities that also pass the [filter](crate::filter) `F`.
    ///
    /// ```
    /// # use polyecs::{filter::{With, Without}, prelude::*};
    /// # #[derive(Component)] struct Tree;
    /// # #[derive(Component)] struct Burning;
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// let oak = world.spawn((Tree,));
    /// world.spawn((Tree, Burning));
    ///
    /// let unharmed = world.query_filtered::<Entity, (With<Tree>, Without<Burning>)>();
    /// assert!(unharmed.iter().eq([oak]));
    /// # });
    /// ```
    pub fn query_filtered<Q: ReadOnlyQueryData, F: QueryFilter>(&self) -> Query<'_, Q, F> {
        // SAFETY: `Q` only reads, and the query borrows the world.
        unsafe { Query::owning::<B::__Store>(Query::<Q, F>::view_of(&self.store), self.store.shared()) }
    }

    /// As [`query_mut`](Self::query_mut), for the entities that also pass the [filter](crate::filter) `F`.
    ///
    /// # Panics
    ///
    /// As [`query_mut`](Self::query_mut).
    pub fn query_filtered_mut<Q: QueryData, F: QueryFilter>(&mut self) -> Query<'_, Q, F> {
        // SAFETY: the query borrows the world exclusively.
        unsafe { Query::owning::<B::__Store>(Query::<Q, F>::view_of(&self.store), self.store.exclusive()) }
    }

    /// Adds a resource, dropping any other of its type.
    pub fn insert_resource<R: Resource>(&mut self, resource: R) {
        if self.resource_types.iter().all(|(id, _)| *id != TypeId::of::<R>()) {
            self.resource_types.push((TypeId::of::<R>(), type_name::<R>()));
        }
        abort_on_panic(|| self.store.put_resource(&mut self.resources, R::__Native::from_user(resource)));
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.resource_types.retain(|(id, _)| *id != TypeId::of::<R>());
        self.store.take_resource::<R::__Native>(&mut self.resources).map(Same::into_user)
    }

    /// Borrows a resource.
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    pub fn resource<R: Resource>(&self) -> Result<&R, Error> {
        let found = self.store.find_resource::<R::__Native>(&self.resources);
        found.map(Same::as_user).ok_or_else(Error::missing_resource::<R>)
    }

    /// Borrows a resource mutably.
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    pub fn resource_mut<R: Resource>(&mut self) -> Result<&mut R, Error> {
        let found = self.store.find_resource_mut::<R::__Native>(&mut self.resources);
        found.map(Same::as_user_mut).ok_or_else(Error::missing_resource::<R>)
    }
}

impl<B: Backend> fmt::Debug for World<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("backend", &B::NAME).field("len", &self.len()).finish()
    }
}
