//! What a system remembers of one component type, for `Added` and `Changed`.
//!
//! The copies lie in the order of the last scan, table by table. So while nothing moves, a scan compares
//! two arrays, and only the entities that have moved are looked up by handle.

use std::{marker::PhantomData, mem, ptr::NonNull, slice};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Queryable, View,
    view::{AnyView, on_view},
};
use crate::{
    backend::{EntityPointer, Pointer, Pointers, Stretch},
    types::Entity,
};

/// How a filter watches its component.
#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// If so, the view has the component as its data. Otherwise it has no data.
    pub(super) reads: bool,
    pub(super) new: fn() -> Box<dyn Memory>,
}

pub(super) const ADDITIONS: Watch = Watch { reads: false, new: Copies::<(), (EntityPointer,)>::boxed };

pub(super) const fn changes<T: Clone + PartialEq + Send + Sync + 'static>() -> Watch {
    Watch { reads: true, new: Copies::<T, (EntityPointer, Pointer<T, false>)>::boxed }
}

/// Entities, each once, in the order in which they came.
#[derive(Default)]
pub(super) struct EntityList {
    pub(super) list: Vec<Entity>,
    set: FxHashSet<Entity>,
}

impl EntityList {
    #[inline]
    pub(super) fn add(&mut self, entity: Entity) {
        if self.set.insert(entity) {
            self.list.push(entity);
        }
    }

    #[inline]
    pub(super) fn contains(&self, entity: Entity) -> bool {
        self.set.contains(&entity)
    }

    /// It keeps the room that it has just needed, as clearing takes as long as the set is large.
    pub(super) fn clear(&mut self) {
        let room = 4 * self.list.len().max(64);
        self.list.clear();
        self.set.clear();
        if self.set.capacity() > 4 * room {
            self.list.shrink_to(room);
            self.set.shrink_to(room);
        }
    }
}

pub(super) trait Memory: Send {
    /// Brings the copies up to date, and adds to `news` each entity that is new or differs.
    ///
    /// # Safety
    ///
    /// The view must be a fresh one for this watch. Nothing may write the component meanwhile.
    unsafe fn catch_up(&mut self, view: AnyView, news: &mut EntityList);
}

/// The pointers of a watch's view.
pub(super) trait Watched<V>: Pointers {
    fn first(self) -> NonNull<V>;
}

impl Watched<()> for (EntityPointer,) {
    fn first(self) -> NonNull<()> {
        NonNull::dangling()
    }
}

impl<T: Send + Sync + 'static> Watched<T> for (EntityPointer, Pointer<T, false>) {
    #[inline(always)]
    fn first(self) -> NonNull<T> {
        self.1.0
    }
}

struct Table<V> {
    entities: Vec<Entity>,
    values: Vec<V>,
    /// The number of rows that this scan has passed.
    seen: usize,
}

struct Copies<V, P> {
    tables: Vec<Table<V>>,
    // These two are filled and emptied by each scan.
    /// The copies whose entities are no longer where they were.
    displaced: FxHashMap<Entity, V>,
    /// The table and the row of each entity that was not there before.
    arrivals: Vec<(usize, usize)>,
    _pointers: PhantomData<fn(P)>,
}

impl<V: Clone + PartialEq + Send + 'static, P: Watched<V>> Copies<V, P> {
    fn boxed() -> Box<dyn Memory> {
        let (tables, displaced, arrivals, _pointers) = Default::default();
        Box::new(Self { tables, displaced, arrivals, _pointers })
    }

    /// # Safety
    ///
    /// As `catch_up`.
    unsafe fn scan<S: Queryable>(&mut self, view: &S::View, news: &mut EntityList) {
        // SAFETY: the view is fresh, and a stretch has `len` rows.
        unsafe {
            view.scan(|Stretch::<P> { pointers, start, len }| {
                let values = slice::from_raw_parts(pointers.first().as_ptr(), len);
                self.compare(start.table, values, |offset| view.entity(start, offset), news);
            });
        }
    }

    /// Takes the next rows of a table.
    #[inline(always)]
    fn compare(&mut self, number: usize, now: &[V], entity: impl Fn(usize) -> Entity, news: &mut EntityList) {
        if self.tables.len() <= number {
            self.tables.resize_with(number + 1, || Table {
                entities: Vec::new(),
                values: Vec::new(),
                seen: 0,
            });
        }
        let Table { entities, values, seen } = &mut self.tables[number];
        let first = mem::replace(seen, *seen + now.len());
        let known = now.len().min(entities.len() - first);

        let (old_entities, old_values) = (&mut entities[first..][..known], &mut values[first..][..known]);
        let mut from = 0;
        while let Some(offset) = (from..known)
            .find(|offset| old_entities[*offset] != entity(*offset) || old_values[*offset] != now[*offset])
        {
            let old = mem::replace(&mut old_values[offset], now[offset].clone());
            match mem::replace(&mut old_entities[offset], entity(offset)) {
                same if same == old_entities[offset] => news.add(same),
                other => {
                    self.arrivals.push((number, first + offset));
                    self.displaced.insert(other, old);
                }
            }
            from = offset + 1;
        }
        for (offset, value) in now.iter().enumerate().skip(known) {
            values.push(value.clone());
            entities.push(entity(offset));
            self.arrivals.push((number, first + offset));
        }
    }
}

impl<V: Clone + PartialEq + Send + 'static, P: Watched<V>> Memory for Copies<V, P> {
    unsafe fn catch_up(&mut self, view: AnyView, news: &mut EntityList) {
        // Only a scan that a panic cut short leaves arrivals. To be safe, they all count.
        self.arrivals.drain(..).for_each(|(table, row)| news.add(self.tables[table].entities[row]));
        self.tables.iter_mut().for_each(|table| table.seen = 0);
        on_view!(view as S => self.scan::<S>(view, news));

        for Table { entities, values, seen } in &mut self.tables {
            if *seen < entities.len() {
                self.displaced.extend(entities.drain(*seen..).zip(values.drain(*seen..)));
                entities.shrink_to(2 * *seen);
                values.shrink_to(2 * *seen);
            }
        }
        for &(table, row) in &self.arrivals {
            let Table { entities, values, .. } = &self.tables[table];
            if self.displaced.get(&entities[row]).is_none_or(|old| *old != values[row]) {
                news.add(entities[row]);
            }
        }
        let room = 4 * self.arrivals.len().min(self.displaced.len()).max(64);
        self.arrivals.clear();
        self.arrivals.shrink_to(room);
        self.displaced.clear();
        self.displaced.shrink_to(room);
    }
}
