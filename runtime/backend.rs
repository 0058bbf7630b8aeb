use std::{
    any::{TypeId, type_name},
    sync::atomic::{AtomicU64, Ordering},
};

use crate::{
    Entity, Error, Resources,
    backends::{Kind, NativeBundle, NativeComponent, NativeResource},
    query::{Columns, View},
};

/// An ECS library that systems can run on. Each cargo feature of polyecs adds one.
///
/// `B: Backend` is the only bound that generic code needs. The trait is sealed.
///
/// ```
/// # use polyecs::prelude::*;
/// fn describe<B: Backend>() -> String {
///     format!("{} {}", B::NAME, B::VERSION)
/// }
/// polyecs::for_each_backend!(B => println!("{}", describe::<B>()));
/// ```
pub trait Backend: Library {
    /// The name of the backend's cargo feature.
    const NAME: &'static str;
    /// The version of the library behind it, or for a reference design that of polyecs.
    const VERSION: &'static str;
    #[doc(hidden)]
    const KIND: Kind;
}

/// All that the runtime needs from a library. Each folder in `backends/` implements it once.
///
/// The runtime has checked bundles for repeated types and components for alignment, and aborts if
/// an operation that drops components unwinds. A backend rejects dead, foreign and built-in handles.
pub trait Library: Sized + 'static {
    /// The library's world.
    type NativeWorld: Send + 'static;
    /// The access to a world that a running system has: to components, but not to its structure.
    type Cell<'w>: Copy;
    /// Equal for as long as what a system keeps from one world stays valid.
    type Identity: Copy + Eq + Send;
    /// What a [`Query`](crate::Query) reads through.
    type View<C: Columns>: View<Self, C>;
    /// A `Vec` of components whose type is erased, for `spawn_columns`.
    type Column: 'static;

    /// The largest alignment that the library honours.
    const MAX_ALIGN: usize = usize::MAX;

    fn new_world() -> Self::NativeWorld;
    fn identity(world: &Self::NativeWorld, epoch: Epoch) -> Self::Identity;
    /// A cell that is only read through.
    fn shared(world: &Self::NativeWorld) -> Self::Cell<'_>;
    fn exclusive(world: &mut Self::NativeWorld) -> Self::Cell<'_> {
        Self::shared(world)
    }
    /// Called at least once per process for each type that is put in a world or queried, before that.
    fn meet<T: NativeComponent>() {}
    /// Makes a type known to the world before a view that is kept asks for it.
    fn register<T: NativeComponent>(_: &mut Self::NativeWorld) {}

    /// Called after each run of a schedule on a world that native code has never had, in place of
    /// the upkeep that the library expects of its user once a frame.
    fn end_frame(_: &mut Self::NativeWorld) {}

    fn spawn<N: NativeBundle>(world: &mut Self::NativeWorld, bundle: N) -> Entity;
    /// `bundles` does not panic, and hints at no upper bound.
    fn spawn_batch<N: NativeBundle>(
        world: &mut Self::NativeWorld,
        bundles: impl Iterator<Item = N>,
    ) -> Vec<Entity>;
    /// A handle for `spawn_reserved`. If that never comes, `despawn` does.
    fn reserve(cell: Self::Cell<'_>) -> Entity;
    fn spawn_reserved<N: NativeBundle>(world: &mut Self::NativeWorld, entity: Entity, bundle: N);

    fn reserve_many(world: &mut Self::NativeWorld, count: usize) -> Vec<Entity> {
        let cell = Self::exclusive(world);
        (0..count).map(|_| Self::reserve(cell)).collect()
    }

    // Snapshots and templates know their component types only at run time.
    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column;
    /// The entities are reserved. The columns differ in type, and each has a value per entity. There is
    /// at least one of either.
    fn spawn_columns(world: &mut Self::NativeWorld, entities: &[Entity], columns: Vec<Self::Column>);
    /// Has each of the user's entities once.
    fn layouts(world: &Self::NativeWorld) -> Vec<Layout>;

    // Each of these three says whether the entity was alive.
    fn despawn(world: &mut Self::NativeWorld, entity: Entity) -> bool;
    fn insert<T: NativeComponent>(world: &mut Self::NativeWorld, entity: Entity, component: T) -> bool;
    fn remove<T: NativeComponent>(world: &mut Self::NativeWorld, entity: Entity) -> bool;

    fn get<T: NativeComponent>(world: &Self::NativeWorld, entity: Entity) -> Option<&T>;
    fn get_mut<T: NativeComponent>(world: &mut Self::NativeWorld, entity: Entity) -> Option<&mut T>;
    fn contains(world: &Self::NativeWorld, entity: Entity) -> bool;
    fn len(world: &Self::NativeWorld) -> usize;

    // Resources live beside the world, unless the library has its own.
    fn insert_resource<R: NativeResource>(_: &mut Self::NativeWorld, beside: &mut Resources, resource: R) {
        beside.put(resource);
    }
    fn remove_resource<R: NativeResource>(_: &mut Self::NativeWorld, beside: &mut Resources) -> Option<R> {
        beside.take()
    }
    fn resource<'w, R: NativeResource>(_: &'w Self::NativeWorld, beside: &'w Resources) -> Option<&'w R> {
        beside.find()
    }
    fn resource_mut<'w, R: NativeResource>(
        _: &'w mut Self::NativeWorld,
        beside: &'w mut Resources,
    ) -> Option<&'w mut R> {
        beside.find_mut()
    }
}

/// Entities that have the same component types.
pub struct Layout {
    /// `None` for a component that is no Rust type, or whose type the library does not tell.
    pub types: Vec<Option<TypeId>>,
    pub entities: Vec<Entity>,
}

/// The library stores `T`, which may be a component that only it knows.
pub trait Stores<T>: Library {
    /// As [`Library::register`].
    fn register_native(_: &mut Self::NativeWorld) {}
}

/// A stretch of one world's life in which only polyecs has touched it.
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

#[inline]
pub(crate) fn check_alignment<B: Backend>(align: usize, component: &'static str) -> Result<(), Error> {
    if align <= B::MAX_ALIGN {
        return Ok(());
    }
    Err(unsupported::<B>(
        component,
        "its alignment is larger than the library honours; put the data in a `Box`",
    ))
}

#[inline]
pub(crate) fn assert_alignment<B: Backend, T>() {
    if let Err(error) = check_alignment::<B>(align_of::<T>(), type_name::<T>()) {
        panic!("{error}");
    }
}

#[cold]
pub(crate) fn unsupported<B: Backend>(component: &'static str, reason: &'static str) -> Error {
    Error::UnsupportedComponent { component, backend: B::NAME, reason, system: None }
}
