//! Takes a component out of an entity. legion can only drop one, so it is given a stand-in to drop.

use std::{
    collections::HashMap,
    hash::BuildHasherDefault,
    mem::needs_drop,
    ptr::{self, NonNull},
};

use legion::{
    Entity, EntityStore, World,
    storage::{
        ArchetypeIndex, Component, ComponentTypeId, ComponentTypeIdHasher, Components, PackedStorage,
        UnknownComponentStorage,
    },
};

type Storage = Box<dyn UnknownComponentStorage>;
type Storages = HashMap<ComponentTypeId, Storage, BuildHasherDefault<ComponentTypeIdHasher>>;

pub(super) fn take<T: Component>(world: &mut World, entity: Entity) -> Option<T> {
    let entry = world.entry_ref(entity).ok()?;
    let (table, row) = (entry.location().archetype(), entry.location().component());
    let len = entry.archetype().entities().len();
    // SAFETY: the original is forgotten below, or needs no drop. A panic in between aborts.
    let value = unsafe { ptr::read(entry.get_component::<T>().ok()?) };
    let remove = |world: &mut World| world.entry(entity).expect("it is alive").remove_component::<T>();
    if !needs_drop::<T>() {
        remove(world);
        return Some(value);
    }

    let id = ComponentTypeId::of::<T>();
    let mut real = storages(world).insert(id, nothings(table, len)).expect("the entity has one");
    remove(world);
    real.transfer_component(table, row, table, &mut *nothings(table, 0));
    storages(world).insert(id, real);
    Some(value)
}

/// A column of values without size. It forgets whatever is moved into it.
fn nothings(table: ArchetypeIndex, len: usize) -> Storage {
    let mut storage = PackedStorage::<()>::default();
    storage.insert_archetype(table, None);
    // SAFETY: any aligned pointer is to any number of `()`.
    unsafe { storage.extend_memcopy_raw(table, NonNull::dangling().as_ptr(), len) };
    Box::new(storage)
}

/// legion lends them only to read.
fn storages(world: &mut World) -> &mut Storages {
    const { assert!(size_of::<Components>() == size_of::<Storages>()) };
    let address = ptr::from_ref(world.components()).addr();
    // SAFETY: `Components` is a field of the world. It has one field, this map, and no room for anything else.
    unsafe { &mut *ptr::from_mut(world).with_addr(address).cast() }
}
