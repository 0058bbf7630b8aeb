use std::{
    marker::PhantomData,
    mem::ManuallyDrop,
    sync::{Mutex, PoisonError},
    thread,
};

use flecs_ecs::{core::World, sys};

/// A handle to a flecs world that also frees it during a panic, where the binding's own leaks it.
pub struct FlecsWorld(ManuallyDrop<World>);

impl FlecsWorld {
    pub(super) fn new(world: World) -> Self {
        Self(ManuallyDrop::new(world))
    }

    /// The first world sets up flecs's global function table and ids without a lock. A thread that
    /// comes second can find that table half filled, and then calls a null pointer.
    pub(super) fn create() -> Self {
        static CREATING: Mutex<()> = Mutex::new(());
        let _alone = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
        Self::new(World::new())
    }

    pub(super) fn handle(&self) -> &World {
        &self.0
    }

    pub(super) fn handle_mut(&mut self) -> &mut World {
        &mut self.0
    }

    #[inline]
    pub(super) fn raw(&self) -> Raw<'_> {
        // SAFETY: the handle keeps the world alive.
        unsafe { Raw::new(self.0.ptr_mut()) }
    }

    fn is_last_handle(&self) -> bool {
        // SAFETY: the world is alive, and is a poly object.
        unsafe { sys::flecs_poly_refcount(self.0.ptr_mut().cast()) == 1 }
    }
}

impl Drop for FlecsWorld {
    fn drop(&mut self) {
        if !thread::panicking() {
            // SAFETY: the handle is not used again.
            return unsafe { ManuallyDrop::drop(&mut self.0) };
        }
        if !self.is_last_handle() {
            // SAFETY: this gives up the count that the handle holds, and another remains.
            unsafe { sys::flecs_poly_release_(self.0.ptr_mut().cast()) };
            return;
        }
        // The components are dropped here, as on any backend. Only the binding can free the rest,
        // and it does so only on a thread that is not panicking.
        self.raw().despawn_users();
        // SAFETY: the handle is not used again.
        let world = unsafe { ManuallyDrop::take(&mut self.0) };
        if let Ok(helper) = thread::Builder::new().spawn(|| drop(world)) {
            _ = helper.join();
        }
    }
}

/// A pointer to a world that is alive for `'w`.
#[derive(Clone, Copy)]
pub struct Raw<'w> {
    pub(super) ptr: *mut sys::ecs_world_t,
    _world: PhantomData<&'w World>,
}

impl Raw<'_> {
    /// # Safety
    ///
    /// The world must be alive while the result is used.
    #[inline]
    pub(super) unsafe fn new(ptr: *mut sys::ecs_world_t) -> Self {
        Self { ptr, _world: PhantomData }
    }
}
