//! Storages that may not be registered, or whose component type is known only by its `TypeId`.

use std::ptr::NonNull;

use specs::{
    BitSet, Join, ReadStorage, Storage, World, WorldExt, WriteStorage,
    shred::MetaTable,
    storage::{AnyStorage, MaskedStorage},
};

use super::bounds::Component;
use crate::{
    Entity,
    backend::Layout,
    known_types::TypeTable,
    piecewise::{self, Membership},
};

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
    meet::<T>();
    world.register::<T>();
    edit(&mut world.write_storage())
}

/// One storage. It borrows the world, and dangles once that changes.
#[derive(Clone, Copy)]
pub(super) struct Opened {
    /// A bit per entity id, and a bit per word of those that is not zero.
    pub(super) layers: [*const [usize]; 2],
    /// By entity id.
    pub(super) values: NonNull<u8>,
}

impl Opened {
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
}

/// To read, and to write. `None` if the type is not registered with the world.
pub(super) type Open = fn(&World) -> Option<Opened>;

pub(super) static OPENERS: TypeTable<[Open; 2]> = TypeTable::new();

pub(super) fn meet<T: Component>() {
    OPENERS.insert::<T>([
        |world| {
            read::<T>(world)
                .map(|storage| Opened::new(NonNull::from(storage.as_slice()).cast(), storage.mask()))
        },
        |world| {
            write::<T>(world)
                .map(|mut storage| Opened::new(NonNull::from(storage.as_mut_slice()).cast(), storage.mask()))
        },
    ]);
}

pub(super) fn layouts(world: &World) -> Vec<Layout> {
    const BITS: usize = BitSet::BITS_PER_USIZE;

    let opened = OPENERS.all().into_iter().filter_map(|(id, [open, _])| Some((id, open(world)?)));
    let mut storages: Vec<Membership<'_>> = Vec::new();
    for (component, storage) in opened {
        let has = move |entity: Entity| {
            let id = entity.0.get() as u32 as usize;
            // SAFETY: the world is borrowed.
            unsafe { storage.word(0, id / BITS) >> (id % BITS) & 1 == 1 }
        };
        storages.push((Some(component), Box::new(has)));
    }
    // specs does not tell who has a component of a type that polyecs has never met.
    if world.fetch::<MetaTable<dyn AnyStorage>>().iter(world).count() > storages.len() {
        storages.push((None, Box::new(|_| true)));
    }
    piecewise::layouts(world.entities().join().map(Entity::from), &storages)
}
