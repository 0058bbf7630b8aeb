//! The parameters for `#[resource]`.

use std::marker::PhantomData;

use super::param::{Context, Param, Phase};
use crate::{
    backend::{Access, Store},
    types::{Error, Resource},
};

pub struct ResourceParam<R, const MUTABLE: bool> {
    /// For [`Store::find_resource`].
    hint: usize,
    _resource: PhantomData<R>,
}

/// `#[resource] &R`.
pub fn resource<R: Resource>() -> ResourceParam<R, false> {
    ResourceParam { hint: 0, _resource: PhantomData }
}

/// `#[resource] &mut R`.
pub fn resource_mut<R: Resource>() -> ResourceParam<R, true> {
    ResourceParam { hint: 0, _resource: PhantomData }
}

macro_rules! impl_resource_param {
    ($mutable:literal, $access:expr, $borrow:ident, $($mut:tt)?) => {
        // SAFETY: the item is the declared resource.
        unsafe impl<S: Store, R: Resource> Param<S> for ResourceParam<R, $mutable> {
            type Item<'w> = &'w $($mut)? R;

            fn handle(&mut self, phase: &mut Phase<'_, S>) {
                match phase {
                    Phase::Declare(access) => access.add_resource::<R>($access),
                    Phase::Bind(binding) => {
                        self.hint = 0;
                        if let Some(store) = binding.store_mut() {
                            store.register_resource::<R>();
                        }
                    }
                    _ => {}
                }
            }

            #[inline]
            unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
                // SAFETY: no other parameter aliases this one, and the hint is from this world.
                unsafe {
                    let found = S::find_resource(context.cell, context.resources, $access, &mut self.hint);
                    Some(context.failure.check(found)?.$borrow())
                }
            }
        }
    };
}

impl_resource_param!(false, Access::Read, as_ref,);
impl_resource_param!(true, Access::Write, as_mut, mut);

pub struct Optional<P>(P);

/// `#[resource] Option<&R>` and `Option<&mut R>`, from the parameter for the reference.
pub fn optional<P>(resource: P) -> Optional<P> {
    Optional(resource)
}

// SAFETY: it declares what its part does.
unsafe impl<S: Store, P: Param<S>> Param<S> for Optional<P> {
    type Item<'w> = Option<P::Item<'w>>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        self.0.handle(phase);
        if let Phase::Declare(access) = phase {
            access.needs.pop();
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: the caller promises the same for the part.
        let found = unsafe { self.0.fetch(context) };
        match found.as_ref().map_or_else(|| context.failure.take(), |_| Ok(())) {
            Err(Error::MissingResource { .. }) => Some(None),
            outcome => context.failure.check(outcome).map(|()| found),
        }
    }
}
