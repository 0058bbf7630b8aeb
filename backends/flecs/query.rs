//! A cached flecs query, and its results as tables.
//!
//! The query belongs to the world, so a schedule and a world can be dropped in either order. It is
//! named after its terms, so systems and schedules that come later find it instead of adding more.

use std::{
    collections::BTreeSet,
    ffi::{CStr, CString},
    fmt::Write,
    ptr::{self, NonNull},
    sync::Arc,
};

use flecs_ecs::{core::ecs_pair, sys};

use super::{FlecsWorld, world::Raw};
use crate::{
    backend::{Access, Library, MAX_TERMS, Presence, RowSource, Selection, Term, WorldCheck},
    types::{Entity, Error},
};

const PARENT_OF_QUERIES: &CStr = c"polyecs_queries";

pub(super) struct Compiled {
    query: NonNull<sys::ecs_query_t>,
    /// The field of each data term, or `None` for an optional type that the world has never met.
    fields: [Option<i8>; MAX_TERMS],
    /// The field of each filter inside an `Or` whose type can be toggled off, which its table does not show.
    toggles: Vec<Option<i8>>,
    /// Whether it names a type that flecs's own entities may have. In a shared world, any type can be a singleton,
    /// which is a component of its own type's entity.
    may_meet_built_in: bool,
}

// SAFETY: the query is used only together with its world.
unsafe impl Send for Compiled {}

impl Compiled {
    /// flecs matches the data and the filters outside any `Or`. The result is `None` if the world has never
    /// met a required type, so that nothing can match.
    pub(super) fn new(store: &FlecsWorld, selection: &Selection<FlecsWorld>) -> Result<Option<Self>, Error> {
        let (world, mut terms, mut fields) = (store.raw(), Vec::new(), [None; MAX_TERMS]);
        let known = |term: &Term<FlecsWorld>| store.known_id(&term.ty.key);
        // flecs needs something to search by. A chain of alternatives is one field.
        if let Some(cover) = selection.cover() {
            let ids = BTreeSet::from_iter(
                cover.iter().filter_map(|number| known(&selection.alternatives[*number])),
            );
            terms.extend(ids.into_iter().map(|id| native_term(id, None, sys::ecs_oper_kind_t_EcsOr)));
            let Some(last) = terms.last_mut() else { return Ok(None) };
            last.oper = sys::ecs_oper_kind_t_EcsAnd as i16;
        }
        let shared_fields = terms.len().saturating_sub(1);
        for term in selection.data.iter().chain(&selection.filters) {
            let id = match known(term) {
                Some(id) => id,
                None if term.presence == Presence::Required => return Ok(None),
                None => continue,
            };
            if term.access.is_some() {
                if world.is_sparse(id) {
                    return Err(term.ty.unsupported("it is stored sparsely, and polyecs reads columns"));
                }
                fields[term.number] = Some((terms.len() - shared_fields) as i8);
            }
            let operator = match term.presence {
                Presence::Required => sys::ecs_oper_kind_t_EcsAnd,
                Presence::Optional => sys::ecs_oper_kind_t_EcsOptional,
                Presence::Excluded => sys::ecs_oper_kind_t_EcsNot,
            };
            terms.push(native_term(id, term.access, operator));
        }
        let mut toggled = |term| {
            let id = known(term).filter(|id| world.can_toggle(*id))?;
            terms.push(native_term(id, None, sys::ecs_oper_kind_t_EcsOptional));
            Some((terms.len() - 1 - shared_fields) as i8)
        };
        let toggles = selection.alternatives.iter().map(&mut toggled).collect();

        let refused = |reason| selection.terms().next().expect("there is a term").ty.unsupported(reason);
        let mut desc = sys::ecs_query_desc_t {
            cache_kind: sys::ecs_query_cache_kind_t_EcsQueryCacheAuto,
            ..Default::default()
        };
        let room =
            desc.terms.get_mut(..terms.len()).ok_or_else(|| refused("its query has more than 32 terms"))?;
        room.copy_from_slice(&terms);
        let mut name = String::new();
        terms.iter().for_each(|term| _ = write!(name, "c{}_{}{} ", term.first.id, term.inout, term.oper));
        let query = world.find_or_make_query(&CString::new(name).expect("no NUL"), desc);
        let query = query.ok_or_else(|| refused("flecs refused a query with it"))?;
        let is_ours = |term: &Term<FlecsWorld>| world.derived_id(term.ty.id).is_some();
        let requires_ours =
            selection.terms().any(|term| term.presence == Presence::Required && is_ours(term));
        Ok(Some(Self { query, fields, toggles, may_meet_built_in: !(world.is_private() && requires_ours) }))
    }

    /// A test of whether a world has this very query, under the name that spells its terms.
    fn presence(&self, store: &FlecsWorld) -> impl Fn(Raw<'_>) -> bool + Send + use<> {
        // SAFETY: the query has just been found in this world, under its name.
        let (entity, name) = unsafe {
            let entity = self.query.as_ref().entity;
            (entity, CStr::from_ptr(sys::ecs_get_name(store.raw().ptr, entity)).to_owned())
        };
        let address = self.query.addr().get();
        // SAFETY: the world is alive, and so is the entity when it is asked about.
        move |world| unsafe {
            sys::ecs_is_alive(world.ptr, entity)
                && sys::ecs_query_get(world.ptr, entity).addr() == address
                && NonNull::new(sys::ecs_get_name(world.ptr, entity).cast_mut())
                    .is_some_and(|now| CStr::from_ptr(now.as_ptr()) == &*name)
        }
    }

