//! A list of spans, and the order in which their rows are visited.

use super::{Order, sorter::Sorter};
use crate::{backend::Span, types::Entity};

/// What one loop or query keeps of its order between runs.
#[derive(Default)]
pub(crate) struct Sorting {
    /// Those of the last update, each with the position of its first row.
    spans: Vec<(Span, usize)>,
    /// By position.
    span_of: Vec<u32>,
    sorter: Sorter,
    /// The positions, for an order that is not by serial.
    disturbed: Vec<u32>,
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
        let Self { spans, span_of, sorter, disturbed } = self;
        spans.clear();
        span_of.clear();
        let list_all = |entities: &mut Vec<Entity>| {
            for (span, number) in found.zip(0..) {
                spans.push((span, entities.len()));
                list(span, entities);
                span_of.resize(entities.len(), number);
            }
        };
        sorter.update(list_all, key_of);
        if order != Order::BySerial {
            disturbed.clone_from(&sorter.positions);
            order.disturb(disturbed);
        }
    }

    /// `order` is by serial, or that of the last update.
    pub(crate) fn route(&self, order: Order) -> Route<'_> {
        let positions = if order == Order::BySerial { &self.sorter.positions } else { &self.disturbed };
        Route::Sorted { positions, spans: &self.spans, span_of: &self.span_of }
    }
}

/// Some rows of a view, each once and in order, as spans with handles.
#[derive(Clone, Copy)]
pub(crate) enum Route<'a> {
    /// These, as they stand.
    Listed(&'a [Span]),
    Sorted {
        positions: &'a [u32],
        spans: &'a [(Span, usize)],
        span_of: &'a [u32],
    },
}

impl Iterator for Route<'_> {
    type Item = Span;

    #[inline(always)]
    fn next(&mut self) -> Option<Span> {
        match self {
            Self::Listed(spans) => spans.split_off_first().copied(),
            Self::Sorted { positions, spans, span_of } => {
                let position = *positions.first()? as usize;
                let (span, first) = &spans[span_of[position] as usize];
                // Rows that follow each other in the storage too stay one span, which a loop can vectorise.
                let mut len = 1;
                while positions.get(len).is_some_and(|next| *next as usize == position + len)
                    && position + len < first + span.len
                {
                    len += 1;
                }
                *positions = &positions[len..];
                Some(Span::new(span.start.after(position - first), len))
            }
        }
    }
}
