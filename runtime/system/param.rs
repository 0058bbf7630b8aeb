//! What a system keeps for each of its parameters, and lends to its loop on each run.

use std::{
    any::{TypeId, type_name},
    cell::{Cell, UnsafeCell},
    sync::Arc,
};

use super::{SystemAccess, rows::RowLoop};
use crate::{
    backend::{Selection, Storages, Store},
    journal::{Journal, Lent, Memory},
    query::{Order, Queryable, View},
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
    fn keep(&self, error: Error) {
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

impl<S: Store> Binding<'_, S> {
    pub(crate) fn store(&self) -> &S {
        match &self.store {
            Reach::Exclusive(store) => store,
            Reach::Shared(store) => store,
        }
    }

    /// `None` if it has left an error.
    pub(crate) fn view(&self, selection: &Arc<Selection<S>>) -> Option<S::View>
    where
        S: Queryable,
    {
        self.failure.check(View::new(self.store(), self.storages.apply(selection)))
    }

    /// `None` if a parameter without foreign components has nothing to do.
    pub(crate) fn store_mut(&mut self) -> Option<&mut S> {
        match &mut self.store {
            Reach::Exclusive(store) => Some(store),
            Reach::Shared(_) => None,
        }
    }
}

/// A moment around a system's run.
#[derive(Clone, Copy)]
pub enum Stage {
    /// Before anything is lent.
    Begin,
    /// After the loop. If that has returned an error, the first parameter leaves it in the context for the others.
    Finish,
    /// After a panic, if some parameter `WATCHES`.
    Unwind,
}

/// A moment around a schedule's run, at which each of its systems is visited, on or off, and bound or not.
pub enum Visit<'a, S> {
    Before {
        system: TypeId,
        store: &'a S,
        resources: &'a Resources,
        journal: &'a Arc<Journal>,
    },
    /// A parameter may leave an error in `failure`, which is there unless the run has one already.
    After {
        journal: &'a Arc<Journal>,
        failure: Option<&'a Failure>,
    },
}

/// What one run of a system can reach.
pub struct Context<'w, S: Store> {
    pub(crate) cell: S::Cell<'w>,
    pub(crate) resources: &'w Resources,
    pub(crate) journal: &'w Arc<Journal>,
    pub(crate) queue: &'w UnsafeCell<Queue<S>>,
    pub(crate) row_loop: RowLoop,
    /// `None` in a world without serials.
    pub(crate) order: Option<Order>,
    pub(crate) failure: &'w Failure,
}

/// # Safety
///
/// `declare` must name all that the item can read or write in the context. The item must reach no
/// entity that a declared selection does not match.
pub unsafe trait Param<S: Store>: Send + 'static {
    type Item<'w>;

    /// Whether `visit` or `stage` does anything. If no parameter's does, they are not even compiled.
    const HAS_STAGES: bool = false;
    /// Whether it has to hear of a panic.
    const WATCHES: bool = false;

    fn declare(&self, _: &mut SystemAccess<S>) {}

    /// Forgets any other world, and prepares for this one, in which the declared components are registered.
    fn bind(&mut self, _: &mut Binding<'_, S>) {}

    /// Is called if the access says `prepares`.
    fn visit(&mut self, _: &Visit<'_, S>) {}

    /// # Safety
    ///
    /// As `fetch`, and no parameter's item may be live. `Finish` must follow this run's `fetch`.
    unsafe fn stage(&mut self, _: Stage, _: &Context<'_, S>) {}

    /// `None` if it has left an error in the context.
    ///
    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the context's world as it still is identified. The
    /// access of the whole system must have no alias, and the context must grant it and outlive the item.
    /// With `HAS_STAGES`, this run's `Begin` must have come first. The context's order must be one that `bind` allowed for.
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>>;
}

pub struct StateParam<S> {
    first: fn() -> S,
    memory: Memory<S>,
}

/// `#[state] &mut S`, or `#[scratch]`.
pub fn state<S: Default + Send + 'static>() -> StateParam<S> {
    state_from(S::default)
}

/// `#[state(FIRST)] &mut S`.
pub fn state_from<S: Send + 'static>(first: fn() -> S) -> StateParam<S> {
    StateParam { first, memory: Memory::new() }
}

/// Gives the expression of `#[state(..)]` or `#[subscribe(..)]` its type, once for all backends.
pub fn typed<T>(expression: fn() -> T) -> fn() -> T {
    expression
}

// SAFETY: the item reaches nothing in the context.
unsafe impl<S: Store, T: Send + 'static> Param<S> for StateParam<T> {
    type Item<'w> = Lent<'w, T>;

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Lent<'w, T>> {
        Some(self.memory.on(context.journal, self.first))
    }
}

pub struct CommandsParam;

/// `&mut Commands`.
pub fn commands() -> CommandsParam {
    CommandsParam
}

// SAFETY: the item writes the queue, and reserves handles, which no other parameter can observe.
unsafe impl<S: Store> Param<S> for CommandsParam {
    type Item<'w> = Commands<'w>;

    fn declare(&self, access: &mut SystemAccess<S>) {
        access.add_commands();
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Commands<'w>> {
        // SAFETY: no other parameter has the queue, and the context outlives the item.
        Some(unsafe { Commands::new::<S>(&context.cell, &mut *context.queue.get()) })
    }
}

macro_rules! impl_params {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit)]
        // SAFETY: it declares what all its parts do.
        unsafe impl<S: Store, $($type: Param<S>),*> Param<S> for ($($type,)*) {
            type Item<'w> = ($($type::Item<'w>,)*);

            const HAS_STAGES: bool = false $(|| $type::HAS_STAGES)*;
            const WATCHES: bool = false $(|| $type::WATCHES)*;

            fn declare(&self, access: &mut SystemAccess<S>) {
                let ($($value,)*) = self;
                $($value.declare(access);)*
            }

            fn bind(&mut self, binding: &mut Binding<'_, S>) {
                let ($($value,)*) = self;
                $($value.bind(binding);)*
            }

            fn visit(&mut self, visit: &Visit<'_, S>) {
                let ($($value,)*) = self;
                $($value.visit(visit);)*
            }

            unsafe fn stage(&mut self, stage: Stage, context: &Context<'_, S>) {
                let ($($value,)*) = self;
                // SAFETY: passed on to the caller.
                $(unsafe { $value.stage(stage, context) };)*
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>> {
                let ($($value,)*) = self;
                // SAFETY: passed on to the caller.
                unsafe { Some(($($value.fetch(context)?,)*)) }
            }
        }
    };
}

for_tuples_to_15!(impl_params);
