//! The contract of a library that keeps each component type by itself, in a set.

use std::{ptr::NonNull, sync::Arc};

use super::{
    Cursor, Ids, Library, Location, MAX_TERMS, Pointers, Presence, RowSource, Selection, Store, Stretch, Term,
};
use crate::types::{Entity, Error};

/// How to reach the sets of a world.
///
/// # Safety
///
/// - From a default cursor on, `next` and `next_in_loop` must give each entity that the sets select once, and no other.
/// - Pointers must stay valid for `'w`.
/// - The types may differ by `'w` in nothing but their lifetimes.
/// - The functions after `list` must be safe to call from several threads at once.
pub unsafe trait Sets: Sized + 'static {
    type Store: Store;
    /// The values of one component type.
    type Set<'w>: Copy;
    /// What else a run needs of the world.
    type Listing<'w>: Copy;
    /// An entity, in the form that finds it in a set.
    type Handle<'w>: Copy;
    type Ids<'w>: Ids;
    /// Room for `unite`.
    type Union: Default;

    /// Whether all the sets have one order, by row. If not, systems are not fused.
    const SHARES_ROWS: bool = false;

    /// Fails if the library cannot lend a component in the way asked for.
    fn check(_: &Self::Store, _: &Selection<Self::Store>) -> Result<(), Error> {
        Ok(())
    }

    /// A set without values.
    fn empty<'w>() -> Self::Set<'w>;

    /// # Safety
    ///
    /// For `'w`, the cell must grant the term's access, and nothing may edit the world.
    unsafe fn open<'w>(cell: Cell<'w, Self>, term: &Term<Self::Store>) -> Self::Set<'w>;

    /// # Safety
    ///
    /// For `'w`, nothing may edit the world. The sets must be from this cell.
    unsafe fn list<'w>(cell: Cell<'w, Self>, sets: &OpenSets<'w, Self>) -> Self::Listing<'w>;

    /// How long a scan of the set is, in any unit. It is 0 only for a set without values.
    fn extent(set: &Self::Set<'_>) -> usize;

    /// A leader for a selection that requires no single component: a set whose scan meets each entity of these. The default
    /// suits a library that takes only the extent from its leader.
    fn unite<'w>(sets: impl Iterator<Item = Self::Set<'w>>, _room: &'w mut Self::Union) -> Self::Set<'w> {
        sets.max_by_key(Self::extent).unwrap_or_else(Self::empty)
    }

    fn ids(world: Self::Listing<'_>) -> Self::Ids<'_>;

    /// `None` if the handle could be taken for that of another entity.
    fn handle(world: Self::Listing<'_>, entity: Entity) -> Option<Self::Handle<'_>>;

    /// The entity's value.
    ///
    /// # Safety
    ///
    /// `size` must be that of the set's type, or 0 for a pointer that is never followed.
    unsafe fn find<'w>(set: &Self::Set<'w>, handle: Self::Handle<'w>, size: usize) -> Option<NonNull<u8>>;

    /// The location, with handles, of an entity that the sets select.
    fn location<'w>(
        world: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        handle: Self::Handle<'w>,
    ) -> Location;

    /// The data at a location.
    ///
    /// # Safety
    ///
    /// `P` must suit the selection of the sets, and the location must be that of one of its matches.
    unsafe fn pointers<'w, P: Pointers>(
        world: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        location: Location,
    ) -> P;

    /// The stretch at `cursor`, which moves on. Its start has handles.
    ///
    /// # Safety
    ///
    /// `P` must suit the selection of the sets. The cursor must be the default, or as a call on these sets left it.
    unsafe fn next<'w, P: Pointers>(
        world: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        cursor: &mut Cursor,
    ) -> Option<Stretch<P>>;

    /// As `next`, for a loop, which has room in which to look rows up ahead.
    ///
    /// # Safety
    ///
    /// `P` must be the pointers of the selection. The cursor must be the default, or it and the room as the last call on
    /// these sets left them.
    #[inline(always)]
    unsafe fn next_in_loop<'w, P: Pointers>(
        world: Self::Listing<'w>,
        sets: &OpenSets<'w, Self>,
        cursor: &mut Cursor,
        _room: &mut Vec<usize>,
    ) -> Option<Stretch<P>> {
        // SAFETY: as the caller promises.
        unsafe { Self::next(world, sets, cursor) }
    }
}

type Cell<'w, X> = <<X as Sets>::Store as Library>::Cell<'w>;

/// The sets of a selection's terms, for one run.
pub struct OpenSets<'w, X: Sets> {
    pub(crate) data: [X::Set<'w>; MAX_TERMS],
    /// Those that a match is in, then those that it is not in, then the alternatives. An excluded set that
    /// is empty is left out.
    pub(crate) filters: Vec<X::Set<'w>>,
    /// The shortest of the sets that hold every match.
    pub(crate) leader: X::Set<'w>,
    /// If no single set holds every match: the alternatives that do so together, and room for their union.
    cover: Option<Box<(Vec<usize>, X::Union)>>,
    /// Where the first two parts of `filters` end.
    ends: [usize; 2],
    /// The number of data terms, and a bit for each optional one.
    shape: (usize, u32),
    has_filters: bool,
    selection: Arc<Selection<X::Store>>,
}

