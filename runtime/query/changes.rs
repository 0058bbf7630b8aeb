//! A filter with `Added` or `Changed`, which picks its entities before each run.
//!
//! To the view, a watched component is only required, so it matches too many. What this picks from them
//! is all that the loop or the query then visits or finds.

use std::{any::TypeId, ptr, sync::Arc};

use super::{
    Queryable, View,
    copies::{EntityList, Memory, Watch},
    select::Leaf,
    view::AnyView,
};
use crate::{
    backend::{Access, EntityPointer, Filter, Pointer, Pointers, Presence, Selection, Storages, Stretch},
    types::{Entity, Error},
};

/// The entities that a filter has picked for one run. It dangles between runs.
pub(crate) struct Picked<P> {
    /// The view may not match them all.
    entities: *const EntityList,
    /// One for each that it does.
    pub(crate) rows: Vec<Stretch<P>>,
}

impl<P: Pointers> Picked<P> {
    pub(crate) const NONE: Self = Self { entities: ptr::null(), rows: Vec::new() };

    /// # Safety
    ///
    /// It must be after `begin`, in the same run. The view must be the filter's own, and fresh for `P`.
    pub(crate) unsafe fn fill<S: Queryable>(&mut self, changes: &mut Changes<S>, view: &S::View) {
        // SAFETY: passed on to the caller. The list does not change before the next run.
        unsafe {
            let entities = changes.pick(|offer| {
                view.scan(|Stretch::<(EntityPointer, P)> { start, len, .. }| {
                    (0..len).for_each(|offset| offer(view.entity(start, offset)))
                });
            });
            self.rows.clear();
            self.rows.extend(entities.list.iter().filter_map(|entity| view.stretch_at(entity)));
            self.entities = entities;
        }
    }

    /// # Safety
    ///
    /// It must be in the run of the last `fill`.
    #[inline]
    pub(super) unsafe fn contains(&self, entity: Entity) -> bool {
        // SAFETY: as the caller promises.
        unsafe { &*self.entities }.contains(entity)
    }
}

// SAFETY: the pointers in it are read only in the run that took them.
unsafe impl<P> Send for Picked<P> {}

/// Tells of one component in the filter which entities pass.
struct Probe<S: Queryable> {
    selection: Arc<Selection<S>>,
    view: Option<S::View>,
    watch: Option<(Watch, Box<dyn Memory>)>,
    /// Since the last run that ended well.
    news: EntityList,
    /// Whether the system itself can write the component.
    is_written: bool,
}

impl<S: Queryable> Probe<S> {
    fn new(Leaf { ty, watch }: Leaf<S>) -> Self {
        let mut selection = Selection::new();
        match watch {
            Some(Watch { reads: true, .. }) => selection.add_data(ty, Access::Read, Presence::Required),
            _ => selection.add_filter(Filter::With(ty)),
        }
        let (selection, watch) = (Arc::new(selection), watch.map(|watch| (watch, (watch.new)())));
        Self { selection, view: None, watch, news: EntityList::default(), is_written: false }
    }

    /// # Safety
    ///
    /// As [`Changes::begin`].
    unsafe fn look(&mut self, cell: S::Cell<'_>) {
        let view = self.view.as_mut().expect("it is bound");
        // SAFETY: passed on to the caller. `refresh` asks only how many terms there are, and which are optional.
        unsafe {
            match self.selection.data.len() {
                0 => view.refresh::<()>(cell),
                _ => view.refresh::<Pointer<(), false>>(cell),
            }
            if let Some((_, memory)) = &mut self.watch {
                memory.catch_up(AnyView::new::<S>(view), &mut self.news);
            }
        }
    }

    /// # Safety
    ///
    /// It must be after `look`, in the same run.
    unsafe fn passes(&self, entity: Entity) -> bool {
        match (&self.watch, &self.view) {
            // SAFETY: the view is fresh, and has no data.
            (None, Some(view)) => unsafe { view.locate::<()>(entity, true) }.is_some(),
            _ => self.news.contains(entity),
        }
    }
}

