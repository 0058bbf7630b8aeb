//! A filter with `Added`, `Written` or `Changed`, which picks its entities before each run.
//!
//! To the view, a watched component is only required, so it matches too many. What this picks from them
//! is all that the loop or the query then visits or finds.

use std::{any::TypeId, sync::Arc};

use super::{
    Picked,
    ledger::clear,
    seen::{Seen, Watch},
};
use crate::{
    backend::{Access, ComponentType, Filter, Ids, Presence, Selection, Storages},
    journal::{Journal, Lent, Memory, NewPart, Part, Slot, Watching},
    query::view::{Open, OpenView, Queryable, View},
    types::{Entity, Error},
};

type Watched<'p, 'm, S> = (&'p mut <S as Queryable>::View, Lent<'m, Seen<S>>, &'p mut Vec<Entity>);

/// A component in a filter. To a selection, one that is watched is only required.
pub struct Leaf<S: Queryable> {
    pub(crate) ty: ComponentType<S>,
    pub(crate) watch: Option<Watch<S>>,
}

impl<S: Queryable> From<ComponentType<S>> for Leaf<S> {
    fn from(ty: ComponentType<S>) -> Self {
        Self { ty, watch: None }
    }
}

/// How a system's run has ended.
#[derive(Clone, Copy)]
pub enum Ending {
    Done,
    /// What it has reached is news no more.
    Failed,
    /// Its commands are dropped, so all the news has to come again.
    Panicked,
}

/// Tells of one component in the filter which entities pass.
struct Probe<S: Queryable> {
    ty: ComponentType<S>,
    selection: Arc<Selection<S>>,
    view: Option<S::View>,
    /// With the number of its part in the system's memory.
    watch: Option<(Watch<S>, usize)>,
    /// The entities that pass in this run. Without a watch, they are the candidates that have the component.
    passing: Vec<Entity>,
    /// Whether the system itself can write the component.
    is_written: bool,
}

impl<S: Queryable> Probe<S> {
    fn new(Leaf { ty, watch }: Leaf<S>) -> Self {
        let mut selection = Selection::new();
        if watch.as_ref().is_some_and(Watch::follows_writes) {
            selection.add_data(ty, Access::Read, Presence::Required);
        } else {
            selection.add_filter(Filter::With(ty));
        }
        let (selection, watch) = (Arc::new(selection), watch.map(|watch| (watch, 0)));
        Self { ty, selection, view: None, watch, passing: Vec::new(), is_written: false }
    }

    /// If the component is watched: the view, what has been seen of this world, and the list of those that pass.
    fn watched<'a>(&mut self, memory: &'a Memory) -> Option<Watched<'_, 'a, S>> {
        let seen = memory.watcher(self.watch.as_ref()?.1);
        Some((self.view.as_mut().expect("it is bound"), seen, &mut self.passing))
    }

    /// The list must be sorted.
    fn passes(&self, entity: Entity) -> bool {
        self.passing.binary_search_by_key(&entity.to_bits(), |entity| entity.to_bits()).is_ok()
    }
}

pub(crate) struct Changes<S: Queryable> {
    probes: Vec<Probe<S>>,
    /// By the numbers of the probes. It lacks what the view has already tested.
    filter: Filter<usize>,
    /// The probes whose news together hold every entity that passes. `None` if one can pass without being news.
    sources: Option<Vec<usize>>,
    candidates: Vec<Entity>,
    picked: Picked,
    can_fail: bool,
}

impl<S: Queryable> Changes<S> {
    pub(crate) fn new(filter: Filter<Leaf<S>>) -> Self {
        let mut probes = Vec::new();
        let filter = watching_parts(filter).map(&mut |leaf| {
            probes.push(Probe::new(leaf));
            probes.len() - 1
        });
        let (sources, picked) = (sources(&filter, &probes), Picked::default());
        Self { probes, filter, sources, candidates: Vec::new(), picked, can_fail: false }
    }

    /// What is read before and after a run, and never during one.
    pub(crate) fn selections(&self) -> impl Iterator<Item = &Arc<Selection<S>>> {
        self.probes.iter().map(|probe| &probe.selection)
    }

