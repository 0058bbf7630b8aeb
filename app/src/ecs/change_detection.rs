//! Borrows that know when their value was added and last written.

use std::{
    borrow::ToOwned,
    fmt, mem,
    ops::{Deref, DerefMut},
};

use super::{
    resource::Resource,
    world::{History, Stamp, Stamps, Ticks},
};

/// A moment in a world's life. It has 64 bits, and so never wraps. The default is before all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tick(pub(crate) u64);

impl Tick {
    pub fn is_newer_than(self, last_run: Self, _this_run: Self) -> bool {
        self > last_run
    }
}

/// What counts as news to one run, and the tick that its writes get.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub(crate) last_run: Tick,
    pub(crate) this_run: Tick,
}

impl Ticks<'_> {
    #[inline(always)]
    pub(crate) fn lend<T>(self, value: &T, slot: usize) -> Ref<'_, T> {
        Ref::new(value, self.history, slot, self.window)
    }
}

impl<'w> Stamps<'w> {
    #[inline(always)]
    pub(crate) fn lend<T>(self, value: &'w mut T, slot: usize) -> Mut<'w, T> {
        Mut { value, stamp: self.of(slot) }
    }
}

impl Stamp<'_> {
    #[inline]
    fn read<T: ?Sized>(self, value: &T) -> Ref<'_, T> {
        Ref::new(value, self.history, self.slot, self.window)
    }
}

pub trait DetectChanges {
    fn added(&self) -> Tick;
    fn last_changed(&self) -> Tick;
    fn last_run(&self) -> Tick;
    fn this_run(&self) -> Tick;

    #[inline]
    fn is_added(&self) -> bool {
        self.is_added_after(self.last_run())
    }

    #[inline]
    fn is_changed(&self) -> bool {
        self.is_changed_after(self.last_run())
    }

    #[inline]
    fn is_added_after(&self, other: Tick) -> bool {
        self.added() > other
    }

    #[inline]
    fn is_changed_after(&self, other: Tick) -> bool {
        self.last_changed() > other
    }
}

pub trait DetectChangesMut: DetectChanges {
    type Inner: ?Sized;

    fn bypass_change_detection(&mut self) -> &mut Self::Inner;
    fn set_changed(&mut self);
    fn set_last_changed(&mut self, tick: Tick);
    fn set_last_added(&mut self, tick: Tick);

    fn set_added(&mut self) {
        self.set_last_added(self.this_run());
    }

    #[inline]
    fn set_if_neq(&mut self, value: Self::Inner) -> bool
    where
        Self::Inner: Sized + PartialEq,
    {
        self.replace_if_neq(value).is_some()
    }

    #[inline]
    #[must_use = "`set_if_neq` does the same without a result"]
    fn replace_if_neq(&mut self, value: Self::Inner) -> Option<Self::Inner>
    where
        Self::Inner: Sized + PartialEq,
    {
        (*self.bypass_change_detection() != value).then(|| {
            self.set_changed();
            mem::replace(self.bypass_change_detection(), value)
        })
    }

    fn clone_from_if_neq<T>(&mut self, value: &T) -> bool
    where
        T: ToOwned<Owned = Self::Inner> + ?Sized,
        Self::Inner: PartialEq<T>,
    {
        let differs = *self.bypass_change_detection() != *value;
        if differs {
            self.set_changed();
            value.clone_into(self.bypass_change_detection());
        }
        differs
    }
}

pub struct Ref<'w, T: ?Sized> {
    value: &'w T,
    added: Tick,
    changed: Tick,
    window: Window,
}

pub struct Mut<'w, T: ?Sized> {
    value: &'w mut T,
    stamp: Stamp<'w>,
}

pub struct Res<'w, T: Resource + ?Sized> {
    pub(crate) borrow: Ref<'w, T>,
}

pub struct ResMut<'w, T: Resource + ?Sized> {
    pub(crate) borrow: Mut<'w, T>,
}

impl<'w, T: ?Sized> Mut<'w, T> {
    #[inline(always)]
    pub(crate) fn new(value: &'w mut T, stamp: Stamp<'w>) -> Self {
        Self { value, stamp }
    }
}

impl<'w, T: ?Sized> Ref<'w, T> {
    #[inline]
    pub(crate) fn new(value: &'w T, history: &History, slot: usize, window: Window) -> Self {
        Self { value, added: history.added.get(slot), changed: history.changed.get(slot), window }
    }

    pub fn into_inner(self) -> &'w T {
        self.value
    }

    pub fn map<U: ?Sized>(self, part: impl FnOnce(&T) -> &U) -> Ref<'w, U> {
        Ref { value: part(self.value), added: self.added, changed: self.changed, window: self.window }
    }

    #[inline(always)]
    fn view(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Clone for Ref<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Ref<'_, T> {}

impl<'w, T: Resource> Res<'w, T> {
    #[allow(clippy::should_implement_trait, reason = "`res.clone()` has to clone the resource")]
    pub fn clone(this: &Self) -> Self {
        Self { borrow: this.borrow }
    }

    pub fn into_inner(self) -> &'w T {
        self.borrow.value
    }
}

