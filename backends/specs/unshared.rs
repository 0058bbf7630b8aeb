//! Finds a host's type that `Specs::share` has not made known. specs cannot be asked for the storage of a type that is
//! not named as one of its components, nor for the names of its storages.

use std::{any::type_name, iter::FusedIterator, marker::PhantomData};

use specs::{World, shred::MetaTable, storage::AnyStorage};

use super::generations::Generations;
use crate::{
    backend::{ComponentType, known_types, unsupported},
    types::Error,
};

/// Fails if `T`, which polyecs does not know, may be in one of the host's storages.
pub(super) fn check<T>(world: &World) -> Result<(), Error> {
    if is_component::<T>() && has_unknown_storage(world, &known_types::all()) {
        return Err(unsupported::<World>(
            type_name::<T>(),
            "the host may store it; call `Specs::share` with this type first",
        ));
    }
    Ok(())
}

/// Whether the world has a storage for a type that is not among these.
pub(super) fn has_unknown_storage(world: &World, known: &[ComponentType<World>]) -> bool {
    let registered = known.iter().filter(|ty| (ty.key.is_registered)(world)).count();
    let accounted_for = registered + usize::from(world.has_value::<Generations>());
    world.fetch::<MetaTable<dyn AnyStorage>>().iter(world).count() > accounted_for
}

/// Whether `T` implements specs's trait. `Iterator::fuse` is documented to leave a `FusedIterator` as it is, and this probe is
/// one only for such a type.
fn is_component<T>() -> bool {
    /// It gives nothing, and then something.
    struct Probe<T>(bool, PhantomData<T>);

    impl<T> Iterator for Probe<T> {
        type Item = ();

        fn next(&mut self) -> Option<()> {
            std::mem::replace(&mut self.0, true).then_some(())
        }
    }

    impl<T: specs::Component> FusedIterator for Probe<T> {}

    let mut probe = Probe::<T>(false, PhantomData).fuse();
    probe.next().or_else(|| probe.next()).is_some()
}
