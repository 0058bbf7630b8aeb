//! The names of the component types that have been put in any world.
//!
//! A snapshot has to name a component that its schema leaves out, and the libraries keep only a
//! `TypeId` in release builds.

#[cfg(feature = "serde")]
pub(crate) use recording::*;

#[cfg(not(feature = "serde"))]
#[inline(always)]
pub(crate) fn note<Set: 'static>(_: fn() -> Vec<(std::any::TypeId, &'static str)>) {}

#[inline(always)]
pub(crate) fn note_one<T: 'static>() {
    note::<T>(|| vec![(std::any::TypeId::of::<T>(), std::any::type_name::<T>())]);
}

#[cfg(feature = "serde")]
mod recording {
    use std::{
        any::TypeId,
        collections::BTreeMap,
        hash::BuildHasher,
        sync::{
            Mutex, PoisonError,
            atomic::{AtomicU64, Ordering},
        },
    };

    use rustc_hash::FxBuildHasher;

    const SLOTS: usize = 4096;

    /// An open hash table of the sets that have been noted. A set's slot is known at compile time,
    /// so noting it again is one load.
    static NOTED: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];
    static NAMES: Mutex<BTreeMap<TypeId, &'static str>> = Mutex::new(BTreeMap::new());

    /// `Set` is a component or a bundle, whose types `names` gives.
    #[inline(always)]
    pub(crate) fn note<Set: 'static>(names: fn() -> Vec<(TypeId, &'static str)>) {
        let code = FxBuildHasher.hash_one(TypeId::of::<Set>());
        if NOTED[code as usize % SLOTS].load(Ordering::Relaxed) != code {
            search(code, names);
        }
    }

    #[cold]
    fn search(code: u64, names: fn() -> Vec<(TypeId, &'static str)>) {
        // Past a crowded stretch, a name is not worth the time.
        for slot in NOTED.iter().cycle().skip(code as usize % SLOTS).take(64) {
            match slot.load(Ordering::Relaxed) {
                0 => {
                    NAMES.lock().unwrap_or_else(PoisonError::into_inner).extend(names());
                    return slot.store(code, Ordering::Relaxed);
                }
                noted if noted == code => return,
                _ => {}
            }
        }
    }

    pub(crate) fn find(id: TypeId) -> Option<&'static str> {
        NAMES.lock().unwrap_or_else(PoisonError::into_inner).get(&id).copied()
    }
}
