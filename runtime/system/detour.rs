//! The spans of a loop that a library's query cannot give: in another order, picked by a filter for changes, or with
//! duties to the systems that watch. None of this names the loop's data, so it is compiled once per backend.

use super::param::{Binding, Context};
use crate::{
    backend::{Access, EntityPointer, Span},
    query::{Open, OpenView, Queryable, Route, Scribe, Selected, Selector, Stretches},
};

/// What a loop has to do beside calling its function.
#[derive(Default)]
pub(super) struct Duties {
    /// A bit for each `Mut` among the terms.
    tracked: u32,
    /// The terms that count as written as soon as they are lent.
    lent: u32,
    /// Whether anybody can tell which `Mut`s were written.
    keeps_flags: bool,
    /// Whether the loop goes row by row, as those after a failing one would count as written or reached.
    stops_at_failure: bool,
    is_recorded: bool,
    /// By row and then by `Mut`, for the last span.
    flags: Vec<bool>,
}

impl Duties {
    pub(super) fn new(tracked: u32) -> Self {
        Self { tracked, ..Self::default() }
    }

    pub(super) fn bind<S: Queryable>(&mut self, selector: &Selector<S>, binding: &Binding<'_, S>) {
        let written = selector.selection.data.iter().filter(|term| term.access == Some(Access::Write));
        let written: u32 = written.map(|term| 1 << term.number).sum();
        let scribe = Scribe::of(&selector.selection, binding.journal);
        let leaves_ticks = S::KEEPS_TICKS && binding.journal.is_shared() && written != 0;
        self.is_recorded = scribe.is_some();
        self.keeps_flags =
            S::KEEPS_TICKS && self.tracked != 0 || scribe.is_some_and(|scribe| scribe.covers(self.tracked));
        self.lent = written & !self.tracked;
        self.stops_at_failure =
            binding.access.can_fail && (selector.changes.is_some() || self.is_recorded || leaves_ticks);
    }

    #[inline(always)]
    pub(super) fn are_any(&self) -> bool {
        self.is_recorded || self.keeps_flags || self.stops_at_failure
    }
}

pub struct Detour<'w, S: Queryable> {
    selected: Selected<'w, S>,
    /// If there is one, it stands in for the view's stretches.
    route: Option<Route<'w>>,
    stretches: Stretches<Open<'w, S>, EntityPointer>,
    duties: &'w mut Duties,
    has_duties: bool,
    /// What is left of a span that is given out row by row.
    rest: Option<Span>,
    /// The span whose flags have not been read yet.
    flagged: Option<Span>,
}

impl<'w, S: Queryable> Detour<'w, S> {
    /// # Safety
    ///
    /// The context must meet the conditions of `Param::fetch` for the selector, to which the duties were bound.
    #[inline(never)]
    pub(super) unsafe fn begin<'a>(
        room: &'a mut Option<Self>,
        selector: &'w mut Selector<S>,
        duties: &'w mut Duties,
        context: &Context<'w, S>,
    ) -> &'a mut Self {
        // SAFETY: as the caller promises.
        let selected = unsafe { selector.select(context.cell, context.order) };
        let (route, stretches, has_duties) =
            (selected.route(), selected.view().stretches(), duties.are_any());
        room.insert(Self { selected, route, stretches, duties, has_duties, rest: None, flagged: None })
    }

    #[inline(always)]
    pub(super) fn view(&self) -> &Open<'w, S> {
        &self.stretches.view
    }

    /// Each match comes once, in a span with handles.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next(&mut self) -> Option<Span> {
        let (Some(route), false) = (&mut self.route, self.has_duties) else { return self.next_with_duties() };
        let span = route.next()?;
        // SAFETY: the span is of the view, and the loop may write these terms.
        unsafe { self.view().mark(span, self.duties.lent) };
        Some(span)
    }

    #[inline(never)]
    fn next_with_duties(&mut self) -> Option<Span> {
        self.read_flags();
        let mut span = match (self.rest.take(), &mut self.route) {
            (Some(rest), _) => rest,
            (None, Some(route)) => route.next()?,
            (None, None) => self.stretches.next()?,
        };
        if self.duties.stops_at_failure && span.len > 1 {
            self.rest = Some(Span::new(span.start.after(1), span.len - 1));
            span.len = 1;
        }
        if let Some(picked) = self.selected.picked {
            picked.note_reached(span.start);
        }
        if self.duties.keeps_flags {
            self.duties.flags.clear();
            self.duties.flags.resize(span.len * self.duties.tracked.count_ones() as usize, false);
            self.flagged = Some(span);
        }
        // SAFETY: the span is of the view, and the loop may write these terms.
        unsafe { self.selected.note_write(span, self.duties.lent) };
        Some(span)
    }

    /// For the last span: by row, a flag for each `Mut`. `None` if nobody would read them.
    pub(super) fn flags(&mut self) -> Option<&mut [bool]> {
        self.flagged.map(|_| &mut *self.duties.flags)
    }

    fn read_flags(&mut self) {
        let Some(Span { start, len, .. }) = self.flagged.take() else { return };
        let Duties { tracked, ref flags, .. } = *self.duties;
        let terms = (0..u32::BITS).map(|term| 1 << term).filter(|bit| tracked & bit != 0);
        for (place, term) in terms.take(tracked.count_ones() as usize).enumerate() {
            let is_written = |row: &usize| flags[row * tracked.count_ones() as usize + place];
            let mut end = 0;
            while let Some(first) = (end..len).find(is_written) {
                end = (first..len).find(|row| !is_written(row)).unwrap_or(len);
                // SAFETY: these are rows of the last span, in which the loop may write this term.
                unsafe { self.selected.note_write(Span::new(start.after(first), end - first), term) };
            }
        }
    }
}

/// So that neither a panic nor a failure hides a write.
impl<S: Queryable> Drop for Detour<'_, S> {
    fn drop(&mut self) {
        self.read_flags();
    }
}
