//! A `parallel` loop: whether a table's rows are worth several threads, and how they are divided.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::Instant,
};

use super::{
    param::{Context, Param, Phase},
    rows::{Columns, RowLoop},
    threads::{self, WORTH_SHARING},
};
use crate::{
    backend::Store,
    query::Queryable,
    world::{Branch, Commands},
};

/// More pieces than threads, so that one slow piece does not leave the others idle.
const PIECES_PER_THREAD: usize = 16;
/// One row in so many is timed on the calling thread, to foretell the cost of the rest.
const SAMPLE: usize = 64;
/// A sample that says "too short" stands for so many tables.
const TABLES_PER_SAMPLE: u32 = 64;

/// What a `parallel` system knows of the cost of its rows.
pub struct Splitter {
    is_barred: bool,
    /// The most that may share this run's loop.
    threads: usize,
    /// Fewer rows than this are not worth sharing, for as long as `trust` lasts.
    fewest_rows: usize,
    trust: u32,
}

/// The parameter of a `parallel` loop.
pub fn splitter() -> Splitter {
    Splitter { is_barred: true, threads: 1, fewest_rows: 0, trust: 0 }
}

// SAFETY: the item reaches nothing in the context.
unsafe impl<S: Store> Param<S> for Splitter {
    type Item<'w> = &'w mut Splitter;

    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        let Phase::Bind(binding) = phase else { return };
        let access = binding.access;
        let may_reserve = !S::VISITS_BY_ID && (S::SUITS_THREADS || access.selections.len() == 1);
        // What another thread has done to the rows after a failing one could not be undone.
        let leaves_traces =
            access.commands > 0 || access.written().next().is_some() || !access.watched.is_empty();
        self.is_barred =
            access.publishes || access.commands > 0 && !may_reserve || access.can_fail && leaves_traces;
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<&'w mut Splitter> {
        self.threads = if self.is_barred || context.is_ordered() { 1 } else { context.threads };
        Some(self)
    }
}

/// What the function writes beside its row. Each piece of a loop has one of its own, and they are joined in order.
pub trait Divisible {
    type Part: Send;

    fn part(&self) -> Self::Part;

    /// # Safety
    ///
    /// The whole must rest meanwhile, and its system's splitter must not be barred. `visit` must keep nothing.
    unsafe fn lend(part: &mut Self::Part, visit: impl FnOnce(&mut Self));

    /// # Safety
    ///
    /// It must be a part of this one.
    unsafe fn join(&mut self, part: Self::Part);

    /// Whether later rows are to be left alone.
    fn has_failed(&self) -> bool {
        false
    }
}

impl Divisible for () {
    type Part = ();

    fn part(&self) {}
    unsafe fn join(&mut self, (): ()) {}

    #[inline(always)]
    unsafe fn lend(part: &mut (), visit: impl FnOnce(&mut ())) {
        visit(part);
    }
}

impl<'w> Divisible for Commands<'w> {
    type Part = Branch<'w>;

    fn part(&self) -> Branch<'w> {
        self.branch()
    }

    #[inline(always)]
    unsafe fn lend(part: &mut Branch<'w>, visit: impl FnOnce(&mut Self)) {
        // SAFETY: passed on to the caller.
        visit(&mut unsafe { part.commands() });
    }

    unsafe fn join(&mut self, part: Branch<'w>) {
        // SAFETY: passed on to the caller.
        unsafe { self.append(part) };
    }
}

impl<S: Queryable> RowLoop<S> {
    /// As [`for_each`](Self::for_each), on several threads if that pays. `body` is lent an outcome and commands.
    #[inline(always)]
    pub fn par_for_each<C: Columns + Send, O: Divisible, K: Divisible>(
        self,
        columns: C,
        (splitter, outcome, commands): (&mut Splitter, &mut O, &mut K),
        body: impl Fn(&mut O, &mut K, C::Item) + Copy + Sync,
    ) {
        let run = move |columns: C, outcome: &mut O, commands: &mut K| {
            self.for_each(
                columns,
                #[inline(always)]
                move |row| body(outcome, commands, row),
            );
        };
        if cfg!(feature = "parallel") && splitter.might_share(columns.rows()) {
            splitter.share(columns, outcome, commands, &run);
        } else {
            run(columns, outcome, commands);
        }
    }
}

impl Splitter {
    #[inline(always)]
    fn might_share(&mut self, rows: usize) -> bool {
        if rows <= 2 || self.threads <= 1 {
            return false;
        }
        let is_known_short = rows < self.fewest_rows && self.trust > 0;
        self.trust -= u32::from(is_known_short);
        !is_known_short
    }

    /// The number of pieces for the `rest` of the rows, given when the `sample` of them began.
    fn pieces(&mut self, began: Instant, sample: usize, rest: usize) -> usize {
        let rows_worth_sharing = WORTH_SHARING.div_duration_f64(began.elapsed()) * sample as f64;
        (self.fewest_rows, self.trust) = (rows_worth_sharing as usize, TABLES_PER_SAMPLE);
        // Counting them starts rayon's threads.
        let threads = if rest >= self.fewest_rows { threads::count(self.threads) } else { 1 };
        if threads > 1 { rest.min(threads * PIECES_PER_THREAD) } else { 1 }
    }

    #[inline(never)]
    fn share<C: Columns + Send, O: Divisible, K: Divisible>(
        &mut self,
        columns: C,
        outcome: &mut O,
        commands: &mut K,
        run: &(dyn Fn(C, &mut O, &mut K) + Sync),
    ) {
        let (sampled, began) = (columns.rows().div_ceil(SAMPLE), Instant::now());
        let (sample, rest) = columns.split(sampled);
        run(sample, outcome, commands);
        let count = self.pieces(began, sampled, rest.rows());
        if count == 1 || outcome.has_failed() {
            return run(rest, outcome, commands);
        }

        let pieces: Vec<_> = divide(rest, count)
            .map(|rows| Mutex::new((Some(rows), outcome.part(), commands.part())))
            .collect();
        let first_failed = AtomicUsize::new(count);
        let work = |number: usize| {
            let (rows, outcome, commands) = &mut *pieces[number].lock().expect("a piece is locked once");
            let Some(rows) = rows.take().filter(|_| number < first_failed.load(Ordering::Relaxed)) else {
                return;
            };
            // SAFETY: the system is not barred, and the whole outcome and commands rest until they are joined. `run` is
            // `Fn` and `Sync`, so it has nowhere to keep a part.
            unsafe {
                O::lend(outcome, |outcome| {
                    K::lend(commands, |commands| run(rows, outcome, commands));
                    if outcome.has_failed() {
                        first_failed.fetch_min(number, Ordering::Relaxed);
                    }
                });
            }
        };
        // The commands are joined after a panic too, so that the handles which they reserved are released.
        let ended = panic::catch_unwind(AssertUnwindSafe(|| threads::spread(count, self.threads, &work)));
        for piece in pieces {
            let (_, its_outcome, its_commands) = piece.into_inner().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: they were made from these.
            unsafe {
                outcome.join(its_outcome);
                commands.join(its_commands);
            }
        }
        ended.unwrap_or_else(|payload| panic::resume_unwind(payload));
    }
}

/// So many pieces of nearly one length, in order.
fn divide<C: Columns>(columns: C, count: usize) -> impl Iterator<Item = C> {
    let mut rest = Some(columns);
    (1..=count).rev().filter_map(move |left| {
        let rows = rest.as_ref()?.rows() / left;
        let (piece, after) = rest.take()?.split(rows);
        rest = Some(after);
        Some(piece)
    })
}
