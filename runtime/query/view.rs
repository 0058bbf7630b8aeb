use super::{Columns, Term};
use crate::{Entity, Error, backend::Library};

/// A backend's access to the entities that match the columns `C`.
///
/// # Safety
///
/// After `refresh`, each match must be in exactly one chunk, and all pointers given out be valid
/// for as long as the cell was.
pub unsafe trait View<B: Library, C: Columns>: Sized + Send + 'static {
    /// `terms` describes `C`.
    fn new(cell: B::Cell<'_>, terms: &[Term]) -> Result<Self, Error>;

    /// Catches up with changes to the world.
    ///
    /// # Safety
    ///
    /// The world must have the identity that it had in `new`. The other methods may be called until
    /// the cell's lifetime ends or the view moves.
    unsafe fn refresh(&mut self, cell: B::Cell<'_>);

    /// The entity's row. `writing` says whether mutable columns will be written through.
    ///
    /// # Safety
    ///
    /// See `refresh`.
    unsafe fn locate(&self, entity: Entity, writing: bool) -> Option<C>;

    /// The chunk at `cursor`, which moves on.
    ///
    /// # Safety
    ///
    /// See `refresh`.
    unsafe fn next_chunk(&self, cursor: &mut Cursor, writing: bool) -> Option<Chunk<C>>;

    /// Reads [`Chunk::entities`].
    ///
    /// # Safety
    ///
    /// See `refresh`. `row` must be in the chunk.
    #[inline(always)]
    unsafe fn entity(&self, entities: *const (), row: usize) -> Entity {
        // SAFETY: a backend that keeps this default stores whole handles.
        unsafe { entities.cast::<Entity>().add(row).read() }
    }
}

/// Rows that lie next to each other in every column. It may be a single row.
#[derive(Clone, Copy)]
pub struct Chunk<C> {
    pub columns: C,
    pub entities: *const (),
    pub len: usize,
}

/// How far an iteration has come. The meaning is the backend's.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub table: usize,
    pub row: usize,
}
