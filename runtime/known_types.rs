//! The component types that polyecs has met in this process.
//!
//! A snapshot has to name a component that its schema leaves out, and a backend may have to reach a
//! type's storage from its `TypeId`. The libraries keep neither.

use std::{
    any::{TypeId, type_name},
    collections::BTreeMap,
    hash::BuildHasher,
    marker::PhantomData,
    sync::{
        PoisonError, RwLock,
        atomic::{AtomicU64, Ordering},
    },
};

use rustc_hash::FxBuildHasher;

use crate::{
    Component,
    backend::Library,
    backends::NativeComponent,
    bundle::{Parts, TypeVisitor},
};

const SLOTS: usize = 4096;

/// An open hash table of the bundles that each backend has met. A bundle's slot is known at compile
/// time, so meeting it again is one load.
static MET: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

pub(crate) static NAMES: TypeTable<&'static str> = TypeTable::new();

#[inline(always)]
pub(crate) fn meet<B: Library, T: Component>() {
    meet_all::<B, (T::__Native,)>();
}

#[inline(always)]
pub(crate) fn meet_all<B: Library, N: Parts>() {
    struct Introduce<B>(PhantomData<B>);

    impl<B: Library> TypeVisitor for Introduce<B> {
        fn visit<T: NativeComponent>(&mut self) {
            NAMES.insert::<T>(type_name::<T>());
            B::meet::<T>();
        }
    }

    let code = FxBuildHasher.hash_one(TypeId::of::<(B, N)>());
    if MET[code as usize % SLOTS].load(Ordering::Acquire) != code {
        search(code, || N::for_each_type(&mut Introduce::<B>(PhantomData)));
    }
}

/// Introducing a type twice does no harm, so a full stretch or a race only costs time.
#[cold]
fn search(code: u64, introduce: fn()) {
    let mut stretch = (0..64).map(|step| &MET[(code as usize).wrapping_add(step) % SLOTS]);
    let slot = stretch.find(|slot| [0, code].contains(&slot.load(Ordering::Acquire)));
    if slot.is_none_or(|slot| slot.load(Ordering::Acquire) != code) {
        introduce();
        _ = slot.map(|slot| slot.compare_exchange(0, code, Ordering::Release, Ordering::Relaxed));
    }
}

/// A value per type, for the whole process.
pub(crate) struct TypeTable<V>(RwLock<BTreeMap<TypeId, V>>);

#[allow(dead_code, reason = "each backend needs some")]
impl<V: Copy> TypeTable<V> {
    pub(crate) const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    pub(crate) fn insert<T: 'static>(&self, value: V) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(TypeId::of::<T>(), value);
    }

    pub(crate) fn get(&self, id: TypeId) -> Option<V> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&id).copied()
    }

    pub(crate) fn all(&self) -> Vec<(TypeId, V)> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .map(|(id, value)| (*id, *value))
            .collect()
    }
}
