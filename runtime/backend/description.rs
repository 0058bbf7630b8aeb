//! Component types as run-time values, so that neither the runtime nor a store has to name them.

use std::{
    any::{TypeId, type_name},
    iter,
    mem::{self, ManuallyDrop, MaybeUninit},
    ptr::{self, NonNull},
};

use super::{Access, Library, Stores, owned::Owned, unsupported};
use crate::types::{Entity, Error, is_link, is_serial};

/// What a [`Description`] is good for. Each use includes those before it, and a program compiles only the functions of
/// the uses that it has.
pub(crate) mod uses {
    /// To name the type in a query, or to drop a value.
    pub const QUERY: u8 = 0;
    /// To find, insert or remove one value.
    pub const EDIT: u8 = 1;
    /// The same, and faster for many values.
    pub const BULK: u8 = 2;
    /// To move a value out, which few types ever need.
    pub const TAKE: u8 = 3;
}

/// A component type, as a query of the store `S` needs it.
pub struct ComponentType<S: Library> {
    pub(crate) id: TypeId,
    pub(crate) name: fn() -> &'static str,
    pub(crate) size: usize,
    pub(super) align: usize,
    pub(crate) key: S::Key,
    pub(crate) origin: Origin<S>,
    /// Whether it has a `#[require]` of polyecs's, which leaves the library nothing to add.
    pub(crate) requires: bool,
}

/// How a [`ComponentType`] relates to a storage. `foreign.rs` explains the last three.
pub(crate) enum Origin<S: Library> {
    /// The library stores the type itself.
    Native,
    /// A `Foreign<T>` under the id of `T`. It must not reach a store; the function gives what may.
    Foreign(fn(&S) -> Result<&'static Description<S>, Error>),
    /// The storage of the `Foreign` itself, which holds the type with this id.
    Wrapper(TypeId),
    /// The library's own storage for a foreign type, which the backend finds by its id.
    Host,
}

impl<S: Library> Clone for Origin<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Library> Copy for Origin<S> {}

impl<S: Library> Clone for ComponentType<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Library> Copy for ComponentType<S> {}

impl<S: Library> ComponentType<S> {
    pub(crate) const fn of<T: 'static>() -> Self
    where
        S: Stores<T>,
    {
        let (size, align) = (size_of::<T>(), align_of::<T>());
        Self {
            id: TypeId::of::<T>(),
            name: type_name::<T>,
            size,
            align,
            key: S::KEY,
            origin: Origin::Native,
            requires: false,
        }
    }

    #[inline(always)]
    pub(crate) fn is_foreign(&self) -> bool {
        matches!(self.origin, Origin::Foreign(_))
    }

    #[inline]
    pub(crate) fn check_writable(&self) -> Result<(), Error> {
        if !is_link(self.id) {
            return self.check_removable();
        }
        Err(self.unsupported(
            "polyecs keeps the hierarchy in step, so it is read-only; insert or remove a `ChildOf`",
        ))
    }

    #[inline]
    pub(crate) fn check_removable(&self) -> Result<(), Error> {
        if !is_serial(self.id) {
            return Ok(());
        }
        Err(self
            .unsupported("an entity keeps its serial for life; copy the number into a component of your own"))
    }

    #[inline]
    pub(crate) fn check_alignment(&self) -> Result<(), Error> {
        if self.align <= S::MAX_ALIGN {
            return Ok(());
        }
        Err(self.unsupported("its alignment is larger than the library honours; put the data in a `Box`"))
    }

