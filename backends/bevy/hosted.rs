//! Components that bevy knows and that polyecs cannot name as bevy's: those of a host, behind a `Foreign`.

use std::{any::TypeId, iter, mem::MaybeUninit, ptr::NonNull};

use bevy_ecs::{
    archetype::Archetype,
    bundle::{Bundle, BundleFromComponents, DynamicBundle},
    component::{ComponentId, ComponentInfo, Components, ComponentsRegistrator, IS_RESOURCE, StorageType},
    ptr::{MovingPtr, OwningPtr},
    relationship::RelationshipAccessor,
    world::{EntityRef, EntityWorldMut, World, unsafe_world_cell::UnsafeWorldCell},
};

use super::{native::to_native, resources, user_entity};
use crate::{
    backend::{Access, Stores, known_types},
    types::{Entity, Error},
};

/// A `T` that bevy finds by its `TypeId`.
#[repr(transparent)]
pub(super) struct ById<T>(pub(super) T);

/// Whether bevy has, or can be given, a storage in which entities hold this type.
pub(super) fn is_component(world: &World, ty: TypeId) -> bool {
    let components = world.components();
    match components.get_valid_id(ty).and_then(|id| components.get_info(id)) {
        Some(info) => info.is_send_and_sync() && resources::id_of(components, ty).is_none(),
        None => known_types::get::<World>(ty).is_some(),
    }
}

/// Whether users' entities with these components can be edited by bevy itself, through a hook or a requirement.
pub(super) fn has_hooks(archetype: &Archetype, components: &Components) -> bool {
    let is_ours = |info: &ComponentInfo| {
        info.type_id().and_then(known_types::get::<World>).is_some_and(|ty| ty.requires)
    };
    let requires = |id: &ComponentId| {
        components
            .get_info(*id)
            .is_some_and(|info| info.required_components().iter_ids().next().is_some() && !is_ours(info))
    };
    !archetype.contains(IS_RESOURCE)
        && (archetype.has_add_hook()
            || archetype.has_insert_hook()
            || archetype.has_discard_hook()
            || archetype.has_remove_hook()
            || archetype.has_despawn_hook()
            || archetype.components().iter().any(requires))
}

/// Adds the entities that bevy despawns with this one: those in a relationship with `linked_spawn`, such as its children.
#[cold]
pub(super) fn add_linked(entity: EntityRef<'_>, components: &Components, found: &mut Vec<Entity>) {
    for id in entity.archetype().components() {
        let accessor = components.get_info(*id).and_then(ComponentInfo::relationship_accessor);
        if let (Some(RelationshipAccessor::RelationshipTarget { iter, linked_spawn: true, .. }), Ok(list)) =
            (accessor, entity.get_by_id(*id))
        {
            // SAFETY: the pointer is to the component that the accessor is for.
            found.extend(unsafe { iter(list) }.map(Entity::from));
        }
    }
}

fn register(world: &mut World, ty: TypeId) -> ComponentId {
    let known = world.components().get_valid_id(ty);
    known.unwrap_or_else(|| (known_types::get::<World>(ty).expect("`is_component` has said so").key)(world))
}

// SAFETY: the id is that of `T`.
unsafe impl<T: Send + Sync + 'static> Stores<ById<T>> for World {
    const KEY: Self::Key = |world| register(world, TypeId::of::<T>());
    const FILLER: () = ();

    fn insert_component(&mut self, entity: Entity, value: ById<T>) -> bool {
        let id = register(self, TypeId::of::<T>());
        let Some(mut entity) = user_entity(self, entity) else { return false };
        // SAFETY: the id is that of `T` in this world, and bevy takes the value.
        OwningPtr::make(value, |value| _ = unsafe { entity.insert_by_id(id, value) });
        true
    }

    fn remove_component(&mut self, entity: Entity) -> bool {
        let id = register(self, TypeId::of::<T>());
        user_entity(self, entity).map(|mut entity| _ = entity.remove_by_id(id)).is_some()
    }

    fn take_component(&mut self, entity: Entity) -> Result<Option<ById<T>>, Error> {
        register(self, TypeId::of::<T>());
        Ok(user_entity(self, entity).and_then(|mut entity| entity.take()))
    }

    unsafe fn find_component(
        world: UnsafeWorldCell<'_>,
        entity: Entity,
        access: Access,
    ) -> Option<NonNull<ById<T>>> {
        let id = world.components().get_valid_id(TypeId::of::<T>())?;
        let entity = world.get_entity(to_native(entity)?).ok()?;
        // SAFETY: the caller has the access that it asks for. bevy refuses to write an immutable component.
        let found: NonNull<u8> = unsafe {
            match access {
                Access::Read => entity.get_by_id(id)?.into(),
                Access::Write => entity.get_mut_by_id(id).ok()?.into_inner().into(),
            }
        };
        Some(found.cast())
    }
}

// bevy can insert and remove by id, but it takes a value out only as a bundle.

// SAFETY: the one id is that of `T`, which is registered before the bundle is used. It is never inserted.
unsafe impl<T: Send + Sync + 'static> Bundle for ById<T> {
    fn component_ids(
        components: &mut ComponentsRegistrator<'_>,
    ) -> impl Iterator<Item = ComponentId> + use<T> {
        iter::once(components.get_valid_id(TypeId::of::<T>()).expect("it is registered"))
    }

    fn get_component_ids(components: &Components) -> impl Iterator<Item = Option<ComponentId>> {
        iter::once(components.get_valid_id(TypeId::of::<T>()))
    }
}

// SAFETY: it asks for one value, that of the one id.
unsafe impl<T> BundleFromComponents for ById<T> {
    unsafe fn from_components<C, F>(context: &mut C, next: &mut F) -> Self
    where
        F: for<'a> FnMut(&'a mut C) -> OwningPtr<'a>,
    {
        // SAFETY: bevy gives up a `T`.
        Self(unsafe { next(context).read() })
    }
}

impl<T> DynamicBundle for ById<T> {
    type Effect = ();

    unsafe fn get_components(_: MovingPtr<'_, Self>, _: &mut impl FnMut(StorageType, OwningPtr<'_>)) {
        unreachable!("it is only ever taken out");
    }

    unsafe fn apply_effect(_: MovingPtr<'_, MaybeUninit<Self>>, _: &mut EntityWorldMut<'_>) {}
}
