//! One component on its way into a store, whose type is known only at run time.

use std::{any::TypeId, marker::PhantomData, mem::ManuallyDrop, ptr::NonNull, slice};

use super::{Batch, Description, Parts, Store, Values, foreign};
use crate::{
    backends::NativeComponent,
    types::{Entity, Error},
};

/// It owns the value, which lies in its caller's frame, and drops that unless it is inserted.
#[repr(transparent)]
pub(crate) struct Given<'a, S: Store>(Values<S>, PhantomData<&'a mut ()>);

impl<S: Store> Given<'_, S> {
    #[inline(always)]
    pub(crate) fn one<T: NativeComponent, R>(value: T, take: impl FnOnce(Given<'_, S>) -> R) -> R {
        take(Given(Values::one(&mut ManuallyDrop::new(value)), PhantomData))
    }

    /// # Safety
    ///
    /// There must be a value of the described type, which the caller gives up, and whose memory outlives the result.
    #[inline(always)]
    pub(crate) unsafe fn at(description: &'static Description<S>, first: NonNull<u8>) -> Self {
        Self(Values { description, first }, PhantomData)
    }

    /// As `one`, for a list of one component.
    #[inline(always)]
    pub(crate) fn only<N: Parts, R>(list: N, take: impl FnOnce(Given<'_, S>) -> R) -> R {
        assert!(N::LEN == 1);
        list.give_away(|columns| take(Given(columns[0], PhantomData)))
    }

    /// Gives `take` each component of a list, and then those of a batch of one entity.
    #[inline(always)]
    pub(crate) fn all<R>(list: impl Parts, more: Batch<S>, take: impl FnOnce(Vec<Given<'_, S>>) -> R) -> R {
        list.give_away(|first| {
            assert_eq!(more.len(), 1);
            more.give_away(|more| {
                take(first.iter().chain(more).map(|value| Given(*value, PhantomData)).collect())
            })
        })
    }

    /// Moves them all into the entity at once, and says whether that was alive. They have been located.
    ///
    /// # Panics
    ///
    /// If two have one storage.
    pub(crate) fn insert_together(all: &mut Vec<Self>, store: &mut S, entity: Entity) -> bool {
        // SAFETY: the types differ, and the values are given up.
        unsafe { store.insert_values(entity, Self::give_up(all)) }
    }

    /// As `insert_together`, for an entity that is still to come.
    ///
    /// # Safety
    ///
    /// The handle must be reserved in this world, and not used since.
    pub(crate) unsafe fn fill_together(all: &mut Vec<Self>, store: &mut S, entity: Entity) {
        // SAFETY: as the caller promises. The types differ, and the values are given up.
        unsafe { store.fill(slice::from_ref(&entity), Self::give_up(all)) }
    }

    /// Empties the list without dropping the values, which the caller is to move out of the columns. Their types differ.
    fn give_up(all: &mut Vec<Self>) -> &[Values<S>] {
        foreign::assert_distinct(all.iter().map(Self::description));
        // SAFETY: each is a transparent `Values`, which stays in the vector's memory for as long as that is borrowed.
        unsafe {
            let len = all.len();
            all.set_len(0);
            slice::from_raw_parts(all.as_ptr().cast(), len)
        }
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