pub(crate) struct Changes<S: Queryable> {
    probes: Vec<Probe<S>>,
    /// By the numbers of the probes. It lacks what the view has already tested.
    filter: Filter<usize>,
    picked: EntityList,
}

impl<S: Queryable> Changes<S> {
    pub(crate) fn new(filter: Filter<Leaf<S>>) -> Self {
        let mut probes = Vec::new();
        let filter = watching_parts(filter).map(&mut |leaf| {
            probes.push(Probe::new(leaf));
            probes.len() - 1
        });
        Self { probes, filter, picked: EntityList::default() }
    }

    /// What is read before and after a run, and never during one.
    pub(crate) fn selections(&self) -> impl Iterator<Item = &Arc<Selection<S>>> {
        self.probes.iter().map(|probe| &probe.selection)
    }

    /// Makes everything news again, as on another world.
    pub(crate) fn forget(&mut self) {
        for probe in &mut self.probes {
            probe.news.clear();
            probe.watch.iter_mut().for_each(|(watch, memory)| *memory = (watch.new)());
        }
    }

    /// `writes` says whether the system can write the component with an id.
    pub(crate) fn bind(
        &mut self,
        store: &S,
        storages: &Storages<S>,
        writes: impl Fn(TypeId) -> bool,
    ) -> Result<(), Error> {
        for probe in &mut self.probes {
            probe.is_written = probe.selection.data.iter().any(|term| writes(term.ty.id));
            probe.view = Some(View::new(store, storages.apply(&probe.selection))?);
        }
        Ok(())
    }

    /// Finds what is new since the last run.
    ///
    /// # Safety
    ///
    /// The world must be that of the last `bind`, and grant the access of `selections`. Nothing may be lent.
    pub(crate) unsafe fn begin(&mut self, cell: S::Cell<'_>) {
        // SAFETY: passed on to the caller.
        self.probes.iter_mut().for_each(|probe| unsafe { probe.look(cell) });
    }

    /// The entities that pass. `offer_all` offers each that the view matches, if the news are not enough.
    ///
    /// # Safety
    ///
    /// It must be after `begin`, in the same run.
    unsafe fn pick(&mut self, offer_all: impl FnOnce(&mut dyn FnMut(Entity))) -> &EntityList {
        let Self { probes, filter, picked } = self;
        if let Filter::With(only) = filter {
            return &probes[*only].news;
        }
        picked.clear();
        let mut offer = |entity| {
            // SAFETY: passed on to the caller.
            if filter.evaluate(&|probe| unsafe { probes[*probe].passes(entity) }.into()) & 1 == 1 {
                picked.add(entity);
            }
        };
        match sources(filter, probes) {
            Some(sources) => sources.iter().flat_map(|news| &news.list).copied().for_each(offer),
            None => offer_all(&mut offer),
        }
        picked
    }

    /// Ends a run that went well: its news, and its own writes, are news no more.
    ///
    /// # Safety
    ///
    /// As `begin`.
    pub(crate) unsafe fn finish(&mut self, cell: S::Cell<'_>) {
        for probe in &mut self.probes {
            if probe.is_written {
                // SAFETY: passed on to the caller.
                unsafe { probe.look(cell) };
            }
            probe.news.clear();
        }
    }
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

/// Lists that together hold every entity that passes. `None` if one can pass without being news.
fn sources<'a, S: Queryable>(filter: &Filter<usize>, probes: &'a [Probe<S>]) -> Option<Vec<&'a EntityList>> {
    match filter {
        Filter::With(probe) => probes[*probe].watch.as_ref().map(|_| vec![&probes[*probe].news]),
        Filter::Without(_) => None,
        Filter::All(parts) => parts.iter().find_map(|part| sources(part, probes)),
        Filter::Any(parts) => parts
            .iter()
            .map(|part| sources(part, probes))
            .collect::<Option<Vec<_>>>()
            .map(|lists| lists.concat()),
    }
}
