//! A filter with `Added` or `Changed`, which picks its entities before each run.
//!
//! To the view, a watched component is only required, so it matches too many. What this picks from them
//! is all that the loop or the query then visits or finds.

use std::{any::TypeId, sync::Arc};

use super::{
    Queryable, View,
    copies::{EntityList, Memory, Watch},
    select::Leaf,
    view::AnyView,
};
use crate::{
    backend::{
        Access, Cursor, EntityPointer, Filter, Pointer, Pointers, Presence, Selection, Storages, Stretch,
    },
    types::{Entity, Error},
};

/// The entities that a filter has picked for one run.
pub(crate) struct Picked<P> {
    pub(super) entities: EntityList,
    /// One for each entity. They dangle between runs.
    pub(crate) rows: Vec<Stretch<P>>,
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

pub(crate) struct Changes<S: Queryable, P> {
    probes: Vec<Probe<S>>,
    /// By the numbers of the probes. It lacks what the view has already tested.
    filter: Filter<usize>,
    picked: Picked<P>,
}

impl<S: Queryable, P: Pointers> Changes<S, P> {
    pub(crate) fn new(filter: Filter<Leaf<S>>) -> Self {
        let mut probes = Vec::new();
        let filter = watching_parts(filter).map(&mut |leaf| {
            probes.push(Probe::new(leaf));
            probes.len() - 1
        });
        Self { probes, filter, picked: Picked { entities: EntityList::default(), rows: Vec::new() } }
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

    /// # Safety
    ///
    /// It must be after `begin`, in the same run. The view must be the filter's own, and fresh for `P`.
    pub(crate) unsafe fn pick(&mut self, view: &S::View) -> &Picked<P> {
        let Self { probes, filter, picked: Picked { entities, rows } } = self;
        entities.clear();
        rows.clear();
        // SAFETY: as the caller promises. The list does not change once its rows are taken.
        unsafe {
            let mut offer = |entity| {
                let passes = filter.evaluate(&|probe| probes[*probe].passes(entity).into()) & 1 == 1;
                if passes && view.locate::<P>(entity, true).is_some() {
                    entities.add(entity);
                }
            };
            match sources(filter, probes) {
                Some(sources) => sources.iter().flat_map(|news| &news.list).copied().for_each(offer),
                None => {
                    let mut cursor = Cursor::default();
                    while let Some(Stretch { start, len, .. }) = view.next::<(EntityPointer, P)>(&mut cursor)
                    {
                        (0..len).for_each(|offset| offer(view.entity(start, offset)));
                    }
                }
            }
            rows.extend(entities.list.iter().filter_map(|entity| view.stretch_at(entity)));
        }
        &self.picked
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
    Filter::All(parts.into_iter().filter(watches).map(watching_parts).collect())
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
