//! hecs's archetypes as tables. Columns are read through hecs's own `Fetch`, without its borrow flags:
//! `Archetype::get` would search for the type and take a lock on each call.

use std::{any::TypeId, marker::PhantomData, mem, num::NonZeroU64, ops::Range, ptr::NonNull, sync::LazyLock};

use hecs::{Archetype, EntityMeta, Fetch, World};

use crate::{
    backend::{ColumnPointer, Layout, Selection, Store, Tables, Term},
    types::{Entity, Error},
};

#[inline(always)]
pub(super) fn to_native(entity: Entity) -> Option<hecs::Entity> {
    hecs::Entity::from_bits(entity.0.get())
}

/// Reaches the columns of one type.
#[derive(Clone, Copy)]
pub struct ColumnKey {
    place: fn(&Archetype) -> Option<usize>,
    column: unsafe fn(&Archetype, u16) -> NonNull<u8>,
}

impl ColumnKey {
    pub(super) const fn of<T: hecs::Component>() -> Self {
        Self { place: Read::<T>::prepare, column: column::<T> }
    }
}

type Read<T> = <&'static T as hecs::Query>::Fetch;

/// # Safety
///
/// `place` must be that of `T` in this archetype.
#[inline(always)]
pub(super) unsafe fn column<T: hecs::Component>(archetype: &Archetype, place: u16) -> NonNull<u8> {
    const { assert!(size_of::<Read<T>>() == size_of::<NonNull<T>>()) };
    // SAFETY: the fetch has one field, the column's pointer, and no room for anything else.
    unsafe { mem::transmute_copy(&Read::<T>::execute(archetype, place.into())) }
}

/// A store whose entities are in a hecs world.
pub trait OnArchetypes: for<'w> Store<Cell<'w> = &'w World> {
    type Column: ColumnPointer + From<NonNull<u8>>;
    /// Whether a column holds a `Box` of each component, so that no two lie side by side.
    const IS_BOXED: bool;

    fn column_key(key: &Self::Key) -> &ColumnKey;
}

pub struct Archetypes<S> {
    /// An archetype that had an entity when last seen.
    sample: usize,
    // These two borrow the world, and dangle between runs.
    world: *const World,
    slots: *const [Slot],
    _store: PhantomData<S>,
}

impl<S> Archetypes<S> {
    pub(super) fn unlisted() -> Self {
        LazyLock::force(&LAYOUT);
        Self { sample: 0, world: std::ptr::null(), slots: &[], _store: PhantomData }
    }

    /// [`Tables::list`]. Without `with_slots`, no handle may be read or located.
    #[inline(always)]
    pub(super) fn list_in(&mut self, world: &World, with_slots: bool) -> usize {
        self.world = world;
        if with_slots {
            if world.archetypes().nth(self.sample).is_none_or(Archetype::is_empty) {
                self.sample = world.archetypes().position(|archetype| !archetype.is_empty()).unwrap_or(0);
            }
            let any_id = world.archetypes().nth(self.sample).and_then(|archetype| archetype.ids().first());
            // SAFETY: an archetype's ids are those of live entities.
            self.slots = any_id.map_or(&[], |id| slots(world, unsafe { world.find_entity_from_id(*id) }));
        }
        world.archetypes().len()
    }

    /// # Safety
    ///
    /// Must be listed.
    #[inline(always)]
    pub(super) unsafe fn get(&self, table: usize) -> &Archetype {
        // SAFETY: as the caller promises.
        unsafe { (*self.world).archetypes().nth(table).unwrap_unchecked() }
    }

    pub(super) fn slots(&self) -> *const [Slot] {
        self.slots
    }
}

// SAFETY: an entity is in one archetype, hecs only ever appends those, and `list` takes the pointers anew.
unsafe impl<S: OnArchetypes> Tables for Archetypes<S> {
    type Store = S;
    type Place = u16;
    type Column = S::Column;

    unsafe fn new(_: &World, _: &Selection<S>) -> Result<Self, Error> {
        Ok(Self::unlisted())
    }

    #[inline]
    unsafe fn list(&mut self, world: &World) -> usize {
        self.list_in(world, true)
    }

    unsafe fn place(&self, table: usize, term: &Term<S>) -> Option<u16> {
        // SAFETY: it is listed.
        let place = (S::column_key(&term.ty.key).place)(unsafe { self.get(table) })?;
        Some(place.try_into().expect("fewer than 65,536 components"))
    }

    #[inline(always)]
    unsafe fn len(&self, table: usize) -> usize {
        // SAFETY: it is listed.
        unsafe { self.get(table) }.len() as usize
    }

