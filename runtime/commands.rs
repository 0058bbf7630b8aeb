use std::{fmt, marker::PhantomData, ptr::NonNull};

use crate::{
    Backend, Bundle, Component, Entity, Resources,
    backend::assert_alignment,
    backends::Kind,
    known_types,
    messages::observers,
    queue::{Command, Queue},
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
    kind: Kind,
    /// Points to a `Cell` of the backend `kind`, which outlives this.
    cell: NonNull<()>,
    queue: &'w mut Queue,
}

impl<'w> Commands<'w> {
    /// # Safety
    ///
    /// `cell` must outlive the result, and `queue` be applied to a world of `B` only.
    #[inline]
    pub(crate) unsafe fn new<B: Backend>(cell: &B::Cell<'w>, queue: &'w mut Queue) -> Self {
        Self { kind: B::KIND, cell: NonNull::from(cell).cast(), queue }
    }

    /// Creates an entity. The handle works in later commands at once; queries see the entity after
    /// this system.
    ///
    /// # Panics
    ///
    /// As [`World::spawn`](crate::World::spawn).
    #[inline]
    pub fn spawn<T: Bundle>(&mut self, bundle: T) -> Entity {
        dispatch!(self.kind, B => self.spawn_on::<B, T>(bundle))
    }

    /// Destroys an entity.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        dispatch!(self.kind, B => self.queue.push::<B, _>(Despawn(entity)))
    }

    /// Gives an entity a component, dropping any other of its type.
    ///
    /// # Panics
    ///
    /// If the library cannot honour the type's alignment.
    #[inline]
    pub fn insert<T: Component>(&mut self, entity: Entity, component: T) {
        dispatch!(self.kind, B => {
            assert_alignment::<B, T>();
            known_types::meet::<B, T>();
            self.queue.push::<B, _>(Insert(entity, component));
        })
    }

    /// Drops an entity's component of type `T`, if it has one by then.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        dispatch!(self.kind, B => self.queue.push::<B, _>(Remove::<T>(entity, PhantomData)))
    }

    #[inline]
    fn spawn_on<B: Backend, T: Bundle>(&mut self, bundle: T) -> Entity {
        T::__check::<B>();
        // SAFETY: `B` is the backend of `self.kind`, whose cell is still there.
        let entity = B::reserve(unsafe { self.cell.cast::<B::Cell<'_>>().read() });
        self.queue.push::<B, _>(Spawn(entity, bundle));
        entity
    }
}

impl fmt::Debug for Commands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").finish_non_exhaustive()
    }
}

struct Spawn<T>(Entity, T);

impl<T: Bundle> Command for Spawn<T> {
    fn apply<B: Backend>(self, world: &mut B::NativeWorld, resources: &Resources) {
        B::spawn_reserved(world, self.0, self.1.__into_native());
        observers::spawned::<B, T>(world, resources, &[self.0]);
    }

    fn cancel<B: Backend>(self, world: &mut B::NativeWorld) {
        // hecs and flecs count a reserved entity as alive.
        B::despawn(world, self.0);
    }
}

struct Despawn(Entity);

impl Command for Despawn {
    fn apply<B: Backend>(self, world: &mut B::NativeWorld, resources: &Resources) {
        observers::despawn::<B>(world, resources, self.0);
    }
}

struct Insert<T>(Entity, T);

impl<T: Component> Command for Insert<T> {
    fn apply<B: Backend>(self, world: &mut B::NativeWorld, resources: &Resources) {
        observers::insert::<B, T>(world, resources, self.0, self.1);
    }
}

struct Remove<T>(Entity, PhantomData<T>);

impl<T: Component> Command for Remove<T> {
    fn apply<B: Backend>(self, world: &mut B::NativeWorld, resources: &Resources) {
        observers::remove::<B, T>(world, resources, self.0);
    }
}
