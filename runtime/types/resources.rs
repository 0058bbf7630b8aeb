use std::{
    any::{Any, TypeId, type_name},
    cell::UnsafeCell,
    fmt,
    ptr::NonNull,
};

use super::{Plain, Resource};

/// The resources that go with a borrowed native world, for `World::borrow` and `Schedule::run_native`.
///
/// A [`World`](crate::World) has its own, and bevy keeps resources in its world.
///
/// ```
/// # use polyecs::{Resource, Resources};
/// #[derive(Resource)]
/// struct Score(u32);
///
/// let mut resources = Resources::new();
/// resources.insert(Score(3));
/// assert_eq!(resources.get::<Score>().unwrap().0, 3);
/// ```
#[derive(Default)]
pub struct Resources {
    /// A world has few resources and each system remembers its places, so a list beats a map.
    entries: Vec<Entry>,
}

struct Entry {
    id: TypeId,
    /// `None` for one of polyecs's own, which no save has to list.
    name: Option<&'static str>,
    value: Box<UnsafeCell<dyn Any + Send>>,
}

impl Resources {
    /// No resources.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a resource, dropping any other of its type.
    pub fn insert<R: Resource>(&mut self, resource: R) {
        self.put(resource, Some(type_name::<R::__Plain>()));
    }

    pub(crate) fn insert_hidden<R: Resource>(&mut self, resource: R) {
        self.put(resource, None);
    }

    fn put<R: Resource>(&mut self, resource: R, name: Option<&'static str>) {
        match self.get_mut() {
            Some(old) => *old = resource,
            None => {
                let value = Box::new(UnsafeCell::new(R::__Plain::unwrap(resource)));
                self.entries.push(Entry { id: TypeId::of::<R::__Plain>(), name, value });
            }
        }
    }

    /// Of those that are not hidden.
    pub(crate) fn types(&self) -> impl Iterator<Item = (TypeId, &'static str)> {
        self.entries.iter().filter_map(|entry| Some((entry.id, entry.name?)))
    }

    /// Takes a resource out.
    pub fn remove<R: Resource>(&mut self) -> Option<R> {
        self.take().map(R::__Plain::wrap)
    }

    /// Borrows a resource.
    pub fn get<R: Resource>(&self) -> Option<&R> {
        // SAFETY: a system writes through `&self` only while its caller holds `&mut self`.
        Some(unsafe { self.find(&mut 0)?.as_ref() })
    }

    /// Borrows a resource mutably.
    pub fn get_mut<R: Resource>(&mut self) -> Option<&mut R> {
        // SAFETY: `&mut self` excludes every other borrow.
        Some(unsafe { self.find(&mut 0)?.as_mut() })
    }

    /// Looks at `place` first, and leaves there where the resource was found.
    #[inline]
    pub(crate) fn find<R: Resource>(&self, place: &mut usize) -> Option<NonNull<R>> {
        let wanted = TypeId::of::<R::__Plain>();
        if self.entries.get(*place).is_none_or(|entry| entry.id != wanted) {
            *place = self.position(wanted)?;
        }
        NonNull::new(self.entries[*place].value.get().cast())
    }

    fn take<R: Any>(&mut self) -> Option<R> {
        let cell = self.entries.swap_remove(self.position(TypeId::of::<R>())?).value;
        // SAFETY: `insert` boxed an `UnsafeCell<R>` under the id of `R`.
        let cell = unsafe { Box::from_raw(Box::into_raw(cell).cast::<UnsafeCell<R>>()) };
        Some(cell.into_inner())
    }

    fn position(&self, wanted: TypeId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.id == wanted)
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resources").field("len", &self.types().count()).finish()
    }
}
