//! What a system keeps for each of its parameters, and lends to its loop on each run.

use std::{cell::UnsafeCell, marker::PhantomData};

use super::rows::RowLoop;
use crate::{
    Backend, Commands, Error, Resource, Resources,
    query::{Access, Term},
    queue::Queue,
};

/// What one run of a system can reach.
pub struct Context<'w, B: Backend> {
    pub(crate) cell: B::Cell<'w>,
    pub(crate) resources: &'w Resources,
    pub(crate) queue: &'w UnsafeCell<Queue>,
    pub(crate) row_loop: RowLoop,
}

/// # Safety
///
/// `terms` must name all that the item can read or write in the context.
pub unsafe trait Param<B: Backend>: Send + 'static {
    type Item<'w>;

    fn terms(&self, _: &mut Vec<Term>) {}

    /// Forgets any other world, and prepares for this one.
    fn bind(&mut self, _: &mut B::NativeWorld) -> Result<(), Error> {
        Ok(())
    }

    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the context's world as it still is identified. The
    /// terms of the whole system must not alias, and the context must grant their access and
    /// outlive the item.
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, B>) -> Result<Self::Item<'w>, Error>;
}

pub struct ResourceParam<R, const MUTABLE: bool> {
    place: usize,
    _resource: PhantomData<R>,
}

/// `#[resource] &R`, where resources live beside the world.
pub fn resource<R: Resource>() -> ResourceParam<R, false> {
    ResourceParam { place: 0, _resource: PhantomData }
}

/// `#[resource] &mut R`, where resources live beside the world.
pub fn resource_mut<R: Resource>() -> ResourceParam<R, true> {
    ResourceParam { place: 0, _resource: PhantomData }
}

macro_rules! impl_resource_param {
    ($mutable:literal, $access:expr, $borrow:ident, $($mut:tt)?) => {
        // SAFETY: the item is the resource that the term names.
        unsafe impl<B: Backend, R: Resource> Param<B> for ResourceParam<R, $mutable> {
            type Item<'w> = &'w $($mut)? R;

            fn terms(&self, terms: &mut Vec<Term>) {
                terms.push(Term::singleton::<R>($access));
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, B>) -> Result<Self::Item<'w>, Error> {
                let found = context.resources.pointer::<R>(&mut self.place);
                // SAFETY: no other term aliases this one.
                Ok(unsafe { found.ok_or_else(Error::missing_resource::<R>)?.$borrow() })
            }
        }
    };
}

impl_resource_param!(false, Access::Read, as_ref,);
impl_resource_param!(true, Access::Write, as_mut, mut);

pub struct StateParam<S>(S);

/// `#[state] &mut S`.
pub fn state<S: Default + Send + 'static>() -> StateParam<S> {
    StateParam(S::default())
}

// SAFETY: the item reaches nothing in the context.
unsafe impl<B: Backend, S: Send + 'static> Param<B> for StateParam<S> {
    type Item<'w> = &'w mut S;

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, _: &Context<'w, B>) -> Result<&'w mut S, Error> {
        Ok(&mut self.0)
    }
}

pub struct CommandsParam;

/// `&mut Commands`.
pub fn commands() -> CommandsParam {
    CommandsParam
}

// SAFETY: the item writes the queue, and reserves handles, which no other parameter can observe.
unsafe impl<B: Backend> Param<B> for CommandsParam {
    type Item<'w> = Commands<'w>;

    fn terms(&self, terms: &mut Vec<Term>) {
        terms.push(Term::singleton::<Queue>(Access::Write));
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, B>) -> Result<Commands<'w>, Error> {
        // SAFETY: no other term aliases the queue, and the context outlives the item.
        Ok(unsafe { Commands::new::<B>(&context.cell, &mut *context.queue.get()) })
    }
}

macro_rules! impl_params {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit)]
        // SAFETY: the terms are those of all the parts.
        unsafe impl<B: Backend, $($type: Param<B>),*> Param<B> for ($($type,)*) {
            type Item<'w> = ($($type::Item<'w>,)*);

            fn terms(&self, terms: &mut Vec<Term>) {
                let ($($value,)*) = self;
                $($value.terms(terms);)*
            }

            fn bind(&mut self, world: &mut B::NativeWorld) -> Result<(), Error> {
                let ($($value,)*) = self;
                $($value.bind(world)?;)*
                Ok(())
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, B>) -> Result<Self::Item<'w>, Error> {
                let ($($value,)*) = self;
                // SAFETY: passed on to the caller.
                unsafe { Ok(($($value.fetch(context)?,)*)) }
            }
        }
    };
}

for_tuples_to_15!(impl_params);
