use std::{
    any::{TypeId, type_name},
    fmt,
};

use crate::{
    Backend, Bundle, Component, Entity, Error, Mailbox, Message, Post, Query, QueryData, ReadOnlyQueryData,
    Resource, Resources,
    backend::{Epoch, check_alignment},
    component::Same,
    known_types,
    messages::{Pattern, observers},
    unwind::{UntilPanic, abort_on_panic},
};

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
    pub(crate) native: B::NativeWorld,
    /// Not `Sync`, which makes the world so whatever the library.
    pub(crate) resources: Resources,
    /// Of the resources that were inserted through polyecs, none of which a snapshot may overlook.
    pub(crate) resource_types: Vec<(TypeId, &'static str)>,
    pub(crate) epoch: Epoch,
    /// Whether native code has ever had the library's world.
    is_shared: bool,
}

impl<B: Backend> World<B> {
    /// A world without entities. Its one resource is its [`Post`].
    pub fn new() -> Self {
        Self { is_shared: false, ..Self::adopt(B::new_world()) }
    }

    pub(crate) fn adopt(native: B::NativeWorld) -> Self {
        let (resources, resource_types) = Default::default();
        let mut world = Self { native, resources, resource_types, epoch: Epoch::next(), is_shared: true };
        world.post();
        world
    }

    /// Hands the library's world to code that polyecs knows nothing about.
    #[allow(dead_code, reason = "a reference design has no native access")]
    pub(crate) fn expose(&mut self) -> &mut B::NativeWorld {
        self.epoch = Epoch::next();
        self.is_shared = true;
        &mut self.native
    }

    #[inline]
    pub(crate) fn end_frame(&mut self) {
        if !self.is_shared {
            B::end_frame(&mut self.native);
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
        T::__check::<B>();
        let entity = B::spawn(&mut self.native, bundle.__into_native());
        observers::spawned::<B, T>(&self.native, &self.resources, &[entity]);
        entity
    }

    /// Creates an entity for each bundle, on the library's bulk path, and returns them in order.
    ///
    /// # Panics
    ///
    /// As [`spawn`](Self::spawn). If the iterator panics, the bundles before that are spawned.
    pub fn spawn_batch<T: Bundle>(&mut self, bundles: impl IntoIterator<Item = T>) -> Vec<Entity> {
        T::__check::<B>();
        let mut bundles = UntilPanic::new(bundles.into_iter().map(T::__into_native));
        let entities = B::spawn_batch(&mut self.native, &mut bundles);
        observers::spawned::<B, T>(&self.native, &self.resources, &entities);
        bundles.resume_panic();
        entities
    }

    /// Gives reserved entities their components, and tells no observer.
    #[cfg(feature = "serde")]
    pub(crate) fn spawn_columns(&mut self, entities: &[Entity], columns: Vec<B::Column>) {
        abort_on_panic(|| match entities.is_empty() || columns.is_empty() {
            true => entities.iter().for_each(|entity| B::spawn_reserved(&mut self.native, *entity, ())),
            false => B::spawn_columns(&mut self.native, entities, columns),
        });
    }

    /// Destroys an entity and drops its components.
    ///
    /// # Errors
    ///
    /// If the entity is not alive.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.change(entity, observers::despawn::<B>)
    }

    /// Gives an entity a component, dropping any other of its type.
    ///
    /// # Errors
    ///
    /// If the entity is not alive, or the library cannot honour the type's alignment.
    #[inline]
    pub fn insert<T: Component>(&mut self, entity: Entity, component: T) -> Result<(), Error> {
        check_alignment::<B>(align_of::<T>(), type_name::<T>())?;
        known_types::meet::<B, T>();
        self.change(entity, |world, resources, entity| {
            observers::insert::<B, T>(world, resources, entity, component)
        })
    }

    /// Drops an entity's component of type `T`, if it has one.
    ///
    /// # Errors
    ///
    /// If the entity is not alive.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<(), Error> {
        self.change(entity, observers::remove::<B, T>)
    }

    #[inline]
    fn change(
        &mut self,
        entity: Entity,
        change: impl FnOnce(&mut B::NativeWorld, &Resources, Entity) -> bool,
    ) -> Result<(), Error> {
        let was_alive = abort_on_panic(|| change(&mut self.native, &self.resources, entity));
        if was_alive { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }

    /// Borrows a component, if the entity is alive and has it.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        B::get::<T::__Native>(&self.native, entity).map(Same::as_user)
    }

    /// Borrows a component mutably, if the entity is alive and has it.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        B::get_mut::<T::__Native>(&mut self.native, entity).map(Same::as_user_mut)
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        B::contains(&self.native, entity)
    }

    /// The number of entities, not counting any that the library keeps for itself.
    pub fn len(&self) -> usize {
        B::len(&self.native)
    }

    /// Whether there are no entities.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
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
        Q::__meet::<B>();
        // SAFETY: `Q` only reads, and the query borrows the world.
        unsafe { Query::owning::<B>(B::shared(&self.native)) }
    }

    /// Reads and writes the entities that match `Q`.
    ///
    /// # Panics
    ///
    /// If `Q` has a component mutably and also in another term.
    pub fn query_mut<Q: QueryData>(&mut self) -> Query<'_, Q> {
        Q::__meet::<B>();
        // SAFETY: the query borrows the world exclusively.
        unsafe { Query::owning::<B>(B::exclusive(&mut self.native)) }
    }

    /// Adds a resource, dropping any other of its type.
    pub fn insert_resource<R: Resource>(&mut self, resource: R) {
        if self.resource_types.iter().all(|(id, _)| *id != TypeId::of::<R>()) {
            self.resource_types.push((TypeId::of::<R>(), type_name::<R>()));
        }
        abort_on_panic(|| {
            B::insert_resource(&mut self.native, &mut self.resources, R::__Native::from_user(resource))
        });
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.resource_types.retain(|(id, _)| *id != TypeId::of::<R>());
        B::remove_resource::<R::__Native>(&mut self.native, &mut self.resources).map(Same::into_user)
    }

    /// Borrows a resource.
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    pub fn resource<R: Resource>(&self) -> Result<&R, Error> {
        let found = B::resource::<R::__Native>(&self.native, &self.resources);
        found.map(Same::as_user).ok_or_else(Error::missing_resource::<R>)
    }

    /// Borrows a resource mutably.
    ///
    /// # Errors
    ///
    /// If the world has none of this type.
    pub fn resource_mut<R: Resource>(&mut self) -> Result<&mut R, Error> {
        let found = B::resource_mut::<R::__Native>(&mut self.native, &mut self.resources);
        found.map(Same::as_user_mut).ok_or_else(Error::missing_resource::<R>)
    }

    /// [`Post::publish`], on the world's post.
    pub fn publish<M: Message>(&self, message: M) {
        if let Ok(post) = self.resource::<Post>() {
            post.publish(message);
        }
    }

    /// [`Post::subscribe`], on the world's post.
    pub fn subscribe<P: Pattern>(&mut self, pattern: P) -> Mailbox<P::Message> {
        self.post().subscribe(pattern)
    }

    pub(crate) fn post(&mut self) -> &Post {
        if self.resource::<Post>().is_err() {
            self.insert_resource(Post::new());
        }
        self.resource().expect("just inserted")
    }
}

impl<B: Backend> Default for World<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Backend> fmt::Debug for World<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("backend", &B::NAME).field("len", &self.len()).finish()
    }
}
