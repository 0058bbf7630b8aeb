//! A view that a system keeps: for a `Query`, or for a loop that is not one of a library's own tables.

use std::{marker::PhantomData, sync::Arc};

use super::{
    SystemAccess,
    lender::Lender,
    param::{Binding, Context, Param, Stage},
};
use crate::{
    backend::{Filter, Pointers, Selection, Store},
    query::{
        Changes, Data, FilterShape, Invariant, Leaf, NativeData, NativeFilter, OurFilter, Picked, QueryData,
        Queryable, Scribe, Sorting, View, assert_shape, native_selection, selection,
    },
    world::Backend,
};

/// The view for the data `Q` and the filter `F`.
///
/// `P` and `G` are parameters of their own, so that after a wrong `Q` or `F` they are unknown rather than
/// wrong again.
pub fn view<B: Backend, Q, F, P: Pointers, G: FilterShape>() -> ViewParam<B::__Store, P, G>
where
    Q: QueryData<Pointers = P>,
    F: WrittenAs<G>,
{
    assert_shape!(P, G);
    ViewParam::new(selection::<_, Q, F>(), G::__WATCHES.then_some(F::__filter))
}

/// As [`view`], for components that only the library of `B` may know, or in that library's own types.
pub fn native_view<B: Backend, D, F, P: Pointers, G: FilterShape>() -> ViewParam<B::__Store, P, G>
where
    D: Data<Pointers = P> + NativeData<B::__Store>,
    F: FilterShape<__Written = G> + NativeFilter<B::__Store>,
{
    assert_shape!(P, G);
    ViewParam::new(native_selection::<_, D, F>(), G::__WATCHES.then_some(F::filter))
}

/// `OurFilter<__Written = G>`, in a form that fails once for a type that is no filter.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    label = "not a filter",
    note = "write `With<T>`, `Without<T>`, `Added<T>`, `Written<T>`, `Changed<T>`, `Or<(..)>` or a tuple of these, from `polyecs::filter`"
)]
pub trait WrittenAs<G>: OurFilter {}
#[diagnostic::do_not_recommend]
impl<F: OurFilter> WrittenAs<F::__Written> for F {}

pub struct ViewParam<S: Queryable, P, F> {
    kept: Kept<S>,
    /// Only a filter that watches has any.
    picked: Picked<P>,
    sorting: Sorting,
    _types: Invariant<(P, F)>,
}

/// The part of a [`ViewParam`] that is compiled once per backend, and not once per query.
struct Kept<S: Queryable> {
    selection: Arc<Selection<S>>,
    view: Option<S::View>,
    changes: Option<Box<Changes<S>>>,
    duties: Duties,
}

/// What a view has to do for the systems that look for changes, its own included.
#[derive(Default)]
pub(super) struct Duties {
    scribe: Option<Scribe>,
    /// Whether a loop has to stop at the row that fails, as the later ones would count as written or reached.
    stops_at_failure: bool,
}

impl Duties {
    pub(super) fn of<S: Store>(selection: &Selection<S>, watches: bool, binding: &Binding<'_, S>) -> Self {
        let scribe = Scribe::of(selection, binding.journal);
        let leaves_ticks =
            S::KEEPS_TICKS && binding.journal.is_shared() && selection.written().next().is_some();
        Self {
            stops_at_failure: binding.access.can_fail && (watches || scribe.is_some() || leaves_ticks),
            scribe,
        }
    }

    #[inline(always)]
    pub(super) fn are_any(&self) -> bool {
        self.scribe.is_some() || self.stops_at_failure
    }
}

impl<S: Queryable> Kept<S> {
    fn declare(&self, access: &mut SystemAccess<S>) {
        access.add_selection(&self.selection);
        access.watched.extend(self.changes.iter().flat_map(|changes| changes.selections()).cloned());
    }

    fn bind(&mut self, binding: &Binding<'_, S>) {
        let Binding { storages, journal, access, failure, .. } = *binding;
        if let Some(changes) = &mut self.changes {
            let writes = |id| access.written().any(|ty| ty.id == id);
            failure.check(changes.bind((binding.store(), storages, journal), access.can_fail, writes));
        }
        self.view = binding.view(&self.selection);
        self.duties = Duties::of(&self.selection, self.changes.is_some(), binding);
    }
}

impl<S: Queryable, P: Pointers, F: FilterShape> ViewParam<S, P, F> {
    /// The filter is given if it watches.
    pub(super) fn new(selection: Arc<Selection<S>>, filter: Option<fn() -> Filter<Leaf<S>>>) -> Self {
        let changes = match filter {
            Some(filter) if const { F::__WATCHES } => Some(Box::new(Changes::new(filter()))),
            _ => None,
        };
        let kept = Kept { selection, view: None, changes, duties: Duties::default() };
        Self { kept, picked: Picked::new(), sorting: Sorting::new(), _types: PhantomData }
    }

    pub(super) fn has_duties(&self) -> bool {
        self.kept.duties.are_any()
    }

    /// Makes the view fresh, for `lender`.
    ///
    /// # Safety
    ///
    /// As [`Param::fetch`].
    #[inline]
    pub(super) unsafe fn open(&mut self, context: &Context<'_, S>) {
        // SAFETY: `bind` made the view for this world, and the caller promises the access and the stage.
        unsafe {
            let view = self.kept.view.as_mut().unwrap_unchecked();
            view.refresh::<P>(context.cell);
            if const { F::__WATCHES } {
                self.picked.fill(self.kept.changes.as_mut().unwrap_unchecked(), view);
            }
        }
        self.sorting.begin::<S>(&context.cell, context.order);
    }

    /// # Safety
    ///
    /// It must be after `open`, and once in that run.
    #[inline(always)]
    pub(super) unsafe fn lender(&self) -> Lender<'_, S, P, F> {
        // SAFETY: it has been bound.
        let view = unsafe { self.kept.view.as_ref().unwrap_unchecked() };
        let Duties { scribe, stops_at_failure } = &self.kept.duties;
        let scribe = if const { P::WRITTEN != 0 } { scribe.as_ref() } else { None };
        let (picked, sorting) = (&self.picked, &self.sorting);
        Lender { view, picked, scribe, stops_at_failure: *stops_at_failure, sorting, _filter: PhantomData }
    }
}

// SAFETY: the item reaches what the view of the selection gives, and nothing else.
unsafe impl<S: Queryable, P: Pointers, F: FilterShape + 'static> Param<S> for ViewParam<S, P, F> {
    type Item<'w> = Lender<'w, S, P, F>;

    const HAS_STAGES: bool = F::__WATCHES;
    const WATCHES: bool = F::__WATCHES;

    fn declare(&self, access: &mut SystemAccess<S>) {
        self.kept.declare(access);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        self.kept.bind(binding);
        self.sorting = Sorting::new();
    }

    unsafe fn stage(&mut self, stage: Stage, context: &Context<'_, S>) {
        if const { F::__WATCHES }
            && let Kept { changes: Some(changes), view: Some(view), .. } = &mut self.kept
        {
            let Context { cell, journal, failure, .. } = *context;
            // SAFETY: passed on to the caller.
            unsafe {
                match stage {
                    Stage::Begin => changes.begin(cell, journal),
                    Stage::Finish => {
                        let reached = failure.is_set().then(|| self.picked.reached::<S>(view));
                        changes.finish(cell, journal, reached.as_deref());
                    }
                    // The commands are dropped, so all the news has to come again.
                    Stage::Unwind => changes.finish(cell, journal, Some(&[])),
                }
            }
        }
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.open(context);
            Some(self.lender())
        }
    }
}
