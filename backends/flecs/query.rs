//! A cached flecs query, and its results as tables.
//!
//! The query belongs to the world, so a schedule and a world can be dropped in either order. It is
//! named after its terms, so systems and schedules that come later find it instead of adding more.

use std::{
    ffi::{CStr, CString},
    fmt::Write,
    iter,
    ptr::NonNull,
};

use flecs_ecs::{core::ecs_pair, sys};

use super::{Flecs, world::Raw};
use crate::{
    Entity, Error,
    backend::unsupported,
    query::{Access, MAX_TERMS, Table, Term},
};

const PARENT_OF_QUERIES: &CStr = c"polyecs_queries";

#[derive(Clone, Copy)]
pub(super) struct Compiled {
    query: NonNull<sys::ecs_query_t>,
    /// The field of each term, or `None` for an optional type that the world has never met.
    fields: [Option<i8>; MAX_TERMS],
    /// Whether some result is a native singleton, which is a component of its own type's entity.
    /// Only native code makes one, so this holds for an epoch.
    meets_singletons: bool,
}

// SAFETY: the query is used only together with its world.
unsafe impl Send for Compiled {}

impl Compiled {
    /// `None` if the world has never met a required type, so that nothing can match.
    ///
    /// Terms with data come first. A filter that is `optional` stands for `without`.
    pub(super) fn new(world: Raw<'_>, terms: &[Term]) -> Result<Option<Self>, Error> {
        let mut fields = [None; MAX_TERMS];
        let mut desc = sys::ecs_query_desc_t {
            cache_kind: sys::ecs_query_cache_kind_t_EcsQueryCacheAuto,
            ..Default::default()
        };
        let mut name = String::new();
        let mut len = 0;
        for (number, term) in terms.iter().enumerate() {
            let id = match world.id_of_type(term.id) {
                Some(id) => id,
                None if term.optional => continue,
                None => return Ok(None),
            };
            if term.access != Access::Filter {
                if world.is_sparse(id) {
                    return Err(unsupported::<Flecs>(
                        term.name,
                        "it is stored sparsely, and polyecs reads columns",
                    ));
                }
                fields[number] = Some(len as i8);
            }
            desc.terms[len] = native_term(id, term);
            _ = write!(name, "c{id}_{}{} ", desc.terms[len].inout, desc.terms[len].oper);
            len += 1;
        }
        let query = world.find_or_make_query(&CString::new(name).expect("no NUL"), desc);
        let refused = || unsupported::<Flecs>(terms[0].name, "flecs refused a query with it");
        let mut compiled = Self { query: query.ok_or_else(refused)?, fields, meets_singletons: false };
        // SAFETY: the query is this world's, and `advance` leaves the iterator on a table.
        compiled.meets_singletons = unsafe {
            let mut results = compiled.results(world);
            iter::from_fn(|| results.advance().then(|| results.is_on_singletons())).any(|found| found)
        };
        Ok(Some(compiled))
    }

    /// # Safety
    ///
    /// `world` must be the query's, in the epoch that it was compiled in.
    #[inline(always)]
    pub(super) unsafe fn results(&self, world: Raw<'_>) -> Results<'_> {
        Results {
            // SAFETY: as the caller promises.
            iter: unsafe { sys::ecs_query_iter(world.ptr, self.query.as_ptr()) },
            compiled: self,
            ended: false,
        }
    }
}

fn native_term(id: u64, term: &Term) -> sys::ecs_term_t {
    let (inout, oper) = match (term.access, term.optional) {
        (Access::Read, false) => (sys::ecs_inout_kind_t_EcsIn, sys::ecs_oper_kind_t_EcsAnd),
        (Access::Read, true) => (sys::ecs_inout_kind_t_EcsIn, sys::ecs_oper_kind_t_EcsOptional),
        (Access::Write, false) => (sys::ecs_inout_kind_t_EcsInOut, sys::ecs_oper_kind_t_EcsAnd),
        (Access::Write, true) => (sys::ecs_inout_kind_t_EcsInOut, sys::ecs_oper_kind_t_EcsOptional),
        (Access::Filter, false) => (sys::ecs_inout_kind_t_EcsInOutNone, sys::ecs_oper_kind_t_EcsAnd),
        (Access::Filter, true) => (sys::ecs_inout_kind_t_EcsInOutNone, sys::ecs_oper_kind_t_EcsNot),
    };
    let mut native = sys::ecs_term_t { id, inout: inout as i16, oper: oper as i16, ..Default::default() };
    // A value inherited from a prefab is shared, not a column.
    native.src.id = sys::EcsSelf as u64;
    native
}

impl Raw<'_> {
    fn is_sparse(self, component: u64) -> bool {
        // SAFETY: the world and the component are alive, and flecs never changes these ids.
        unsafe {
            [sys::EcsSparse, sys::EcsDontFragment].iter().any(|id| sys::ecs_owns_id(self.ptr, component, *id))
        }
    }

