//! Where a world keeps a `Foreign<T>`.
//!
//! It is the library's own storage for `T` if there can be one. A library that asks for traits of its own
//! has one only once somebody who can name those traits has made `T` known. Until then it stores the
//! wrapper. So the answer is each world's own and can change, and a type in both storages is an error.

use std::{
    any::{TypeId, type_name},
    sync::Arc,
};

use super::{ComponentType, Description, Origin, Selection, Store, Stores, known_types, uses::QUERY};
use crate::{
    backends::NativeComponent,
    types::{Error, Plain, id_of},
};

type Located<S> = Result<&'static Description<S>, Error>;

/// The storage of `W`, which is a `Foreign`.
fn locate<S: Store, W: NativeComponent, const USE: u8>(store: &S) -> Located<S> {
    choose(store, S::describe_wrapper::<W, USE>(), S::own_storage::<W::__Plain, USE>)
}

/// An unoptimised build has one copy for all types.
#[cfg_attr(not(debug_assertions), inline(always))]
fn choose<S: Store>(
    store: &S,
    wrapper: &'static Description<S>,
    own_storage: fn(&S) -> Result<Option<&'static Description<S>>, Error>,
) -> Located<S> {
    known_types::meet(&wrapper.ty);
    let Some(own) = own_storage(store)? else { return Ok(wrapper) };
    known_types::meet(&own.ty);
    if !S::WRAPS_FOREIGN || !store.holds_any(&wrapper.ty) {
        Ok(own)
    } else if !store.holds_any(&own.ty) {
        Ok(wrapper)
    } else {
        Err(Error::TwoStorages { type_name: (own.ty.name)(), system: None })
    }
}

impl<S: Store> ComponentType<S> {
    /// As `of`, for a component of polyecs's. If that is a `Foreign`, its storage is described for this use.
    pub(crate) const fn of_ours<T: NativeComponent, const USE: u8>() -> Self
    where
        S: Stores<T>,
    {
        if !T::__Plain::IS_FOREIGN {
            return Self { requires: T::__REQUIRES, ..Self::of::<T>() };
        }
        let origin = Origin::Foreign(locate::<S, T, USE>);
        Self { id: id_of::<T>(), name: type_name::<T::__Plain>, origin, ..Self::of::<T>() }
    }

    /// Notes the type as met, and fails if using it in this world would give it a second storage.
    #[inline(always)]
    pub(crate) fn meet(&self, store: &S) -> Result<(), Error> {
        if let Origin::Foreign(locate) = self.origin {
            return locate(store).map(drop);
        }
        known_types::meet(self);
        if S::WRAPS_FOREIGN && known_types::may_be_wrapped::<S>(self.id) {
            return self.search_wrappers(store);
        }
        Ok(())
    }

    /// As `meet`, before so many values are put in the world. It also fails if they have no room there.
    #[inline(always)]
    pub(crate) fn admit(&self, store: &S, count: usize) -> Result<(), Error> {
        match self.origin {
            Origin::Foreign(locate) => store.check_room(&locate(store)?.ty, count),
            // In this order the size is still a constant, so the check of a small type folds away.
            _ => store.check_room(self, count).and_then(|()| self.meet(store)),
        }
    }

    #[cold]
    fn search_wrappers(&self, store: &S) -> Result<(), Error> {
        let is_wrapper =
            |ty: &ComponentType<S>| matches!(ty.origin, Origin::Wrapper(plain) if plain == self.id);
        if known_types::all().iter().any(|ty| is_wrapper(ty) && store.holds_any(ty)) {
            Err(Error::TwoStorages { type_name: (self.name)(), system: None })
        } else {
            Ok(())
        }
    }
}

