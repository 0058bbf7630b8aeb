//! Commands of any type, stored back to back in one buffer that is reused from run to run.

use std::{
    marker::PhantomData,
    mem::MaybeUninit,
    ptr::{self, NonNull},
    sync::Mutex,
};

use rustc_hash::FxHashSet;

use super::Editor;
use crate::{
    backend::{Store, Strided},
    backends::BackendId,
    query::Queryable,
    types::{Entity, Error, unwind::abort_on_panic},
};

pub(super) trait Command: Sized + Send + 'static {
    /// # Safety
    ///
    /// The world must be the one that the command was recorded on.
    unsafe fn apply<S: Queryable>(self, world: &mut Editor<'_, S>) -> Result<(), Error>;

    /// Whether it has an `apply_run` of its own.
    const COMES_IN_RUNS: bool = false;

    /// Applies and consumes several at once, or says that it has not.
    ///
    /// # Safety
    ///
    /// The type must say `COMES_IN_RUNS`. The world must be the one that they were recorded on. If it is true, the commands must not be used again.
    unsafe fn apply_run<S: Queryable>(_: Strided<Self>, _: &mut Editor<'_, S>) -> bool {
        false
    }

    /// The handle that recording the command reserved.
    fn reserved(&self) -> Option<Entity> {
        None
    }

    /// The entity that the command may give a parent.
    fn child(&self) -> Option<Entity> {
        None
    }
}

/// What is left of a spawn that was cancelled.
struct Release(Entity);

impl Command for Release {
    unsafe fn apply<S: Queryable>(self, world: &mut Editor<'_, S>) -> Result<(), Error> {
        // SAFETY: the handle was reserved in this world, for a spawn that did not come.
        unsafe { world.release(self.0) };
        Ok(())
    }

    fn reserved(&self) -> Option<Entity> {
        Some(self.0)
    }
}

/// What becomes of the commands.
enum Fate<'a> {
    /// The pointer is to an `Editor`.
    Apply(NonNull<()>, &'a mut Progress),
    /// They are dropped, and the handles that they reserved are collected.
    Drop(&'a mut Vec<Entity>),
}

/// What the commands that have been applied so far mean for the rest.
#[derive(Default)]
struct Progress {
    /// The first that is worth reporting.
    error: Option<Error>,
    /// The entities that they have spawned. They move to the set only when one is looked for.
    born: (Vec<Entity>, FxHashSet<Entity>),
}

impl Progress {
    /// A command on a dead entity has no effect. A new entity that is given a dead parent dies, as it would have
    /// with that parent.
    #[cold]
    fn fail<S: Store>(&mut self, error: Error, child: Option<Entity>, world: &mut Editor<'_, S>) {
        match (error, child) {
            (Error::NoSuchEntity(dead), Some(child)) if dead != child => {
                let (list, set) = &mut self.born;
                set.extend(list.drain(..));
                if set.contains(&child) {
                    world.despawn(child);
                }
            }
            (Error::NoSuchEntity(_), _) => {}
            (error, _) => _ = self.error.get_or_insert(error),
        }
    }

    fn end(&mut self) -> Result<(), Error> {
        self.born.0.clear();
        self.born.1.clear();
        self.error.take().map_or(Ok(()), Err)
    }
}

/// Consumes one command or more from the start of the records, and returns their size.
type Consume = unsafe fn(&[MaybeUninit<u8>], &mut Fate<'_>) -> usize;

#[repr(C, packed)]
struct Record<C> {
    consume: Consume,
    command: C,
}

/// The commands of one system on the store `S`.
pub(crate) struct Queue<S> {
    pub(super) records: Records,
    pub(super) reserving: Mutex<()>,
    /// Kept for its buffer.
    progress: Progress,
    _store: PhantomData<fn(S)>,
}

impl<S> Default for Queue<S> {
    fn default() -> Self {
        Self {
            records: Records::default(),
            reserving: Mutex::new(()),
            progress: Progress::default(),
            _store: PhantomData,
        }
    }
}

impl<S: Store> Queue<S> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.records.0.is_empty()
    }

    /// Applies all the commands, also those after one that fails.
    ///
    /// # Safety
    ///
    /// The world must be the one that the commands were recorded on.
    pub(crate) unsafe fn apply(&mut self, world: &mut Editor<'_, S>) -> Result<(), Error> {
        // SAFETY: as the caller promises, and every command was pushed for `S`.
        unsafe { self.records.drain(Fate::Apply(NonNull::from(world).cast(), &mut self.progress)) };
        self.progress.end()
    }

    /// Drops the commands, and queues the release of each handle that they reserved.
    pub(crate) fn cancel(&mut self) {
        for entity in self.records.clear() {
            // SAFETY: the queue is that of `S`.
            unsafe { self.records.push(S::ID, Release(entity)) };
        }
    }
}

