//! Registers Rust types with flecs, for polyecs and for native code alike.
//!
//! The binding's own registration finds a type by name, so two types of one name get one id, and
//! its hooks miss values that need dropping.

use std::{
    any::{TypeId, type_name},
    collections::BTreeMap,
    ffi::CString,
    mem::needs_drop,
    ptr,
    sync::{OnceLock, PoisonError, RwLock},
};

use flecs_ecs::{
    core::{ComponentId, WorldProvider},
    sys,
};

use super::{FlecsWorld, lifecycle, world::Raw};
use crate::backend::ComponentType;

#[derive(Clone, Copy)]
struct Indices {
    /// The type's place in each world's table of component ids.
    core: i32,
    binding: u32,
}

static INDICES: RwLock<BTreeMap<TypeId, Indices>> = RwLock::new(BTreeMap::new());

fn indices(ty: TypeId, new_binding_index: fn() -> u32) -> Indices {
    let known = INDICES.read().unwrap_or_else(PoisonError::into_inner).get(&ty).copied();
    known.unwrap_or_else(|| {
        let mut all = INDICES.write().unwrap_or_else(PoisonError::into_inner);
        *all.entry(ty).or_insert_with(|| Indices {
            // SAFETY: it advances a counter, here under the lock.
            core: unsafe { sys::flecs_component_ids_index_get() },
            binding: new_binding_index(),
        })
    })
}

/// `ComponentId::index`.
pub fn binding_index<T: ComponentId>() -> u32 {
    indices(TypeId::of::<T>(), T::fetch_new_index).binding
}

/// Spares the first type that uses it the search for its index. The instances of a generic type share one.
pub struct IndexCache(OnceLock<(TypeId, i32)>);

impl IndexCache {
    /// An empty cache.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    #[inline]
    fn get<T: ComponentId>(&self) -> i32 {
        match self.0.get() {
            Some((owner, index)) if *owner == TypeId::of::<T>() => *index,
            _ => self.search(TypeId::of::<T>(), T::fetch_new_index),
        }
    }

    fn search(&self, ty: TypeId, new_binding_index: fn() -> u32) -> i32 {
        let index = indices(ty, new_binding_index).core;
        _ = self.0.set((ty, index));
        index
    }

    /// `ComponentId::__register_or_get_id`, and with a name `__register_or_get_id_named`.
    #[inline]
    pub fn register<'w, T: ComponentId>(&self, world: impl WorldProvider<'w>, name: Option<&str>) -> u64 {
        let (world, index) = (Raw::of(world), self.get::<T>());
        let id = world.known_id(index).unwrap_or_else(|| world.register::<T>(index));
        name.inspect(|name| world.try_to_name(id, name));
        id
    }

    /// `ComponentId::is_registered_with_world`.
    #[inline]
    pub fn is_registered<'w, T: ComponentId>(&self, world: impl WorldProvider<'w>) -> bool {
        Raw::of(world).known_id(self.get::<T>()).is_some()
    }
}

/// The size of `T` as flecs knows it. A tag has no column, unless flecs must be made to drop it.
pub(super) const fn stored_size<T>() -> usize {
    if size_of::<T>() > 0 { size_of::<T>() } else { needs_drop::<T>() as usize }
}

impl Raw<'_> {
    #[inline]
    fn known_id(self, index: i32) -> Option<u64> {
        // SAFETY: the world is alive, and flecs checks the index. Native code may have deleted the
        // component.
        unsafe {
            Some(sys::flecs_component_ids_get(self.ptr, index))
                .filter(|id| *id != 0 && sys::ecs_is_alive(self.ptr, *id))
        }
    }

    /// The id of a type with polyecs's derive, if this world has met it.
    pub(super) fn derived_id(self, ty: TypeId) -> Option<u64> {
        let index = INDICES.read().unwrap_or_else(PoisonError::into_inner).get(&ty)?.core;
        self.known_id(index)
    }

    /// Whether some entity has the component.
    pub(super) fn is_held(self, component: u64) -> bool {
        // SAFETY: the world and the component are alive, and this iterator holds nothing that has to be freed.
        unsafe { sys::ecs_each_next(&mut sys::ecs_each_id(self.ptr, component)) }
    }

    /// The world's components that have polyecs's derive.
    pub(super) fn derived_types(self) -> BTreeMap<u64, TypeId> {
        let all = INDICES.read().unwrap_or_else(PoisonError::into_inner);
        all.iter().filter_map(|(id, indices)| Some((self.known_id(indices.core)?, *id))).collect()
    }

    #[cold]
    fn register<T: ComponentId>(self, index: i32) -> u64 {
        ComponentType::<FlecsWorld>::of::<T>().check_alignment().unwrap_or_else(|error| panic!("{error}"));
        let hooks = if const { needs_drop::<T>() } { Some(lifecycle::hooks::<T> as _) } else { None };
        let alignment = if size_of::<T>() > 0 { align_of::<T>() } else { stored_size::<T>() };
        self.register_as(index, type_name::<T>(), [stored_size::<T>(), alignment], hooks)
    }

    /// The part of `register` that is compiled once, and not once per type.
    fn register_as(
        self,
        index: i32,
        name: &str,
        layout: [usize; 2],
        hooks: Option<fn(Raw<'_>) -> sys::ecs_type_hooks_t>,
    ) -> u64 {
        let [size, alignment] = layout.map(|bytes| bytes.try_into().expect("a component smaller than 2 GiB"));
        let hooks = hooks.map_or_else(Default::default, |hooks| hooks(self));
        let type_ = sys::ecs_type_info_t { size, alignment, hooks, component: 0, name: ptr::null() };
        // SAFETY: the world is alive, and the description is that of the type whose index this is.
        let id = unsafe {
            let id = sys::ecs_component_init(
                self.ptr,
                &sys::ecs_component_desc_t { _canary: 0, entity: 0, type_ },
            );
            sys::flecs_component_ids_set(self.ptr, index, id);
            id
        };
        self.try_to_name(id, name);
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
