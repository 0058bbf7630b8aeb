//! Component types and values that are known only at run time.

use std::{
    alloc::{self, Layout},
    any::{TypeId, type_name},
    fmt,
    ptr::{self, NonNull},
};

use crate::{
    backend::{Description, Given, Listed, Store, uses::EDIT},
    backends::BackendId,
    types::{Component, id_of},
};

/// A component type as a value.
#[derive(Clone, Copy)]
pub struct ComponentInfo(&'static Table);

struct Table {
    id: TypeId,
    name: fn() -> &'static str,
    /// Gives the `Description` for that backend's store.
    describe: fn(BackendId) -> *const (),
    discard: unsafe fn(*mut u8),
}

impl ComponentInfo {
    /// That of `T`.
    #[inline]
    pub fn of<T: Component>() -> Self {
        Self(
            const {
                &Table {
                    id: id_of::<T>(),
                    name: type_name::<T::__Plain>,
                    describe: |backend| dispatch!(backend, S => ptr::from_ref(S::describe_for::<T::__Native, EDIT>()).cast()),
                    // SAFETY: the caller has a `T` there, and gives it up.
                    discard: |value| unsafe { value.cast::<T>().drop_in_place() },
                }
            },
        )
    }

    #[inline]
    pub(super) fn description<S: Store>(self) -> &'static Description<S> {
        // SAFETY: it is the constant for this store.
        unsafe { &*(self.0.describe)(S::ID).cast() }
    }
}

impl fmt::Debug for ComponentInfo {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str((self.0.name)())
    }
}

/// The components for one entity. A world empties it, and it keeps its memory for the next.
///
/// ```
/// # use polyecs::{any::{AnyWorld, Row}, prelude::*};
/// # #[derive(Component)] struct Wolf;
/// # #[derive(Component)] struct Hunger(u32);
/// # polyecs::for_each_backend!(B => {
/// let (mut world, mut row) = (AnyWorld::from(World::<B>::new()), Row::new());
/// for hunger in 0..3 {
///     world.spawn(row.add(Wolf).add(Hunger(hunger))).unwrap();
/// }
/// # });
/// ```
pub struct Row {
    /// Each with the offset of its value.
    values: Vec<(ComponentInfo, usize)>,
    memory: NonNull<u8>,
    room: Layout,
    used: usize,
}

// SAFETY: it owns its values, and components are `Send`.
unsafe impl Send for Row {}

impl Row {
    /// No components.
    #[inline]
    pub fn new() -> Self {
        Self { values: Vec::new(), memory: NonNull::dangling(), room: Layout::new::<()>(), used: 0 }
    }

    /// Adds a component, dropping any other of its type.
    #[inline]
    #[allow(clippy::should_implement_trait, reason = "`Schedule` has the same word")]
    pub fn add<T: Component>(&mut self, value: T) -> &mut Self {
        // SAFETY: the place is fresh, and has the layout of a `T`. Nothing can unwind before it is written.
        unsafe { self.place(ComponentInfo::of::<T>(), Layout::new::<T>()).cast::<T>().write(value) };
        self
    }

    /// Drops the component of this type, if there is one.
    #[inline]
    pub fn remove(&mut self, info: ComponentInfo) {
        if let Some(place) = self.values.iter().position(|(other, _)| other.0.id == info.0.id) {
            let (info, offset) = self.values.remove(place);
            // SAFETY: the value is there, and is no longer listed.
            unsafe { (info.0.discard)(self.memory.add(offset).as_ptr()) };
        }
    }

    /// Drops all the components.
    #[inline]
    pub fn clear(&mut self) {
        while let Some((info, offset)) = self.values.pop() {
            // SAFETY: as in `remove`.
            unsafe { (info.0.discard)(self.memory.add(offset).as_ptr()) };
        }
        self.used = 0;
    }

    /// Lists a value that the caller is about to write.
    #[inline]
    fn place(&mut self, info: ComponentInfo, layout: Layout) -> NonNull<u8> {
        self.remove(info);
        let offset = self.used.next_multiple_of(layout.align());
        let end = offset + layout.size();
        if end > self.room.size() || layout.align() > self.room.align() {
            self.grow(end, layout.align());
        }
        self.values.push((info, offset));
        self.used = end;
        // SAFETY: the memory reaches to `end`.
        unsafe { self.memory.add(offset) }
    }

    #[cold]
    #[inline]
    fn grow(&mut self, size: usize, align: usize) {
        let size = size.max(self.room.size()).max(256).next_power_of_two();
        let room = Layout::from_size_align(size, align.max(self.room.align())).expect("the values exist");
        // SAFETY: the size is not 0. Each offset suits its value in any memory that is aligned as well as the old.
        unsafe {
            let memory = NonNull::new(alloc::alloc(room)).unwrap_or_else(|| alloc::handle_alloc_error(room));
            memory.copy_from_nonoverlapping(self.memory, self.used);
            self.free();
            (self.memory, self.room) = (memory, room);
        }
    }

    /// # Safety
    ///
    /// The memory must not be used again.
    #[inline]
    unsafe fn free(&mut self) {
        if self.room.size() != 0 {
            // SAFETY: `grow` allocated it so.
            unsafe { alloc::dealloc(self.memory.as_ptr(), self.room) };
        }
    }

    /// Hands the values over.
    ///
    /// # Safety
    ///
    /// They must leave the list before the row is used again.
    pub(super) unsafe fn give<S: Store>(&mut self, list: &mut Vec<Given<'static, S>>) {
        let memory = self.memory;
        // SAFETY: each value is there, and is no longer listed. The caller sees to its memory.
        list.extend(
            self.values
                .drain(..)
                .map(|(info, offset)| unsafe { Given::at(info.description(), memory.add(offset)) }),
        );
        self.used = 0;
    }
}

impl Default for Row {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Row {
    #[inline]
    fn drop(&mut self) {
        self.clear();
        // SAFETY: this is the row's end.
        unsafe { self.free() };
    }
}

impl fmt::Debug for Row {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.values.iter().map(|(info, _)| info)).finish()
    }
}
