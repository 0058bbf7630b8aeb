//! hecs's archetypes as tables. Columns are read through hecs's own `Fetch`, without its borrow flags:
//! `Archetype::get` would search for the type and take a lock on each call.

use std::{
    any::TypeId,
    marker::PhantomData,
    mem::{self, ManuallyDrop},
    num::NonZeroU64,
    ops::Range,
    ptr::NonNull,
    sync::LazyLock,
};

use hecs::{Archetype, EntityMeta, Fetch, World};

use crate::{
    backend::{ColumnPointer, Ids, Layout, Location, Selection, Store, Tables, Term},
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
    /// A debug build would compile a `transmute_copy` for each type.
    union Cast<T: hecs::Component> {
        fetch: ManuallyDrop<Read<T>>,
        first: NonNull<u8>,
    }

    const { assert!(size_of::<Read<T>>() == size_of::<NonNull<T>>()) };
    // SAFETY: the fetch has one field, the column's pointer, and no room for anything else.
    unsafe { Cast::<T> { fetch: ManuallyDrop::new(Read::<T>::execute(archetype, place as usize)) }.first }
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
    _store: PhantomData<S>,
}

#[derive(Clone, Copy)]
pub struct Listing<'w> {
    pub(super) world: &'w World,
    pub(super) slots: &'w [Slot],
}

impl<'w> Listing<'w> {
    #[inline(always)]
    pub(super) fn get(self, table: usize) -> &'w Archetype {
        self.world.archetypes().nth(table).expect("hecs only ever appends archetypes")
    }
}

// SAFETY: an entity is in one archetype, and hecs only ever appends those.
unsafe impl<S: OnArchetypes> Tables for Archetypes<S> {
    type Store = S;
    type Listing<'w> = Listing<'w>;
    type Place = u16;
    type Column = S::Column;
    type Ids<'w> = &'w [Slot];

    fn new(_: &S, _: &Selection<S>) -> Result<Self, Error> {
        LazyLock::force(&LAYOUT);
        Ok(Self { sample: 0, _store: PhantomData })
    }

    #[inline]
    unsafe fn list<'w>(&mut self, world: S::Cell<'w>) -> (Listing<'w>, usize) {
        if world.archetypes().nth(self.sample).is_none_or(Archetype::is_empty) {
            self.sample = world.archetypes().position(|archetype| !archetype.is_empty()).unwrap_or(0);
        }
        let slots = world.archetypes().nth(self.sample).map_or(&[][..], |sample| slots(world, sample));
        (Listing { world, slots }, world.archetypes().len())
    }

    fn place(&self, world: Listing<'_>, table: usize, term: &Term<S>) -> Option<u16> {
        let place = (S::column_key(&term.ty.key).place)(world.get(table))?;
        Some(place.try_into().expect("fewer than 65,536 components"))
    }

    #[inline(always)]
    fn len(&self, world: Listing<'_>, table: usize) -> usize {
        world.get(table).len() as usize
    }

    #[inline]
    unsafe fn column(&self, world: Listing<'_>, table: usize, place: u16, term: &Term<S>) -> S::Column {
        // SAFETY: the place is that of the term's type.
        unsafe { (S::column_key(&term.ty.key).column)(world.get(table), place) }.into()
    }

    #[inline(always)]
    fn stretch(&self, _: Listing<'_>, _: usize, rest: Range<usize>) -> Range<usize> {
        if S::IS_BOXED { rest.start..rest.start + 1 } else { rest }
    }

    #[inline(always)]
    fn handles(&self, world: Listing<'_>, table: usize) -> *const () {
        world.get(table).ids().as_ptr().cast()
    }

    #[inline(always)]
    fn ids(world: Self::Listing<'_>) -> Self::Ids<'_> {
        world.slots
    }

    /// A free or a reserved slot names the archetype without components. It has no call, for a debug build's sake.
    #[inline(always)]
    fn locate(&self, world: Listing<'_>, entity: Entity) -> Option<(usize, usize)> {
        let bits = entity.0.get();
        if bits as u32 as usize >= world.slots.len() {
            return None;
        }
        let Slot(words) = &world.slots[bits as u32 as usize];
        if words[Slot::GENERATION] != (bits >> 32) as u32 {
            return None;
        }
        Some((words[Slot::TABLE] as usize, words[Slot::ROW] as usize))
    }
}