    #[cold]
    pub(crate) fn unsupported(&self, reason: &'static str) -> Error {
        unsupported::<S>((self.name)(), reason)
    }
}

/// A component type with the functions that edit it, as far as its [use](uses) goes.
///
/// Each is a constant, so a call that names the type becomes a direct one.
pub struct Description<S: Library> {
    pub(crate) ty: ComponentType<S>,
    filler: Option<S::Filler>,
    insert: unsafe fn(&mut S, Entity, NonNull<u8>) -> bool,
    pub(crate) remove: fn(&mut S, Entity) -> bool,
    /// As [`Stores::find_component`].
    pub(crate) find: Find<S, u8>,
    discard: unsafe fn(*mut u8),
    take: Take<S>,
    /// Only a store that `EDITS_IN_RUNS` has these three. The first two take the values, which the caller gives up.
    insert_new: Option<InsertNew<S>>,
    pub(crate) insert_run: Option<InsertRun<S>>,
    pub(crate) remove_run: Option<unsafe fn(&mut S, Strided<Entity>)>,
    /// Shows each component of its `#[require]`, if it has one.
    pub(super) requirements: Option<Requirements<S>>,
}

type Requirements<S> = fn(&mut dyn FnMut(Requirement<'_, S>));

/// One component that another requires.
pub(super) struct Requirement<'a, S: Library> {
    pub(super) description: &'static Description<S>,
    /// Gives so many first values of the described type.
    pub(super) make: &'a dyn Fn(usize) -> Box<dyn Owned>,
}

type Find<S, T> = for<'w> unsafe fn(<S as Library>::Cell<'w>, Entity, Access) -> Option<NonNull<T>>;
type InsertNew<S> = unsafe fn(&mut S, &[Entity], NonNull<u8>);
type InsertRun<S> = unsafe fn(&mut S, Strided<Entity>, Strided<u8>);

/// Values that lie at equal distances, and need not be aligned.
#[derive(Clone, Copy)]
pub struct Strided<T> {
    pub(crate) first: *const T,
    /// In bytes.
    pub(crate) stride: usize,
    pub(crate) len: usize,
}

impl<T> Strided<T> {
    /// The address of each value.
    #[inline]
    fn places(self) -> impl Iterator<Item = *const T> {
        (0..self.len).map(move |step| self.first.wrapping_byte_add(step * self.stride))
    }
}

impl Strided<Entity> {
    /// # Safety
    ///
    /// They must stay there.
    #[inline]
    unsafe fn read(self) -> impl Iterator<Item = Entity> {
        // SAFETY: as the caller promises.
        self.places().map(|place| unsafe { place.read_unaligned() })
    }
}

/// Moves the entity's value to the pointer, and says whether there was one.
type Take<S> = unsafe fn(&mut S, Entity, NonNull<u8>) -> Result<bool, Error>;

#[cold]
fn not_described() -> ! {
    unreachable!("the type was described for a lesser use")
}

impl<S: Library> Description<S> {
    pub(crate) const fn of<T: 'static, const USE: u8>() -> Self
    where
        S: Stores<T>,
    {
        // SAFETY: a function of a thin pointer takes any other.
        let discard = unsafe { mem::transmute::<unsafe fn(*mut T), unsafe fn(*mut u8)>(ptr::drop_in_place) };
        let mut described = Self::without_edits(ComponentType::of::<T>(), discard);
        if USE >= uses::EDIT {
            described.filler = Some(S::FILLER);
            described.insert = |store, entity, value| {
                // SAFETY: the pointer is to a `T` that the caller gives up.
                store.insert_component(entity, unsafe { (value.as_ptr() as *const T).read() })
            };
            described.remove = S::remove_component;
            // SAFETY: the two differ in the type behind a thin pointer.
            described.find = unsafe { mem::transmute::<Find<S, T>, Find<S, u8>>(S::find_component) };
        }
        if USE >= uses::BULK && S::EDITS_IN_RUNS {
            described.insert_new = Some(|store, entities, first| {
                // SAFETY: the pointer is to a `T` per entity, which the caller gives up.
                let value = |row| unsafe { first.cast::<T>().add(row).read() };
                store.insert_components(
                    entities.iter().enumerate().map(|(row, entity)| (*entity, value(row))),
                );
            });
            // SAFETY: there is a `T` for each entity, which the caller gives up.
            described.insert_run = Some(|store, entities, values| unsafe {
                let mut pairs = entities.read().zip(values.places());
                // An adapter that names `T` would be compiled for each component.
                store.insert_each(iter::from_fn(|| {
                    let (entity, value) = pairs.next()?;
                    Some((entity, (value as *const T).read_unaligned()))
                }))
            });
            // SAFETY: they are entities.
            described.remove_run =
                Some(|store, entities| <S as Stores<T>>::remove_each(store, unsafe { entities.read() }));
        }
        if USE >= uses::TAKE {
            described.take = |store, entity, place| {
                // SAFETY: the pointer is to room for a `T`.
                Ok(store
                    .take_component(entity)?
                    .map(|value| unsafe { place.cast::<T>().write(value) })
                    .is_some())
            };
        }
        described
    }

