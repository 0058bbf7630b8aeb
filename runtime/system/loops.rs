//! The parameter for a system's loop. In each run it lends stretches: from its source, or on a detour.

use super::{
    detour::{Detour, Duties},
    param::{Binding, Context, Param, Phase},
    query::{self, QueryParam},
    rows::{ColumnsOf, RowLoop, columns},
    source::{LibraryQuery, Source, ViewSource},
};
use crate::{
    backend::{Span, Stretch},
    query::{IdsOf, Mut, OpenView, Queryable, Selector, Trace, pointers_at},
    world::Backend,
};

pub struct LoopParam<S: Queryable, Q> {
    /// `None` if every run takes a detour.
    source: Option<Q>,
    kept: Kept<S>,
}

/// The part of a [`LoopParam`] that is compiled once per backend, and not once per loop.
struct Kept<S: Queryable> {
    /// It is bound only if some run may take a detour.
    selector: Selector<S>,
    duties: Duties,
}

/// A loop over the query `Q` of the library of `B`. `tracked` has a bit for each `Mut` among its terms.
#[inline(always)]
pub fn library_loop<B: Backend, Q: LibraryQuery<B::__Store>>(tracked: u32) -> LoopParam<B::__Store, Q> {
    LoopParam { source: None, kept: Kept::new(Selector::new(Q::selection(), None), tracked) }
}

/// As [`library_loop`], over a view of the query's entities.
#[inline(always)]
pub fn view_loop<S: Queryable, P, F>(
    query: QueryParam<S, P, F>,
    tracked: u32,
) -> LoopParam<S, ViewSource<S, P>> {
    LoopParam { source: None, kept: Kept::new(query.0, tracked) }
}

impl<S: Queryable> Kept<S> {
    fn new(mut selector: Selector<S>, tracked: u32) -> Self {
        selector.sweeps = tracked == 0 && selector.changes.is_none();
        Self { selector, duties: Duties::new(tracked) }
    }

    fn can_use_source(&mut self, binding: &Binding<'_, S>) -> bool {
        self.duties.bind(&self.selector, binding);
        !self.duties.are_any() && self.selector.changes.is_none()
    }
}

impl<S: Queryable, Q> LoopParam<S, Q> {
    /// `None` if this run has to take a detour.
    #[inline(always)]
    pub(super) fn source(&mut self, context: &Context<'_, S>) -> Option<&mut Q> {
        self.source.as_mut().filter(|_| !context.is_ordered())
    }
}

// SAFETY: the source and the detour both keep to the declared selection.
unsafe impl<S: Queryable, Q: Source<S>> Param<S> for LoopParam<S, Q> {
    type Item<'w> = Loop<'w, S, Q>;

    #[inline(always)]
    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        if let Phase::Bind(binding) = phase {
            self.source = if self.kept.can_use_source(binding) {
                Q::new(binding, &self.kept.selector.selection)
            } else {
                None
            };
            if self.source.is_some() && !binding.may_be_ordered {
                return;
            }
        }
        query::handle(&mut self.kept.selector, phase);
    }

    #[inline(always)]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Loop<'w, S, Q>> {
        Some(Loop { param: self, context })
    }
}

/// A loop's entities for one run, with the access to them.
pub struct Loop<'w, S: Queryable, Q> {
    param: &'w mut LoopParam<S, Q>,
    context: &'w Context<'w, S>,
}

impl<'w, S: Queryable, Q: Source<S>> Loop<'w, S, Q> {
    /// `room` is for a detour. That is large, and inside the iterator it would keep the rest out of the registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn stretches<'a>(self, room: &'a mut Option<Detour<'w, S>>) -> LoopStretches<'a, 'w, S, Q> {
        let Self { param: LoopParam { source, kept: Kept { selector, duties } }, context } = self;
        // SAFETY: `fetch` was promised the binding and the access, which passes to one of the two. Without a source
        // for this run, the selector has been bound.
        unsafe {
            if let (Some(source), false) = (source, context.is_ordered()) {
                let (stretches, ids) = source.open(context.cell);
                return LoopStretches { direct: Some(stretches), detour: None, ids };
            }
            let detour = Detour::begin(room, selector, duties, context);
            LoopStretches { direct: None, ids: detour.view().ids(), detour: Some(detour) }
        }
    }
}

/// The columns of each stretch of a loop. It has one of the two ways to them.
pub struct LoopStretches<'a, 'w, S: Queryable, Q: Source<S>> {
    direct: Option<Q::Stretches<'w>>,
    detour: Option<&'a mut Detour<'w, S>>,
    ids: IdsOf<'w, S>,
}

impl<'w, S: Queryable, Q: Source<S>> Iterator for LoopStretches<'_, 'w, S, Q> {
    type Item = ColumnsOf<'w, S, Q::Pointers>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[allow(clippy::question_mark, reason = "a debug build would compile each `?` for each system")]
    fn next(&mut self) -> Option<Self::Item> {
        let stretch = if let Some(direct) = &mut self.direct {
            let Some(stretch) = direct.next() else { return None };
            stretch
        } else {
            let Some(detour) = &mut self.detour else { return None };
            let Some(Span { start, len, .. }) = detour.next() else { return None };
            // SAFETY: the pointers are those of the selection, and the span is of its view.
            let pointers = unsafe { pointers_at::<S, Q::Pointers>(detour.view(), start) };
            Stretch { pointers, start, len }
        };
        // SAFETY: each match comes once, and the loop has the access for `'w`.
        Some(unsafe { columns::<S, _>(stretch, self.ids) })
    }
}

impl<S: Queryable, Q: Source<S>> LoopStretches<'_, '_, S, Q> {
    /// The row loop for these stretches.
    #[inline(always)]
    pub fn rows(&self) -> RowLoop<S> {
        RowLoop::new()
    }

    /// One more column for the last stretch, with a flag for each of the loop's `Mut`s. `None` if nobody would read them.
    #[inline(always)]
    pub fn flags<const MUTS: usize>(&mut self) -> Option<&mut [[bool; MUTS]]> {
        Some(self.detour.as_mut()?.flags()?.as_chunks_mut().0)
    }
}

/// One row of `LoopStretches::flags`, taken apart.
#[inline(always)]
pub fn each_flag<const MUTS: usize>(flags: Option<&mut [bool; MUTS]>) -> [Option<&mut bool>; MUTS] {
    match flags {
        Some(flags) => flags.each_mut().map(Some),
        None => [const { None }; MUTS],
    }
}

/// The argument for a `Mut<T>` of a loop.
#[inline(always)]
pub fn track<'a, T>(value: &'a mut T, flag: Option<&'a mut bool>) -> Mut<'a, T> {
    Mut { value, trace: flag.map_or(Trace::None, Trace::Flag) }
}
