//! Systems in the form that `add_fused` takes: a function of a few rows, and a pass that calls each in turn.
//!
//! Every view numbers an entity alike, with a *seat*. So the systems' stretches can be laid side by side, whatever
//! their filters, and each run of seats is worked through in blocks that stay in the nearest cache.

use std::ops::Range;

use super::{
    Body, SystemAccess,
    lender::Handles,
    param::{Binding, Context, Param, Visit},
    rows::RowLoop,
    tracked::Marker,
    view::ViewParam,
};
use crate::{
    backend::{Cursor, Pointers, Seat, Store, Stretch},
    query::{AnyView, FilterShape, Queryable, Spot, View},
    types::Entity,
    world::Backend,
};

/// So few rows that the processor fetches the next ones of every column while it works on these.
const BLOCK: usize = 64;
/// In cache a row gains little. So many rows pay for setting a pass up, and so many more for each stretch.
const ROWS_PER_PASS: usize = 4096;
const ROWS_PER_STRETCH: usize = 512;
/// A listing is given up once it has this many more stretches than its rows allow.
const STRETCHES_ON_CREDIT: usize = 64;

/// One system or several, for a fused pass.
///
/// # Safety
///
/// As `Param`, but the access of one system may alias that of another.
#[allow(missing_docs, reason = "they are those of `Param`")]
pub unsafe trait Kernel<S: Store>: Send + 'static {
    type Pass<'w>: Pass;

    fn declare(&self, access: &mut SystemAccess<S>);
    fn bind(&mut self, binding: &mut Binding<'_, S>);

    /// `None` if the systems had better run one after another. Nothing has been written then.
    ///
    /// # Safety
    ///
    /// As `Param::fetch`.
    unsafe fn begin<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Pass<'w>>;
}

/// One run of a kernel.
pub trait Pass {
    /// Shows how many rows each system has left, and in how many stretches.
    fn sizes(&self, visit: &mut impl FnMut(usize, usize));

    /// Shows the first seat and the length of what each system has next.
    fn upcoming(&self, visit: &mut impl FnMut(Seat, usize));

    /// Each system whose next rows start at this seat takes so many.
    ///
    /// # Safety
    ///
    /// It must have them.
    unsafe fn take(&mut self, seat: Seat, len: usize);

    /// Calls each of those systems, in order, for some of the rows that it took.
    ///
    /// # Safety
    ///
    /// The range must be within them.
    unsafe fn call(&self, copy: RowLoop, first: usize, len: usize);
}

/// A system's kernel. `body` is its loop, over a block and with its resources.
#[inline(always)]
pub fn kernel<B: Backend, P, F, R, C>(
    view: ViewParam<B::__Store, P, F>,
    resources: R,
    body: C,
) -> Single<B::__Store, P, F, R, C>
where
    R: for<'w> Param<B::__Store, Item<'w>: Copy>,
    C: for<'a, 'w> Fn(Block<'a, B::__Store, P>, RowLoop, R::Item<'w>),
{
    Single { view, resources, body, stretches: Stretches(Vec::new()) }
}

pub struct Single<S: Queryable, P, F, R, C> {
    view: ViewParam<S, P, F>,
    resources: R,
    body: C,
    stretches: Stretches<P>,
}

/// They dangle between runs.
struct Stretches<P>(Vec<(Seat, Stretch<P>)>);

// SAFETY: the pointers in it are read only in the run that took them.
unsafe impl<P> Send for Stretches<P> {}

impl<P: Pointers> Stretches<P> {
    /// By seat. `None` if they are short, or the backend has no seats.
    ///
    /// # Safety
    ///
    /// The view must be fresh for `P`.
    unsafe fn list<S: Queryable>(&mut self, view: &S::View) -> Option<&[(Seat, Stretch<P>)]> {
        let (mut cursor, mut rows) = (Cursor::default(), 0);
        self.0.clear();
        // SAFETY: passed on to the caller.
        while let Some(stretch) = unsafe { view.next::<P>(&mut cursor) } {
            // SAFETY: as above.
            self.0.push((unsafe { view.seat(stretch.start) }?, stretch));
            rows += stretch.len;
            if self.0.len() > rows / ROWS_PER_STRETCH + STRETCHES_ON_CREDIT {
                return None;
            }
        }
        self.0.sort_unstable_by_key(|(seat, _)| *seat);
        Some(&self.0)
    }
}