/// `$read` is a `Ref` of `$this`, and `$value` is its value.
macro_rules! impl_reading {
    ($($name:ident<T: $bound:path>: |$this:ident| $read:expr, $value:expr;)*) => {$(
        impl<T: ?Sized + $bound> Deref for $name<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                let $this = self;
                $value
            }
        }

        impl<T: ?Sized + $bound> DetectChanges for $name<'_, T> {
            #[inline]
            fn added(&self) -> Tick {
                let $this = self;
                $read.added
            }

            #[inline]
            fn last_changed(&self) -> Tick {
                let $this = self;
                $read.changed
            }

            #[inline]
            fn last_run(&self) -> Tick {
                let $this = self;
                $read.window.last_run
            }

            #[inline]
            fn this_run(&self) -> Tick {
                let $this = self;
                $read.window.this_run
            }
        }

        impl<T: ?Sized + $bound> AsRef<T> for $name<'_, T> {
            fn as_ref(&self) -> &T {
                self
            }
        }

        impl<'a, T: ?Sized + $bound> IntoIterator for &'a $name<'_, T>
        where
            &'a T: IntoIterator,
        {
            type Item = <&'a T as IntoIterator>::Item;
            type IntoIter = <&'a T as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                (&**self).into_iter()
            }
        }

        impl<T: ?Sized + $bound + fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&&**self).finish()
            }
        }
    )*};
}

/// Stands where the macros need a bound.
#[doc(hidden)]
pub trait Anything {}

impl<T: ?Sized> Anything for T {}

impl_reading! {
    Ref<T: Anything>: |this| this.view(), this.value;
    Mut<T: Anything>: |this| this.stamp.read(&()), this.value;
    Res<T: Resource>: |this| this.borrow.view(), this.borrow.value;
    ResMut<T: Resource>: |this| this.borrow.stamp.read(&()), this.borrow.value;
}

/// The path after `self` leads to a `Mut`.
macro_rules! impl_writing {
    ($($name:ident<T: $bound:path>: self $(.$field:tt)?;)*) => {$(
        impl<'w, T: ?Sized + $bound> $name<'w, T> {
            #[inline]
            pub fn into_inner(mut self) -> &'w mut T {
                self.set_changed();
                self$(.$field)?.value
            }

            #[inline]
            pub fn reborrow(&mut self) -> Mut<'_, T> {
                Mut::new(self$(.$field)?.value, self$(.$field)?.stamp)
            }

            pub fn map_unchanged<U: ?Sized>(self, part: impl FnOnce(&mut T) -> &mut U) -> Mut<'w, U> {
                Mut::new(part(self$(.$field)?.value), self$(.$field)?.stamp)
            }

            pub fn filter_map_unchanged<U: ?Sized>(self, part: impl FnOnce(&mut T) -> Option<&mut U>) -> Option<Mut<'w, U>> {
                let stamp = self$(.$field)?.stamp;
                part(self$(.$field)?.value).map(|part| Mut::new(part, stamp))
            }

            pub fn as_deref_mut(&mut self) -> Mut<'_, T::Target>
            where
                T: DerefMut,
            {
                self.reborrow().map_unchanged(|value| &mut **value)
            }
        }

        impl<T: ?Sized + $bound> DerefMut for $name<'_, T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut T {
                let Mut { value, stamp } = &mut (*self)$(.$field)?;
                stamp.touch();
                value
            }
        }

        impl<T: ?Sized + $bound> DetectChangesMut for $name<'_, T> {
            type Inner = T;

            #[inline]
            fn bypass_change_detection(&mut self) -> &mut T {
                self$(.$field)?.value
            }

            #[inline]
            fn set_changed(&mut self) {
                self$(.$field)?.stamp.touch();
            }

            /// A tick after this run counts as this run's.
            fn set_last_changed(&mut self, tick: Tick) {
                let Stamp { history, slot, window, .. } = self$(.$field)?.stamp;
                history.changed.set(slot, tick.min(window.this_run));
            }

            /// It counts as changed then too.
            fn set_last_added(&mut self, tick: Tick) {
                let Stamp { history, slot, window, .. } = self$(.$field)?.stamp;
                history.added.set(slot, tick.min(window.this_run));
                self.set_last_changed(tick);
            }
        }

        impl<T: ?Sized + $bound> AsMut<T> for $name<'_, T> {
            fn as_mut(&mut self) -> &mut T {
                self
            }
        }

        impl<'a, T: ?Sized + $bound> IntoIterator for &'a mut $name<'_, T>
        where
            &'a mut T: IntoIterator,
        {
            type Item = <&'a mut T as IntoIterator>::Item;
            type IntoIter = <&'a mut T as IntoIterator>::IntoIter;

            fn into_iter(self) -> Self::IntoIter {
                (&mut **self).into_iter()
            }
        }
    )*};
}

impl_writing! {
    Mut<T: Anything>: self;
    ResMut<T: Resource>: self.borrow;
}

impl<'w, T: ?Sized> From<Mut<'w, T>> for Ref<'w, T> {
    fn from(borrow: Mut<'w, T>) -> Self {
        borrow.stamp.read(borrow.value)
    }
}

impl<'w, T: Resource> From<Res<'w, T>> for Ref<'w, T> {
    fn from(resource: Res<'w, T>) -> Self {
        resource.borrow
    }
}

impl<'w, T: Resource> From<ResMut<'w, T>> for Mut<'w, T> {
    fn from(resource: ResMut<'w, T>) -> Self {
        resource.borrow
    }
}

impl<'w, T: Resource> From<ResMut<'w, T>> for Res<'w, T> {
    fn from(resource: ResMut<'w, T>) -> Self {
        Self { borrow: resource.borrow.into() }
    }
}
