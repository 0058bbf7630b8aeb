//! A storage as plain arrays, which can be read without naming its component type.

use std::ptr::{self, NonNull};

use specs::{BitSet, ReadStorage, Storage, World, WorldExt, WriteStorage, storage::MaskedStorage};

use super::bounds::Component;
use crate::backend::{Description, uses::TAKE};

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
    edit: impl FnOnce(&mut Storage<'_, T, &mut MaskedStorage<T>>) -> R,
) -> R {
    let storage = match world.get_mut::<MaskedStorage<T>>() {
        Some(storage) => ptr::from_mut(storage),
        None => {
            world.register::<T>();
            world.get_mut().expect("it is registered")
        }
    };
    // SAFETY: the storage has a box of its own, which the fetch of the entities does not touch. That spares a lock.
    edit(&mut Storage::new(world.fetch(), unsafe { &mut *storage }))
}

/// One storage.
#[derive(Clone, Copy)]
pub struct Set<'w> {
    /// A bit per entity id, and a bit per word of those that is not zero.
    pub(super) layers: [&'w [usize]; 2],
    /// By entity id.
    pub(super) values: NonNull<u8>,
}

impl Set<'_> {
    pub(super) const EMPTY: Self = Self { layers: [&[]; 2], values: NonNull::dangling() };

    /// # Safety
    ///
    /// The mask must stay as it is for as long as the result lives.
    #[inline]
    unsafe fn new(values: NonNull<u8>, mask: *const BitSet) -> Self {
        // SAFETY: as the caller promises.
        let mask = unsafe { &*mask };
        Self { layers: [mask.layer0_as_slice(), mask.layer1_as_slice()], values }
    }

    #[inline(always)]
    pub(super) fn word(&self, layer: usize, place: usize) -> usize {
        self.layers[layer].get(place).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn has(&self, id: usize) -> bool {
        self.word(0, id / BITS) >> (id % BITS) & 1 == 1
    }
}

/// Nothing may edit the world while the result lives, as that outlasts specs's own borrow.
type OpenSet = for<'w> unsafe fn(&'w World) -> Set<'w>;

#[derive(Clone, Copy)]
pub struct Key {
    /// For a `Foreign` of the type.
    pub(super) describe: fn() -> &'static Description<World>,
    pub(super) register: fn(&mut World),
    pub(super) is_registered: fn(&World) -> bool,
    pub(super) read: OpenSet,
    pub(super) write: OpenSet,
}

impl Key {
    pub(super) const fn of<T: Component>() -> Self {
        Self {
            describe: describe::<T>,
            register: World::register::<T>,
            is_registered: World::has_value::<MaskedStorage<T>>,
            read: |world| {
                let Some(all) = read::<T>(world) else { return Set::EMPTY };
                // SAFETY: the caller promises that the world stays as it is.
                unsafe { Set::new(NonNull::from(all.as_slice()).cast(), all.mask()) }
            },
            write: |world| {
                let Some(mut all) = write::<T>(world) else { return Set::EMPTY };
                // SAFETY: as above.
                unsafe { Set::new(NonNull::from(all.as_mut_slice()).cast(), all.mask()) }
            },
        }
    }
}

fn describe<T: Component>() -> &'static Description<World> {
    const { &Description::of::<T, TAKE>() }
}