// SAFETY: it declares what its parts do, and reaches no more. Items that are `Copy` only read.
unsafe impl<S: Queryable, P: Pointers, F: FilterShape + 'static, R, C> Kernel<S> for Single<S, P, F, R, C>
where
    R: for<'w> Param<S, Item<'w>: Copy>,
    C: for<'a, 'w> Fn(Block<'a, S, P>, RowLoop, R::Item<'w>) + Send + 'static,
{
    type Pass<'w> = SinglePass<'w, S, P, R::Item<'w>, C>;

    fn declare(&self, access: &mut SystemAccess<S>) {
        self.view.declare(access);
        self.resources.declare(access);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        self.view.bind(binding);
        self.resources.bind(binding);
    }

    unsafe fn begin<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Pass<'w>> {
        if const { F::__WATCHES || R::HAS_STAGES } || self.view.has_duties() {
            return None;
        }
        // SAFETY: passed on to the caller, and neither parameter has stages.
        unsafe {
            let (view, resources) = (self.view.fetch(context)?.view, self.resources.fetch(context)?);
            let rest = self.stretches.list::<S>(view)?;
            Some(SinglePass { view, resources, body: &self.body, rest, skipped: 0, taken: None })
        }
    }
}

pub struct SinglePass<'w, S: Queryable, P, R, C> {
    view: &'w S::View,
    resources: R,
    body: &'w C,
    rest: &'w [(Seat, Stretch<P>)],
    /// Rows of the first of those that have been taken.
    skipped: usize,
    /// A stretch, and the first of its rows that were taken last.
    taken: Option<(Stretch<P>, usize)>,
}

impl<S: Queryable, P: Pointers, R: Copy, C: Fn(Block<'_, S, P>, RowLoop, R)> Pass
    for SinglePass<'_, S, P, R, C>
{
    fn sizes(&self, visit: &mut impl FnMut(usize, usize)) {
        visit(
            self.rest.iter().map(|(_, stretch)| stretch.len).sum::<usize>() - self.skipped,
            self.rest.len(),
        );
    }

    #[inline]
    fn upcoming(&self, visit: &mut impl FnMut(Seat, usize)) {
        if let Some((seat, stretch)) = self.rest.first() {
            visit(seat.after(self.skipped), stretch.len - self.skipped);
        }
    }

    #[inline]
    unsafe fn take(&mut self, seat: Seat, len: usize) {
        let next = self.rest.first().filter(|(first, _)| first.after(self.skipped) == seat);
        self.taken = next.map(|(_, stretch)| (*stretch, self.skipped));
        if let Some((_, stretch)) = next {
            self.skipped += len;
            if self.skipped == stretch.len {
                (self.rest, self.skipped) = (&self.rest[1..], 0);
            }
        }
    }

    #[inline(always)]
    unsafe fn call(&self, copy: RowLoop, first: usize, len: usize) {
        if let Some((stretch, skipped)) = self.taken {
            let rows = skipped + first..skipped + first + len;
            (self.body)(Block { view: self.view, stretch, rows, len }, copy, self.resources);
        }
    }
}

/// Some rows of a stretch of a fresh view, with the access to them. Its methods are those of a `Lender`.
pub struct Block<'a, S: Queryable, P> {
    view: &'a S::View,
    stretch: Stretch<P>,
    rows: Range<usize>,
    /// Apart, so that it stays a constant.
    len: usize,
}

impl<'a, S: Queryable, P: Pointers> Block<'a, S, P> {
    #[inline(always)]
    pub fn for_each_stretch(self, copy: RowLoop, body: impl FnOnce(RowLoop, P::Slices<'a, Handles<'a, S>>)) {
        let Self { view, stretch: Stretch { pointers, start, .. }, rows, len } = self;
        // SAFETY: the stretch has the rows, and no other block is live.
        unsafe {
            view.mark(start, P::TERMS, rows.clone(), P::WRITTEN);
            body(copy, pointers.at(rows.start).slices(len, Handles { view, start, first: rows.start, len }));
        }
    }

    #[inline(always)]
    pub fn for_each(self, tracked: u32, mut body: impl FnMut(Marker<'a>, P::Row<'a>)) {
        let Self { view, stretch: Stretch { pointers, start, .. }, rows, .. } = self;
        for offset in rows {
            // SAFETY: as above, and each row comes once.
            unsafe {
                let entity = if P::WANTS_ENTITY { view.entity(start, offset) } else { Entity::UNUSED };
                let spot = Spot::new::<P>(AnyView::new::<S>(view), start, offset, entity);
                spot.write(P::WRITTEN & !tracked);
                body(Marker::new::<P>(spot), pointers.at(offset).row(entity));
            }
        }
    }
}

