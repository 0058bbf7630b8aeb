//! An iterator that does nothing per row but move its pointers on.

use std::{any::Any, fmt, iter::FusedIterator, rc::Rc};

use super::{
    any::Spot,
    data::{Fetch, ReadOnlyQueryData},
    iter::Walk,
    public::Query,
    terms::FilterShape,
};
use crate::backend::{Location, Pointers, Stretch};

/// The iterator of [`Query::sweep`].
#[must_use = "iterators are lazy"]
pub struct Sweep<'w, Q: Fetch> {
    stretch: Stretch<Q::Pointers>,
    offset: usize,
    rest: Walk<'w, Q, true>,
    _owner: Option<Rc<dyn Any>>,
}

impl<'w, Q: Fetch, F: FilterShape> Query<'w, Q, F> {
    /// As `into_iter`, and faster in a `for` loop. For that, a `&mut T` counts as written for all the entities that lie next
    /// to each other, as soon as the first of them is reached. It is for a loop that goes to the end.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Age(u32);
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// world.spawn_batch([Age(1), Age(2)]);
    /// let ages = world.query_mut::<&mut Age>().sweep();
    /// assert_eq!(ages.remaining(), 2);
    /// for age in ages {
    ///     age.0 += 1;
    /// }
    /// # });
    /// ```
    #[inline]
    pub fn sweep(self) -> Sweep<'w, Q> {
        let stretch = Stretch { pointers: Q::Pointers::DANGLING, start: Location::NOWHERE, len: 0 };
        // SAFETY: the query is given up. Only a `Mut` points into the owner, and a query that lends one has none.
        Sweep { stretch, offset: 0, rest: unsafe { Walk::new(self.of, self.of.route()) }, _owner: self.owner }
    }
}

impl<'w, Q: Fetch> Sweep<'w, Q> {
    /// The number of items that are left. It counts them, table by table where the library has tables.
    pub fn remaining(&self) -> usize {
        let (mut rest, mut count) = (self.rest.copy(), self.stretch.len - self.offset);
        while let Some(stretch) = rest.next_stretch() {
            count += stretch.len;
        }
        count
    }

    #[inline(always)]
    fn refill(&mut self) -> bool {
        // A copy keeps `self` in registers, as the call is not inlined.
        let mut rest = self.rest.copy();
        let Some(stretch) = rest.take_stretch() else { return false };
        (self.stretch, self.offset, self.rest) = (stretch, 0, rest);
        true
    }

    /// # Safety
    ///
    /// The stretch must have this row, which must not have been given before.
    #[inline(always)]
    unsafe fn item(&self, offset: usize) -> Q::Item<'w> {
        let (of, location) = (self.rest.of, self.stretch.start.after(offset));
        // SAFETY: as the caller promises, and the stretch has handles if the pointers want them.
        unsafe {
            let spot = Spot { of, location, entity: of.entity::<Q::Pointers>(location) };
            Q::item(self.stretch.pointers.at(offset), &spot, 0)
        }
    }
}

impl<'w, Q: Fetch> Iterator for Sweep<'w, Q> {
    type Item = Q::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.offset == self.stretch.len && !self.refill() {
            return None;
        }
        self.offset += 1;
        // SAFETY: a stretch is never empty, and each row comes once.
        Some(unsafe { self.item(self.offset - 1) })
    }

    #[inline]
    fn fold<T, F: FnMut(T, Self::Item) -> T>(mut self, mut total: T, mut add: F) -> T {
        loop {
            for offset in self.offset..self.stretch.len {
                // SAFETY: as in `next`.
                total = add(total, unsafe { self.item(offset) });
            }
            if !self.refill() {
                return total;
            }
        }
    }
}

impl<Q: Fetch> FusedIterator for Sweep<'_, Q> {}

impl<Q: ReadOnlyQueryData> Clone for Sweep<'_, Q> {
    fn clone(&self) -> Self {
        Self { rest: self.rest.copy(), _owner: self._owner.clone(), ..*self }
    }
}

impl<Q: Fetch> fmt::Debug for Sweep<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sweep").finish_non_exhaustive()
    }
}
