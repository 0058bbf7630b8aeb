//! What an `AnyWorld` has behind its tag: a world, and the queries that are kept for it.

use std::{
    any::TypeId,
    cell::{Cell, RefCell, UnsafeCell},
    mem,
    sync::Arc,
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::row::Row;
use crate::{
    backend::{ComponentType, Given, Library, Selection, Storages, Store, known_types},
    query::{Owner, Queryable, Selected},
    types::{Entity, Error, unwind::abort_on_panic, wrapped_name},
    world::{Backend, Editor, World, or_panic},
};

/// Evaluates an expression with the `Typed` of an `AnyWorld`, and with `$B` as its backend.
macro_rules! with_typed {
    (&mut $any:expr, $typed:ident: $B:ident => $body:expr) => {
        dispatch!($any.backend, type $B => {
            // SAFETY: the box holds the `Typed` of its tag.
            let $typed = unsafe { &mut *(&raw mut *$any.typed).cast::<$crate::any::typed::Typed<$B>>() };
            $body
        })
    };
    (&$any:expr, $typed:ident: $B:ident => $body:expr) => {
        dispatch!($any.backend, type $B => {
            // SAFETY: the box holds the `Typed` of its tag.
            let $typed = unsafe { &*(&raw const *$any.typed).cast::<$crate::any::typed::Typed<$B>>() };
            $body
        })
    };
}

type CellOf<'w, B> = <<B as Backend>::__Store as Library>::Cell<'w>;

pub(super) struct Typed<B: Backend> {
    queries: Vec<Kept<B::__Store>>,
    /// The place there of each type of query.
    places: FxHashMap<TypeId, usize>,
    /// The types other than `Foreign` ones that have been met. The first meeting can move a foreign type's storage.
    natives: FxHashSet<TypeId>,
    /// It is written only through `&mut self`, or through the cell of a loan.
    world: UnsafeCell<World<B>>,
    /// Counts the exclusive borrows of the world, each of which ends what has been opened.
    version: u64,
    /// That of the last exclusive loan.
    cell: Option<CellOf<'static, B>>,
    reserved: RefCell<FxHashSet<Entity>>,
    /// Room for the values of a row. It is empty between calls.
    given: Vec<Given<'static, B::__Store>>,
}

// SAFETY: the world and the owners are `Send`. The cell is followed only during a loan, which is not.
unsafe impl<B: Backend> Send for Typed<B> {}

struct Kept<S: Queryable> {
    selection: Arc<Selection<S>>,
    /// It is written only when it has not been opened in this version, so nothing borrows it then.
    owner: Box<UnsafeCell<Owner<S>>>,
    /// The identity of the world, and the revision of its journal.
    bound_to: Cell<Option<(S::Identity, u64)>>,
    opened_in: Cell<u64>,
}

impl<B: Backend> Typed<B> {
    pub(super) fn new(mut world: World<B>) -> Self {
        world.keep_up();
        Self {
            queries: Vec::new(),
            places: FxHashMap::default(),
            natives: FxHashSet::default(),
            world: UnsafeCell::new(world),
            version: 1,
            cell: None,
            reserved: RefCell::default(),
            given: Vec::new(),
        }
    }

    pub(super) fn into_world(self) -> World<B> {
        let mut world = self.world.into_inner();
        let mut unused = Vec::from_iter(self.reserved.into_inner());
        unused.sort_unstable();
        // SAFETY: each has been reserved in this world, and not used.
        world.edit(|world| unused.into_iter().for_each(|entity| unsafe { world.release(entity) }));
        world
    }

    #[inline(always)]
    pub(super) fn world(&self) -> &World<B> {
        // SAFETY: a loan writes values alone, and none of them lies in the `World` itself.
        unsafe { &*self.world.get() }
    }

    #[inline(always)]
    pub(super) fn world_mut(&mut self) -> &mut World<B> {
        self.version += 1;
        self.world.get_mut()
    }

    /// The world, for an edit of an entity that is not merely reserved. Some libraries take those as alive.
    #[inline(always)]
    pub(super) fn world_for(&mut self, entity: Entity) -> Result<&mut World<B>, Error> {
        if self.reserved.get_mut().contains(&entity) {
            Err(Error::NoSuchEntity(entity))
        } else {
            Ok(self.world_mut())
        }
    }

    #[inline]
    pub(super) fn is_reserved(&self, entity: Entity) -> bool {
        self.reserved.borrow().contains(&entity)
    }

    pub(super) fn has_reserved(&self) -> bool {
        !self.reserved.borrow().is_empty()
    }

    #[inline]
    pub(super) fn reserve(&self) -> Entity {
        // SAFETY: the world is not `Sync`. The list sees to it that the handle is used once.
        let entity = unsafe { B::__Store::reserve(self.world().store.shared()) };
        self.reserved.borrow_mut().insert(entity);
        entity
    }

    /// Without a handle, it takes a new one. After an error, the handle is dead.
    pub(super) fn spawn(&mut self, reserved: Option<Entity>, row: &mut Row) -> Result<Entity, Error> {
        if let Some(entity) = reserved.filter(|entity| !self.reserved.get_mut().remove(entity)) {
            row.clear();
            return Err(Error::NoSuchEntity(entity));
        }
        // SAFETY: the handle is reserved in this world, and is used once.
        self.with_given(row, |world, given| unsafe {
            let entity = reserved.unwrap_or_else(|| B::__Store::reserve(world.store.exclusive()));
            world.spawn_given(entity, given).map(|()| entity).inspect_err(|_| world.release(entity))
        })
    }

    pub(super) fn insert(&mut self, entity: Entity, row: &mut Row) -> Result<(), Error> {
        self.world_for(entity).inspect_err(|_| row.clear())?;
        self.with_given(row, |world, given| world.insert_given(entity, given))
    }

    /// Drops the values that `edit` leaves in the list.
    #[inline]
    fn with_given<T>(
        &mut self,
        row: &mut Row,
        edit: impl FnOnce(&mut Editor<'_, B::__Store>, &mut Vec<Given<'static, B::__Store>>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut given = mem::take(&mut self.given);
        // SAFETY: the list is emptied below, or dropped by a panic.
        unsafe { row.give(&mut given) };
        let mut outcome = Ok(());
        for description in given.iter().map(Given::description).filter(|it| !it.ty.is_foreign()) {
            self.meet(&description.ty);
            if description.ty.requires {
                self.unbind();
                outcome = outcome.and(description.check_requirements());
            }
        }
        let outcome =
            outcome.and_then(|()| abort_on_panic(|| edit(&mut self.world_mut().editor(), &mut given)));
        given.clear();
        self.given = given;
        outcome
    }

    #[inline]
    fn meet(&mut self, ty: &ComponentType<B::__Store>) {
        if B::__Store::WRAPS_FOREIGN && !ty.is_foreign() && self.natives.insert(ty.id) {
            self.unbind();
        }
    }

    /// For whenever a foreign type may have got another storage.
    pub(super) fn unbind(&mut self) {
        if B::__Store::WRAPS_FOREIGN {
            self.queries.iter().for_each(|query| query.bound_to.set(None));
        }
    }

    /// Gives the place of the query with this key, which is made if need be. It must not alias itself.
    pub(super) fn keep(
        &mut self,
        key: Option<TypeId>,
        selection: Arc<Selection<B::__Store>>,
    ) -> Result<usize, Error> {
        if let Some(place) = key.and_then(|key| self.places.get(&key)) {
            return Ok(*place);
        }
        for ty in selection.terms().map(|term| &term.ty) {
            if wrapped_name((ty.name)()).is_some() {
                return Err(ty.unsupported(
                    "it could share its storage with the type inside; take one `Foreign` away",
                ));
            }
            ty.check_alignment()?;
            known_types::meet(ty);
            self.meet(ty);
        }
        let world = self.world_mut();
        let storages = Storages::of(&world.store, selection.terms().map(|term| &term.ty))?;
        selection.terms().for_each(|term| world.store.register(&storages.storage(&term.ty)));
        let owner =
            Box::new(UnsafeCell::new(Owner::of(selection.clone(), &world.store, world.tally.journal())?));
        let bound_to = Cell::new(Some(binding(world)));
        self.queries.push(Kept { selection, owner, bound_to, opened_in: Cell::new(0) });
        self.places.extend(key.map(|key| (key, self.queries.len() - 1)));
        Ok(self.queries.len() - 1)
    }

    pub(super) fn selection(&self, place: usize) -> &Selection<B::__Store> {
        &self.queries[place].selection
    }

    #[inline]
    pub(super) fn begin_loan(&mut self) {
        let cell = self.world_mut().store.exclusive();
        // SAFETY: only a lifetime differs, and `cell` gives it out for no longer than the loan.
        self.cell = Some(unsafe { mem::transmute_copy::<CellOf<'_, B>, CellOf<'static, B>>(&cell) });
    }

    /// # Safety
    ///
    /// With `is_exclusive`, the last call that took `&mut self` must be `begin_loan`.
    #[inline(always)]
    pub(super) unsafe fn cell(&self, is_exclusive: bool) -> CellOf<'_, B> {
        match self.cell.filter(|_| is_exclusive) {
            Some(cell) => B::__Store::shorten(cell),
            None => self.world().store.shared(),
        }
    }

    /// The entities of a kept query, until the world is next borrowed exclusively.
    ///
    /// # Safety
    ///
    /// As `cell`. Without `is_exclusive`, the query must only read.
    pub(super) unsafe fn open(&self, place: usize, is_exclusive: bool) -> &Selected<'_, B::__Store> {
        let (query, world) = (&self.queries[place], self.world());
        // SAFETY: nothing borrows an owner that is not open in this version. It is bound to this world, which nothing
        // edits before the next version, and the caller promises the cell.
        unsafe {
            if query.opened_in.get() != self.version {
                let owner = &mut *query.owner.get();
                if query.bound_to.get() != Some(binding(world)) {
                    *owner =
                        or_panic(Owner::of(query.selection.clone(), &world.store, world.tally.journal()));
                    query.bound_to.set(Some(binding(world)));
                }
                owner.select(self.cell(is_exclusive), world.tally.order());
                query.opened_in.set(self.version);
            }
            (*query.owner.get()).selected()
        }
    }
}

#[inline(always)]
fn binding<B: Backend>(world: &World<B>) -> (<B::__Store as Store>::Identity, u64) {
    (world.store.identity(world.epoch), world.tally.journal().revision())
}