macro_rules! impl_kernels {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit)]
        // SAFETY: it declares what all its parts do.
        unsafe impl<S: Store, $($type: Kernel<S>),*> Kernel<S> for ($($type,)*) {
            type Pass<'w> = ($($type::Pass<'w>,)*);

            fn declare(&self, access: &mut SystemAccess<S>) {
                let ($($value,)*) = self;
                $($value.declare(access);)*
            }

            fn bind(&mut self, binding: &mut Binding<'_, S>) {
                let ($($value,)*) = self;
                $($value.bind(binding);)*
            }

            unsafe fn begin<'w>(&'w mut self, context: &Context<'w, S>) -> Option<Self::Pass<'w>> {
                let ($($value,)*) = self;
                // SAFETY: passed on to the caller.
                unsafe { Some(($($value.begin(context)?,)*)) }
            }
        }

        #[allow(unused)]
        impl<$($type: Pass),*> Pass for ($($type,)*) {
            fn sizes(&self, visit: &mut impl FnMut(usize, usize)) {
                let ($($value,)*) = self;
                $($value.sizes(visit);)*
            }

            #[inline]
            fn upcoming(&self, visit: &mut impl FnMut(Seat, usize)) {
                let ($($value,)*) = self;
                $($value.upcoming(visit);)*
            }

            #[inline]
            unsafe fn take(&mut self, seat: Seat, len: usize) {
                let ($($value,)*) = self;
                // SAFETY: passed on to the caller.
                $(unsafe { $value.take(seat, len) };)*
            }

            #[inline(always)]
            unsafe fn call(&self, copy: RowLoop, first: usize, len: usize) {
                let ($($value,)*) = self;
                // SAFETY: passed on to the caller.
                $(unsafe { $value.call(copy, first, len) };)*
            }
        }
    };
}

for_tuples_to_15!(impl_kernels);

/// A kernel as the body of one system. A run that gives `None` has done nothing.
pub(crate) struct Fused<K>(pub(crate) K);

impl<S: Store, K: Kernel<S>> Body<S> for Fused<K> {
    fn declare(&self, access: &mut SystemAccess<S>) {
        access.takes_turns = true;
        self.0.declare(access);
    }

    fn bind(&mut self, binding: &mut Binding<'_, S>) {
        self.0.bind(binding);
    }

    fn visit(&mut self, _: &Visit<'_, S>) {}

    unsafe fn run<'w>(&'w mut self, context: &Context<'w, S>) -> Option<()> {
        // SAFETY: passed on to the caller. Each system that starts at the seat has `len` rows from there.
        unsafe {
            let mut pass = self.0.begin(context).filter(pays)?;
            while let Some((seat, len)) = next_run(&pass) {
                pass.take(seat, len);
                #[cfg(target_arch = "x86_64")]
                if context.row_loop.is_wide {
                    blocks_with_avx2(&pass, len);
                    continue;
                }
                blocks(&pass, RowLoop { is_wide: false }, len);
            }
        }
        Some(())
    }
}

/// Whether it is faster than the systems' own loops.
fn pays(pass: &impl Pass) -> bool {
    let (mut most_rows, mut most_stretches) = (0, 0);
    pass.sizes(&mut |rows, stretches| {
        (most_rows, most_stretches) = (rows.max(most_rows), stretches.max(most_stretches));
    });
    most_rows >= ROWS_PER_PASS + most_stretches * ROWS_PER_STRETCH
}

/// The lowest seat that is left, and how far from there the same systems go on.
fn next_run(pass: &impl Pass) -> Option<(Seat, usize)> {
    let mut lowest = None;
    pass.upcoming(&mut |seat, _| lowest = Some(lowest.map_or(seat, |lowest: Seat| lowest.min(seat))));
    let (lowest, mut shortest) = (lowest?, usize::MAX);
    pass.upcoming(&mut |seat, len| {
        if seat.table == lowest.table {
            shortest = shortest.min(if seat == lowest { len } else { seat.row - lowest.row });
        }
    });
    Some((lowest, shortest))
}

/// # Safety
///
/// The pass must have just taken `len` rows, and a wide copy needs AVX2.
#[inline(always)]
unsafe fn blocks(pass: &impl Pass, copy: RowLoop, len: usize) {
    // SAFETY: as the caller promises.
    unsafe {
        for block in 0..len / BLOCK {
            pass.call(copy, block * BLOCK, BLOCK);
        }
        if let odd @ 1.. = len % BLOCK {
            pass.call(copy, len - odd, odd);
        }
    }
}

/// The systems' wide loops can be inlined here.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn blocks_with_avx2(pass: &impl Pass, len: usize) {
    // SAFETY: passed on to the caller.
    unsafe { blocks(pass, RowLoop { is_wide: true }, len) };
}
