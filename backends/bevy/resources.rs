//! A system's resources, which are bevy's own.

use std::marker::PhantomData;

use bevy_ecs::{
    component::{ComponentId, Mutable, RequiredComponentsRegistrator},
    resource::{IsResource, Resource},
    world::World,
};

use crate::{
    backend::Access,
    system::{
        SystemAccess,
        param::{Context, Param},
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

            fn declare(&self, access: &mut SystemAccess<World>) {
                access.add_resource::<R>(Access::$access);
            }

            fn bind(&mut self, world: &mut World) -> Result<(), Error> {
                self.0 = Some(world.register_component::<R>());
                Ok(())
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, World>) -> Result<Self::Item<'w>, Error> {
                // SAFETY: the id is that of `R` in this world, and the caller promises the access.
                let found = unsafe { Some(context.cell).zip(self.0).and_then($fetch) };
                found.ok_or_else(Error::missing_resource::<R>)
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

/// bevy finds a resource through the `IsResource` beside it, which its type has to require.
pub fn require_is_resource(id: ComponentId, required: &mut RequiredComponentsRegistrator<'_, '_>) {
    required.register_required(move || IsResource::new(id));
}
