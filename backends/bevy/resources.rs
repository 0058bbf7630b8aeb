//! Resources, which are bevy's own.
//!
//! A foreign one is stored as itself if bevy knows it as a resource, and otherwise in a wrapper. It may
//! come to be known later, so both places are searched, also when it is asked for plainly.

use std::{
    any::{TypeId, type_name},
    ptr::NonNull,
};

use bevy_ecs::{
    change_detection::MaybeLocation,
    component::{ComponentId, Components, IS_RESOURCE, RequiredComponentsRegistrator},
    ptr::OwningPtr,
    resource::IsResource,
    world::{World, unsafe_world_cell::UnsafeWorldCell},
};

use super::hosted::ById;
use crate::{
    backend::{Access, unsupported},
    types::{Error, ForeignResource, Plain, Resource},
};

type Wrapper<R> = ForeignResource<<R as Resource>::__Plain>;

/// The id of a type that bevy knows as a resource.
pub(super) fn id_of(components: &Components, ty: TypeId) -> Option<ComponentId> {
    let is_resource = |id: &ComponentId| {
        components
            .get_info(*id)
            .is_some_and(|info| info.required_components().iter_ids().any(|id| id == IS_RESOURCE))
    };
    components.get_valid_id(ty).filter(is_resource)
}

/// Both, so that bevy's scheduler can be told of either.
pub(super) fn register<R: Resource>(world: &mut World) {
    world.register_component::<R::__Native>();
    world.register_component::<Wrapper<R>>();
}

pub(super) fn put<R: Resource>(world: &mut World, resource: R) {
    let native = world.register_component::<R::__Native>();
    let id = id_of(world.components(), TypeId::of::<R::__Plain>()).unwrap_or(native);
    if let Some(wrapper) =
        world.components().get_valid_id(TypeId::of::<Wrapper<R>>()).filter(|wrapper| *wrapper != id)
    {
        world.remove_resource_by_id(wrapper);
    }
    // SAFETY: the id is that of the resource's plain type or of a transparent wrapper, and bevy takes the value.
    OwningPtr::make(resource, |value| unsafe {
        world.insert_resource_by_id(id, value, MaybeLocation::caller())
    });
}

pub(super) fn take<R: Resource>(world: &mut World) -> Option<R> {
    let own = id_of(world.components(), TypeId::of::<R::__Plain>())
        .and_then(|id| world.resource_entities().get(id));
    let own = own
        .and_then(|entity| world.get_entity_mut(entity).ok()?.take::<ById<R::__Plain>>())
        .map(|taken| taken.0);
    own.or_else(|| Some(world.remove_resource::<Wrapper<R>>()?.0)).map(Plain::wrap)
}

/// # Safety
///
/// As `Store::find_resource`. The hint is the index of the id that was last found, plus one.
#[inline]
pub(super) unsafe fn find<R: Resource>(
    world: UnsafeWorldCell<'_>,
    access: Access,
    hint: &mut usize,
) -> Result<NonNull<R>, Error> {
    // SAFETY: each id is that of the plain type or of a transparent wrapper, and the caller has the access.
    unsafe {
        // A foreign one can get a second storage at any time.
        if !R::__Plain::IS_FOREIGN
            && let Some(found) =
                hint.checked_sub(1).and_then(|index| by_id(world, ComponentId::new(index), access))
        {
            return Ok(found.cast());
        }
        let types = [TypeId::of::<R::__Plain>(), TypeId::of::<Wrapper<R>>()];
        let (id, found) = search(world, types, type_name::<R::__Plain>(), access)?;
        *hint = id.index() + 1;
        Ok(found.cast())
    }
}

/// # Safety
///
/// The caller must have this access to resources of both types.
unsafe fn search(
    world: UnsafeWorldCell<'_>,
    types: [TypeId; 2],
    name: &'static str,
    access: Access,
) -> Result<(ComponentId, NonNull<u8>), Error> {
    // SAFETY: as the caller promises.
    unsafe {
        let present = |ty| id_of(world.components(), ty).filter(|id| world.get_resource_by_id(*id).is_some());
        let id = match types.map(present) {
            [Some(_), Some(_)] => return Err(Error::TwoStorages { type_name: name, system: None }),
            [own, wrapper] => own.or(wrapper).ok_or_else(|| Error::missing(name))?,
        };
        let found = by_id(world, id, access);
        Ok((id, found.ok_or_else(|| unsupported::<World>(name, "it is immutable; take it as `&R`"))?))
    }
}

/// # Safety
///
/// The caller must have this access.
#[inline]
unsafe fn by_id(world: UnsafeWorldCell<'_>, id: ComponentId, access: Access) -> Option<NonNull<u8>> {
    // SAFETY: as the caller promises.
    unsafe {
        Some(match access {
            Access::Read => world.get_resource_by_id(id)?.into(),
            Access::Write => world.get_resource_mut_by_id(id)?.into_inner().into(),
        })
    }
}

/// bevy finds a resource through the `IsResource` beside it, which its type has to require.
pub fn require_is_resource(id: ComponentId, required: &mut RequiredComponentsRegistrator<'_, '_>) {
    required.register_required(move || IsResource::new(id));
}
