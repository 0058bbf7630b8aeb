//! `#[removed]`: the values of one component type that have left the world.

use std::{
    any::{Any, type_name},
    collections::VecDeque,
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    ptr::NonNull,
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{
    fields::Lends,
    param::{Context, Param, Phase},
};
use crate::{
    backend::{Access, Description, Library, Pointer, Selection},
    journal::{Alarm, Event, Interest, Lent, MOST_UNREAD, Notes, Part, Recalled, Slot, Watcher, Watching},
    query::{OpenView, Queryable, View, selection, view_of, with_data},
    types::{Component, Entity, Error, Plain, id_of},
    world::{self, Backend},
};

/// A clone of each `T` that has been removed, despawned or replaced by `insert`, for a system's `#[removed]` parameter.
///
/// It fills from the start of the schedule's first run on a world, also while the system is skipped. It holds 2²⁰ unread
/// values at most, and the run gives an [`Error::Overflow`] if it has left one out.
///
/// ```
/// # use polyecs::{Removals, prelude::*};
/// #[derive(Component, Clone)]
/// struct Seat(u32);
/// #[derive(Resource)]
/// struct Vacant(Vec<u32>);
///
/// #[system]
/// fn vacate(#[removed] seats: &mut Removals<Seat>, #[resource] vacant: &mut Vacant) {
///     vacant.0.extend(seats.read().map(|(_, seat)| seat.0));
/// }
///
/// polyecs::for_each_backend!(B => {
///     let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
///     world.insert_resource(Vacant(Vec::new()));
///     let guest = world.spawn(Seat(7));
///     schedule.add(VacateSystem).run(&mut world).unwrap();
///
///     world.insert(guest, Seat(9)).unwrap();
///     world.despawn(guest).unwrap();
///     schedule.run(&mut world).unwrap();
///     assert_eq!(world.resource::<Vacant>().unwrap().0, [7, 9]);
/// });
/// ```
pub struct Removals<T>(VecDeque<(Entity, T)>);

impl<T> Removals<T> {
    /// Takes out the values, oldest first, each with the entity that had it. Those that the iterator does not reach
    /// stay unread.
    pub fn read(&mut self) -> impl ExactSizeIterator<Item = (Entity, T)> {
        (0..self.len()).map(|_| self.0.pop_front().expect("it has so many"))
    }

    /// The number of unread values.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is nothing to read.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// For a test that calls a system's function by itself.
impl<T> FromIterator<(Entity, T)> for Removals<T> {
    fn from_iter<I: IntoIterator<Item = (Entity, T)>>(removals: I) -> Self {
        Self(removals.into_iter().collect())
    }
}

impl<T> fmt::Debug for Removals<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(type_name::<Self>()).field("len", &self.len()).finish()
    }
}

/// As `Description::find`.
type Find<S> = for<'w> unsafe fn(<S as Library>::Cell<'w>, Entity, Access) -> Option<NonNull<u8>>;

/// One system's removals on one world. `T` is the component `C`, or the type inside that `Foreign`.
pub struct Log<S, C, T> {
    removals: Removals<T>,
    left_out: u64,
    alarm: Alarm,
    /// In a world where values can leave unseen: each as it was last seen, and in which look.
    last_seen: Option<FxHashMap<Entity, (T, u64)>>,
    looks: u64,
    /// With so many values in `last_seen`, it is time for a look, even if the system is off.
    crowded: usize,
    /// For `Store::has_hooks`.
    checked: usize,
    _types: PhantomData<fn(S, C)>,
}

