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

use super::{ComponentType, Origin, Store};

/// Far more than there are types, as one that misses its first slot makes each edit of it slower.
const SLOTS: usize = 1 << 15;

/// An open hash table of the keys of `KNOWN`. A type's slot is known at compile time, so meeting it
/// again is one load.
static MET: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

/// By store and component: the `ComponentType`.
type Known = BTreeMap<(TypeId, TypeId), Box<dyn Any + Send + Sync>>;

static KNOWN: RwLock<Known> = RwLock::new(BTreeMap::new());

/// What a code in `MET` says of a type.
#[derive(Hash)]
enum Fact {
    Met,
    Wrapped,
}

#[inline(always)]
fn code<S: Store>(fact: Fact, id: TypeId) -> u64 {
    FxBuildHasher.hash_one((fact, S::ID as u8, id))
}

#[inline(always)]
fn first_slot(code: u64) -> u64 {
    MET[code as usize % SLOTS].load(Ordering::Acquire)
}

/// The slot that has the code or is free for it, with what it holds. `None` if the table is full there.
fn slot(code: u64) -> Option<(&'static AtomicU64, u64)> {
    let slots = (0..64).map(|step| &MET[(code as usize).wrapping_add(step) % SLOTS]);
    slots.map(|slot| (slot, slot.load(Ordering::Acquire))).find(|(_, held)| [0, code].contains(held))
}

fn may_have(code: u64) -> bool {
    slot(code).is_none_or(|(_, held)| held == code)
}

fn add(code: u64) {
    while let Some((slot, 0)) = slot(code) {
        _ = slot.compare_exchange(0, code, Ordering::Release, Ordering::Relaxed);
    }
}

/// Notes a type that is put in a world or queried.
#[inline(always)]
pub(crate) fn meet<S: Store>(ty: &ComponentType<S>) {
    let code = code::<S>(Fact::Met, ty.id);
    if matches!(ty.origin, Origin::Native | Origin::Wrapper(_)) && first_slot(code) != code {
        search(code, *ty);
    }
}

/// Noting a type twice does no harm, so a full table or a race only costs time.
#[cold]
fn search<S: Store>(code: u64, ty: ComponentType<S>) {
    if slot(code).is_none_or(|(_, held)| held != code) {
        let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
        known.insert((TypeId::of::<S>(), ty.id), Box::new(ty));
        add(code);
    }
}

/// Notes that some world stores the type in a `Foreign`.
pub(super) fn note_wrapped<S: Store>(plain: TypeId) {
    add(code::<S>(Fact::Wrapped, plain));
}

/// It is true after `note_wrapped`, and seldom before.
#[inline(always)]
pub(super) fn may_be_wrapped<S: Store>(plain: TypeId) -> bool {
    let code = code::<S>(Fact::Wrapped, plain);
    first_slot(code) != 0 && may_have(code)
}

pub(crate) fn get<S: Store>(id: TypeId) -> Option<ComponentType<S>> {
    let read = || KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    may_have(code::<S>(Fact::Met, id)).then(read)?.get(&(TypeId::of::<S>(), id))?.downcast_ref().copied()
}

pub(crate) fn all<S: Store>() -> Vec<ComponentType<S>> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.values().filter_map(|ty| ty.downcast_ref().copied()).collect()
}

/// The id of `T` for that of a `Foreign<T>`, and any other as it is.
pub(crate) fn plain<S: Store>(id: TypeId) -> TypeId {
    match get::<S>(id).map(|ty| ty.origin) {
        Some(Origin::Wrapper(plain)) => plain,
        _ => id,
    }
}