/// An archetype has the ids of its entities, and the world their generations.
impl Ids for &[Slot] {
    #[inline(always)]
    unsafe fn entity(self, Location { handles, row, .. }: Location) -> Entity {
        // SAFETY: the id is that of a live entity, and no generation is zero.
        unsafe {
            let id = *handles.cast::<u32>().add(row);
            let generation = self.get_unchecked(id as usize).0[Slot::GENERATION];
            Entity(NonZeroU64::new_unchecked(u64::from(generation) << 32 | u64::from(id)))
        }
    }
}

/// hecs's private `EntityMeta`: the generation of an id, with the archetype and the row of its entity.
#[repr(transparent)]
pub struct Slot([u32; 3]);

impl Slot {
    /// The generation is the one word that cannot be zero, so that is where an `Option` keeps its `None`.
    // SAFETY: any three words are an `Option` of three `u32`s of which one is not zero.
    const GENERATION_IS_FIRST: bool =
        unsafe { mem::transmute::<[u32; 3], Option<EntityMeta>>([0, 1, 1]) }.is_none();

    const GENERATION: usize = if Self::GENERATION_IS_FIRST { 0 } else { 2 };
    const TABLE: usize = Self::GENERATION_IS_FIRST as usize;
    const ROW: usize = Self::TABLE + 1;
}

/// hecs shows its slots only to a query that is fetching a row, so there are none if the sample is empty.
#[inline]
fn slots<'w>(world: &'w World, sample: &Archetype) -> &'w [Slot] {
    struct Slots;

    impl hecs::Query for Slots {
        type Item<'a> = *const [EntityMeta];
        type Fetch = ();

        unsafe fn get<'a>(slots: &[EntityMeta], (): &(), _: usize) -> Self::Item<'a> {
            slots
        }
    }

    // SAFETY: an archetype's ids are those of live entities. The slots live in the borrowed world, and ours
    // is as large as hecs's and has no invalid value.
    sample.ids().first().map_or(&[], |id| unsafe {
        let slots = world.query_one::<Slots>(world.find_entity_from_id(*id)).get().expect("a live entity");
        &*(slots as *const [Slot])
    })
}

/// Checks the layout of a [`Slot`], on an entity whose numbers all differ.
static LAYOUT: LazyLock<()> = LazyLock::new(|| {
    let mut world = World::new();
    world.spawn_batch([(0_u8,); 3]).for_each(drop);
    let dead = world.spawn((0_u8,));
    world.despawn(dead).expect("it is alive");
    let probe = world.spawn((0_u8,));

    let slot = &slots(&world, world.archetypes().last().expect("that of the probe"))[probe.id() as usize];
    let is_as_assumed = [Slot::GENERATION, Slot::TABLE, Slot::ROW].map(|word| slot.0[word]) == [2, 1, 3];
    assert!(is_as_assumed, "this build lays hecs's entities out in a way that polyecs does not know");
});

/// `component` gives the component's type for the one that hecs stores.
pub(super) fn layouts<S: OnArchetypes>(
    world: &World,
    component: impl Fn(TypeId) -> Option<TypeId>,
) -> Vec<Layout> {
    LazyLock::force(&LAYOUT);
    let layout = |archetype: &Archetype| {
        let (slots, handles) = (slots(world, archetype), archetype.ids().as_ptr().cast());
        // SAFETY: the archetype has the row.
        let handle = |row| unsafe { slots.entity(Location { handles, table: 0, row }) };
        let entities = (0..archetype.ids().len()).map(handle).collect();
        Layout::new(archetype.component_types().map(&component).collect(), entities, !S::IS_BOXED)
    };
    world.archetypes().filter(|archetype| !archetype.is_empty()).map(layout).collect()
}

/// hecs cannot empty an entity without a search. But its next spawn takes the id that was freed last.
pub(super) fn park(world: &mut World, entity: Entity) -> Option<Entity> {
    let entity = to_native(entity)?;
    world.despawn(entity).ok()?;
    let stand_in = world.spawn(());
    assert_eq!(stand_in.id(), entity.id(), "hecs uses ids again in a way that polyecs does not know");
    Some(Entity(stand_in.to_bits()))
}

/// Each takes the place of its stand-in.
pub(super) fn revive(world: &mut World, entities: &[Entity]) {
    at_given_ids(world, |world| {
        entities.iter().filter_map(|entity| to_native(*entity)).for_each(|entity| world.spawn_at(entity, ()));
    });
}

/// hecs would search its free list for each id, so that is put aside.
pub(super) fn at_given_ids(world: &mut World, spawn: impl FnOnce(&mut World)) {
    world.flush();
    let free: Vec<_> = world.freelist().collect();
    world.set_freelist(&[]);
    spawn(world);
    world.set_freelist(&free);
}
