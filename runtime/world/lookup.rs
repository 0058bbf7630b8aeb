//! Reads a store that is borrowed, so that no system is running on it.

use std::ptr::NonNull;

use crate::{
    backend::{Access, Description, Store},
    types::{Entity, Error, Resource, Resources},
};

/// The resource, for as long as the store is borrowed.
#[inline]
pub(crate) fn resource<'w, S: Store, R: Resource>(
    store: &'w S,
    beside: &'w Resources,
) -> Result<&'w R, Error> {
    // SAFETY: a running system has both exclusively, so none is running.
    unsafe { Ok(S::find_resource(store.shared(), beside, Access::Read, &mut 0)?.as_ref()) }
}

/// The entity's value in a storage. It is valid for as long as the store is borrowed.
#[inline]
pub(crate) fn find<S: Store>(store: &S, entity: Entity, description: &Description<S>) -> Option<NonNull<u8>> {
    // SAFETY: a running system has the store exclusively, so none is running.
    unsafe { (description.find)(store.shared(), entity, Access::Read) }
}

#[cold]
pub(super) fn has<S: Store>(store: &S, entity: Entity, description: &Description<S>) -> bool {
    find(store, entity, description).is_some()
}

/// For a method whose signature has no room for an error.
#[inline(always)]
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    #[cold]
    #[track_caller]
    fn fail(error: Error) -> ! {
        panic!("{error}")
    }

    match result {
        Ok(value) => value,
        Err(error) => fail(error),
    }
}
