//! Commands of any type, stored back to back in one buffer that is reused from run to run.

use std::{mem::MaybeUninit, ptr::NonNull};

use crate::{Backend, Resources, unwind::abort_on_panic};

pub(crate) trait Command: Sized + Send + 'static {
    fn apply<B: Backend>(self, world: &mut B::NativeWorld, resources: &Resources);

    /// Undoes what recording the command did to the world.
    fn cancel<B: Backend>(self, _: &mut B::NativeWorld) {}
}

/// What becomes of the commands. The pointer is to a `NativeWorld`.
#[derive(Clone, Copy)]
enum Fate<'a> {
    Apply(NonNull<()>, &'a Resources),
    Cancel(NonNull<()>),
    Drop,
}

/// Consumes the command at the pointer, and returns its size.
type Consume = unsafe fn(*const MaybeUninit<u8>, &Fate<'_>) -> usize;

#[repr(C, packed)]
struct Record<C> {
    consume: Consume,
    command: C,
}

#[derive(Default)]
pub(crate) struct Queue {
    records: Vec<MaybeUninit<u8>>,
}

impl Queue {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    #[inline]
    pub(crate) fn push<B: Backend, C: Command>(&mut self, command: C) {
        let size = size_of::<Record<C>>();
        self.records.reserve(size);
        let len = self.records.len();
        let record = Record { consume: consume::<B, C>, command };
        // SAFETY: `size` bytes are reserved after `len`, and a packed record needs no alignment.
        unsafe {
            self.records.as_mut_ptr().add(len).cast::<Record<C>>().write(record);
            self.records.set_len(len + size);
        }
    }

    /// # Safety
    ///
    /// Every command must have been pushed for `B`.
    pub(crate) unsafe fn apply<B: Backend>(&mut self, world: &mut B::NativeWorld, resources: &Resources) {
        // SAFETY: passed on to the caller.
        unsafe { self.drain(Fate::Apply(NonNull::from(world).cast(), resources)) }
    }

    /// # Safety
    ///
    /// Every command must have been pushed for `B`.
    pub(crate) unsafe fn cancel<B: Backend>(&mut self, world: &mut B::NativeWorld) {
        // SAFETY: passed on to the caller.
        unsafe { self.drain(Fate::Cancel(NonNull::from(world).cast())) }
    }

    pub(crate) fn clear(&mut self) {
        // SAFETY: no world is involved.
        unsafe { self.drain(Fate::Drop) }
    }

    /// # Safety
    ///
    /// A world in `fate` must be one of the backend that the commands were pushed for.
    unsafe fn drain(&mut self, fate: Fate<'_>) {
        abort_on_panic(|| {
            let mut offset = 0;
            while offset < self.records.len() {
                // SAFETY: a record starts at `offset`. Each is consumed once, as nothing unwinds
                // from here before the buffer is cleared.
                unsafe {
                    let record = self.records.as_ptr().add(offset);
                    offset += record.cast::<Consume>().read_unaligned()(record, &fate);
                }
            }
            self.records.clear();
        });
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.clear();
    }
}

/// # Safety
///
/// `record` must point to a `Record<C>` that is not used again, and a world in `fate` be of `B`.
unsafe fn consume<B: Backend, C: Command>(record: *const MaybeUninit<u8>, fate: &Fate<'_>) -> usize {
    // SAFETY: as the caller promises.
    unsafe {
        let command = (&raw const (*record.cast::<Record<C>>()).command).read_unaligned();
        match *fate {
            Fate::Apply(world, resources) => command.apply::<B>(world.cast().as_mut(), resources),
            Fate::Cancel(world) => command.cancel::<B>(world.cast().as_mut()),
            Fate::Drop => drop(command),
        }
    }
    size_of::<Record<C>>()
}