impl<S: Queryable, C: Component, T: Plain<C> + Clone> Log<S, C, T> {
    fn storage(store: &S) -> Result<&'static Description<S>, Error> {
        S::describe::<C::__Native>().storage(store)
    }

    fn value(store: &S, entity: Entity) -> Option<&T> {
        // SAFETY: a `T` has the layout of a `C`, and the store is borrowed.
        Some(unsafe { world::find(store, entity, Self::storage(store).ok()?)?.cast().as_ref() })
    }

    fn add(&mut self, entity: Entity, value: T) {
        if self.removals.len() < MOST_UNREAD {
            self.removals.0.push_back((entity, value))
        } else {
            self.left_out += 1
        }
    }

    /// Copies every value, and reports those that have gone since the last look.
    ///
    /// # Safety
    ///
    /// The view and `find` must be for `&C` in the world of the cell, which must grant that access.
    unsafe fn look(&mut self, view: &mut S::View, find: Find<S>, cell: S::Cell<'_>) {
        self.looks += 1;
        let (last_seen, now) = (self.last_seen.get_or_insert_default(), self.looks);
        // SAFETY: as the caller promises, and a `T` has the layout of a `C`.
        let mut gone: Vec<_> = unsafe {
            with_data::<S, Pointer<T, false>>(&view.open(S::shorten(cell)))
                .for_each(|entity, _, value| _ = last_seen.insert(entity, (value.0.as_ref().clone(), now)));
            // A view does not show an entity that the host has disabled.
            last_seen
                .extract_if(|entity, (_, look)| *look < now && find(cell, *entity, Access::Read).is_none())
        }
        .collect();
        self.crowded = 2 * last_seen.len() + 1024;
        last_seen.shrink_to(2 * self.crowded);
        gone.sort_unstable_by_key(|(entity, _)| entity.to_bits());
        gone.into_iter().for_each(|(entity, (value, _))| self.add(entity, value));
    }

    /// As `look`, outside a run. A type that no view can show is left for the system's run to report.
    fn look_at(&mut self, store: &S) {
        let view = view_of(store, &selection::<S, &C, ()>());
        if let (Ok(mut view), Ok(storage)) = (view, Self::storage(store)) {
            // SAFETY: both are for this store, which is borrowed.
            unsafe { self.look(&mut view, storage.find, store.shared()) };
        }
    }
}

impl<S: Queryable, C: Component, T: Plain<C> + Clone> Watcher for Log<S, C, T> {
    type Seed = ();

    fn new((): &(), _: bool) -> Self {
        Self {
            removals: Removals(VecDeque::new()),
            left_out: 0,
            alarm: Alarm::default(),
            last_seen: None,
            looks: 0,
            crowded: 0,
            checked: 0,
            _types: PhantomData,
        }
    }

    fn note(&mut self, store: &dyn Any, event: Event<'_>) {
        let store: &S = store.downcast_ref().expect("the store that it has met");
        match event {
            Event::Replacing(entity) | Event::Leaving(entity) => {
                let seen = self.last_seen.as_mut().and_then(|all| Some(all.remove(&entity)?.0));
                if let Some(value) = Self::value(store, entity).cloned().or(seen) {
                    self.add(entity, value);
                }
            }
            Event::Inserted(entities) => {
                let Some(last_seen) = &mut self.last_seen else { return };
                let seen =
                    |entity: &Entity| Some((*entity, (Self::value(store, *entity)?.clone(), self.looks)));
                last_seen.extend(entities.iter().filter_map(seen));
                if last_seen.len() > self.crowded {
                    self.look_at(store);
                }
            }
            Event::Sharing => self.look_at(store),
        }
    }

    fn recall(&mut self, store: &dyn Any) -> Option<Recalled> {
        if self.last_seen.is_some() {
            self.look_at(store.downcast_ref().expect("the store that it has met"));
        }
        let plain = |(entity, value): &(Entity, T)| (*entity, C::__Plain::unwrap(value.clone().wrap()));
        let (holders, values): (_, Vec<_>) = self.removals.0.iter().map(plain).unzip();
        let notes = Notes { known: Vec::new(), holders, left_out: self.left_out, alarm: self.alarm };
        Some(Recalled { notes, values: Some(Box::new(values)) })
    }

