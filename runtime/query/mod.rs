mod columns;
mod data;
mod iter;
mod term;
mod view;

use std::{any::Any, fmt, marker::PhantomData, ptr::NonNull, rc::Rc};

#[allow(unused_imports, reason = "each backend needs some")]
pub(crate) use self::{
    columns::{Columns, EntityColumn, MAX_TERMS, Table, Visitor},
    data::{Data, Fetch, StoredIn},
    term::{Access, Term, find_alias, terms_of},
    view::{Chunk, Cursor, View},
};
pub use self::{
    data::{QueryData, ReadOnlyQueryData},
    iter::{QueryIter, QueryIterMut},
};
use crate::{Backend, Entity, backends::Kind};

/// The entities that match `Q`, to look up by handle or to iterate over.
///
/// `Q` is `&T`, `&mut T`, `Option<&T>`, `Option<&mut T>`, [`Entity`] or a tuple of these, with at
/// least one component that is not optional. Through `&Query` every component is read-only.
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Health(f32);
/// # #[derive(Component)] struct Attack { target: Entity, damage: f32 }
/// #[system]
/// fn damage(attack: &Attack, victims: &mut Query<'_, &mut Health>) {
///     if let Some(health) = victims.get_mut(attack.target) {
///         health.0 -= attack.damage;
///     }
/// }
/// ```
pub struct Query<'w, Q> {
    view: AnyView,
    /// Keeps the view of a query that a world made. In a system, the system keeps it.
    _owner: Option<Rc<dyn Any>>,
    _borrow: PhantomData<&'w ()>,
    _invariant: PhantomData<fn(Q) -> Q>,
}

/// A view of any backend.
///
/// A system's loop builds one per entity from constants. Once the function is inlined there, the
/// optimiser sees `kind` and drops the other backends' code.
#[derive(Clone, Copy)]
struct AnyView {
    kind: Kind,
    view: NonNull<()>,
}

impl AnyView {
    /// # Safety
    ///
    /// This must be a refreshed view over `C` of the backend `B`, and outlive `'a`.
    #[inline(always)]
    unsafe fn on<'a, B: Backend, C: Columns>(self) -> &'a B::View<C> {
        // SAFETY: as the caller promises.
        unsafe { self.view.cast().as_ref() }
    }
}

impl<'w, Q: Fetch> Query<'w, Q> {
    /// # Safety
    ///
    /// `view` must be refreshed, and the access that `Q` names be this query's for `'w`.
    #[inline(always)]
    pub(crate) unsafe fn borrowing<B: Backend>(view: &'w B::View<Q::Columns>) -> Self {
        Self::new::<B>(NonNull::from(view), None)
    }

    /// # Safety
    ///
    /// `cell` must grant the access that `Q` names.
    pub(crate) unsafe fn owning<B: Backend>(cell: B::Cell<'w>) -> Self {
        let terms = terms_of::<Q::Columns>();
        if let Some(term) = find_alias(&terms) {
            panic!("`{}` is in this query mutably and also in another term; name it once", term.name);
        }
        let view = B::View::<Q::Columns>::new(cell, &terms).unwrap_or_else(|error| panic!("{error}"));
        let mut owner = Rc::new(view);
        let view = Rc::get_mut(&mut owner).expect("the only reference");
        // SAFETY: the view was made for this world, and stays where it is.
        unsafe { view.refresh(cell) };
        Self::new::<B>(NonNull::from(&*owner), Some(owner))
    }

    #[inline(always)]
    fn new<B: Backend>(view: NonNull<B::View<Q::Columns>>, owner: Option<Rc<dyn Any>>) -> Self {
        let () = Q::CHECK;
        let view = AnyView { kind: B::KIND, view: view.cast() };
        Self { view, _owner: owner, _borrow: PhantomData, _invariant: PhantomData }
    }

    /// Reads one entity, if it is alive and matches.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<Q::ReadItem<'_>> {
        // SAFETY: writing takes `&mut self`.
        Some(unsafe { Q::read(self.locate(entity, false)?, entity) })
    }

    /// Reads and writes one entity, if it is alive and matches.
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: the item borrows the query exclusively.
        Some(unsafe { Q::item(self.locate(entity, true)?, entity) })
    }

    /// Reads and writes several entities at once, if all differ, are alive and match.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Gold(u32);
    /// # #[derive(Component)] struct Theft { thief: Entity, victim: Entity }
    /// #[system]
    /// fn steal(theft: &Theft, purses: &mut Query<'_, &mut Gold>) {
    ///     if let Some([thief, victim]) = purses.get_disjoint_mut([theft.thief, theft.victim]) {
    ///         thief.0 += std::mem::take(&mut victim.0);
    ///     }
    /// }
    /// ```
    #[inline]
    pub fn get_disjoint_mut<const N: usize>(&mut self, entities: [Entity; N]) -> Option<[Q::Item<'_>; N]> {
        let mut rows = [Q::Columns::DANGLING; N];
        for (index, entity) in entities.iter().enumerate() {
            if entities[..index].contains(entity) {
                return None;
            }
            rows[index] = self.locate(*entity, true)?;
        }
        // SAFETY: distinct entities have distinct rows, and the items borrow the query exclusively.
        Some(std::array::from_fn(|index| unsafe { Q::item(rows[index], entities[index]) }))
    }

    /// Reads every match, in the library's own order.
    #[inline]
    pub fn iter(&self) -> QueryIter<'_, Q> {
        QueryIter::new(self)
    }

    /// Reads and writes every match, in the library's own order.
    #[inline]
    pub fn iter_mut(&mut self) -> QueryIterMut<'_, Q> {
        QueryIterMut::new(self)
    }

    /// As [`iter`](Self::iter), in a form that is easier to vectorise than a `for` loop.
    #[inline]
    pub fn for_each<'a>(&'a self, visit: impl FnMut(Q::ReadItem<'a>)) {
        self.iter().for_each(visit);
    }

    /// As [`iter_mut`](Self::iter_mut), in a form that is easier to vectorise than a `for` loop.
    #[inline]
    pub fn for_each_mut<'a>(&'a mut self, visit: impl FnMut(Q::Item<'a>)) {
        self.iter_mut().for_each(visit);
    }

    #[inline(always)]
    fn locate(&self, entity: Entity, writing: bool) -> Option<Q::Columns> {
        // SAFETY: the constructors were given a refreshed view over these columns.
        dispatch!(self.view.kind, B => unsafe { self.view.on::<B, Q::Columns>().locate(entity, writing) })
    }
}

impl<Q> fmt::Debug for Query<'_, Q> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Query<{}>", std::any::type_name::<Q>())
    }
}
