use std::{
    ffi::c_void,
    marker::PhantomData,
    mem::ManuallyDrop,
    ptr,
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use flecs_ecs::{
    core::{World, WorldProvider},
    sys,
};

use crate::{backends::journals::Journals, journal::Journal, types::unwind::abort_on_panic};

/// By the address of the world.
static JOURNALS: Journals<usize> = Journals::new();

/// Its address is the context of each world that native code has never had.
static PRIVATE: u8 = 0;

/// A handle to a flecs world that also frees it during a panic, where the binding's own leaks it.
#[repr(transparent)]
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
        let world = Self::new(World::new());
        world.raw().set_context(&raw const PRIVATE);
        world
    }

    pub(super) fn handle(&self) -> &World {
        &self.0
    }

    pub(super) fn from_mut(world: &mut World) -> &mut Self {
        // SAFETY: both wrappers are transparent.
        unsafe { &mut *ptr::from_mut(world).cast() }
    }

    pub(super) fn handle_mut(&mut self) -> &mut World {
        &mut self.0
    }

    #[inline]
    pub(super) fn raw(&self) -> Raw<'_> {
        Raw::of(self.handle())
    }
}

impl Drop for FlecsWorld {
    fn drop(&mut self) {
        // SAFETY: the handle is not used again.
        let world = unsafe { ManuallyDrop::take(&mut self.0) };
        if !thread::panicking() {
            return;
        }
        // The components are dropped here, as on any backend. Only the binding can free the rest,
        // and it does so only on a thread that is not panicking.
        // SAFETY: the world is alive, and is a poly object. Where another handle remains, this one
        // gives up its count.
        unsafe {
            if sys::flecs_poly_refcount(world.ptr_mut().cast()) > 1 {
                sys::flecs_poly_release_(ManuallyDrop::new(world).ptr_mut().cast());
                return;
            }
        }
        let raw = Raw::of(&world);
        raw.users().filter_map(|entity| raw.user(entity)).for_each(|entity| entity.despawn());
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

impl<'w> Raw<'w> {
    #[inline]
    pub(super) fn of(world: impl WorldProvider<'w>) -> Self {
        Self { ptr: world.world_ptr_mut(), _world: PhantomData }
    }

    /// # Safety
    ///
    /// The world must be alive while the result is used.
    #[inline]
    pub(super) unsafe fn new(ptr: *mut sys::ecs_world_t) -> Self {
        Self { ptr, _world: PhantomData }
    }

    /// Whether only polyecs has had the world, so that no observer, hook or trait can take part in an edit.
    #[inline]
    pub(super) fn is_private(self) -> bool {
        // SAFETY: the world is alive.
        ptr::addr_eq(unsafe { sys::ecs_get_ctx(self.ptr) }, &raw const PRIVATE)
    }

    pub(super) fn journal(self, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        extern "C-unwind" fn end(world: *mut sys::ecs_world_t, _: *mut c_void) {
            abort_on_panic(|| JOURNALS.end(world.addr()));
        }

        JOURNALS.of(self.ptr.addr(), || {
            // SAFETY: the world is alive.
            unsafe { sys::ecs_atfini(self.ptr, Some(end), ptr::null_mut()) };
            make()
        })
    }

    /// Native code may add observers, hooks and traits from now on.
    pub(super) fn end_privacy(self) {
        self.set_context(ptr::null());
    }

    fn set_context(self, context: *const u8) {
        // SAFETY: the world is alive, and flecs only keeps the pointer.
        unsafe { sys::ecs_set_ctx(self.ptr, context.cast_mut().cast(), None) };
    }
}
