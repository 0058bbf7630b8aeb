//! What a system keeps for each of its parameters, and lends to its loop on each run.

use std::{
    any::type_name,
    cell::{Cell, UnsafeCell},
    ptr,
    sync::Arc,
};

use super::SystemAccess;
use crate::{
    backend::{Storages, Store},
    journal::{Journal, Memory},
    query::{Ending, Order},
    types::{Error, Resources},
    world::{Commands, Queue},
};

/// Where parameters leave an error. They are compiled for each system and backend, and a `Result` with so large
/// an error in each adds much to that.
#[derive(Default)]
pub struct Failure(Cell<Option<Error>>);

impl Failure {
    /// `None`, with the first error kept.
    #[inline(always)]
    pub(crate) fn check<T>(&self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.keep(error)).ok()
    }

    #[cold]
    pub(super) fn keep(&self, error: Error) {
        self.0.set(self.0.take().or(Some(error)));
    }

    /// Leaves the error of a queue that has overflowed, if `goes_off` says so. That is not asked after another error.
    pub(crate) fn report_overflow<P>(&self, remedy: &'static str, goes_off: impl FnOnce() -> bool) {
        if !self.is_set() && goes_off() {
            self.keep(Error::Overflow { system: "", parameter: type_name::<P>(), remedy });
        }
    }

    #[inline]
    pub(crate) fn is_set(&self) -> bool {
        let error = self.0.take();
        let is_set = error.is_some();
        self.0.set(error);
        is_set
    }

    pub(crate) fn take(&self) -> Result<(), Error> {
        self.0.take().map_or(Ok(()), Err)
    }
}

/// The world that a system is about to run on.
pub struct Binding<'a, S: Store> {
    pub(crate) store: Reach<'a, S>,
    pub(crate) storages: &'a Storages<S>,
    pub(crate) access: &'a SystemAccess<S>,
    pub(crate) journal: &'a Arc<Journal>,
    /// `None` if the system remembers nothing.
    pub(crate) memory: Option<&'a Memory>,
    /// Whether a run may have an order other than the library's.
    pub(crate) may_be_ordered: bool,
    pub(crate) failure: &'a Failure,
}

pub(crate) enum Reach<'a, S> {
    Exclusive(&'a mut S),
    /// It is the world of the last binding, in which only the storage of a foreign type has changed.
    #[allow(dead_code, reason = "only a library's own scheduler withholds the world")]
    Shared(&'a S),
}

impl<S> Reach<'_, S> {
    pub(crate) fn shared(&self) -> &S {
        match self {
            Self::Exclusive(store) => store,
            Self::Shared(store) => store,
        }
    }

    pub(crate) fn reborrow(&mut self) -> Reach<'_, S> {
        match self {
            Self::Exclusive(store) => Reach::Exclusive(store),
            Self::Shared(store) => Reach::Shared(store),
        }
    }
}

impl<S: Store> Binding<'_, S> {
    pub(crate) fn store(&self) -> &S {
        self.store.shared()
    }

    /// `None` if only the storage of a foreign type has changed since the last binding.
    pub(crate) fn store_mut(&mut self) -> Option<&mut S> {
        match &mut self.store {
            Reach::Exclusive(store) => Some(store),
            Reach::Shared(_) => None,
        }
    }
}

