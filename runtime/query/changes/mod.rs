//! A filter with `Added`, `Written` or `Changed`, which picks its entities before each run.
//!
//! To the view, a watched component is only required, so it matches too many. What this picks from them
//! is all that the loop or the query then visits or finds.

mod copies;
mod ledger;
mod picked;
mod scribe;
mod seen;

use std::{any::TypeId, sync::Arc};

use self::{ledger::room_to_keep, seen::Seen};
pub(crate) use self::{picked::Picked, scribe::Scribe, seen::Watch};
use super::{Queryable, View, select::Leaf};
use crate::{
    backend::{Access, ComponentType, Filter, Presence, Selection, Storages},
    journal::{Journal, Lent, Memory},
    types::{Entity, Error},
};

/// Tells of one component in the filter which entities pass.
struct Probe<S: Queryable> {
    ty: ComponentType<S>,
    selection: Arc<Selection<S>>,
    view: Option<S::View>,
    watch: Option<(Watch, Memory<Seen>)>,
    /// Of this run.
    news: Vec<Entity>,
    /// Whether the system itself can write the component.
    is_written: bool,
}

impl<S: Queryable> Probe<S> {
    fn new(Leaf { ty, watch }: Leaf<S>) -> Self {
        let mut selection = Selection::new();
        match watch.is_some_and(Watch::follows_writes) {
            true => selection.add_data(ty, Access::Read, Presence::Required),
            false => selection.add_filter(Filter::With(ty)),
        }
        let (selection, watch) = (Arc::new(selection), watch.map(|watch| (watch, Memory::new())));
        Self { ty, selection, view: None, watch, news: Vec::new(), is_written: false }
    }

    /// The view, and what has been seen of this world if the component is watched.
    fn open(&mut self, journal: &Arc<Journal>) -> (&mut S::View, Option<Lent<'_, Seen>>, &mut Vec<Entity>) {
        let seen = self.watch.as_mut().map(|(watch, memory)| {
            let first = || Seen::new(*watch, journal.is_shared());
            memory.watching(journal, self.ty.id, watch.follows_writes(), first)
        });
        (self.view.as_mut().expect("it is bound"), seen, &mut self.news)
    }

    /// # Safety
    ///
    /// It must be after `begin`, in the same run. The news must have been sorted.
    unsafe fn passes(&self, entity: Entity) -> bool {
        match (&self.watch, &self.view) {
            // SAFETY: the view is fresh, and has no data.
            (None, Some(view)) => unsafe { view.locate::<()>(entity, true) }.is_some(),
            _ => self.news.binary_search_by_key(&entity.to_bits(), |news| news.to_bits()).is_ok(),
        }
    }
}

pub(crate) struct Changes<S: Queryable> {
    probes: Vec<Probe<S>>,
    /// By the numbers of the probes. It lacks what the view has already tested.
    filter: Filter<usize>,
    /// The probes whose news together hold every entity that passes. `None` if one can pass without being news.
    sources: Option<Vec<usize>>,
    passing: Vec<Entity>,
    can_fail: bool,
}

impl<S: Queryable> Changes<S> {
    pub(crate) fn new(filter: Filter<Leaf<S>>) -> Self {
        let mut probes = Vec::new();
        let filter = watching_parts(filter).map(&mut |leaf| {
            probes.push(Probe::new(leaf));
            probes.len() - 1
        });
        Self { sources: sources(&filter, &probes), probes, filter, passing: Vec::new(), can_fail: false }
    }

    /// What is read before and after a run, and never during one.
    pub(crate) fn selections(&self) -> impl Iterator<Item = &Arc<Selection<S>>> {
        self.probes.iter().map(|probe| &probe.selection)
    }

    /// `writes` says whether the system can write the component with an id.
    pub(crate) fn bind(
        &mut self,
        (store, storages, journal): (&S, &Storages<S>, &Arc<Journal>),
        can_fail: bool,
        writes: impl Fn(TypeId) -> bool,
    ) -> Result<(), Error> {
        self.can_fail = can_fail;
        for probe in &mut self.probes {
            if matches!(probe.watch, Some((Watch::Writes, _))) && journal.is_shared() && !S::KEEPS_TICKS {
                return Err(probe.ty.unsupported(
                    "native code has had this world, and the library does not tell `Written` what that writes; \
                     filter by `Changed`",
                ));
            }
            probe.is_written = writes(probe.ty.id);
            probe.view = Some(View::new(store, storages.apply(&probe.selection))?);
            probe.open(journal);
        }
        Ok(())
    }

