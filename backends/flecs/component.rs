//! Registers Rust types with flecs, for polyecs and for native code alike.
//!
//! The binding's own registration finds a type by name, so two types of one name get one id, and
//! its destructor hooks miss every value that is not in a table's last row.

use std::{
    any::{TypeId, type_name},
    collections::BTreeMap,
    ffi::CString,
    mem::needs_drop,
    ptr::{self, NonNull},
    sync::{
        PoisonError, RwLock,
        atomic::{AtomicI32, Ordering},
    },
};

use flecs_ecs::{
    core::{ComponentId, WorldProvider, lifecycle_traits::register_copy_panic_lifecycle_action},
    sys,
};

use super::{
    Flecs,
    world::{FlecsWorld, Raw},
};
use crate::{backend::assert_alignment, unwind::abort_on_panic};

/// A type that polyecs's derive made a flecs component.
pub trait Indexed: ComponentId {
    /// Its place in each world's table of component ids.
    fn __index() -> i32;
}

#[derive(Clone, Copy)]
struct Indices {
    core: i32,
    binding: u32,
}

static INDICES: RwLock<BTreeMap<TypeId, Indices>> = RwLock::new(BTreeMap::new());

fn known_indices(id: TypeId) -> Option<Indices> {
    INDICES.read().unwrap_or_else(PoisonError::into_inner).get(&id).copied()
}

fn indices<T: ComponentId>() -> Indices {
    known_indices(TypeId::of::<T>()).unwrap_or_else(|| {
        let mut all = INDICES.write().unwrap_or_else(PoisonError::into_inner);
        *all.entry(TypeId::of::<T>()).or_insert_with(|| Indices {
            // SAFETY: it advances a counter, here under the lock.
            core: unsafe { sys::flecs_component_ids_index_get() },
            binding: T::fetch_new_index(),
        })
    })
}

/// [`Indexed::__index`] of any type, generic ones too.
pub fn index_of<T: ComponentId>() -> i32 {
    indices::<T>().core
}

/// `ComponentId::index`.
pub fn binding_index<T: ComponentId>() -> u32 {
    indices::<T>().binding
}

/// Spares a type that is not generic the lookup in [`index_of`].
pub struct IndexCache(AtomicI32);

impl IndexCache {
    /// An empty cache.
    pub const fn new() -> Self {
        Self(AtomicI32::new(0))
    }

    /// The index of `T`, which must be the same type on every call.
    #[inline]
    pub fn get<T: ComponentId>(&self) -> i32 {
        // flecs counts from 1.
        match self.0.load(Ordering::Relaxed) {
            0 => {
                let index = index_of::<T>();
                self.0.store(index, Ordering::Relaxed);
                index
            }
            index => index,
        }
    }
}

/// Whether values of `T` have a column. A tag has none, unless flecs must be made to drop it.
pub(super) const fn has_column<T>() -> bool {
    size_of::<T>() > 0 || needs_drop::<T>()
}

/// The size of `T` as flecs knows it.
pub(super) const fn stored_size<T>() -> usize {
    if size_of::<T>() > 0 { size_of::<T>() } else { has_column::<T>() as usize }
}

