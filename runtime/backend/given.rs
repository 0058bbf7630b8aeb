//! One component on its way into a store, whose type is known only at run time.

use std::{any::TypeId, marker::PhantomData, mem::ManuallyDrop};

use super::{Description, Parts, Store, Values};
use crate::{
    backends::NativeComponent,
    types::{Entity, Error},
};

/// It owns the value, which lies in its caller's frame, and drops that unless it is inserted.
pub(crate) struct Given<'a, S: Store>(Values<S>, PhantomData<&'a mut ()>);

impl<S: Store> Given<'_, S> {
    #[inline(always)]
    pub(crate) fn one<T: NativeComponent, R>(value: T, take: impl FnOnce(Given<'_, S>) -> R) -> R {
        take(Given(Values::one(&mut ManuallyDrop::new(value)), PhantomData))
    }

    /// Gives `take` each component of a bundle. The first error is kept, and stops nothing.
    pub(crate) fn each(
        bundle: impl Parts,
        mut take: impl FnMut(Given<'_, S>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let take = |value: &Values<S>| take(Given(*value, PhantomData));
        bundle.give_away(|columns| columns.iter().map(take).fold(Ok(()), Result::and))
    }

    #[inline(always)]
    pub(crate) fn description(&self) -> &'static Description<S> {
        self.0.description
    }

    /// Points it to its storage in this world.
    #[inline(always)]
    pub(crate) fn locate(&mut self, store: &S) -> Result<(), Error> {
        self.0.description = self.0.description.storage_to_fill(store)?;
        Ok(())
    }

    pub(crate) fn downcast<T: 'static>(&self) -> Option<&T> {
        // SAFETY: it is a `T`, or a `Foreign` with the layout of one.
        (self.0.description.ty.id == TypeId::of::<T>()).then(|| unsafe { self.0.first.cast().as_ref() })
    }

    /// Says whether the entity was alive.
    #[inline(always)]
    pub(crate) fn insert(self, store: &mut S, entity: Entity) -> bool {
        // SAFETY: there is one value, which is not dropped here.
        unsafe { ManuallyDrop::new(self).0.insert(0, store, entity) }
    }
}

impl<S: Store> Drop for Given<'_, S> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: there is one value, which has not been inserted.
        unsafe { self.0.discard() };
    }
}