    /// # Safety
    ///
    /// `world` must be the query's, in the epoch that it was compiled in or as a [`world_check`] finds it.
    #[inline(always)]
    pub(super) unsafe fn results<'w>(&'w self, world: Raw<'w>) -> Results<'w> {
        Results {
            // SAFETY: as the caller promises.
            iter: unsafe { sys::ecs_query_iter(world.ptr, self.query.as_ptr()) },
            world,
            compiled: self,
            ended: false,
        }
    }
}

/// It is true of a world in which each type has the id that it has now, and each query is still there.
pub(super) fn world_check(
    store: &FlecsWorld,
    selections: &[Arc<Selection<FlecsWorld>>],
) -> Option<WorldCheck<FlecsWorld>> {
    let compile = |selection: &Arc<_>| Some(Compiled::new(store, selection).ok()??.presence(store));
    let queries = selections.iter().map(compile).collect::<Option<Vec<_>>>()?;
    let identify = |term: &Term<FlecsWorld>| {
        let id = store.known_id(&term.ty.key)?;
        let is_in_or = term.access.is_none() && term.presence == Presence::Optional;
        Some((term.ty.key, id, is_in_or && !store.raw().can_toggle(id)))
    };
    let types = selections
        .iter()
        .flat_map(|selection| selection.terms())
        .map(identify)
        .collect::<Option<Vec<_>>>()?;
    Some(Box::new(move |store| {
        // flecs lets nobody change the traits of a type that a query names, but one inside an `Or` may be in none.
        let is_as_it_was = |(key, id, can_change): &(_, u64, bool)| {
            store.known_id(key) == Some(*id)
                && !(*can_change && (store.raw().is_sparse(*id) || store.raw().can_toggle(*id)))
        };
        types.iter().all(is_as_it_was) && queries.iter().all(|is_in| is_in(store.raw()))
    }))
}

fn native_term(id: u64, access: Option<Access>, oper: sys::ecs_oper_kind_t) -> sys::ecs_term_t {
    let inout = match access {
        Some(Access::Read) => sys::ecs_inout_kind_t_EcsIn,
        Some(Access::Write) => sys::ecs_inout_kind_t_EcsInOut,
        None => sys::ecs_inout_kind_t_EcsInOutNone,
    };
    let mut native = sys::ecs_term_t { inout: inout as i16, oper: oper as i16, ..Default::default() };
    // Only the entity's own value is in a column: not that of its prefab, nor a singleton.
    native.src.id = sys::EcsSelf as u64;
    // Only this very type: by default, a term also matches each component that `IsA` it.
    native.first.id = id | sys::EcsSelf as u64 | sys::EcsIsEntity;
    native
}

impl Raw<'_> {
    pub(super) fn is_sparse(self, component: u64) -> bool {
        // SAFETY: the world and the component are alive, and flecs never changes these ids.
        unsafe {
            [sys::EcsSparse, sys::EcsDontFragment].iter().any(|id| sys::ecs_owns_id(self.ptr, component, *id))
        }
    }

    fn can_toggle(self, component: u64) -> bool {
        // SAFETY: the world and the component are alive, and flecs never changes this id.
        unsafe { sys::ecs_has_id(self.ptr, component, sys::EcsCanToggle) }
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
    world: Raw<'q>,
    compiled: &'q Compiled,
    ended: bool,
}

impl Results<'_> {
    /// Moves to the next stretch of users' rows.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        while !self.ended {
            // SAFETY: the iterator has not ended.
            self.ended = !unsafe { sys::ecs_query_next(&mut self.iter) };
            if !self.ended
                && self.iter.count > 0
                && !(self.compiled.may_meet_built_in && self.is_on_built_in())
            {
                return true;
            }
        }
        false
    }

    // The rest is for an iterator that `advance` has just left on a table.

    #[inline(never)]
    fn is_on_built_in(&self) -> bool {
        // SAFETY: the table has a first row.
        self.world.is_built_in_table(self.iter.table, unsafe { *self.iter.entities })
    }

    /// The table of the current rows, and the first of them.
    pub(super) fn start(&self) -> (*mut sys::ecs_table_t, usize) {
        (self.iter.table, self.iter.offset as usize)
    }

    #[inline]
    pub(super) fn entities(&self) -> *const [Entity] {
        ptr::slice_from_raw_parts(self.iter.entities.cast(), self.iter.count as usize)
    }

    /// The numbers of the filters inside an `Or` whose component is toggled off in the current rows, or is not there.
    pub(super) fn toggled_off(&self) -> Vec<usize> {
        let is_off = |field: &Option<i8>| field.is_some_and(|field| self.iter.set_fields & 1 << field == 0);
        self.compiled
            .toggles
            .iter()
            .enumerate()
            .filter(|(_, field)| is_off(field))
            .map(|(number, _)| number)
            .collect()
    }

    /// The first value of the data term with this number, whose type has this size.
    #[inline]
    pub(super) fn column(&self, term: usize, size: usize) -> Option<NonNull<u8>> {
        let field = self.compiled.fields[term].filter(|field| self.iter.set_fields & 1 << field != 0)?;
        if size == 0 {
            // A tag has no column, and this address suits any alignment that flecs honours.
            return NonNull::new(ptr::without_provenance_mut(FlecsWorld::MAX_ALIGN));
        }
        // SAFETY: the iterator stands on a table in which this field is set.
        NonNull::new(unsafe { sys::ecs_field_w_size(&self.iter, size, field) }.cast())
    }
}

impl RowSource for Results<'_> {
    #[inline]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        self.column(term, size_of::<T>()).map(NonNull::cast)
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
