//! The journal itself.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use polyecs_macros::Resource;

use super::{
    StartUp, Watching,
    slot::{Forget, lock},
};

/// It lives as long as its world. A native world carries it from one run to the next.
pub struct Journal {
    /// No other journal has had this number. It changes with the list of watchers, and when the world is shared.
    revision: AtomicU64,
    is_shared: AtomicBool,
    is_watched: AtomicBool,
    pub(crate) start_up: StartUp,
    lists: Mutex<Lists>,
}

#[derive(Default)]
pub(super) struct Lists {
    pub(super) memories: Vec<Arc<dyn Forget>>,
    /// They are among the memories.
    pub(super) watchers: Vec<Watching>,
}

/// The hidden resource in which a native world keeps its journal.
#[derive(Resource)]
pub(crate) struct Carried(pub(crate) Arc<Journal>);

impl Journal {
    pub(crate) fn new(is_shared: bool) -> Arc<Self> {
        Arc::new(Self {
            revision: next_revision().into(),
            is_shared: is_shared.into(),
            is_watched: false.into(),
            start_up: StartUp::default(),
            lists: Mutex::default(),
        })
    }

    #[inline(always)]
    pub(crate) fn revision(&self) -> u64 {
        self.revision.load(Relaxed)
    }

    /// Whether native code has had the world, so that the watchers are not told of everything.
    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    pub(crate) fn share(&self) {
        self.is_shared.store(true, Relaxed);
        self.revision.store(next_revision(), Relaxed);
    }

    /// Whether any type has a watcher.
    #[inline(always)]
    pub(crate) fn is_watched(&self) -> bool {
        self.is_watched.load(Relaxed)
    }

    pub(crate) fn watchers(&self) -> Vec<Watching> {
        lock(&self.lists).watchers.clone()
    }

    pub(super) fn edit_lists(&self, edit: impl FnOnce(&mut Lists)) {
        let mut lists = lock(&self.lists);
        let watchers = lists.watchers.len();
        edit(&mut lists);
        if lists.watchers.len() != watchers {
            self.is_watched.store(!lists.watchers.is_empty(), Relaxed);
            self.revision.store(next_revision(), Relaxed);
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        lock(&self.lists).memories.iter().for_each(|memory| memory.forget());
    }
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