impl<S: Store> Description<S> {
    /// As `of`, for a component of polyecs's. A `Foreign` is edited through its storage alone.
    pub(crate) const fn of_ours<T: NativeComponent, const USE: u8>() -> Self
    where
        S: Stores<T>,
    {
        let described = if T::__Plain::IS_FOREIGN { Self::of::<T, QUERY>() } else { Self::of::<T, USE>() };
        described.known_as(ComponentType::of_ours::<T, USE>())
    }

    /// The storage of a `Foreign` itself, which only a library that wraps foreign types ever fills.
    pub(crate) const fn of_wrapper<W: NativeComponent, const USE: u8>() -> Self
    where
        S: Stores<W>,
    {
        let described = if S::WRAPS_FOREIGN { Self::of::<W, USE>() } else { Self::of::<W, QUERY>() };
        described
            .known_as(ComponentType { origin: Origin::Wrapper(id_of::<W>()), ..ComponentType::of::<W>() })
    }

    /// The description that this world's store can be given.
    #[inline(always)]
    pub(crate) fn storage(&'static self, store: &S) -> Result<&'static Self, Error> {
        match self.ty.origin {
            Origin::Foreign(locate) => locate(store),
            _ => Ok(self),
        }
    }

    /// As `storage`, for values that are about to be put there.
    #[inline]
    pub(crate) fn storage_to_fill(&'static self, store: &S) -> Result<&'static Self, Error> {
        let storage = self.storage(store)?;
        if !self.ty.is_foreign() {
            self.ty.meet(store)?;
        } else if let Origin::Wrapper(plain) = storage.ty.origin {
            known_types::note_wrapped::<S>(plain);
        }
        Ok(storage)
    }
}

/// Distinct types can share a storage, as a `Foreign<T>` and a `Foreign<Foreign<T>>` may.
pub(crate) fn assert_distinct<S: Store>(storages: impl Iterator<Item = &'static Description<S>> + Clone) {
    for (place, storage) in storages.clone().enumerate() {
        let is_new = storages.clone().take(place).all(|earlier| earlier.ty.id != storage.ty.id);
        assert!(is_new, "`{}` is in this bundle twice", (storage.ty.name)());
    }
}

/// The storage of each foreign type among some, as it was at one moment. All of a system's queries share
/// one, so that they agree on which of them can meet.
pub struct Storages<S: Store>(Vec<(ComponentType<S>, ComponentType<S>)>);

impl<S: Store> Storages<S> {
    pub(crate) const NONE: Self = Self(Vec::new());

    pub(crate) fn of<'a>(
        store: &S,
        types: impl Iterator<Item = &'a ComponentType<S>>,
    ) -> Result<Self, Error> {
        let mut storages = Self::NONE;
        for ty in types {
            match ty.origin {
                Origin::Foreign(_) if storages.find(ty.id).is_some() => {}
                Origin::Foreign(locate) => storages.0.push((*ty, locate(store)?.ty)),
                _ => ty.meet(store)?,
            }
        }
        Ok(storages)
    }

    fn find(&self, plain: TypeId) -> Option<&ComponentType<S>> {
        self.0.iter().find(|(ty, _)| ty.id == plain).map(|(_, storage)| storage)
    }

    /// Whether `of` would give the same now.
    #[inline]
    pub(crate) fn still_hold(&self, store: &S) -> bool {
        self.0.iter().all(|(ty, storage)| {
            matches!(ty.origin, Origin::Foreign(locate) if locate(store).is_ok_and(|now| now.ty.id == storage.id))
        })
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `ty` must be among the types of `of`.
    pub(crate) fn storage(&self, ty: &ComponentType<S>) -> ComponentType<S> {
        if ty.is_foreign() { *self.find(ty.id).expect("it was located") } else { *ty }
    }

    /// The selection with each foreign type replaced by its storage.
    pub(crate) fn apply(&self, selection: &Arc<Selection<S>>) -> Arc<Selection<S>> {
        if self.0.is_empty() { selection.clone() } else { Arc::new(selection.map(|ty| self.storage(ty))) }
    }
}
