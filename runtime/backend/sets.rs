//! The contract of a library that keeps each component type by itself, in a set.

use std::{ops::ControlFlow, ptr::NonNull, sync::Arc};

use super::{Cursor, MAX_TERMS, Pointers, Presence, Seat, Selection, Source, Start, Store, Stretch, Term};
use crate::types::{Entity, Error};

/// One query's access to the sets of one world.
///
/// All the methods after `open` have the same precondition, which they call *open*: the cell of the last
/// `open` is still live and grants the access of the query's terms, and each set comes from that cell.
/// Those after `plan` also need its call on the same sets, and `P` to be the query's pointers.
///
/// # Safety
///
/// `scan` and `next` must give each entity that the sets select once, and no other. Pointers must stay
/// valid for as long as the cell is live, and the methods after `plan` must be safe to call from several threads.
pub unsafe trait Sets: Sized + 'static {
    type Store: Store;
    /// The values of one component type. It dangles once the world changes.
    type Set: Copy;
    /// An entity, in the form that finds it in a set.
    type Handle: Copy;

    /// A set without values.
    const EMPTY: Self::Set;

    /// # Errors
    ///
    /// If the library cannot lend a component in the way asked for.
    fn new(store: &Self::Store, selection: &Selection<Self::Store>) -> Result<Self, Error>;

    fn open(cell: Cell<'_, Self>, term: &Term<Self::Store>) -> Self::Set;

    /// How long a scan of the set is, in any unit. It is 0 only for a set without values.
    fn extent(set: &Self::Set) -> usize;

    /// The entity's value. Must be open, and `T` must be the set's type or `()`.
    unsafe fn find<T>(set: &Self::Set, handle: Self::Handle) -> Option<NonNull<T>>;

    /// Takes whatever else this run needs from the world.
    #[inline]
    fn plan(&mut self, _: Cell<'_, Self>, _: &OpenSets<Self>) {}

    /// `None` if the handle could be taken for that of another entity. Must be open.
    unsafe fn handle(&self, entity: Entity) -> Option<Self::Handle>;

    /// Must be open, and the stretch must reach this far.
    #[inline(always)]
    unsafe fn entity(&self, start: Start, offset: usize) -> Entity {
        // SAFETY: a backend that keeps this default has a list of handles with the bits of ours.
        unsafe { start.handles.cast::<Entity>().add(offset).read() }
    }

    /// The start of a stretch of one entity that the sets select. Its row is the entity's place in the order of a scan.
    /// Must be open.
    unsafe fn start_at(&self, sets: &OpenSets<Self>, handle: Self::Handle) -> Start;

    /// `None` if the sets have no order in common. Systems are then not fused.
    #[inline]
    fn seat(_: Start) -> Option<Seat> {
        None
    }

    /// Visits the stretches from `cursor` on, each with the cursor after it. Where the length is the
    /// constant 1, a system's function is called in line. Must be open.
    unsafe fn scan<P: Pointers>(
        &self,
        sets: &OpenSets<Self>,
        cursor: Cursor,
        visit: impl FnMut(Stretch<P>, Cursor) -> ControlFlow<()>,
    ) -> ControlFlow<()>;

    /// The stretch at `cursor`, which moves on. Must be open.
    #[inline]
    unsafe fn next<P: Pointers>(&self, sets: &OpenSets<Self>, cursor: &mut Cursor) -> Option<Stretch<P>> {
        let mut found = None;
        // SAFETY: passed on to the caller.
        _ = unsafe {
            self.scan(sets, *cursor, |stretch, after| {
                (found, *cursor) = (Some(stretch), after);
                ControlFlow::Break(())
            })
        };
        found
    }
}

type Cell<'w, X> = <<X as Sets>::Store as Store>::Cell<'w>;

/// The sets of a selection's terms, for one run.
pub struct OpenSets<X: Sets> {
    selection: Arc<Selection<X::Store>>,
    pub(crate) data: [X::Set; MAX_TERMS],
    /// Those that a match is in, then those that it is not in, then the alternatives. An excluded set that
    /// is empty is left out.
    pub(crate) filters: Vec<X::Set>,
    /// Where the first two parts of `filters` end.
    ends: [usize; 2],
    has_filters: bool,
    /// The shortest of the sets that hold every match.
    pub(crate) leader: X::Set,
}

impl<X: Sets> OpenSets<X> {
    pub(crate) fn new(selection: Arc<Selection<X::Store>>) -> Self {
        Self {
            data: [X::EMPTY; MAX_TERMS],
            filters: Vec::with_capacity(selection.filters.len() + selection.alternatives.len()),
            ends: [0; 2],
            has_filters: !selection.filters.is_empty() || selection.has_choices(),
            leader: X::EMPTY,
            selection,
        }
    }

    /// `P` is the pointers of the selection. Knowing them unrolls the loop, which most of a short run is.
    #[inline]
    pub(crate) fn open<P: Pointers>(&mut self, cell: Cell<'_, X>) {
        let (terms, mut leader) = (&self.selection.data[..P::TERMS], None);
        for (number, term) in terms.iter().enumerate() {
            let set = X::open(cell, term);
            self.data[number] = set;
            if P::OPTIONAL >> number & 1 == 0 {
                leader = Some(shorter::<X>(leader, set));
            }
        }
        if self.has_filters {
            self.open_filters(cell);
            leader = self
                .required_and_excluded()
                .0
                .iter()
                .fold(leader, |leader, set| Some(shorter::<X>(leader, *set)));
        }
        self.leader = leader.expect("a selection requires a component");
    }

    fn open_filters(&mut self, cell: Cell<'_, X>) {
        let opened = |presence| {
            let terms = self.selection.filters.iter().filter(move |term| term.presence == presence);
            terms.map(move |term| X::open(cell, term))
        };
        self.filters.clear();
        self.filters.extend(opened(Presence::Required));
        self.ends[0] = self.filters.len();
        self.filters.extend(opened(Presence::Excluded).filter(|set| X::extent(set) > 0));
        self.ends[1] = self.filters.len();
        self.filters.extend(self.selection.alternatives.iter().map(|term| X::open(cell, term)));
    }

    /// The filters' sets that a match is in, and those that it is not in.
    #[inline(always)]
    pub(crate) fn required_and_excluded(&self) -> (&[X::Set], &[X::Set]) {
        self.filters[..self.ends[1]].split_at(self.ends[0])
    }

    pub(crate) fn has_choices(&self) -> bool {
        self.has_filters && self.selection.has_choices()
    }

    /// Which of up to 64 entities pass the filters. `has` gives a bit for each one that is in a set.
    #[inline(always)]
    pub(crate) fn admit(&self, has: impl Fn(&X::Set) -> u64 + Copy) -> u64 {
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

    /// The entity's data, if it is selected. Without `is_filtered`, the filters are taken as passed.
    ///
    /// # Safety
    ///
    /// Must be open, and `P` must be the pointers of the selection.
    #[inline(always)]
    pub(crate) unsafe fn fetch<P: Pointers>(&self, handle: X::Handle, is_filtered: bool) -> Option<P> {
        // SAFETY: as the caller promises.
        unsafe {
            let pointers = P::fetch(&Row::<X>(&self.data, handle), 0)?;
            let has = move |set: &X::Set| u64::from(X::find::<()>(set, handle).is_some());
            (!is_filtered || self.admit(has) & 1 == 1).then_some(pointers)
        }
    }
}

#[inline(always)]
fn shorter<X: Sets>(so_far: Option<X::Set>, next: X::Set) -> X::Set {
    so_far.filter(|so_far| X::extent(so_far) <= X::extent(&next)).unwrap_or(next)
}

struct Row<'a, X: Sets>(&'a [X::Set; MAX_TERMS], X::Handle);

impl<X: Sets> Source for Row<'_, X> {
    #[inline(always)]
    unsafe fn pointer<T>(&self, term: usize) -> Option<NonNull<T>> {
        // SAFETY: a row is made only of open sets, and `T` is the type of this one.
        unsafe { X::find(&self.0[term], self.1) }
    }
}
