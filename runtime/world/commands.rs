#[cfg(feature = "serde")]
use std::any::Any;
use std::{
    fmt,
    marker::PhantomData,
    mem::offset_of,
    ptr::NonNull,
    sync::{Mutex, PoisonError},
};

use super::{
    Editor, Queue,
    lookup::or_panic,
    queue::{Command, Records},
};
use crate::{
    backend::{Description, Parts, Store, Strided},
    backends::{BackendId, NativeComponent},
    query::Queryable,
    types::{Bundle, Component, Entity, Error, Flat, Resource, flatten},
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
///         commands.spawn(Loot(3));
///     }
/// }
/// ```
pub struct Commands<'w> {
    backend: BackendId,
    /// Points to a `Cell` of that backend, which outlives this.
    cell: NonNull<()>,
    records: &'w mut Records,
    /// Not every library can give out handles to two threads at once.
    reserving: &'w Mutex<()>,
    /// Whether other threads may be recording on the same world.
    is_branch: bool,
}

/// The commands of one piece of a `parallel` loop.
pub struct Branch<'w> {
    backend: BackendId,
    cell: NonNull<()>,
    records: Records,
    reserving: &'w Mutex<()>,
}

// SAFETY: commands are `Send`, and the cell is used only to reserve, under a lock.
unsafe impl Send for Branch<'_> {}

impl<'w> Branch<'w> {
    /// # Safety
    ///
    /// The result must not outlive this borrow. Meanwhile only branches may reserve in its world, and nothing may look
    /// entities up unless the store suits threads.
    #[inline]
    pub(crate) unsafe fn commands(&mut self) -> Commands<'w> {
        // SAFETY: as the caller promises.
        let records = unsafe { NonNull::from(&mut self.records).as_mut() };
        Commands {
            backend: self.backend,
            cell: self.cell,
            records,
            reserving: self.reserving,
            is_branch: true,
        }
    }
}

impl<'w> Commands<'w> {
    /// # Safety
    ///
    /// `cell` must allow [`Store::reserve`].
    #[inline]
    pub(crate) unsafe fn new<S: Store>(cell: &'w S::Cell<'w>, queue: &'w mut Queue<S>) -> Self {
        Self {
            backend: S::ID,
            cell: NonNull::from(cell).cast(),
            records: &mut queue.records,
            reserving: &queue.reserving,
            is_branch: false,
        }
    }