    const fn without_edits(ty: ComponentType<S>, discard: unsafe fn(*mut u8)) -> Self {
        Self {
            ty,
            discard,
            filler: None,
            insert: |_, _, _| not_described(),
            remove: |_, _| not_described(),
            find: |_, _, _| not_described(),
            take: |_, _, _| not_described(),
            insert_new: None,
            insert_run: None,
            remove_run: None,
            requirements: None,
        }
    }

    /// For `Store::own_storage`, where `H` is a transparent wrapper through which a backend reaches `T`.
    pub(crate) const fn of_host<H: 'static, T: 'static, const USE: u8>() -> Self
    where
        S: Stores<H>,
    {
        let (id, name) = (TypeId::of::<T>(), type_name::<T>);
        Self::of::<H, USE>().known_as(ComponentType {
            id,
            name,
            origin: Origin::Host,
            ..ComponentType::of::<H>()
        })
    }

    pub(super) const fn with_requirements(self, requirements: Requirements<S>) -> Self {
        Self { requirements: Some(requirements), ..self }
    }

    /// The same functions for another name of the type, which must have its layout.
    pub(crate) const fn known_as(self, ty: ComponentType<S>) -> Self {
        Self { ty, ..self }
    }

    /// # Safety
    ///
    /// `T` must have the layout of the described type, as that type or as a `Foreign` of it.
    pub(crate) unsafe fn take<T>(&self, store: &mut S, entity: Entity) -> Result<Option<T>, Error> {
        let (take, mut value) = (self.take, MaybeUninit::<T>::uninit());
        // SAFETY: there is room for a value, which is written if there was one.
        unsafe { Ok(take(store, entity, NonNull::from(&mut value).cast())?.then(|| value.assume_init())) }
    }
}

/// Values of one type that lie side by side, on their way into a store.
pub struct Values<S: Library> {
    pub(crate) description: &'static Description<S>,
    pub(crate) first: NonNull<u8>,
}

impl<S: Library> Clone for Values<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Library> Copy for Values<S> {}

impl<S: Library> Values<S> {
    #[inline(always)]
    pub(crate) fn key(&self) -> &'static S::Key {
        &self.description.ty.key
    }

    #[inline(always)]
    pub(crate) fn filler(&self) -> &'static S::Filler {
        let Some(filler) = &self.description.filler else { not_described() };
        filler
    }

    /// Of one value.
    #[inline(always)]
    pub(crate) fn size(&self) -> usize {
        self.description.ty.size
    }

    /// # Safety
    ///
    /// There must be a value at this row.
    #[inline(always)]
    pub(crate) unsafe fn row(&self, row: usize) -> NonNull<u8> {
        // SAFETY: as the caller promises.
        unsafe { self.first.add(row * self.size()) }
    }

    /// Moves the value at a row into the entity, and says whether that was alive.
    ///
    /// # Safety
    ///
    /// There must be such a value, which is not used again.
    #[inline(always)]
    pub(crate) unsafe fn insert(&self, row: usize, store: &mut S, entity: Entity) -> bool {
        // SAFETY: as the caller promises.
        unsafe { (self.description.insert)(store, entity, self.row(row)) }
    }

    /// Drops the first value.
    ///
    /// # Safety
    ///
    /// There must be one, which is not used again.
    pub(crate) unsafe fn discard(&self) {
        // SAFETY: as the caller promises.
        unsafe { (self.description.discard)(self.first.as_ptr()) }
    }

    /// `Store::fill` for a library that loses nothing by taking one component at a time.
    ///
    /// # Safety
    ///
    /// Each column must have a value per entity, and none may be used again.
    #[inline]
    pub(crate) unsafe fn insert_all(columns: &[Self], store: &mut S, entities: &[Entity]) {
        for column in columns {
            // SAFETY: as the caller promises.
            unsafe {
                match (entities, column.description.insert_new) {
                    ([entity], _) => _ = column.insert(0, store, *entity),
                    (_, Some(insert_new)) => insert_new(store, entities, column.first),
                    (_, None) => entities
                        .iter()
                        .enumerate()
                        .for_each(|(row, entity)| _ = column.insert(row, store, *entity)),
                }
            }
        }
    }
}