impl Raw<'_> {
    /// The id of `T`, which is registered if need be.
    #[inline]
    pub(super) fn id<T: Indexed>(self) -> u64 {
        self.known_id(T::__index()).unwrap_or_else(|| self.register::<T>())
    }

    #[inline]
    pub(super) fn known_id(self, index: i32) -> Option<u64> {
        // SAFETY: the world is alive, and flecs checks the index. Native code may have deleted the
        // component.
        unsafe {
            Some(sys::flecs_component_ids_get(self.ptr, index))
                .filter(|id| *id != 0 && sys::ecs_is_alive(self.ptr, *id))
        }
    }

    pub(super) fn id_of_type(self, id: TypeId) -> Option<u64> {
        self.known_id(known_indices(id)?.core)
    }

    /// The Rust types among the world's components.
    pub(super) fn types_by_id(self) -> BTreeMap<u64, TypeId> {
        let all = INDICES.read().unwrap_or_else(PoisonError::into_inner);
        all.iter().filter_map(|(id, indices)| Some((self.known_id(indices.core)?, *id))).collect()
    }

    #[cold]
    fn register<T: Indexed>(self) -> u64 {
        assert_alignment::<Flecs, T>();
        let mut desc = sys::ecs_component_desc_t { _canary: 0, entity: 0, type_: empty_type_info() };
        if has_column::<T>() {
            desc.type_.size = stored_size::<T>().try_into().expect("a component smaller than 2 GiB");
            desc.type_.alignment = if size_of::<T>() > 0 { align_of::<T>() as i32 } else { 1 };
        }
        if needs_drop::<T>() {
            // Without move hooks flecs moves bytes, as Rust does. This hook sees each removal.
            desc.type_.hooks.on_remove = Some(drop_values::<T>);
            // Copying the bytes, as for a prefab, would have the value dropped twice.
            register_copy_panic_lifecycle_action::<T>(&mut desc.type_.hooks);
        }
        // SAFETY: the world is alive, and the description is that of `T`.
        let id = unsafe { sys::ecs_component_init(self.ptr, &desc) };
        // SAFETY: the world is alive.
        unsafe { sys::flecs_component_ids_set(self.ptr, T::__index(), id) };
        self.try_to_name(id, type_name::<T>());
        id
    }

    /// A name only helps flecs's tools, so one that is taken is left out.
    fn try_to_name(self, entity: u64, name: &str) {
        let Ok(name) = CString::new(name) else { return };
        // SAFETY: the world and the entity are alive, and flecs copies the name.
        unsafe {
            if !sys::ecs_is_deferred(self.ptr) && sys::ecs_lookup_child(self.ptr, 0, name.as_ptr()) == 0 {
                sys::ecs_set_name(self.ptr, entity, name.as_ptr());
            }
        }
    }
}

fn empty_type_info() -> sys::ecs_type_info_t {
    sys::ecs_type_info_t { size: 0, alignment: 0, hooks: Default::default(), component: 0, name: ptr::null() }
}

/// # Safety
///
/// `iter` must be that of an `on_remove` hook for `T`.
unsafe extern "C-unwind" fn drop_values<T>(iter: *mut sys::ecs_iter_t) {
    // SAFETY: flecs is about to forget these values, each of which was written when it was added.
    abort_on_panic(|| unsafe {
        for row in 0..(*iter).count {
            let value = match (size_of::<T>(), (*iter).row_fields) {
                (0, _) => NonNull::dangling().as_ptr(),
                (size, 0) => sys::ecs_field_w_size(iter, size, 0).cast::<T>().add(row as usize),
                (size, _sparse) => sys::ecs_field_at_w_size(iter, size, 0, row).cast(),
            };
            value.drop_in_place();
        }
    });
}

/// Makes a type that the binding may have registered findable by its `TypeId`.
pub(super) fn record<T: ComponentId>(world: &FlecsWorld) {
    let id = T::entity_id(world.handle());
    // SAFETY: the world is alive.
    unsafe { sys::flecs_component_ids_set(world.raw().ptr, index_of::<T>(), id) };
}

fn raw<'w>(world: impl WorldProvider<'w>) -> Raw<'w> {
    // SAFETY: a provider's world is alive for its lifetime.
    unsafe { Raw::new(world.world_ptr_mut()) }
}

/// `ComponentId::__register_or_get_id`.
#[inline]
pub fn register<'w, T: Indexed>(world: impl WorldProvider<'w>) -> u64 {
    raw(world).id::<T>()
}

/// `ComponentId::__register_or_get_id_named`.
pub fn register_named<'w, T: Indexed>(world: impl WorldProvider<'w>, name: &str) -> u64 {
    let world = raw(world);
    let id = world.id::<T>();
    world.try_to_name(id, name);
    id
}

/// `ComponentId::is_registered_with_world`.
pub fn is_registered<'w, T: Indexed>(world: impl WorldProvider<'w>) -> bool {
    raw(world).known_id(T::__index()).is_some()
}