    /// The same commands for a shorter time.
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Commands<'_> {
        Commands { records: self.records, ..*self }
    }

    pub(crate) fn branch(&self) -> Branch<'w> {
        Branch {
            backend: self.backend,
            cell: self.cell,
            records: Records::default(),
            reserving: self.reserving,
        }
    }

    /// # Safety
    ///
    /// It must be a branch of these commands.
    pub(crate) unsafe fn append(&mut self, mut branch: Branch<'w>) {
        // SAFETY: both are for one world.
        unsafe { self.records.append(&mut branch.records) };
    }

    /// Creates an entity. The handle works in later commands at once; queries see the entity after
    /// this system.
    ///
    /// # Panics
    ///
    /// As [`World::spawn`](crate::World::spawn).
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Knight;
    /// # #[derive(Component)] struct Sword;
    /// #[system]
    /// fn recruit(commands: &mut Commands<'_>) {
    ///     let knight = commands.spawn(Knight);
    ///     commands.spawn((Sword, ChildOf::new(knight)));
    /// }
    /// ```
    #[inline]
    pub fn spawn<T: Bundle>(&mut self, bundle: T) -> Entity {
        dispatch!(self.backend, S => or_panic(Flat::<T>::check::<S>()));
        let (bundle, entity) = (flatten(bundle), self.reserve());
        self.push(Spawn(entity, bundle));
        entity
    }

    /// As `spawn`, with the components that `add` puts into a `Batch` of one entity, given the backend of that.
    #[cfg(feature = "serde")]
    pub(crate) fn spawn_with<T: Bundle>(
        &mut self,
        bundle: T,
        add: impl FnOnce(BackendId, &mut dyn Any),
    ) -> Entity {
        let mut batch: Box<dyn Any + Send> = dispatch!(self.backend, S => {
            or_panic(Flat::<T>::check::<S>());
            Box::new(Flat::<T>::transpose::<S>(std::iter::once(flatten(bundle))))
        });
        add(self.backend, &mut *batch);
        let entity = self.reserve();
        self.push(SpawnRow(entity, batch));
        entity
    }

    #[inline(always)]
    fn reserve(&mut self) -> Entity {
        let reserve: unsafe fn(NonNull<()>) -> Entity = dispatch!(self.backend, S => reserve::<S>);
        let _turn = self.is_branch.then(|| self.reserving.lock().unwrap_or_else(PoisonError::into_inner));
        // SAFETY: the cell is one of this backend, and is still there. No other thread is reserving.
        unsafe { reserve(self.cell) }
    }

    /// Destroys an entity and its [descendants](crate::hierarchy).
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.push(Despawn(entity));
    }

    /// Gives an entity a component or a [`Bundle`], dropping any others of those types.
    ///
    /// # Panics
    ///
    /// If a type is in the bundle twice, or the library cannot honour its alignment.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Heat(f32);
    /// # #[derive(Component)] struct Burning;
    /// #[system(without(Burning))]
    /// fn ignite(entity: Entity, heat: &Heat, commands: &mut Commands<'_>) {
    ///     if heat.0 > 300.0 {
    ///         commands.insert(entity, Burning);
    ///     }
    /// }
    /// ```
    #[inline]
    pub fn insert<T: Bundle>(&mut self, entity: Entity, bundle: T) {
        dispatch!(self.backend, S => or_panic(Flat::<T>::check::<S>()));
        self.push(Insert(entity, flatten(bundle)));
    }

    /// Drops those components of the [`Bundle`] `T` that the entity has by then.
    ///
    /// # Panics
    ///
    /// If a type is in the bundle twice.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Wet;
    /// # #[derive(Component)] struct Burning;
    /// #[system(with(Wet, Burning))]
    /// fn douse(entity: Entity, commands: &mut Commands<'_>) {
    ///     commands.remove::<Burning>(entity);
    /// }
    /// ```
    #[inline]
    pub fn remove<T: Bundle>(&mut self, entity: Entity) {
        dispatch!(self.backend, S => Flat::<T>::assert_distinct::<S>());
        self.push(Remove::<Flat<T>>(entity, PhantomData));
    }

    /// Drops the `T` of every entity that has one by then.
    pub fn remove_all<T: Component>(&mut self) {
        self.push(RemoveAll::<T::__Native>(PhantomData));
    }

    /// Adds a resource, dropping any other of its type.
    pub fn insert_resource<R: Resource>(&mut self, resource: R) {
        self.push(InsertResource(resource));
    }

    /// Drops the resource of type `R`, if there is one by then.
    pub fn remove_resource<R: Resource>(&mut self) {
        self.push(RemoveResource::<R>(PhantomData));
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

impl<N: Parts> Command for Spawn<N> {
    unsafe fn apply<S: Queryable>(self, world: &mut Editor<'_, S>) -> Result<(), Error> {
        // SAFETY: `spawn` checked the bundle, and reserved the handle in this world.
        unsafe { world.spawn_reserved(self.0, self.1).inspect_err(|_| world.release(self.0)) }
    }

    fn reserved(&self) -> Option<Entity> {
        Some(self.0)
    }
}

/// With a `Batch` of one entity.
#[cfg(feature = "serde")]
struct SpawnRow(Entity, Box<dyn Any + Send>);

#[cfg(feature = "serde")]
impl Command for SpawnRow {
    unsafe fn apply<S: Queryable>(self, world: &mut Editor<'_, S>) -> Result<(), Error> {
        let batch = *self.1.downcast().expect("a batch of this backend");
        // SAFETY: `spawn_with` reserved the handle in this world.
        unsafe { world.spawn_row(Some(self.0), batch).map(drop).inspect_err(|_| world.release(self.0)) }
    }

    fn reserved(&self) -> Option<Entity> {
        Some(self.0)
    }
}

struct Insert<N>(Entity, N);

impl<N: Parts> Command for Insert<N> {
    const COMES_IN_RUNS: bool = N::LEN == 1 && !N::REQUIRES;

    unsafe fn apply<S: Queryable>(self, world: &mut Editor<'_, S>) -> Result<(), Error> {
        let missing = world.missing::<N>(self.0);
        // SAFETY: `insert` checked the bundle.
        unsafe { world.insert(self.0, self.1, missing) }
    }

    fn child(&self) -> Option<Entity> {
        Some(self.0)
    }

    unsafe fn apply_run<S: Queryable>(run: Strided<Self>, world: &mut Editor<'_, S>) -> bool {
        let (entities, values) = (field(&run, offset_of!(Self, 0)), field(&run, offset_of!(Self, 1)));
        N::describe(|only| {
            // SAFETY: a tuple that is as large as its one value starts with that. The caller gives the values up.
            size_of::<N>() == only[0].ty.size && unsafe { insert_run(world, only[0], entities, values) }
        })
    }
}

struct Remove<N>(Entity, PhantomData<N>);

impl<N: Parts> Command for Remove<N> {
    const COMES_IN_RUNS: bool = N::LEN == 1;

    unsafe fn apply<S: Queryable>(self, world: &mut Editor<'_, S>) -> Result<(), Error> {
        world.remove_bundle::<N>(self.0)
    }

    unsafe fn apply_run<S: Queryable>(run: Strided<Self>, world: &mut Editor<'_, S>) -> bool {
        // SAFETY: that field is the entity.
        N::describe(|only| unsafe { remove_run(world, only[0], field(&run, offset_of!(Self, 0))) })
    }
}

/// Whether the type's edits concern nobody but the store, so that many can be made at once.
fn is_plain<S: Store>(world: &mut Editor<'_, S>, Description { ty, .. }: &Description<S>) -> bool {
    let concerns_others =
        world.is_observed() || world.watches(ty.id) || world.tally.journal().has_checkpoints();
    !concerns_others && !ty.is_foreign() && ty.check_writable().is_ok()
}

/// # Safety
///
/// There must be a value of the described type for each entity. If it is true, the values must not be used again.
unsafe fn insert_run<S: Store>(
    world: &mut Editor<'_, S>,
    description: &'static Description<S>,
    entities: Strided<Entity>,
    values: Strided<u8>,
) -> bool {
    let insert = description
        .insert_run
        .filter(|_| is_plain(world, description) && description.ty.meet(world.store).is_ok());
    // SAFETY: passed on to the caller.
    insert.map(|insert| unsafe { insert(world.store, entities, values) }).is_some()
}

/// # Safety
///
/// The entities must be there to read.
unsafe fn remove_run<S: Store>(
    world: &mut Editor<'_, S>,
    description: &Description<S>,
    entities: Strided<Entity>,
) -> bool {
    let remove = description.remove_run.filter(|_| is_plain(world, description));
    // SAFETY: passed on to the caller.
    remove.map(|remove| unsafe { remove(world.store, entities) }).is_some()
}

/// One field of each command of a run.
fn field<C, F>(run: &Strided<C>, offset: usize) -> Strided<F> {
    Strided { first: run.first.wrapping_byte_add(offset).cast(), stride: run.stride, len: run.len }
}

/// The other commands that reserve nothing, and are as safe on one world as on another.
macro_rules! commands {
    ($($name:ident $(<$type:ident: $bound:path>)? ($($field:ty),*) => |$this:ident, $world:ident| $apply:expr;)*) => {$(
        struct $name $(<$type>)? ($($field),*);

        impl $(<$type: $bound>)? Command for $name $(<$type>)? {
            #[allow(clippy::unit_arg)]
            unsafe fn apply<S: Queryable>($this, $world: &mut Editor<'_, S>) -> Result<(), Error> {
                $apply
            }
        }
    )*};
}

commands! {
    Despawn(Entity) => |self, world| Ok(_ = world.despawn(self.0));
    RemoveAll<T: NativeComponent>(PhantomData<T>) => |self, world| world.remove_all::<T>().map(drop);
    InsertResource<R: Resource>(R) => |self, world| Ok(world.insert_resource(self.0));
    RemoveResource<R: Resource>(PhantomData<R>) => |self, world| Ok(drop(world.remove_resource::<R>()));
}
