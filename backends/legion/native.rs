use std::{mem, num::NonZeroU64, ptr::NonNull};

use polyecs_macros::Resource;

use crate::{
    backend::Access,
    messages::observers::HOOK,
    schedule::Schedule,
    types::{Entity, Error, Resources},
};

native_access!(super::Legion, "legion", legion::World, legion::Entity, "It has no resources yet.");

impl Schedule<super::Legion> {
    /// As [`run_native`](Self::run_native), with legion's own resources, so that ported and native systems
    /// share them. A `Foreign<T>` is the `T` there.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run).
    pub fn run_hosted(
        &mut self,
        world: &mut legion::World,
        resources: &mut legion::Resources,
    ) -> Result<(), Error> {
        let mut beside = Resources::new();
        beside.insert(HostResources(resources.into()));
        self.run_on_host(world, &mut beside, HOOK)
    }
}

/// The one resource beside the world during `run_hosted`, which leads to all others.
#[derive(Resource)]
pub(super) struct HostResources(NonNull<legion::Resources>);

// SAFETY: users cannot name it, and polyecs uses it only on the thread of `run_hosted`.
unsafe impl Send for HostResources {}
// SAFETY: as above.
unsafe impl Sync for HostResources {}

impl HostResources {
    pub(super) fn all(&mut self) -> &mut legion::Resources {
        // SAFETY: `run_hosted` has them exclusively for as long as this exists.
        unsafe { self.0.as_mut() }
    }

    /// legion's guard can go at once, as no native code runs while the pointer is in use.
    pub(super) fn find<T: 'static>(&self, access: Access) -> Option<NonNull<T>> {
        // SAFETY: as in `all`.
        let all = unsafe { self.0.as_ref() };
        match access {
            Access::Read => all.get::<T>().map(|found| NonNull::from(&*found)),
            Access::Write => all.get_mut::<T>().map(|mut found| NonNull::from(&mut *found)),
        }
    }
}

#[inline(always)]
pub(super) fn to_native(entity: Entity) -> legion::Entity {
    // SAFETY: legion's handle is a transparent `NonZeroU64`, for which it has no constructor.
    unsafe { mem::transmute::<NonZeroU64, legion::Entity>(entity.0) }
}

impl From<legion::Entity> for Entity {
    #[inline(always)]
    fn from(entity: legion::Entity) -> Self {
        // SAFETY: as in `to_native`.
        Self(unsafe { mem::transmute::<legion::Entity, NonZeroU64>(entity) })
    }
}