/// A moment in a system's life, other than its run. Each parameter is told of all of them, in one method, as a debug build
/// would compile each further one for each system.
pub enum Phase<'a, S: Store> {
    /// Once, at first. A parameter adds all that it can read or write.
    Declare(&'a mut SystemAccess<S>),
    /// A parameter forgets any other world, and prepares for this one, in which the declared components are registered.
    Bind(Binding<'a, S>),
    /// Before each run of the schedule, if the access says `prepares`. The system may be off, and not bound.
    Prepare { store: &'a S, resources: &'a Resources, journal: &'a Journal, memory: &'a Memory },
    /// After each such run. A parameter may leave an error in `failure`, which is there unless the run has one already.
    Conclude { memory: &'a Memory, failure: Option<&'a Failure> },
    /// Before each run of the system, if the access has something `watched`.
    Begin(Idle<'a, S>),
    /// After each such run that has started.
    End(Idle<'a, S>, Ending),
}

/// The context of a run, while none of the system's parameters lends anything.
pub struct Idle<'a, S: Store>(&'a Context<'a, S>);

impl<'a, S: Store> Idle<'a, S> {
    /// # Safety
    ///
    /// The context must meet the conditions of [`Param::fetch`] for each parameter that gets the result, and none of
    /// their items may be live meanwhile.
    pub(crate) unsafe fn new(context: &'a Context<'_, S>) -> Self {
        Self(context.shorten())
    }

    pub(crate) fn context(&self) -> &'a Context<'a, S> {
        self.0
    }
}

/// What one run of a system can reach.
pub struct Context<'w, S: Store> {
    pub(crate) cell: S::Cell<'w>,
    pub(crate) resources: &'w Resources,
    /// `None` if the system remembers nothing.
    pub(crate) memory: Option<&'w Memory>,
    pub(crate) queue: &'w UnsafeCell<Queue<S>>,
    /// `None` in a world without serials.
    pub(crate) order: Option<Order>,
    /// The most that may share a loop.
    pub(crate) threads: usize,
    pub(crate) failure: &'w Failure,
}

impl<'w, S: Store> Context<'w, S> {
    /// For a parameter that has declared a part of it.
    #[inline(always)]
    pub(crate) fn memory(&self) -> &'w Memory {
        self.memory.expect("a part has been declared")
    }

    /// As `Library::shorten`.
    #[inline(always)]
    pub(super) fn shorten(&self) -> &Context<'_, S> {
        // SAFETY: the cell is covariant, and so is every other field.
        unsafe { &*ptr::from_ref(self).cast() }
    }

    /// Whether the run has an order other than the library's.
    #[inline(always)]
    pub(super) fn is_ordered(&self) -> bool {
        !matches!(self.order, None | Some(Order::Library))
    }
}

/// # Safety
///
/// - On [`Phase::Declare`], it must name all that it can read or write in the context.
/// - The item must reach no entity that a declared selection does not match.
pub unsafe trait Param<S: Store>: Send + 'static {
    type Item<'w>;

    fn handle(&mut self, _: &mut Phase<'_, S>) {}

    /// `None` if it has left an error in the context.
    ///
    /// # Safety
    ///
    /// - The last binding must have succeeded, on the context's world as it still is identified, and have allowed for the
    ///   context's order.
    /// - The access of the whole system must have no alias. For `'w`, the context must grant it, and nothing may edit the world.
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>>;
}

pub struct CommandsParam;

/// `&mut Commands`.
pub fn commands() -> CommandsParam {
    CommandsParam
}

// SAFETY: the item writes the queue, and reserves handles, which no other parameter can observe.
unsafe impl<S: Store> Param<S> for CommandsParam {
    type Item<'w> = Commands<'w>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        if let Phase::Declare(access) = phase {
            access.commands += 1;
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Commands<'w>> {
        // SAFETY: no other parameter has the queue, and the context allows reserving.
        Some(unsafe { Commands::new::<S>(&context.cell, &mut *context.queue.get()) })
    }
}

macro_rules! impl_params {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit, clippy::question_mark)]
        // SAFETY: it declares what all its parts do.
        unsafe impl<S: Store, $($type: Param<S>),*> Param<S> for ($($type,)*) {
            type Item<'w> = ($($type::Item<'w>,)*);

            #[inline(always)]
            fn handle(&mut self, phase: &mut Phase<'_, S>) {
                let ($($value,)*) = self;
                $($value.handle(phase);)*
            }

            #[inline(always)]
            unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
                let ($($value,)*) = self;
                // SAFETY: the caller promises the same for each part.
                $(let Some($value) = (unsafe { $value.fetch(context) }) else { return None };)*
                Some(($($value,)*))
            }
        }
    };
}

for_tuples_to_15!(impl_params);