    fn find_or_make_query(
        self,
        name: &CStr,
        mut desc: sys::ecs_query_desc_t,
    ) -> Option<NonNull<sys::ecs_query_t>> {
        // SAFETY: the world is alive, and flecs copies the names and the description. It moves no
        // user's row for this.
        unsafe {
            let mut parent = sys::ecs_lookup_child(self.ptr, 0, PARENT_OF_QUERIES.as_ptr());
            if parent == 0 {
                parent = sys::ecs_new_w_id(self.ptr, sys::EcsModule);
                sys::ecs_set_name(self.ptr, parent, PARENT_OF_QUERIES.as_ptr());
            }
            let known = sys::ecs_lookup_child(self.ptr, parent, name.as_ptr());
            if known != 0 {
                return NonNull::new(sys::ecs_query_get(self.ptr, known).cast_mut());
            }
            desc.entity = sys::ecs_new_w_id(self.ptr, ecs_pair(sys::EcsChildOf, parent));
            let query = NonNull::new(sys::ecs_query_init(self.ptr, &desc));
            match query {
                Some(_) => _ = sys::ecs_set_name(self.ptr, desc.entity, name.as_ptr()),
                None => sys::ecs_delete(self.ptr, desc.entity),
            }
            query
        }
    }
}

/// flecs's iterator, which is ended properly even if a system panics.
pub(super) struct Results<'q> {
    iter: sys::ecs_iter_t,
    compiled: &'q Compiled,
    ended: bool,
}

impl Results<'_> {
    /// Moves to the next run of users' rows.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        // SAFETY: the iterator has not ended, and stands on a table after `ecs_query_next`.
        unsafe {
            while !self.ended {
                self.ended = !sys::ecs_query_next(&mut self.iter);
                if !self.ended
                    && self.iter.count > 0
                    && !(self.compiled.meets_singletons && self.is_on_singletons())
                {
                    return true;
                }
            }
        }
        false
    }

    /// # Safety
    ///
    /// The iterator must stand on a table.
    unsafe fn is_on_singletons(&self) -> bool {
        // SAFETY: as the caller promises.
        unsafe { sys::ecs_table_has_id(self.iter.real_world, self.iter.table, sys::FLECS_IDEcsComponentID_) }
    }

    /// The table of the current rows, and the first of them.
    pub(super) fn start(&self) -> (*mut sys::ecs_table_t, usize) {
        (self.iter.table, self.iter.offset as usize)
    }

    #[inline]
    pub(super) fn entities(&self) -> *const [Entity] {
        std::ptr::slice_from_raw_parts(self.iter.entities.cast(), self.iter.count as usize)
    }
}

impl Table for Results<'_> {
    #[inline]
    unsafe fn column<T: Send + Sync + 'static>(&self, term: usize, _: Access) -> Option<NonNull<T>> {
        let field = self.compiled.fields[term].filter(|field| self.iter.set_fields & 1 << field != 0)?;
        if size_of::<T>() == 0 {
            return Some(NonNull::dangling());
        }
        // SAFETY: the iterator stands on a table in which this field, of type `T`, is set.
        NonNull::new(unsafe { sys::ecs_field_w_size(&self.iter, size_of::<T>(), field) }.cast())
    }
}

impl Drop for Results<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.ended {
            // SAFETY: flecs has not ended the iterator itself.
            unsafe { sys::ecs_iter_fini(&mut self.iter) };
        }
    }
}
