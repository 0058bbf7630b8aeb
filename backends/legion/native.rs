use std::{
    cell::UnsafeCell,
    mem::{self, ManuallyDrop},
    num::NonZeroU64,
    ptr::NonNull,
    sync::Arc,
};

use polyecs_macros::Resource;

use super::Legion;
use crate::{
    backend::Access,
    schedule::Schedule,
    types::{Entity, Error, Resources},
};

native_access!(Legion, "legion", legion::World, legion::Entity, "It has no resources yet.");

impl Schedule<Legion> {
    /// As [`run_native`](Self::run_native), with legion's own resources, so that ported and native systems
    /// share them. A `Foreign<T>` is the `T` there.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and [`Error::WorldReplaced`].
    #[allow(clippy::arc_with_non_send_sync, reason = "`HostResources` says why it may go to another thread")]
    pub fn run_hosted(
        &mut self,
        world: &mut legion::World,
        resources: &mut legion::Resources,
    ) -> Result<(), Error> {
        let lent =
            Lent { all: Arc::new(UnsafeCell::new(ManuallyDrop::new(mem::take(resources)))), home: resources };
        let mut beside = Resources::new();
        beside.insert_hidden(HostResources(lent.all.clone()));
        self.run_native(world, &mut beside)?;
        beside.get::<HostResources>().map(drop).ok_or(Error::WorldReplaced)
    }
}

/// They are never dropped here, as that could be on another thread.
type Shared = Arc<UnsafeCell<ManuallyDrop<legion::Resources>>>;

/// Gives the host its resources back, also in a panic. A system that has kept the host's world has kept those too.
struct Lent<'a> {
    all: Shared,
    home: &'a mut legion::Resources,
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        if let Some(all) = Arc::get_mut(&mut self.all) {
            *self.home = mem::take(all.get_mut());
        }
    }
}

/// The one resource beside the world during `run_hosted`, which leads to all others.
#[derive(Resource)]
pub(super) struct HostResources(Shared);

// SAFETY: users cannot name it. Only resources that are `Send + Sync` are reached through it, each under legion's own flag.
unsafe impl Send for HostResources {}
// SAFETY: as above.
unsafe impl Sync for HostResources {}

impl HostResources {
    pub(super) fn all(&mut self) -> &mut legion::Resources {
        // SAFETY: the other pointer to them is not followed while this exists.
        unsafe { &mut *self.0.get() }
    }

    /// legion's guard can go at once, as no native code runs while the pointer is in use.
    pub(super) fn find<T: 'static>(&self, access: Access) -> Option<NonNull<T>> {
        // SAFETY: as in `all`.
        let all = unsafe { &*self.0.get() };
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
