//! The component types that polyecs has met in this process.
//!
//! A snapshot has to name a component that its schema leaves out, and a backend may have to list the
//! entities of a type's storage. The libraries keep neither the names nor the types.

use std::{
    any::{Any, TypeId},
    collections::BTreeMap,
    hash::BuildHasher,
    sync::{
        PoisonError, RwLock,
        atomic::{AtomicU64, Ordering},
    },
};

use rustc_hash::FxBuildHasher;

use super::{ComponentType, Store};

const SLOTS: usize = 4096;

/// An open hash table of the keys of `KNOWN`. A type's slot is known at compile time, so meeting it
/// again is one load.
static MET: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

/// By store and component: the name, and the `ComponentType`.
type Known = BTreeMap<(TypeId, TypeId), (&'static str, Box<dyn Any + Send + Sync>)>;

static KNOWN: RwLock<Known> = RwLock::new(BTreeMap::new());

/// Notes a type that is put in a world or queried.
#[inline(always)]
pub(crate) fn meet<S: Store>(ty: &ComponentType<S>) {
    let code = FxBuildHasher.hash_one((S::ID as u8, ty.id));
    if MET[code as usize % SLOTS].load(Ordering::Acquire) != code {
        search(code, *ty);
    }
}

/// Noting a type twice does no harm, so a full table or a race only costs time.
#[cold]
fn search<S: Store>(code: u64, ty: ComponentType<S>) {
    let mut slots = (0..64).map(|step| &MET[(code as usize).wrapping_add(step) % SLOTS]);
    let slot = slots.find(|slot| [0, code].contains(&slot.load(Ordering::Acquire)));
    if slot.is_none_or(|slot| slot.load(Ordering::Acquire) != code) {
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        known.insert((TypeId::of::<S>(), ty.id), ((ty.name)(), Box::new(ty)));
        _ = slot.map(|slot| slot.compare_exchange(0, code, Ordering::Release, Ordering::Relaxed));
    }
}

pub(crate) fn all<S: Store>() -> Vec<ComponentType<S>> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.values().filter_map(|(_, ty)| ty.downcast_ref().copied()).collect()
}

pub(crate) fn name(wanted: TypeId) -> Option<&'static str> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.iter().find(|((_, id), _)| *id == wanted).map(|(_, (name, _))| *name)
}
