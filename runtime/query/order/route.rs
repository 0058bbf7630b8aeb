//! A list of spans, and the order in which their rows are visited.

use std::mem;

use super::{Order, sorter::Sorter};
use crate::{backend::Span, types::Entity};

/// What one loop or query keeps of its order between runs.
#[derive(Default)]
pub(crate) struct Sorting {
    /// Those of the last update, each with the position of its first row.
    spans: Vec<(Span, usize)>,
    /// By span, the position after its last row.
    ends: Vec<u32>,
    sorter: Sorter,
    /// They are kept for as long as the spans hold the same entities.
    by_serial: Vec<Leg>,
    /// For an order that is not by serial.
    disturbed: Vec<Leg>,
    /// By position.
    span_of: Vec<u32>,
    /// It is kept only for its room.
    spare: Vec<u32>,
}

/// Rows of one span that are visited one after another, so that a loop can vectorise them.
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    span: u32,
    position: u32,
    len: u32,
}

impl Sorting {
    /// Sorts the rows of some spans by serial, and in `order` too. `list` appends the entities of a span.
    pub(crate) fn update(
        &mut self,
        found: impl Iterator<Item = Span>,
        list: impl Fn(Span, &mut Vec<Entity>),
        key_of: &dyn Fn(Entity) -> u64,
        order: Order,
    ) {
        let Self { spans, ends, sorter, by_serial, disturbed, spare, span_of } = self;
        spans.clear();
        mem::swap(ends, spare);
        ends.clear();
        let list_all = |entities: &mut Vec<Entity>| {
            for span in found {
                spans.push((span, entities.len()));
                list(span, entities);
                ends.push(entities.len() as u32);
            }
        };
        if sorter.update(list_all, key_of) || ends != spare {
            span_of.clear();
            ends.iter().zip(0..).for_each(|(end, span)| span_of.resize(*end as usize, span));
            plan(by_serial, &sorter.positions, span_of);
        }
        if order != Order::BySerial {
            spare.clone_from(&sorter.positions);
            order.disturb(spare);
            plan(disturbed, spare, span_of);
        }
    }

    /// `order` is by serial, or that of the last update.
    pub(crate) fn route(&self, order: Order) -> Route<'_> {
        let legs = if order == Order::BySerial { &self.by_serial } else { &self.disturbed };
        Route::Sorted { legs, spans: &self.spans }
    }
}

fn plan(legs: &mut Vec<Leg>, positions: &[u32], span_of: &[u32]) {
    legs.clear();
    legs.extend(positions.iter().map(|&position| Leg { span: span_of[position as usize], position, len: 1 }));
    legs.dedup_by(|next, leg| {
        let goes_on = next.position == leg.position + leg.len && next.span == leg.span;
        if goes_on {
            leg.len += 1;
        }
        goes_on
    });
}

/// Some rows of a view, each once and in order, as spans with handles.
#[derive(Clone, Copy)]
pub(crate) enum Route<'a> {
    /// These, as they stand.
    Listed(&'a [Span]),
    Sorted {
        legs: &'a [Leg],
        spans: &'a [(Span, usize)],
    },
}

impl Iterator for Route<'_> {
    type Item = Span;

    #[inline(always)]
    fn next(&mut self) -> Option<Span> {
        match self {
            Self::Listed(spans) => spans.split_off_first().copied(),
            Self::Sorted { legs, spans } => {
                let Leg { span, position, len } = *legs.split_off_first()?;
                let (span, first) = &spans[span as usize];
                Some(Span::new(span.start.after(position as usize - first), len as usize))
            }
        }
    }
}
