//! The journal itself, and the memories that it lists.

use std::{
    any::{Any, TypeId},
    ptr,
    sync::{
        Arc, Mutex, MutexGuard, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use polyecs_macros::Resource;

use super::{Lent, MailSlot, NewPart, Parking, Part, Slot, StartUp, SystemId, Watcher, Watching, slot::lock};
use crate::types::{Entity, Resources};

/// It lives as long as its world. A native world carries it from one run to the next.
pub struct Journal {
    /// No other journal has had this number. It changes with the list of watchers, and when the world is shared.
    revision: AtomicU64,
    is_shared: AtomicBool,
    is_followed: AtomicBool,
    has_checkpoints: AtomicBool,
    has_mailboxes: AtomicBool,
    pub(crate) start_up: StartUp,
    lists: Mutex<Lists>,
    parking: Mutex<Parking>,
    /// The resources that polyecs has put into the library's own care, none of which a save may overlook.
    resources: Mutex<Vec<(TypeId, &'static str)>>,
    /// What the last `World` over the store has left for the next.
    luggage: Mutex<Option<Box<dyn Any + Send>>>,
}

#[derive(Default)]
struct Lists {
    memories: Vec<Arc<Memory>>,
    /// They are parts of the memories.
    watchers: Vec<Watching>,
}

/// The hidden resource in which a native world keeps its journal.
#[derive(Resource)]
pub(crate) struct Carried(pub(crate) Arc<Journal>);

impl Carried {
    /// The journal among these resources, which get that from `make` if they have none.
    #[inline]
    pub(crate) fn beside(resources: &mut Resources, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
        resources.get::<Self>().map(|carried| carried.0.clone()).unwrap_or_else(|| {
            let journal = make();
            resources.insert_hidden(Self(journal.clone()));
            journal
        })
    }
}

impl Journal {
    pub(crate) fn new(is_shared: bool) -> Arc<Self> {
        Arc::new(Self {
            revision: next_revision().into(),
            is_shared: is_shared.into(),
            is_followed: false.into(),
            has_checkpoints: false.into(),
            has_mailboxes: false.into(),
            start_up: StartUp::default(),
            lists: Mutex::default(),
            parking: Mutex::default(),
            resources: Mutex::default(),
            luggage: Mutex::default(),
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
        self.revise();
    }

    /// Has every system bound again.
    pub(crate) fn revise(&self) {
        self.revision.store(next_revision(), Relaxed);
    }

    /// Whether edits concern it: some type has a watcher, or the world has checkpoints.
    #[inline(always)]
    pub(crate) fn is_followed(&self) -> bool {
        self.is_followed.load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn has_checkpoints(&self) -> bool {
        self.has_checkpoints.load(Relaxed)
    }

    pub(crate) fn set_has_checkpoints(&self, has_checkpoints: bool) {
        self.edit_lists(|_| self.has_checkpoints.store(has_checkpoints, Relaxed));
    }

    /// It is true once a system with a `#[subscribe]` has met the world.
    #[inline]
    pub(crate) fn has_mailboxes(&self) -> bool {
        self.has_mailboxes.load(Relaxed)
    }

    pub(crate) fn resources(&self) -> MutexGuard<'_, Vec<(TypeId, &'static str)>> {
        lock(&self.resources)
    }

    #[inline]
    pub(crate) fn leave_luggage(&self, luggage: Box<dyn Any + Send>) {
        *lock(&self.luggage) = Some(luggage);
    }

    #[inline]
    pub(crate) fn take_luggage<T: Any>(&self) -> Option<Box<T>> {
        lock(&self.luggage).take()?.downcast().ok()
    }

    /// Has the systems' mailboxes and the start-up go on with this `Post`.
    pub(crate) fn move_mail(&self, post: &dyn Any) {
        self.start_up.move_mail(post);
        self.memories().iter().flat_map(|memory| memory.mailboxes()).for_each(|slot| slot.move_to(post));
    }

    pub(crate) fn parking(&self) -> MutexGuard<'_, Parking> {
        lock(&self.parking)
    }

    /// Whether the library has the entity only to keep its id for a checkpoint.
    #[inline(always)]
    pub(crate) fn hides(&self, entity: Entity) -> bool {
        #[cold]
        fn search(journal: &Journal, entity: Entity) -> bool {
            journal.parking().stand_ins.contains(&entity)
        }

        self.has_checkpoints() && search(self, entity)
    }

    pub(crate) fn watchers(&self) -> Vec<Watching> {
        lock(&self.lists).watchers.clone()
    }

    /// Of all the systems that have met the world, and those that wait for theirs.
    pub(crate) fn memories(&self) -> Vec<Arc<Memory>> {
        lock(&self.lists).memories.clone()
    }

    /// A new memory, which waits for a system of this type.
    pub(crate) fn add_memory(self: &Arc<Self>, system: SystemId, parts: &[NewPart]) -> Arc<Memory> {
        let memory = Arc::new(Memory { journal: Arc::downgrade(self), ..Memory::apart(system, parts) });
        self.has_mailboxes.fetch_or(memory.mailboxes().next().is_some(), Relaxed);
        lock(&self.lists).memories.push(memory.clone());
        memory
    }

    /// The memory for a system that meets the world: one that waits for it, or a new one.
    pub(super) fn claim(self: &Arc<Self>, system: SystemId, parts: &[NewPart]) -> Arc<Memory> {
        let is_for_it = |memory: &&Arc<Memory>| memory.system.ty == system.ty && memory.is_waiting();
        let waiting = lock(&self.lists).memories.iter().find(is_for_it).cloned();
        let memory = waiting.unwrap_or_else(|| self.add_memory(system, parts));
        memory.is_waiting.store(false, Relaxed);
        memory
    }

    fn edit_lists(&self, edit: impl FnOnce(&mut Lists)) {
        let mut lists = lock(&self.lists);
        let watchers = lists.watchers.len();
        edit(&mut lists);
        self.is_followed.store(!lists.watchers.is_empty() || self.has_checkpoints(), Relaxed);
        if lists.watchers.len() != watchers {
            self.revise();
        }
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.memories().iter().for_each(|memory| memory.end());
    }
}

fn next_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// All that one system, at one place in a schedule, remembers of one world. It ends when either of the two goes.
pub struct Memory {
    pub(crate) system: SystemId,
    /// In the order declared.
    pub(crate) parts: Vec<Part>,
    /// The weak pointer keeps the journal's address from being used again.
    pub(super) journal: Weak<Journal>,
    /// If so, it comes from a save or a checkpoint, and no schedule has it yet.
    is_waiting: AtomicBool,
}

impl Memory {
    /// An empty one, of no world.
    pub(crate) fn apart(system: SystemId, parts: &[NewPart]) -> Self {
        let parts = parts.iter().map(|new| new()).collect();
        Self { system, parts, journal: Weak::new(), is_waiting: true.into() }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.is_waiting.load(Relaxed)
    }

    /// As [`MailSlot::open`], for each. Says whether it has any.
    pub(crate) fn open_mailboxes(&self, post: &dyn Any, first: Option<usize>) -> bool {
        self.mailboxes().map(|slot| slot.open(post, first)).count() > 0
    }

    fn mailboxes(&self) -> impl Iterator<Item = &dyn MailSlot> {
        self.parts.iter().filter_map(|part| if let Part::Mail(slot) = part { Some(&**slot) } else { None })
    }

    #[inline]
    pub(crate) fn slot<T: 'static, Seed: 'static>(&self, part: usize) -> &Slot<T, Seed> {
        self.parts[part].slot().downcast().expect("the parameter has declared this part")
    }

    /// From its first use on, it is told of the world's edits.
    #[inline]
    pub(crate) fn watcher<W: Watcher>(&self, part: usize) -> Lent<'_, W> {
        let slot = self.slot::<W, W::Seed>(part);
        slot.if_any().unwrap_or_else(|| {
            let is_shared = self.start_watching(part);
            slot.lend(|| W::new(&slot.seed, is_shared))
        })
    }

    /// Has the journal list a watcher, unless it does. Says whether the world is shared.
    #[cold]
    pub(crate) fn start_watching(&self, part: usize) -> bool {
        let (Part::Watcher(watching, is_listed), Some(journal)) = (&self.parts[part], self.journal.upgrade())
        else {
            unreachable!("it is a watcher, and its world is at hand")
        };
        if !is_listed.swap(true, Relaxed) {
            journal.edit_lists(|lists| lists.watchers.push(watching.clone()));
        }
        journal.is_shared()
    }

    /// Takes it off its journal's lists, and drops its values.
    pub(super) fn end(&self) {
        let is_ours = |watching: &Watching| {
            self.parts.iter().any(|part| ptr::addr_eq(part.slot(), Arc::as_ptr(&watching.watcher)))
        };
        if let Some(journal) = self.journal.upgrade() {
            journal.edit_lists(|lists| {
                lists.memories.retain(|memory| !ptr::eq(&**memory, self));
                lists.watchers.retain(|watching| !is_ours(watching));
            });
        }
        self.parts.iter().for_each(|part| part.slot().set(None));
    }
}
