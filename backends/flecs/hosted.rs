//! Components that flecs knows and that polyecs cannot name as flecs's: those of a host, behind a `Foreign`.

use std::{any::TypeId, collections::BTreeSet, ptr::NonNull, sync::LazyLock};

use flecs_ecs::{core::World, sys};

use super::{FlecsWorld, Key, world::Raw};
use crate::{
    backend::{Access, Description, Stores, known_types},
    types::{Entity, Error},
};

/// A `T` that flecs finds by its `TypeId`.
#[repr(transparent)]
pub(super) struct ById<T>(T);

/// The types that the binding registers in every world for its reflection, such as `f32` and `String`. Some
/// share an id, and some have another size there, so they do not count as a host's.
static BUILT_IN: LazyLock<BTreeSet<TypeId>> =
    LazyLock::new(|| FlecsWorld::create().handle().components_map().keys().copied().collect());

/// Those that a host has registered, by id. The binding lists them for its `flecs_meta` feature, which is on.
pub(super) fn types(store: &FlecsWorld) -> Vec<(u64, TypeId)> {
    if store.raw().is_private() {
        return Vec::new();
    }
    let all = store.handle().components_map().iter();
    all.filter(|(ty, _)| !BUILT_IN.contains(ty)).map(|(ty, id)| (*id, *ty)).collect()
}

fn id_of(world: &World, ty: TypeId) -> Option<u64> {
    let raw = Raw::of(world);
    // SAFETY: the world is alive, and the id is not null.
    let is_alive = |id: &u64| *id != 0 && unsafe { sys::ecs_is_alive(raw.ptr, *id) };
    world.components_map().get(&ty).copied().filter(is_alive).or_else(|| raw.derived_id(ty))
}

fn register(world: &World, ty: TypeId) -> u64 {
    let known = || known_types::get::<FlecsWorld>(ty).expect("`storage` has said so");
    id_of(world, ty).unwrap_or_else(|| (known().key.register)(world))
}

/// The description, if flecs has a storage for its type or can be given one.
pub(super) fn storage(
    store: &FlecsWorld,
    description: &'static Description<FlecsWorld>,
    stored_size: usize,
) -> Result<Option<&'static Description<FlecsWorld>>, Error> {
    let ty = description.ty.id;
    let Some(id) = id_of(store.handle(), ty) else {
        return Ok(known_types::get::<FlecsWorld>(ty).map(|_| description));
    };
    let refuse = |reason| Err(description.ty.unsupported(reason));
    if store.handle().components_map().contains_key(&ty) && BUILT_IN.contains(&ty) {
        let reason = "the host stores it as a built-in type of flecs; have it use a type of its own";
        return if store.raw().is_held(id) { refuse(reason) } else { Ok(None) };
    }
    // SAFETY: the world and the component are alive. A tag has no such description.
    let size =
        unsafe { sys::ecs_get_type_info(store.raw().ptr, id).as_ref() }.map_or(0, |info| info.size as usize);
    if size == stored_size {
        Ok(Some(description))
    } else {
        refuse("the host has registered it with another size")
    }
}

// SAFETY: the id is the one under which `T` has been registered.
unsafe impl<T: Send + Sync + 'static> Stores<ById<T>> for FlecsWorld {
    const KEY: Key = Key {
        register: |world| register(world, TypeId::of::<T>()),
        is_registered: |world| id_of(world, TypeId::of::<T>()).is_some(),
    };
    const FILLER: () = ();

    fn insert_component(&mut self, entity: Entity, value: ById<T>) -> bool {
        self.raw()
            .user(entity)
            .map(|entity| entity.insert(register(self.handle(), TypeId::of::<T>()), value))
            .is_some()
    }

    fn remove_component(&mut self, entity: Entity) -> bool {
        let component = id_of(self.handle(), TypeId::of::<T>());
        self.raw().user(entity).map(|entity| component.map(|component| entity.remove(component))).is_some()
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<ById<T>>, Error> {
        let found = self.raw().user(entity).zip(id_of(self.handle(), TypeId::of::<T>()));
        found.map_or(Ok(None), |(entity, component)| Ok(entity.take(component)?.map(ById)))
    }

    unsafe fn find_component(world: &Self, entity: Entity, _: Access) -> Option<NonNull<ById<T>>> {
        world.raw().user(entity)?.find(id_of(world.handle(), TypeId::of::<T>())?)
    }
}