    /// Finds what is new since the last run.
    ///
    /// # Safety
    ///
    /// The world must be that of the last `bind`, and grant the access of `selections`. Nothing may be lent.
    pub(crate) unsafe fn begin(&mut self, cell: S::Cell<'_>, journal: &Arc<Journal>) {
        for probe in &mut self.probes {
            let (view, seen, news) = probe.open(journal);
            clear(news);
            // SAFETY: passed on to the caller. A component that is not watched is no data of its view.
            unsafe {
                match seen {
                    Some(mut seen) => seen.begin::<S>(view, cell, news),
                    None => view.refresh::<()>(cell),
                }
            }
        }
    }

    /// The entities that pass, some of them twice. `offer_all` offers each that the view matches, if the news are not
    /// enough.
    ///
    /// # Safety
    ///
    /// It must be after `begin`, in the same run.
    unsafe fn pick(&mut self, offer_all: &Offers<'_>) -> &[Entity] {
        let Self { probes, filter, sources, passing, .. } = self;
        if let Filter::With(only) = filter {
            return &probes[*only].news;
        }
        probes.iter_mut().for_each(|probe| probe.news.sort_unstable_by_key(|entity| entity.to_bits()));
        clear(passing);
        let mut offer = |entity| {
            // SAFETY: passed on to the caller.
            if filter.evaluate(&|probe| unsafe { probes[*probe].passes(entity) }.into()) & 1 == 1 {
                passing.push(entity);
            }
        };
        match sources {
            Some(sources) => sources.iter().flat_map(|probe| &probes[*probe].news).copied().for_each(offer),
            None => offer_all(&mut offer),
        }
        passing
    }

    /// Ends a run. Its own writes are no news, and neither is what it has picked. After a failure, that holds only
    /// for the entities that it has `reached`.
    ///
    /// # Safety
    ///
    /// As `begin`.
    pub(crate) unsafe fn finish(
        &mut self,
        cell: S::Cell<'_>,
        journal: &Arc<Journal>,
        reached: Option<&[Entity]>,
    ) {
        for probe in &mut self.probes {
            let is_written = probe.is_written;
            if let (view, Some(mut seen), _) = probe.open(journal) {
                // SAFETY: passed on to the caller.
                unsafe { seen.finish::<S>(view, cell, is_written, reached) };
            }
        }
    }
}

/// Calls its argument with some entities.
type Offers<'a> = dyn Fn(&mut dyn FnMut(Entity)) + 'a;

/// Empties a list, which keeps little more room than it has just needed.
fn clear<T>(list: &mut Vec<T>) {
    room_to_keep(list.len(), list.capacity()).into_iter().for_each(|room| list.shrink_to(room));
    list.clear();
}

/// The parts of a conjunction in which something is watched.
fn watching_parts<S: Queryable>(filter: Filter<Leaf<S>>) -> Filter<Leaf<S>> {
    let Filter::All(parts) = filter else { return filter };
    let watches = |part: &Filter<Leaf<S>>| part.leaves().iter().any(|leaf| leaf.watch.is_some());
    match <[_; 1]>::try_from(parts.into_iter().filter(watches).map(watching_parts).collect::<Vec<_>>()) {
        Ok([only]) => only,
        Err(parts) => Filter::All(parts),
    }
}

/// See [`Changes::sources`].
fn sources<S: Queryable>(filter: &Filter<usize>, probes: &[Probe<S>]) -> Option<Vec<usize>> {
    match filter {
        Filter::With(probe) => probes[*probe].watch.as_ref().map(|_| vec![*probe]),
        Filter::Without(_) => None,
        Filter::All(parts) => parts.iter().find_map(|part| sources(part, probes)),
        Filter::Any(parts) => {
            let lists: Option<Vec<_>> = parts.iter().map(|part| sources(part, probes)).collect();
            lists.map(|lists| lists.concat())
        }
    }
}