/// A [`Queue`] whose type does not name its store.
#[derive(Default)]
pub(super) struct Records(Vec<MaybeUninit<u8>>);

impl Records {
    /// # Safety
    ///
    /// `backend` must be that of the queue.
    #[inline]
    pub(super) unsafe fn push<C: Command>(&mut self, backend: BackendId, command: C) {
        // Only this pointer depends on the backend, so the code here is as short with all as with one.
        let record = Record { consume: dispatch!(backend, S => consume::<S, C> as Consume), command };
        let (len, size) = (self.0.len(), size_of::<Record<C>>());
        self.0.reserve(size);
        // SAFETY: `size` bytes are reserved after `len`, and a packed record needs no alignment.
        unsafe {
            self.0.as_mut_ptr().add(len).cast::<Record<C>>().write(record);
            self.0.set_len(len + size);
        }
    }

    /// # Safety
    ///
    /// Both must have been recorded on one world.
    pub(super) unsafe fn append(&mut self, later: &mut Self) {
        self.0.append(&mut later.0);
    }

    /// Gives the handles that the commands had reserved.
    fn clear(&mut self) -> Vec<Entity> {
        let mut reserved = Vec::new();
        // SAFETY: no world is involved.
        unsafe { self.drain(Fate::Drop(&mut reserved)) };
        reserved
    }

    /// # Safety
    ///
    /// A world in `fate` must be the one that the commands were recorded on.
    unsafe fn drain(&mut self, mut fate: Fate<'_>) {
        abort_on_panic(|| {
            let mut offset = 0;
            while offset < self.0.len() {
                // SAFETY: a record starts at `offset`. Each is consumed once, as nothing unwinds
                // from here before the buffer is cleared.
                unsafe {
                    let rest = self.0.get_unchecked(offset..);
                    offset += rest.as_ptr().cast::<Consume>().read_unaligned()(rest, &mut fate);
                }
            }
            self.0.clear();
        });
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        self.clear();
    }
}

/// # Safety
///
/// The records must start with a `Record<C>`, and those that are consumed must not be used again. A world in `fate`
/// must be the one of `S` that they were recorded on.
unsafe fn consume<S: Queryable, C: Command>(records: &[MaybeUninit<u8>], fate: &mut Fate<'_>) -> usize {
    let (first, stride) = (records.as_ptr().cast::<Record<C>>(), size_of::<Record<C>>());
    // SAFETY: as the caller promises. A record that is consumed by the same code has the same layout, and another
    // record or the end follows it.
    unsafe {
        let mut len = 1;
        if const { S::EDITS_IN_RUNS && C::COMES_IN_RUNS }
            && let Fate::Apply(world, _) = fate
        {
            let code = |place: usize| first.add(place).cast::<Consume>().read_unaligned();
            while len * stride < records.len() && ptr::fn_addr_eq(code(len), code(0)) {
                len += 1;
            }
            let run = Strided { first: &raw const (*first).command, stride, len };
            if len > 1 && C::apply_run::<S>(run, world.cast().as_mut()) {
                return len * stride;
            }
        }
        for place in 0..len {
            let command = (&raw const (*first.add(place)).command).read_unaligned();
            match fate {
                Fate::Apply(world, progress) => {
                    let (world, child) = (world.cast().as_mut(), command.child());
                    if let Some(entity) = command.reserved() {
                        progress.born.0.push(entity);
                    }
                    if let Err(error) = command.apply::<S>(world) {
                        progress.fail(error, child, world);
                    }
                }
                Fate::Drop(reserved) => reserved.extend(command.reserved()),
            }
        }
        len * stride
    }
}
