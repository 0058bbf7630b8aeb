//! What a library does with one type of component. Descriptions of types are built from this, and a store from those.

use std::ptr::NonNull;

use crate::{
    backends::BackendId,
    types::{Entity, Error},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A library's place in the list of backends. It is implemented there.
pub trait Named {
    const ID: BackendId;
    const NAME: &'static str;
}

/// How a library's world reaches its components.
///
/// # Safety
///
/// `Cell` must be covariant in its lifetime, and `MAX_ALIGN` must hold.
pub unsafe trait Library: Named + Sized + 'static {
    /// The access that a running system has: to components, but not to the world's structure.
    type Cell<'w>: Copy;
    /// What the backend needs to reach the components of a type that it cannot name.
    type Key: Copy + Send + Sync + 'static;
    /// What `Store::fill` needs beside the key. It is apart, so that a type which is only queried does not compile it.
    type Filler: Copy + Sync + 'static;

    /// The largest alignment that the library honours.
    const MAX_ALIGN: usize = usize::MAX;

    /// Whether `insert_components`, `insert_each` and `remove_each` are faster than so many single edits.
    const EDITS_IN_RUNS: bool = false;

    /// Whether the library itself gives an entity what a component requires.
    const ADDS_REQUIRED: bool = false;

    /// The same cell for a shorter time, which generic code cannot have by coercion.
    #[inline(always)]
    fn shorten<'short, 'long: 'short>(cell: Self::Cell<'long>) -> Self::Cell<'short> {
        // SAFETY: the type is covariant.
        unsafe { NonNull::from(&cell).cast().read() }
    }
}

/// The library can store `T`, which may be a component that only it knows.
///
/// # Safety
///
/// The key and `find` must lead to values of type `T`, and to no others.
pub unsafe trait Stores<T>: Library {
    const KEY: Self::Key;
    const FILLER: Self::Filler;

    /// Says whether the entity was alive.
    fn insert_component(&mut self, entity: Entity, value: T) -> bool;

    /// Says whether the entity was alive.
    fn remove_component(&mut self, entity: Entity) -> bool;

    /// Removes the entity's `T` without dropping it.
    ///
    /// # Errors
    ///
    /// If the library cannot let go of it. The entity then keeps it.
    fn take_component(&mut self, entity: Entity) -> Result<Option<T>, Error>;

    /// The entity's `T`. With [`Access::Write`] it counts as changed.
    ///
    /// # Safety
    ///
    /// No system may be running on the world, unless the access is a read of a type that nothing writes. To write,
    /// the cell must be from `exclusive`.
    unsafe fn find_component(cell: Self::Cell<'_>, entity: Entity, access: Access) -> Option<NonNull<T>>;

    /// Gives each of several new and live entities its value. A library of sets overrides it, to borrow the set once.
    #[inline]
    fn insert_components(&mut self, values: impl ExactSizeIterator<Item = (Entity, T)>) {
        self.insert_each(values);
    }

    /// As `insert_component` for each in turn. It must take all the values.
    #[inline]
    fn insert_each(&mut self, values: impl Iterator<Item = (Entity, T)>) {
        for (entity, value) in values {
            self.insert_component(entity, value);
        }
    }

    /// As `remove_component` for each in turn.
    fn remove_each(&mut self, entities: impl Iterator<Item = Entity>) {
        for entity in entities {
            self.remove_component(entity);
        }
    }
}

#[cold]
pub fn unsupported<S: Library>(component: &'static str, reason: &'static str) -> Error {
    Error::UnsupportedComponent { component, backend: S::NAME, reason, system: None }
}