    /// Adds to the system's memory what each watch needs.
    pub(crate) fn declare(&mut self, parts: &mut Vec<NewPart>) {
        for Probe { ty, selection, watch, .. } in &mut self.probes {
            let Some((watch, part)) = watch else { continue };
            let (seed, ty, interest) = ((watch.clone(), selection.clone()), *ty, watch.interest());
            *part = parts.len();
            parts.push(Arc::new(move || {
                let watcher = Arc::new(Slot::<Seen<S>, _>::new(seed.clone()));
                Part::watcher(Watching { ty: ty.id, type_name: ty.name, interest, watcher })
            }));
        }
    }

    /// `writes` says whether the system can write the component with an id.
    pub(crate) fn bind(
        &mut self,
        (store, storages, journal): (&S, &Storages<S>, &Journal),
        memory: &Memory,
        can_fail: bool,
        writes: &dyn Fn(TypeId) -> bool,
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
            probe.watched(memory);
        }
        Ok(())
    }

    /// Finds what is new since the last run.
    ///
    /// # Safety
    ///
    /// The world must be that of the last `bind`, and grant the access of `selections`. Nothing may be lent.
    pub(crate) unsafe fn begin(&mut self, cell: S::Cell<'_>, memory: &Memory) {
        for (view, mut seen, news) in self.probes.iter_mut().filter_map(|probe| probe.watched(memory)) {
            clear(news);
            // SAFETY: as the caller promises.
            unsafe { seen.begin(view, cell, news) };
        }
    }

    /// The rows of the filter's own view that pass, given the news of the last `begin`.
    ///
    /// # Safety
    ///
    /// The world must be that of the last `bind`, and nothing may be editing it.
    #[inline(never)]
    pub(crate) unsafe fn pick(&mut self, view: &Open<'_, S>, cell: S::Cell<'_>) -> &Picked {
        let passing = if let Filter::With(only) = self.filter {
            &self.probes[only].passing
        } else {
            self.list_candidates(view);
            for Probe { view, watch, passing, .. } in &mut self.probes {
                if let (Some(view), None) = (view, watch) {
                    // SAFETY: the caller promises the world, and this view has no data.
                    let view = unsafe { view.open(S::shorten(cell)) };
                    clear(passing);
                    passing.extend(
                        self.candidates.iter().filter(|entity| view.locate(**entity, true).is_some()),
                    );
                }
                passing.sort_unstable_by_key(|entity| entity.to_bits());
            }
            let passes = |entity| self.filter.evaluate(&|probe| self.probes[*probe].passes(entity).into());
            self.candidates.retain(|entity| passes(*entity) & 1 == 1);
            &self.candidates
        };
        // SAFETY: it is given locations from `find`.
        let entity_at = |location| unsafe { view.ids().entity(location) };
        self.picked.fill(passing, |entity| Some(view.find(entity)?.1), self.can_fail.then_some(entity_at));
        &self.picked
    }

    fn list_candidates(&mut self, view: &Open<'_, S>) {
        clear(&mut self.candidates);
        match &self.sources {
            Some(sources) => {
                self.candidates.extend(sources.iter().flat_map(|probe| &self.probes[*probe].passing))
            }
            None => view.for_each(|entity, _, _| self.candidates.push(entity)),
        }
    }

    /// Ends a run. Its own writes are no news, and neither is what it has been through.
    ///
    /// # Safety
    ///
    /// The world must be that of the last `bind`, and grant the access of `selections`. Nothing may be lent.
    pub(crate) unsafe fn end(&mut self, cell: S::Cell<'_>, memory: &Memory, ending: Ending) {
        let reached = match ending {
            Ending::Done => None,
            Ending::Failed => Some(self.picked.reached()),
            Ending::Panicked => Some(Vec::new()),
        };
        for probe in &mut self.probes {
            let is_written = probe.is_written;
            if let Some((view, mut seen, _)) = probe.watched(memory) {
                // SAFETY: as the caller promises.
                unsafe { seen.finish(view, cell, is_written, reached.as_deref()) };
            }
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
