//! A storage as plain arrays, which can be read without naming its component type.

use std::ptr::NonNull;

use specs::{BitSet, ReadStorage, Storage, World, WorldExt, WriteStorage, storage::MaskedStorage};

use super::bounds::Component;
use crate::{backend::Description, query::impl_storage_data};

pub(super) const BITS: usize = BitSet::BITS_PER_USIZE;

#[inline]
pub(super) fn read<T: Component>(world: &World) -> Option<ReadStorage<'_, T>> {
    Some(Storage::new(world.fetch(), world.try_fetch::<MaskedStorage<T>>()?))
}

#[inline]
pub(super) fn write<T: Component>(world: &World) -> Option<WriteStorage<'_, T>> {
    Some(Storage::new(world.fetch(), world.try_fetch_mut::<MaskedStorage<T>>()?))
}

/// Registers the type if need be.
#[inline]
pub(super) fn change<T: Component, R>(
    world: &mut World,
    edit: impl FnOnce(&mut WriteStorage<'_, T>) -> R,
) -> R {
    if let Some(mut storage) = write(world) {
        return edit(&mut storage);
    }
    world.register::<T>();
    edit(&mut world.write_storage())
}

/// One storage. It borrows the world, and dangles once that changes.
#[derive(Clone, Copy)]
pub struct Set {
    /// A bit per entity id, and a bit per word of those that is not zero.
    pub(super) layers: [*const [usize]; 2],
    /// By entity id.
    pub(super) values: NonNull<u8>,
}

impl Set {
    pub(super) const EMPTY: Self = Self { layers: [&[]; 2], values: NonNull::dangling() };

    fn new(values: NonNull<u8>, mask: &BitSet) -> Self {
        Self { layers: [mask.layer0_as_slice(), mask.layer1_as_slice()], values }
    }

    /// # Safety
    ///
    /// The world must not have changed since the storage was opened.
    #[inline(always)]
    pub(super) unsafe fn word(&self, layer: usize, place: usize) -> usize {
        // SAFETY: as the caller promises.
        unsafe { &*self.layers[layer] }.get(place).copied().unwrap_or(0)
    }

    /// # Safety
    ///
    /// As `word`.
    #[inline(always)]
    pub(super) unsafe fn has(&self, id: usize) -> bool {
        // SAFETY: passed on to the caller.
        unsafe { self.word(0, id / BITS) >> (id % BITS) & 1 == 1 }
    }
}

#[derive(Clone, Copy)]
pub struct Key {
    /// For a `Foreign` of the type.
    pub(super) describe: fn() -> &'static Description<World>,
    pub(super) register: fn(&mut World),
    pub(super) is_registered: fn(&World) -> bool,
    pub(super) read: fn(&World) -> Set,
    pub(super) write: fn(&World) -> Set,
}

impl Key {
    pub(super) const fn of<T: Component>() -> Self {
        Self {
            describe: describe::<T>,
            register: World::register::<T>,
            is_registered: World::has_value::<MaskedStorage<T>>,
            read: |world| {
                read::<T>(world)
                    .map_or(Set::EMPTY, |all| Set::new(NonNull::from(all.as_slice()).cast(), all.mask()))
            },
            write: |world| {
                write::<T>(world).map_or(Set::EMPTY, |mut all| {
                    Set::new(NonNull::from(all.as_mut_slice()).cast(), all.mask())
                })
            },
        }
    }
}

fn describe<T: Component>() -> &'static Description<World> {
    const { &Description::with_take::<T>() }
}

// A system's loop names the storages that it borrows.
impl_storage_data!(World, Component, ReadStorage, WriteStorage);