    fn resume(&mut self, store: &dyn Any, is_shared: bool, Recalled { notes, values }: &Recalled) {
        let values: Option<&Vec<C::__Plain>> = values.as_ref().and_then(|values| values.downcast_ref());
        let values = values.into_iter().flatten().map(|value| T::inside(value.as_wrapped()).clone());
        self.removals = notes.holders.iter().copied().zip(values).collect();
        (self.left_out, self.alarm) = (notes.left_out, notes.alarm);
        if self.last_seen.take().is_some() || is_shared {
            self.look_at(store.downcast_ref().expect("the store that it has met"));
        }
    }
}

impl<S, C, T> Deref for Log<S, C, T> {
    type Target = Removals<T>;

    fn deref(&self) -> &Removals<T> {
        &self.removals
    }
}

impl<S, C, T> DerefMut for Log<S, C, T> {
    fn deref_mut(&mut self) -> &mut Removals<T> {
        &mut self.removals
    }
}

pub struct RemovedParam<S: Queryable, C, T> {
    selection: Arc<Selection<S>>,
    bound: Option<(S::View, Find<S>)>,
    part: usize,
    _types: PhantomData<fn(C, T)>,
}

/// `#[removed] &mut Removals<T>`, where `C` is `T` or `Foreign<T>`.
pub fn removed<B: Backend, C: Component, T: Plain<C> + Clone>() -> RemovedParam<B::__Store, C, T> {
    RemovedParam { selection: selection::<_, &C, ()>(), bound: None, part: 0, _types: PhantomData }
}

// SAFETY: it reads the component before the loop, which it declares. The item is its own part of the memory.
unsafe impl<S: Queryable, C: Component, T: Plain<C> + Clone> Param<S> for RemovedParam<S, C, T> {
    type Item<'w> = Lent<'w, Log<S, C, T>>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        match phase {
            Phase::Declare(access) => {
                access.watched.push(self.selection.clone());
                access.prepares = true;
                self.part = access.remember(Arc::new(|| {
                    let (ty, type_name) = (id_of::<C>(), type_name::<C::__Plain>);
                    let watcher = Arc::new(Slot::<Log<S, C, T>>::new(()));
                    Part::watcher(Watching { ty, type_name, interest: Interest::Removed, watcher })
                }));
            }
            Phase::Bind(binding) => {
                let view = View::new(binding.store(), binding.storages.apply(&self.selection));
                let storage = Log::<S, C, T>::storage(binding.store());
                self.bound = binding.failure.check(storage.and_then(|storage| Ok((view?, storage.find))));
            }
            Phase::Prepare { store, journal, memory, .. } => {
                let mut log = memory.watcher::<Log<S, C, T>>(self.part);
                if log.last_seen.is_none() && journal.is_shared() {
                    log.look_at(store);
                }
            }
            Phase::Conclude { memory, failure: Some(failure) } => {
                let log = &mut *memory.watcher::<Log<S, C, T>>(self.part);
                let remedy = "have the system run and read them more often";
                failure.report_overflow::<Removals<T>>(remedy, || {
                    log.alarm.goes_off(log.left_out, log.removals.len())
                });
            }
            Phase::Begin(idle) => {
                let (context @ Context { cell, .. }, (view, find)) =
                    (idle.context(), self.bound.as_mut().expect("it is bound"));
                let log = &mut *context.memory().watcher::<Log<S, C, T>>(self.part);
                if log.last_seen.is_some() || S::has_hooks(*cell, &mut log.checked) {
                    // SAFETY: both were made for this world, and an `Idle` promises the access.
                    unsafe { log.look(view, *find, *cell) };
                }
            }
            _ => {}
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
        Some(context.memory().watcher(self.part))
    }
}

impl<S: Queryable, C: Component, T: Plain<C> + Clone> Lends<S, &'static mut Removals<T>>
    for RemovedParam<S, C, T>
{
    type Room<'a> = ();

    #[inline(always)]
    fn lend<'a>(item: &'a mut Self::Item<'_>, (): &mut ()) -> &'a mut Removals<T> {
        item
    }
}
