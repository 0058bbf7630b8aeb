//! What a system keeps for each of its parameters, and lends to its loop on each run.

use std::{cell::UnsafeCell, marker::PhantomData};

use super::{SystemAccess, rows::RowLoop};
use crate::{
    backend::{Access, Store},
    types::{Error, Resource, Resources},
    world::{Commands, Queue},
};

/// What one run of a system can reach.
pub struct Context<'w, S: Store> {
    pub(crate) cell: S::Cell<'w>,
    pub(crate) resources: &'w Resources,
    pub(crate) queue: &'w UnsafeCell<Queue<S>>,
    pub(crate) row_loop: RowLoop,
}

/// # Safety
///
/// `declare` must name all that the item can read or write in the context. The item must reach no
/// entity that a declared selection does not match.
pub unsafe trait Param<S: Store>: Send + 'static {
    type Item<'w>;

    fn declare(&self, _: &mut SystemAccess<S>) {}

    /// Forgets any other world, and prepares for this one, in which the declared components are registered.
    fn bind(&mut self, _: &mut S) -> Result<(), Error> {
        Ok(())
    }

    /// # Safety
    ///
    /// The last `bind` must have succeeded, on the context's world as it still is identified. The
    /// access of the whole system must have no alias, and the context must grant it and outlive the item.
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Result<Self::Item<'w>, Error>;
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
        // SAFETY: the item is the declared resource.
        unsafe impl<S: Store, R: Resource> Param<S> for ResourceParam<R, $mutable> {
            type Item<'w> = &'w $($mut)? R;

            fn declare(&self, access: &mut SystemAccess<S>) {
                access.add_resource::<R>($access);
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Result<Self::Item<'w>, Error> {
                let found = context.resources.pointer::<R>(&mut self.place);
                // SAFETY: no other parameter aliases this one.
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
unsafe impl<S: Store, T: Send + 'static> Param<S> for StateParam<T> {
    type Item<'w> = &'w mut T;

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, _: &Context<'w, S>) -> Result<&'w mut T, Error> {
        Ok(&mut self.0)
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
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Result<Commands<'w>, Error> {
        // SAFETY: no other parameter has the queue, and the context outlives the item.
        Ok(unsafe { Commands::new::<S>(&context.cell, &mut *context.queue.get()) })
    }
}

macro_rules! impl_params {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit)]
        // SAFETY: it declares what all its parts do.
        unsafe impl<S: Store, $($type: Param<S>),*> Param<S> for ($($type,)*) {
            type Item<'w> = ($($type::Item<'w>,)*);

            fn declare(&self, access: &mut SystemAccess<S>) {
                let ($($value,)*) = self;
                $($value.declare(access);)*
            }

            fn bind(&mut self, store: &mut S) -> Result<(), Error> {
                let ($($value,)*) = self;
                $($value.bind(store)?;)*
                Ok(())
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Result<Self::Item<'w>, Error> {
                let ($($value,)*) = self;
                // SAFETY: passed on to the caller.
                unsafe { Ok(($($value.fetch(context)?,)*)) }
            }
        }
    };
}

for_tuples_to_15!(impl_params);