    #[inline]
    unsafe fn column(&self, table: usize, place: u16, term: &Term<S>) -> S::Column {
        // SAFETY: it is listed, and the place is that of the term's type.
        unsafe { (S::column_key(&term.ty.key).column)(self.get(table), place) }.into()
    }

    #[inline(always)]
    unsafe fn stretch(&self, _: usize, skipped: usize, len: usize) -> Range<usize> {
        skipped..if S::IS_BOXED { skipped + 1 } else { len }
    }

    #[inline(always)]
    unsafe fn handles(&self, table: usize, row: usize) -> *const () {
        // SAFETY: it is listed, and the archetype has the row.
        unsafe { self.get(table).ids().as_ptr().add(row).cast() }
    }

    #[inline(always)]
    unsafe fn entity(&self, handles: *const (), offset: usize) -> Entity {
        // SAFETY: it is listed, and the handles are an archetype's ids.
        unsafe { entity(self.slots, *handles.cast::<u32>().add(offset)) }
    }

    /// A free or a reserved slot names the archetype without components.
    #[inline(always)]
    unsafe fn locate(&self, entity: Entity) -> Option<(usize, usize)> {
        let bits = entity.0.get();
        // SAFETY: it is listed.
        let slot = unsafe { &*self.slots }.get(bits as u32 as usize)?;
        (slot.generation() == (bits >> 32) as u32).then(|| slot.location())
    }
}

/// hecs's private `EntityMeta`: the generation of an id, with the archetype and the row of its entity.
#[repr(transparent)]
pub(super) struct Slot([u32; 3]);

impl Slot {
    /// The generation is the one word that cannot be zero, so that is where an `Option` keeps its `None`.
    // SAFETY: any three words are an `Option` of three `u32`s of which one is not zero.
    const GENERATION_IS_FIRST: bool =
        unsafe { mem::transmute::<[u32; 3], Option<EntityMeta>>([0, 1, 1]) }.is_none();

    #[inline(always)]
    fn generation(&self) -> u32 {
        self.0[if Self::GENERATION_IS_FIRST { 0 } else { 2 }]
    }

    #[inline(always)]
    fn location(&self) -> (usize, usize) {
        let first = usize::from(Self::GENERATION_IS_FIRST);
        (self.0[first] as usize, self.0[first + 1] as usize)
    }
}

/// # Safety
///
/// The id must be that of a live entity, and the slots those of its world as it is.
#[inline(always)]
pub(super) unsafe fn entity(slots: *const [Slot], id: u32) -> Entity {
    // SAFETY: as the caller promises, and no generation is zero.
    unsafe {
        let generation = (*slots.cast::<Slot>().add(id as usize)).generation();
        Entity(NonZeroU64::new_unchecked(u64::from(generation) << 32 | u64::from(id)))
    }
}

/// hecs shows its slots only to a query that is fetching a row, so this needs a live entity.
#[inline]
fn slots(world: &World, entity: hecs::Entity) -> *const [Slot] {
    struct Slots;

    impl hecs::Query for Slots {
        type Item<'a> = *const [EntityMeta];
        type Fetch = ();

        unsafe fn get<'a>(slots: &[EntityMeta], (): &(), _: usize) -> Self::Item<'a> {
            slots
        }
    }

    world.query_one::<Slots>(entity).get().expect("a live entity") as *const [Slot]
}

/// Checks the layout of a [`Slot`], on an entity whose numbers all differ.
static LAYOUT: LazyLock<()> = LazyLock::new(|| {
    let mut world = World::new();
    world.spawn_batch([(0_u8,); 3]).for_each(drop);
    let dead = world.spawn((0_u8,));
    world.despawn(dead).expect("it is alive");
    let probe = world.spawn((0_u8,));

    // SAFETY: the world is borrowed, and a slot is as large as hecs's and has no invalid value.
    let slot = &unsafe { &*slots(&world, probe) }[probe.id() as usize];
    let is_as_assumed = (slot.generation(), slot.location()) == (2, (1, 3));
    assert!(is_as_assumed, "this build lays hecs's entities out in a way that polyecs does not know");
});

/// `component` gives the component's type for the one that hecs stores.
pub(super) fn layouts(world: &World, component: impl Fn(TypeId) -> Option<TypeId>) -> Vec<Layout> {
    // SAFETY: an archetype's ids are those of live entities.
    let handle = |id: &u32| Entity(unsafe { world.find_entity_from_id(*id) }.to_bits());
    let layout = |archetype: &Archetype| Layout {
        types: archetype.component_types().map(&component).collect(),
        entities: archetype.ids().iter().map(handle).collect(),
    };
    world.archetypes().map(layout).collect()
}
