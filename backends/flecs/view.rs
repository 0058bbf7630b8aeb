//! `Query` on flecs. The cached query is iterated once per run, and its results are kept, so users
//! never hold a flecs iterator, which must not be leaked.

use std::ptr;

use flecs_ecs::sys;

use super::{Flecs, query::Compiled, world::Raw};
use crate::{
    Entity, Error,
    query::{Chunk, Columns, Cursor, Term, View},
};

pub struct FlecsView<C> {
    compiled: Option<Compiled>,
    // These three borrow the world, and dangle between runs.
    chunks: Vec<Chunk<C>>,
    /// Each chunk's table and first row, sorted, with its place in `chunks`.
    starts: Vec<((*mut sys::ecs_table_t, usize), usize)>,
    world: *mut sys::ecs_world_t,
}

// SAFETY: the pointers are read only after a `refresh`, on the thread that then has the world.
unsafe impl<C> Send for FlecsView<C> {}

// SAFETY: a query without wildcards yields each row once, and `refresh` takes every pointer anew.
unsafe impl<C: Columns> View<Flecs, C> for FlecsView<C> {
    fn new(world: Raw<'_>, terms: &[Term]) -> Result<Self, Error> {
        let compiled = Compiled::new(world, terms)?;
        Ok(Self { compiled, chunks: Vec::new(), starts: Vec::new(), world: ptr::null_mut() })
    }

    unsafe fn refresh(&mut self, world: Raw<'_>) {
        self.world = world.ptr;
        self.chunks.clear();
        self.starts.clear();
        let Some(compiled) = &self.compiled else { return };
        // SAFETY: the caller promises the world of `new`, and each result matches.
        unsafe {
            let mut results = compiled.results(world);
            while results.advance() {
                let entities = results.entities();
                self.starts.push((results.start(), self.chunks.len()));
                self.chunks.push(Chunk {
                    columns: C::fetch(&results, 0),
                    entities: entities.cast(),
                    len: entities.len(),
                });
            }
        }
        self.starts.sort_unstable();
    }

    #[inline]
    unsafe fn locate(&self, entity: Entity, _: bool) -> Option<C> {
        // SAFETY: the view is refreshed.
        let record = unsafe { Raw::new(self.world) }.record(entity)?;
        let row = (record.row & sys::ECS_ROW_MASK) as usize;
        let after = self.starts.partition_point(|(start, _)| *start <= (record.table, row));
        let ((table, first), place) = *self.starts[..after].last()?;
        let chunk = &self.chunks[place];
        // SAFETY: the row is in the chunk.
        (table == record.table && row - first < chunk.len).then(|| unsafe { chunk.columns.at(row - first) })
    }

    #[inline]
    unsafe fn next_chunk(&self, cursor: &mut Cursor, _: bool) -> Option<Chunk<C>> {
        let chunk = self.chunks.get(cursor.table)?;
        cursor.table += 1;
        Some(*chunk)
    }
}
