//! The resources of a system with `backends(bevy)`, which may be any of bevy's.

use std::{
    any::{TypeId, type_name},
    marker::PhantomData,
};

use bevy_ecs::{
    component::{ComponentId, Mutable},
    resource::Resource,
    world::World,
};

use crate::{
    backend::Access,
    system::{
        access::ResourceAccess,
        param::{Context, Param, Phase},
    },
    types::Error,
};

pub struct ResourceParam<R, const MUTABLE: bool>(Option<ComponentId>, PhantomData<R>);

macro_rules! resource_param {
    ($(#[$doc:meta])* $name:ident, $bound:path, $mutable:literal, $access:ident, $item:ty, $fetch:expr) => {
        $(#[$doc])*
        pub fn $name<R: $bound>() -> ResourceParam<R, $mutable> {
            ResourceParam(None, PhantomData)
        }

        // SAFETY: the item is the declared resource.
        unsafe impl<R: $bound> Param<World> for ResourceParam<R, $mutable> {
            type Item<'w> = $item;

            fn handle(&mut self, phase: &mut Phase<'_, World>) {
                match phase {
                    Phase::Declare(access) => {
                        let (ids, name) = ([TypeId::of::<R>(); 2], type_name::<R>());
                        access.resources.push(ResourceAccess { ids, name, access: Access::$access, is_foreign: false });
                        let is_post = ids[0] == TypeId::of::<crate::Post>();
                        access.publishes |= is_post;
                        access.replaces_post |= is_post && $mutable;
                        access.needs.push(|world, _| world.contains_resource::<R>());
                    }
                    Phase::Bind(binding) => self.0 = binding.store_mut().map(World::register_component::<R>).or(self.0),
                    _ => {}
                }
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, World>) -> Option<Self::Item<'w>> {
                // SAFETY: the id is that of `R` in this world, and the caller promises the access.
                let found = unsafe { Some(context.cell).zip(self.0).and_then($fetch) };
                context.failure.check(found.ok_or_else(|| Error::missing(type_name::<R>())))
            }
        }
    };
}

resource_param!(
    /// `#[resource] &R`.
    resource, Resource, false, Read, &'w R,
    |(world, id)| Some(world.get_resource_by_id(id)?.deref())
);
resource_param!(
    /// `#[resource] &mut R`.
    resource_mut, Resource<Mutability = Mutable>, true, Write, &'w mut R,
    |(world, id)| Some(world.get_resource_mut_by_id(id)?.with_type::<R>().into_inner())
);
