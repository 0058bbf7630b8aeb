use std::{
    any::{Any, TypeId},
    cell::UnsafeCell,
    fmt,
    ptr::NonNull,
};

use super::{Plain, Resource};

/// The resources that go with a borrowed native world, for `Schedule::run_native`.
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
    entries: Vec<(TypeId, Box<UnsafeCell<dyn Any + Send>>)>,
}

impl Resources {
    /// No resources.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a resource, dropping any other of its type.
    pub fn insert<R: Resource>(&mut self, resource: R) {
        match self.get_mut() {
            Some(old) => *old = resource,
            None => {
                let plain = R::__Plain::unwrap(resource);
                self.entries.push((TypeId::of::<R::__Plain>(), Box::new(UnsafeCell::new(plain))));
            }
        }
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
        if self.entries.get(*place).is_none_or(|(id, _)| *id != wanted) {
            *place = self.position(wanted)?;
        }
        NonNull::new(self.entries[*place].1.get().cast())
    }

    fn take<R: Any>(&mut self) -> Option<R> {
        let (_, cell) = self.entries.swap_remove(self.position(TypeId::of::<R>())?);
        // SAFETY: `insert` boxed an `UnsafeCell<R>` under the id of `R`.
        let cell = unsafe { Box::from_raw(Box::into_raw(cell).cast::<UnsafeCell<R>>()) };
        Some(cell.into_inner())
    }

    fn position(&self, wanted: TypeId) -> Option<usize> {
        self.entries.iter().position(|(id, _)| *id == wanted)
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resources").field("len", &self.entries.len()).finish()
    }
}
