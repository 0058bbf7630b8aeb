//! The hooks through which flecs drops a Rust value exactly once. A host keeps `on_remove` for itself.
//!
//! flecs is built for C++, where a value that was moved from, or never written, can still be destructed.
//! So it calls `move_dtor` to overwrite a place whether or not that holds a value, in three cases:
//!
//! | The source is | The place | Because |
//! |---|---|---|
//! | a table's last row | holds a value | its entity was deleted, or lost the component |
//! | a table's last row | holds none | `move_ctor` has just taken it to the entity's new table |
//! | a deferred `set` | holds none | the component has just been added |

use std::{
    cell::Cell,
    ffi::c_void,
    mem::MaybeUninit,
    ptr::{self, NonNull},
    sync::{Mutex, MutexGuard, PoisonError},
};

use flecs_ecs::{core::lifecycle_traits::register_copy_panic_lifecycle_action, sys};

use super::world::Raw;
use crate::types::unwind::abort_on_panic;

/// Of one type in one world.
struct Context {
    world: *mut sys::ecs_world_t,
    /// The addresses that `move_ctor` has emptied since the last `move_dtor`.
    vacated: Mutex<Vec<usize>>,
}

type Info = *const sys::ecs_type_info_t;

pub(super) fn hooks<T>(world: Raw<'_>) -> sys::ecs_type_hooks_t {
    let context = Context { world: world.ptr, vacated: Mutex::default() };
    let mut hooks = sys::ecs_type_hooks_t {
        dtor: Some(dtor::<T>),
        ctor_move_dtor: Some(relocate),
        move_ctor: Some(move_ctor),
        move_dtor: Some(move_dtor::<T>),
        lifecycle_ctx: Box::into_raw(Box::new(context)).cast(),
        lifecycle_ctx_free: Some(free_context),
        ..Default::default()
    };
    // Copying the bytes, as for a prefab, would have the value dropped twice.
    register_copy_panic_lifecycle_action::<T>(&mut hooks);
    hooks
}

thread_local! {
    /// The place of a value that `dtor` is to move and not to drop, and where to.
    static RESCUE: Cell<Option<(*mut c_void, *mut u8)>> = const { Cell::new(None) };
}

/// Gives the value that `remove` would have had dropped. It is moved only then, as observers may write it first.
///
/// # Safety
///
/// The place must hold a `T` with these hooks, and `remove` must not unwind.
pub(super) unsafe fn rescue<T>(place: *mut c_void, remove: impl FnOnce()) -> Option<T> {
    let mut value = MaybeUninit::<T>::uninit();
    let outer = RESCUE.replace(Some((place, value.as_mut_ptr().cast())));
    remove();
    // SAFETY: `dtor` clears the request once it has written the value.
    RESCUE.replace(outer).is_none().then(|| unsafe { value.assume_init() })
}

impl Context {
    fn vacated(&self) -> MutexGuard<'_, Vec<usize>> {
        self.vacated.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

// flecs calls each of these with the type's own `Info`, and with pointers to `count` places of that type.

unsafe extern "C-unwind" fn free_context(context: *mut c_void) {
    // SAFETY: `hooks` boxed it, and flecs frees it once.
    drop(unsafe { Box::from_raw(context.cast::<Context>()) });
}

unsafe extern "C-unwind" fn dtor<T>(first: *mut c_void, count: i32, _: Info) {
    if let Some((_, to)) = RESCUE.get().filter(|(place, _)| *place == first && count == 1) {
        RESCUE.set(None);
        // SAFETY: there is room for a `T`, and flecs is about to forget this one.
        return unsafe { to.copy_from_nonoverlapping(first.cast(), size_of::<T>()) };
    }
    let first = if size_of::<T>() == 0 { NonNull::dangling().as_ptr() } else { first.cast::<T>() };
    // SAFETY: flecs is about to forget these values.
    abort_on_panic(|| unsafe { ptr::slice_from_raw_parts_mut(first, count as usize).drop_in_place() });
}

unsafe extern "C-unwind" fn relocate(to: *mut c_void, from: *mut c_void, count: i32, info: Info) {
    // SAFETY: the places are distinct, and the bytes are all there is to a move in Rust.
    unsafe { ptr::copy_nonoverlapping(from.cast::<u8>(), to.cast(), (*info).size as usize * count as usize) };
}

unsafe extern "C-unwind" fn move_ctor(to: *mut c_void, from: *mut c_void, count: i32, info: Info) {
    // SAFETY: as in `relocate`, and the context lives as long as the type's `Info`.
    unsafe {
        relocate(to, from, count, info);
        (*(*info).hooks.lifecycle_ctx.cast::<Context>()).vacated().push(from.addr());
    }
}

/// flecs calls it, and `move_ctor`, for one value at a time.
unsafe extern "C-unwind" fn move_dtor<T>(to: *mut c_void, from: *mut c_void, count: i32, info: Info) {
    // SAFETY: as in `move_ctor`. By the table above, the place is dropped only if it holds a value.
    unsafe {
        let context = &*(*info).hooks.lifecycle_ctx.cast::<Context>();
        let was_vacated = context.vacated().drain(..).any(|address| address == to.addr());
        // polyecs's own deferred edits are batched, and so never come here.
        let world = Raw::new(context.world);
        if !was_vacated && (world.is_private() || is_last_row(world, &*info, from)) {
            dtor::<T>(to, count, info);
        }
        relocate(to, from, count, info);
    }
}

fn is_last_row(world: Raw<'_>, info: &sys::ecs_type_info_t, value: *mut c_void) -> bool {
    // SAFETY: the world is alive, and this iterator holds nothing that has to be freed.
    unsafe {
        let mut tables = sys::ecs_each_id(world.ptr, info.component);
        while sys::ecs_each_next(&mut tables) {
            if sys::ecs_table_get_id(world.ptr, tables.table, info.component, tables.count - 1) == value {
                return true;
            }
        }
    }
    false
}
