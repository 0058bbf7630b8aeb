//! Ways through a query's entities other than one by one: by a list, in combinations, and along the hierarchy.

use std::{array, borrow::Borrow, collections::VecDeque, fmt, iter};

use super::{any::Spot, data::Fetch, public::Query, terms::FilterShape};
use crate::{
    backend::Pointers,
    types::{ChildOf, Children, Entity},
};

impl<'w, Q: Fetch, F: FilterShape> Query<'w, Q, F> {
    /// Reads those of the entities that are alive and match, in the order given.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Weight(u32);
    /// # #[derive(Component)] struct Load(u32);
    /// #[system]
    /// fn weigh(load: &mut Load, carried: &Children, weights: &Query<&Weight>) {
    ///     load.0 = weights.iter_many(carried).map(|weight| weight.0).sum();
    /// }
    /// ```
    #[inline]
    pub fn iter_many<I: IntoIterator<Item: Borrow<Entity>>>(
        &self,
        entities: I,
    ) -> impl Iterator<Item = Q::ReadItem<'_, 'w>> {
        entities.into_iter().filter_map(|entity| self.get(*entity.borrow()))
    }

    /// Reads each set of `K` different matches once, in the order of [`iter`](Self::iter).
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Place(i32);
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// world.spawn_batch([Place(0), Place(1), Place(9)]);
    /// let places = world.query::<&Place>();
    /// assert_eq!(places.iter_combinations().filter(|[a, b]| (a.0 - b.0).abs() < 2).count(), 1);
    /// # });
    /// ```
    pub fn iter_combinations<const K: usize>(&self) -> impl Iterator<Item = [Q::ReadItem<'_, 'w>; K]> {
        let mut all = self.combinations::<K>();
        // SAFETY: writing takes `&mut self`.
        iter::from_fn(move || Some(all.advance()?.map(|(row, spot)| unsafe { Q::read(row, spot.entity) })))
    }

    /// As [`iter_combinations`](Self::iter_combinations), to write too. An entity comes in several sets, so each set has to go before
    /// the next is fetched.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Heat(f32);
    /// #[system]
    /// fn conduct(bodies: &mut Query<&mut Heat>) {
    ///     let mut pairs = bodies.iter_combinations_mut();
    ///     while let Some([a, b]) = pairs.fetch_next() {
    ///         let flow = (a.0 - b.0) / 10.0;
    ///         (a.0, b.0) = (a.0 - flow, b.0 + flow);
    ///     }
    /// }
    /// ```
    pub fn iter_combinations_mut<const K: usize>(&mut self) -> Combinations<'_, Q, K> {
        self.combinations()
    }

    fn combinations<const K: usize>(&self) -> Combinations<'_, Q, K> {
        let (mut walk, mut rows) = (self.reading(self.of.route()), Vec::new());
        while let Some(stretch) = walk.next_stretch() {
            rows.extend((0..stretch.len).map(|row| {
                let (of, location) = (self.of, stretch.start.after(row));
                // SAFETY: the stretch has the row, and handles if the pointers want them.
                unsafe {
                    (
                        stretch.pointers.at(row),
                        Spot { of, location, entity: of.entity::<Q::Pointers>(location) },
                    )
                }
            }));
        }
        Combinations { next: (1..=rows.len()).contains(&K).then(|| array::from_fn(|place| place)), rows }
    }
}

/// What [`Query::iter_combinations_mut`] gives.
#[must_use = "it lends nothing until `fetch_next` is called"]
pub struct Combinations<'a, Q: Fetch, const K: usize> {
    rows: Vec<(Q::Pointers, Spot<'a>)>,
    /// Places in that list, which rise.
    next: Option<[usize; K]>,
}

impl<'a, Q: Fetch, const K: usize> Combinations<'a, Q, K> {
    /// The next set of entities.
    #[inline]
    pub fn fetch_next(&mut self) -> Option<[Q::Item<'_>; K]> {
        // SAFETY: the rows differ, and the items borrow this exclusively, as it does the query.
        Some(self.advance()?.map(|(row, spot)| unsafe {
            if const { Q::LENT != 0 } {
                spot.note_write(Q::LENT);
            }
            Q::item(row, &spot, 0)
        }))
    }

    #[inline]
    fn advance(&mut self) -> Option<[(Q::Pointers, Spot<'a>); K]> {
        let (places, spare) = (self.next?, self.rows.len() - K);
        self.next = (0..K).rfind(|which| places[*which] < spare + which).map(|moved| {
            array::from_fn(
                |which| if which < moved { places[which] } else { places[moved] + 1 + which - moved },
            )
        });
        let rows = places.map(|place| self.rows[place]);
        for (_, spot) in &rows {
            spot.of.picked.inspect(|picked| picked.note_reached(spot.location));
        }
        Some(rows)
    }
}

impl<Q: Fetch, const K: usize> fmt::Debug for Combinations<'_, Q, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Combinations").finish_non_exhaustive()
    }
}

impl<F: FilterShape> Query<'_, &Children, F> {
    /// The entity's children, then theirs, and so on. It goes below only those that pass the filter.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// let ship = world.spawn(());
    /// let turret = world.spawn(ChildOf::new(ship));
    /// let barrel = world.spawn(ChildOf::new(turret));
    /// assert!(world.query::<&Children>().iter_descendants(ship).eq([turret, barrel]));
    /// assert!(world.query::<&ChildOf>().iter_ancestors(barrel).eq([turret, ship]));
    /// # });
    /// ```
    pub fn iter_descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let children = |parent| self.get(parent).into_iter().flatten().copied();
        let mut waiting = VecDeque::from_iter(children(entity));
        iter::from_fn(move || waiting.pop_front().inspect(|next| waiting.extend(children(*next))))
    }
}

impl<F: FilterShape> Query<'_, &ChildOf, F> {
    /// The entity's parent, then the parent of that, and so on. It goes above only those that pass the filter.
    pub fn iter_ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        iter::successors(Some(entity), |child| Some(self.get(*child)?.parent())).skip(1)
    }
}
