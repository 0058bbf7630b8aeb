//! The time from a world's creation until a system of some type runs on it for the second time.

use std::{
    any::{Any, TypeId},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use rustc_hash::FxHashMap;

use super::slot::lock;

/// Has the messages of the start-up kept, until it is dropped.
pub(crate) trait EarlyMail: Send {
    /// How many have been kept so far.
    fn count(&self) -> usize;

    /// Takes them to this `Post`, which keeps the later ones.
    fn move_to(&mut self, post: &dyn Any);
}

#[derive(Default)]
pub(crate) struct StartUp {
    is_on: AtomicBool,
    progress: Mutex<Option<Progress>>,
}

struct Progress {
    mail: Box<dyn EarlyMail>,
    /// Each type of system that has run, with the number of messages that there were by then.
    has_run: FxHashMap<TypeId, usize>,
}

impl StartUp {
    pub(crate) fn begin(&self, mail: Box<dyn EarlyMail>) {
        *lock(&self.progress) = Some(Progress { mail, has_run: FxHashMap::default() });
        self.is_on.store(true, Relaxed);
    }

    pub(crate) fn end(&self) {
        self.is_on.store(false, Relaxed);
        let progress = lock(&self.progress).take();
        drop(progress);
    }

    pub(super) fn move_mail(&self, post: &dyn Any) {
        if let Some(progress) = &mut *lock(&self.progress) {
            progress.mail.move_to(post);
        }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    /// A system of this type is about to run.
    #[inline(always)]
    pub(crate) fn note_run(&self, system: TypeId) {
        if self.is_on.load(Relaxed) {
            self.note_early_run(system);
        }
    }

    #[cold]
    fn note_early_run(&self, system: TypeId) {
        let is_second =
            |Progress { mail, has_run }: &mut Progress| has_run.insert(system, mail.count()).is_some();
        if lock(&self.progress).as_mut().is_some_and(is_second) {
            self.end();
        }
    }

    /// The number of the first kept message that no run of this type of system has had. `None` after the start-up.
    pub(crate) fn first_missed(&self, system: TypeId) -> Option<usize> {
        Some(lock(&self.progress).as_ref()?.has_run.get(&system).copied().unwrap_or(0))
    }
}
