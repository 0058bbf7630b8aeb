use std::{fmt, marker::PhantomData, ptr::NonNull};

use super::{
    Editor, Queue,
    queue::{Command, Records},
};
use crate::{
    backend::{Listed, Parts, Store},
    backends::{BackendId, NativeBundle, NativeComponent},
    types::{Bundle, Component, Entity, Same},
};

/// Changes to the world that a system records, to be applied in order when it ends.
///
/// A command on a dead entity has no effect.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Health(f32);
/// # #[derive(Component)] struct Loot(u32);
/// #[system]
/// fn death(entity: Entity, health: &Health, commands: &mut Commands<'_>) {
///     if health.0 < 0.0 {
///         commands.despawn(entity);
///         commands.spawn((Loot(3),));
///     }
/// }
/// ```
pub struct Commands<'w> {
    backend: BackendId,
    /// Points to a `Cell` of that backend, which outlives this.
    cell: NonNull<()>,
    records: &'w mut Records,
}

impl<'w> Commands<'w> {
    /// # Safety
    ///
    /// `cell` must outlive the result, and allow [`Store::reserve`].
    #[inline]
    pub(crate) unsafe fn new<S: Store>(cell: &S::Cell<'w>, queue: &'w mut Queue<S>) -> Self {
        Self { backend: S::ID, cell: NonNull::from(cell).cast(), records: &mut queue.records }
    }

    /// Creates an entity. The handle works in later commands at once; queries see the entity after
    /// this system.
    ///
    /// # Panics
    ///
    /// As [`World::spawn`](crate::World::spawn).
    #[inline]
    pub fn spawn<T: Bundle>(&mut self, bundle: T) -> Entity {
        let bundle = bundle.__into_native();
        dispatch!(self.backend, S => T::__Native::check::<S>());
        let reserve: unsafe fn(NonNull<()>) -> Entity = dispatch!(self.backend, S => reserve::<S>);
        // SAFETY: the cell is one of this backend, and is still there.
        let entity = unsafe { reserve(self.cell) };
        self.push(Spawn(entity, bundle));
        entity
    }

    /// Destroys an entity.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.push(Despawn(entity));
    }

    /// Gives an entity a component, dropping any other of its type.
    ///
    /// # Panics
    ///
    /// If the library cannot honour the type's alignment.
    #[inline]
    pub fn insert<T: Component>(&mut self, entity: Entity, component: T) {
        dispatch!(self.backend, S => S::component_type::<T::__Native>().assert_alignment());
        self.push(Insert(entity, T::__Native::from_user(component)));
    }

    /// Drops an entity's component of type `T`, if it has one by then.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        self.push(Remove::<T::__Native>(entity, PhantomData));
    }

    #[inline]
    fn push(&mut self, command: impl Command) {
        // SAFETY: the backend is that of the queue.
        unsafe { self.records.push(self.backend, command) };
    }
}

/// # Safety
///
/// The pointer must be to a cell of `S` that allows [`Store::reserve`].
#[inline]
unsafe fn reserve<S: Store>(cell: NonNull<()>) -> Entity {
    // SAFETY: as the caller promises.
    unsafe { S::reserve(cell.cast::<S::Cell<'_>>().read()) }
}

impl fmt::Debug for Commands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").finish_non_exhaustive()
    }
}

struct Spawn<N>(Entity, N);

impl<N: NativeBundle> Command for Spawn<N> {
    unsafe fn apply<S: Store>(self, world: &mut Editor<'_, S>) {
        // SAFETY: `spawn` checked the bundle, and reserved the handle in this world.
        unsafe { world.spawn_reserved(self.0, self.1) };
    }

    fn reserved(&self) -> Option<Entity> {
        Some(self.0)
    }
}

struct Despawn(Entity);

impl Command for Despawn {
    unsafe fn apply<S: Store>(self, world: &mut Editor<'_, S>) {
        world.despawn(self.0);
    }
}

struct Insert<T>(Entity, T);

impl<T: NativeComponent> Command for Insert<T> {
    unsafe fn apply<S: Store>(self, world: &mut Editor<'_, S>) {
        world.insert(self.0, self.1);
    }
}

struct Remove<T>(Entity, PhantomData<T>);

impl<T: NativeComponent> Command for Remove<T> {
    unsafe fn apply<S: Store>(self, world: &mut Editor<'_, S>) {
        world.remove(self.0, S::describe::<T>());
    }
}
