//! The kernel of one system.

use super::kernel::{Kernel, Pass, ROWS_PER_STRETCH, Rank};
use crate::{
    backend::{Pointers, Span, Stretch},
    query::{Open, OpenView, Queryable},
    system::{
        loops::LoopParam,
        param::{Context, Param, Phase},
        rows::{ColumnsOf, RowLoop, columns},
        source::ViewSource,
    },
    world::Backend,
};

/// A listing is given up once it has this many more stretches than its rows allow.
const STRETCHES_ON_CREDIT: usize = 64;

/// A system's kernel. `body` is its loop, over a block and with its resources.
#[inline(always)]
pub fn kernel<B: Backend, P: Pointers, R, C>(
    query: LoopParam<B::__Store, ViewSource<B::__Store, P>>,
    resources: R,
    body: C,
) -> Single<B::__Store, P, R, C>
where
    R: for<'w> Param<B::__Store, Item<'w>: Copy>,
    C: for<'w> Fn(RowLoop<B::__Store>, ColumnsOf<'w, B::__Store, P>, R::Item<'w>),
{
    Single { query, resources, body, spans: Vec::new() }
}

pub struct Single<S: Queryable, P, R, C> {
    query: LoopParam<S, ViewSource<S, P>>,
    resources: R,
    body: C,
    /// Room for those of a run.
    spans: Vec<(Rank, Span)>,
}

/// By rank. `None` if the spans are short, or the backend's views have no numbering in common.
fn list<P: Pointers>(view: &impl OpenView<P>, spans: &mut Vec<(Rank, Span)>) -> Option<()> {
    let mut rows = 0;
    spans.clear();
    for Stretch { start, len, .. } in view.stretches() {
        spans.push((view.shared_rank(start)?, Span::new(start, len)));
        rows += len;
        if spans.len() > rows / ROWS_PER_STRETCH + STRETCHES_ON_CREDIT {
            return None;
        }
    }
    spans.sort_unstable_by_key(rank);
    Some(())
}

fn rank((rank, _): &(Rank, Span)) -> Rank {
    *rank
}

// SAFETY: it declares what its parts do, and reaches no more. Items that are `Copy` only read.
unsafe impl<S: Queryable, P: Pointers, R, C> Kernel<S> for Single<S, P, R, C>
where
    R: for<'w> Param<S, Item<'w>: Copy>,
    C: for<'w> Fn(RowLoop<S>, ColumnsOf<'w, S, P>, R::Item<'w>) + Send + 'static,
{
    type Pass<'w> = SinglePass<'w, S, P, R::Item<'w>, C>;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        self.query.handle(phase);
        self.resources.handle(phase);
    }

    unsafe fn begin<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Pass<'w>> {
        // SAFETY: the caller promises the binding and the access.
        let (view, resources) =
            unsafe { (self.query.source(context)?.open_view(context.cell), self.resources.fetch(context)?) };
        list(&view, &mut self.spans)?;
        Some(SinglePass { view, resources, body: &self.body, rest: &self.spans, skipped: 0, taken: None })
    }
}

pub struct SinglePass<'w, S: Queryable, P: Pointers, R, C> {
    view: Open<'w, S, P>,
    resources: R,
    body: &'w C,
    rest: &'w [(Rank, Span)],
    /// Rows of the first of those that have been taken.
    skipped: usize,
    /// The rows that were taken last.
    taken: Option<Stretch<P>>,
}

impl<'w, S: Queryable, P: Pointers, R: Copy, C: Fn(RowLoop<S>, ColumnsOf<'w, S, P>, R)> Pass
    for SinglePass<'w, S, P, R, C>
{
    fn sizes(&self, visit: &mut impl FnMut(usize, usize)) {
        visit(self.rest.iter().map(|(_, span)| span.len).sum::<usize>() - self.skipped, self.rest.len());
    }

    #[inline]
    fn upcoming(&self, visit: &mut impl FnMut(Rank, usize)) {
        if let Some(((table, row), span)) = self.rest.first() {
            visit((*table, row + self.skipped), span.len - self.skipped);
        }
    }

    #[inline]
    fn take(&mut self, rank: Rank, len: usize) {
        self.taken = None;
        let next = self.rest.first().filter(|((table, row), _)| (*table, row + self.skipped) == rank);
        let Some((_, span)) = next else { return };
        assert!(0 < len && len <= span.len - self.skipped);
        let start = span.start.after(self.skipped);
        // SAFETY: the span is of the view and has these rows, which the system may write as its terms say.
        unsafe {
            self.view.mark(Span::new(start, len), P::WRITTEN);
            self.taken = Some(Stretch { pointers: self.view.pointers(start), start, len });
        }
        self.skipped += len;
        if self.skipped == span.len {
            (self.rest, self.skipped) = (&self.rest[1..], 0);
        }
    }

    #[inline(always)]
    unsafe fn call(&self, is_wide: bool, first: usize, len: usize) {
        if let Some(Stretch { pointers, start, .. }) = self.taken {
            // SAFETY: the caller promises the rows and the width. No other block is live, as no body can keep one.
            let (block, copy) = unsafe {
                let block = Stretch { pointers: pointers.at(first), start: start.after(first), len };
                (columns::<S, P>(block, self.view.ids()), RowLoop::of_width(is_wide))
            };
            (self.body)(copy, block, self.resources);
        }
    }
}