impl<'w, X: Sets> OpenSets<'w, X> {
    /// All the sets are empty.
    pub(crate) fn new(selection: Arc<Selection<X::Store>>) -> Self {
        let optional = selection.data.iter().filter(|term| term.presence == Presence::Optional);
        Self {
            data: [X::empty(); MAX_TERMS],
            filters: Vec::with_capacity(selection.filters.len() + selection.alternatives.len()),
            leader: X::empty(),
            cover: selection.cover().map(|numbers| Box::new((numbers, X::Union::default()))),
            ends: [0; 2],
            shape: (selection.data.len(), optional.map(|term| 1 << term.number).sum()),
            has_filters: !selection.filters.is_empty() || selection.has_choices(),
            selection,
        }
    }

    /// Replaces each set, and reads none of the old ones.
    ///
    /// # Safety
    ///
    /// For `'w`, the cell must grant the selection's access, and nothing may edit the world.
    #[inline]
    pub(crate) unsafe fn open(&mut self, cell: Cell<'w, X>) {
        // SAFETY: as the caller promises.
        let open = |term| unsafe { X::open(cell, term) };
        let (Self { data, filters, leader, cover, ends, selection, .. }, mut shortest) = (self, usize::MAX);
        let mut propose = |set: X::Set<'w>| {
            if X::extent(&set) < shortest {
                (*leader, shortest) = (set, X::extent(&set));
            }
        };
        for (set, term) in data.iter_mut().zip(&selection.data) {
            *set = open(term);
            if term.presence == Presence::Required {
                propose(*set);
            }
        }
        if selection.filters.is_empty() && selection.alternatives.is_empty() {
            return;
        }
        let with = |presence| selection.filters.iter().filter(move |term| term.presence == presence);
        filters.clear();
        filters.extend(with(Presence::Required).map(open).inspect(|set| propose(*set)));
        ends[0] = filters.len();
        filters.extend(with(Presence::Excluded).map(open).filter(|set| X::extent(set) > 0));
        ends[1] = filters.len();
        filters.extend(selection.alternatives.iter().map(open));
        if let Some((numbers, room)) = cover.as_deref_mut() {
            // SAFETY: nothing touches the room before the next call, which replaces the leader.
            let room = unsafe { NonNull::from(room).as_mut() };
            *leader = X::unite(numbers.iter().map(|number| filters[ends[1] + number]), room);
        }
    }

    /// The number of data terms, and a bit for each optional one. They are constants if `P`, which suits, has terms.
    #[inline(always)]
    pub(crate) fn shape<P: Pointers>(&self) -> (usize, u32) {
        if const { P::TERMS > 0 } { (P::TERMS, P::OPTIONAL) } else { self.shape }
    }

    /// The data's sets that every match is in.
    #[inline(always)]
    pub(crate) fn required_data<P: Pointers>(&self) -> impl Iterator<Item = &X::Set<'w>> {
        let (terms, optional) = self.shape::<P>();
        (0..terms).filter(move |term| optional >> term & 1 == 0).map(|term| &self.data[term])
    }

    /// The filters' sets that a match is in, and those that it is not in.
    #[inline(always)]
    pub(crate) fn required_and_excluded(&self) -> (&[X::Set<'w>], &[X::Set<'w>]) {
        self.filters[..self.ends[1]].split_at(self.ends[0])
    }

    pub(crate) fn has_choices(&self) -> bool {
        self.has_filters && self.selection.has_choices()
    }

    /// Which of up to 64 entities pass the filters. `has` gives a bit for each one that is in a set.
    #[inline(always)]
    pub(crate) fn admit(&self, has: impl Fn(&X::Set<'w>) -> u64 + Copy) -> u64 {
        if !self.has_filters {
            return u64::MAX;
        }
        let (required, excluded) = self.required_and_excluded();
        let bits = required.iter().fold(u64::MAX, |bits, set| bits & has(set));
        let bits = excluded.iter().fold(bits, |bits, set| bits & !has(set));
        if self.has_choices() {
            bits & self.selection.choose(move |number| has(&self.filters[self.ends[1] + number]))
        } else {
            bits
        }
    }

    #[inline(always)]
    fn has(set: &X::Set<'w>, handle: X::Handle<'w>) -> bool {
        // SAFETY: the pointer is not followed.
        unsafe { X::find(set, handle, 0) }.is_some()
    }

    /// Whether the entity passes the filters. An unoptimised build has one copy for all queries.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn passes(&self, handle: X::Handle<'w>) -> bool {
        self.admit(move |set| Self::has(set, handle).into()) & 1 == 1
    }

    /// The entity's data, if it is selected. Without `is_filtered`, the filters are taken as passed.
    ///
    /// # Safety
    ///
    /// `P` must suit the selection.
    #[inline(always)]
    pub(crate) unsafe fn fetch<P: Pointers>(&self, handle: X::Handle<'w>, is_filtered: bool) -> Option<P> {
        if const { P::TERMS == 0 } && !self.required_data::<P>().all(|set| Self::has(set, handle)) {
            return None;
        }
        // SAFETY: as the caller promises.
        let pointers = unsafe { P::fetch(&SetRow::<X>(&self.data, handle), 0) }?;
        (!is_filtered || self.passes(handle)).then_some(pointers)
    }
}

struct SetRow<'a, 'w, X: Sets>(&'a [X::Set<'w>; MAX_TERMS], X::Handle<'w>);

impl<X: Sets> RowSource for SetRow<'_, '_, X> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        // SAFETY: `T` is the type of this term's set.
        Some(unsafe { X::find(&self.0[term], self.1, const { size_of::<T>() }) }?.cast())
    }
}
