//! The loop of a backend that has no tables to lend: it scans for runs of rows, down to single ones.

use std::{marker::PhantomData, ops::ControlFlow};

use super::{
    param::{Context, Param},
    rows::{Column, RowLoop, Rows},
};
use crate::{
    Backend, Entity, Error,
    backend::{Library, Stores},
    query::{Access, Chunk, Columns, Cursor, Data, StoredIn, Term, View, terms_of},
};

/// A view that can also drive a system's loop. Its terms may then end in filters: `with`, or
/// `without` where one is `optional`.
///
/// # Safety
///
/// As [`View`], for the chunks that `scan` gives. `View::entity` must be safe to call from several threads.
pub unsafe trait Scan<B: Library, C: Columns>: View<B, C> {
    /// Visits the chunks from `cursor` on, each with the cursor after it. A chunk whose length is the
    /// constant 1 gets the function's body in line.
    ///
    /// # Safety
    ///
    /// See [`View::refresh`].
    unsafe fn scan(
        &self,
        cursor: Cursor,
        visit: impl FnMut(Chunk<C>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()>;

    /// [`View::next_chunk`], by way of `scan`.
    ///
    /// # Safety
    ///
    /// As `scan`.
    #[inline]
    unsafe fn scan_one(&self, cursor: &mut Cursor) -> Option<Chunk<C>> {
        let mut found = None;
        // SAFETY: passed on to the caller.
        _ = unsafe {
            self.scan(*cursor, |chunk, after| {
                (found, *cursor) = (Some(chunk), after);
                ControlFlow::Break(())
            })
        };
        found
    }
}

/// A query for `D` on the backend `B`, kept between runs.
pub struct ScanQuery<B: Backend, D: Data> {
    filters: Vec<Term>,
    register_filters: Vec<fn(&mut B::NativeWorld)>,
    view: Option<B::View<D::Columns>>,
}

impl<B: Backend, D: Data> ScanQuery<B, D> {
    /// A query that has met no world yet.
    #[allow(clippy::new_without_default, reason = "generated code cannot count on `Default` being in scope")]
    pub fn new() -> Self {
        Self { filters: Vec::new(), register_filters: Vec::new(), view: None }
    }

    /// Only entities that have `T`.
    pub fn with<T: 'static>(self) -> Self
    where
        B: Stores<T>,
    {
        self.filter::<T>(false)
    }

    /// Only entities that lack `T`.
    pub fn without<T: 'static>(self) -> Self
    where
        B: Stores<T>,
    {
        self.filter::<T>(true)
    }

    fn filter<T: 'static>(mut self, excluded: bool) -> Self
    where
        B: Stores<T>,
    {
        self.filters.push(Term { optional: excluded, ..Term::component::<T>(Access::Filter) });
        self.register_filters.push(B::register_native);
        self
    }
}

// SAFETY: the item reaches the columns of `D` and nothing else.
unsafe impl<B: Backend, D: Data<Columns: StoredIn<B>> + 'static> Param<B> for ScanQuery<B, D> {
    type Item<'w> = Scanner<'w, B, D::Columns>;

    fn terms(&self, terms: &mut Vec<Term>) {
        D::Columns::visit(terms);
        terms.extend(&self.filters);
    }

    fn bind(&mut self, world: &mut B::NativeWorld) -> Result<(), Error> {
        D::Columns::register(world);
        self.register_filters.iter().for_each(|register| register(world));
        let terms = [terms_of::<D::Columns>(), self.filters.clone()].concat();
        self.view = Some(View::new(B::exclusive(world), &terms)?);
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, B>) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `bind` made the view for this world, and the item keeps it from moving.
        unsafe {
            let view = self.view.as_mut().unwrap_unchecked();
            view.refresh(context.cell);
            Ok(Scanner(view))
        }
    }
}

pub struct Scanner<'w, B: Backend, C: Columns>(&'w B::View<C>);

impl<'w, B: Backend<View<C>: Scan<B, C>>, C: Columns> Scanner<'w, B, C> {
    /// Calls `body` with the columns of each run of rows.
    #[inline(always)]
    pub fn for_each_run(
        self,
        rows: RowLoop,
        mut body: impl FnMut(RunLoop, C::Slices<'w, Handles<'w, B, C>>),
    ) {
        let view = self.0;
        // SAFETY: the view is refreshed, each match comes once, and `fetch` was promised the access.
        _ = unsafe {
            view.scan(
                Cursor::default(),
                #[inline(always)]
                |Chunk { columns, entities, len }, _| {
                    let handles = Handles { view, entities, first: 0, len, _backend: PhantomData };
                    body(RunLoop { rows, is_single: len == 1 }, columns.slices(len, handles));
                    ControlFlow::Continue(())
                },
            )
        };
    }
}

/// [`RowLoop`], without its call for a single row.
#[derive(Clone, Copy)]
pub struct RunLoop {
    rows: RowLoop,
    is_single: bool,
}

impl RunLoop {
    #[inline(always)]
    pub fn for_each<C: Rows>(self, columns: C, mut body: impl FnMut(C::Item)) {
        // SAFETY: the run has a row.
        if self.is_single { body(unsafe { columns.first() }) } else { self.rows.for_each(columns, body) }
    }

    #[inline(always)]
    pub fn par_for_each<C: Rows + Send>(self, columns: C, body: impl Fn(C::Item) + Copy + Send) {
        // SAFETY: the run has a row.
        if self.is_single { body(unsafe { columns.first() }) } else { self.rows.par_for_each(columns, body) }
    }
}

/// The entities of a run.
pub struct Handles<'w, B: Backend, C: Columns> {
    view: &'w B::View<C>,
    entities: *const (),
    first: usize,
    len: usize,
    _backend: PhantomData<B>,
}

impl<B: Backend, C: Columns> Clone for Handles<'_, B, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend, C: Columns> Copy for Handles<'_, B, C> {}

// SAFETY: it calls only `View::entity`, as `Scan` allows.
unsafe impl<B: Backend<View<C>: Scan<B, C>>, C: Columns> Send for Handles<'_, B, C> {}

impl<B: Backend, C: Columns> Column for Handles<'_, B, C> {
    type Item = Entity;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.len
    }

    fn split(self, row: usize) -> (Self, Self) {
        (Self { len: row, ..self }, Self { first: self.first + row, len: self.len - row, ..self })
    }

    #[inline(always)]
    unsafe fn row(&mut self, row: usize) -> Entity {
        // SAFETY: the view is refreshed, and the caller promises the row.
        unsafe { self.view.entity(self.entities, self.first + row) }
    }
}
