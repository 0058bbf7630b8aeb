//! The trait of parameters, and the simple ones.

use std::{
    any::TypeId,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use bevy_derive::{Deref, DerefMut};
use bevy_platform::cell::SyncCell;
use polyecs::{
    Foreign,
    any::{ResourceKey, ResourceMutKey},
};

use super::{Lender, Res, ResMut, SystemMeta, SystemParamValidationError};
use crate::ecs::{
    change_detection::{Mut, Ref, Tick, Window},
    component::Mutable,
    resource::Resource,
    world::{CommandQueue, DeferredWorld, FromWorld, ResourceId, World, or_conflict},
};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a system",
    label = "this system has such a parameter",
    note = "components are taken through a `Query`, and resources as `Res<T>` or `ResMut<T>`, all by value",
    note = "a struct of parameters needs `#[derive(SystemParam)]`"
)]
pub trait SystemParam: Sized {
    type State: Send + Sync + 'static;
    type Item<'w, 's>: SystemParam<State = Self::State>;

    #[doc(hidden)]
    fn init_state(world: &mut World, meta: &mut SystemMeta) -> Self::State;

    /// With `None`, the lender has the reason.
    #[doc(hidden)]
    fn get_param<'w, 's>(state: &'s mut Self::State, lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>>;

    #[doc(hidden)]
    #[inline(always)]
    fn queues(_: &mut Self::State, _visit: &mut dyn FnMut(&mut CommandQueue)) {}
}

#[diagnostic::on_unimplemented(message = "`{Self}` can write to the world, so it cannot be a parameter here")]
pub trait ReadOnlySystemParam: SystemParam {}

pub type SystemParamItem<'w, 's, P> = <P as SystemParam>::Item<'w, 's>;

macro_rules! impl_tuple {
    ($($type:ident $_other:ident $value:ident,)*) => {
        #[allow(unused_variables, clippy::unused_unit, clippy::question_mark)]
        impl<$($type: SystemParam),*> SystemParam for ($($type,)*) {
            type State = ($($type::State,)*);
            type Item<'w, 's> = ($($type::Item<'w, 's>,)*);

            fn init_state(world: &mut World, meta: &mut SystemMeta) -> Self::State {
                ($($type::init_state(world, meta),)*)
            }

            #[inline]
            fn get_param<'w, 's>(($($value,)*): &'s mut Self::State, lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
                // A debug build would compile each `?` for each system.
                $(let Some($value) = $type::get_param($value, lender) else { return None };)*
                Some(($($value,)*))
            }

            #[inline(always)]
            fn queues(($($value,)*): &mut Self::State, visit: &mut dyn FnMut(&mut CommandQueue)) {
                $($type::queues($value, visit);)*
            }
        }

        impl<$($type: ReadOnlySystemParam),*> ReadOnlySystemParam for ($($type,)*) {}
    };
}

for_tuples!(impl_tuple: P15 M15 p15);

/// For the parameters that record no commands of their own.
macro_rules! params {
    ($([$($generics:tt)*] $param:ty => $item:ty {
        state: $state:ty = |$world:pat_param, $meta:pat_param| $init:expr,
        |$kept:pat_param, $lender:pat_param| $get:expr $(,)?
    })*) => {$(
        impl<$($generics)*> SystemParam for $param {
            type State = $state;
            type Item<'w, 's> = $item;

            fn init_state($world: &mut World, $meta: &mut SystemMeta) -> Self::State {
                $init
            }

            #[inline]
            fn get_param<'w, 's>($kept: &'s mut Self::State, $lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
                $get
            }
        }
    )*};
}

const NO_RESOURCE: &str = "this Resource does not exist in the world";

params! {
    [T: Resource] Res<'_, T> => Res<'w, T> {
        state: (ResourceKey<Foreign<T>>, ResourceId) = |world, meta| {
            (or_conflict("B0002", meta.params(false).add_resource(&mut world.store)), world.records.register_resource(TypeId::of::<T>()))
        },
        |(key, id), lender| {
            let parts = lender.parts();
            let Ok(value) = parts.loan.resource(key) else { return lender.fail::<Self, _>(NO_RESOURCE) };
            Some(Res { borrow: Ref::new(&value.0, &parts.records.resources, id.0, parts.window) })
        },
    }
    [T: Resource<Mutability = Mutable>] ResMut<'_, T> => ResMut<'w, T> {
        state: (ResourceMutKey<Foreign<T>>, ResourceId) = |world, meta| {
            (or_conflict("B0002", meta.params(true).add_resource_mut(&mut world.store)), world.records.register_resource(TypeId::of::<T>()))
        },
        |(key, id), lender| {
            let parts = lender.parts();
            let Ok(value) = parts.loan.resource_mut(key) else { return lender.fail::<Self, _>(NO_RESOURCE) };
            Some(ResMut { borrow: Mut::new(&mut value.0, parts.records.resources.stamps(parts.window).of(id.0)) })
        },
    }
    [T: FromWorld + Send + 'static] Local<'_, T> => Local<'s, T> {
        state: SyncCell<T> = |world, _| SyncCell::new(T::from_world(world)),
        |value, _| Some(Local(value.get())),
    }
    [] &World => &'w World {
        state: () = |_, meta| meta.needs.reads_all = true,
        |(), lender| lender.shared,
    }
    [] &mut World => &'w mut World {
        state: () = |_, meta| (meta.needs.wholes, meta.needs.is_exclusive) = (meta.needs.wholes + 1, true),
        |(), lender| lender.whole.take(),
    }
    [] DeferredWorld<'_> => DeferredWorld<'w> {
        state: () = |_, meta| meta.needs.wholes += 1,
        |(), lender| lender.whole.take().map(DeferredWorld::from),
    }
    [] SystemChangeTick => SystemChangeTick {
        state: () = |_, _| {},
        |(), lender| Some(SystemChangeTick(lender.window)),
    }
    [] SystemName => SystemName {
        state: &'static str = |_, meta| meta.name,
        |name, _| Some(SystemName(name)),
    }
    [T: ?Sized] PhantomData<T> => PhantomData<T> {
        state: () = |_, _| {},
        |(), _| Some(PhantomData),
    }
}

impl<T: Resource> ReadOnlySystemParam for Res<'_, T> {}
impl<T: FromWorld + Send + 'static> ReadOnlySystemParam for Local<'_, T> {}
impl ReadOnlySystemParam for &World {}
impl ReadOnlySystemParam for SystemChangeTick {}
impl ReadOnlySystemParam for SystemName {}
impl<T: ?Sized> ReadOnlySystemParam for PhantomData<T> {}

/// For the parameters that are made of another, `P`.
macro_rules! wrappers {
    ($([$($generics:tt)*] $param:ty => $item:ty, |$got:ident, $lender:ident| $wrap:expr;)*) => {$(
        impl<P: SystemParam + $($generics)*> SystemParam for $param {
            type State = P::State;
            type Item<'w, 's> = $item;

            fn init_state(world: &mut World, meta: &mut SystemMeta) -> P::State {
                P::init_state(world, meta)
            }

            #[inline]
            fn get_param<'w, 's>(state: &'s mut P::State, $lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
                let $got = P::get_param(state, $lender);
                $wrap
            }

            fn queues(state: &mut P::State, visit: &mut dyn FnMut(&mut CommandQueue)) {
                P::queues(state, visit);
            }
        }

        impl<P: ReadOnlySystemParam + $($generics)*> ReadOnlySystemParam for $param {}
    )*};
}

wrappers! {
    [] Option<P> => Option<P::Item<'w, 's>>, |got, lender| Some(got);
    [] Result<P, SystemParamValidationError> => Result<P::Item<'w, 's>, SystemParamValidationError>,
        |got, lender| Some(got.ok_or_else(|| lender.failure.into()));
    [] If<P> => If<P::Item<'w, 's>>, |got, lender| {
        lender.failure.skips = true;
        got.map(If)
    };
    ['static] StaticSystemParam<'_, '_, P> => StaticSystemParam<'w, 's, P>, |got, lender| got.map(StaticSystemParam);
}

#[derive(Debug)]
pub struct Local<'s, T: FromWorld + Send + 'static>(&'s mut T);

impl<T: FromWorld + Send> Deref for Local<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: FromWorld + Send> DerefMut for Local<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<'a, T: FromWorld + Send> IntoIterator for &'a Local<'_, T>
where
    &'a T: IntoIterator,
{
    type Item = <&'a T as IntoIterator>::Item;
    type IntoIter = <&'a T as IntoIterator>::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        (&*self.0).into_iter()
    }
}

impl<'a, T: FromWorld + Send> IntoIterator for &'a mut Local<'_, T>
where
    &'a mut T: IntoIterator,
{
    type Item = <&'a mut T as IntoIterator>::Item;
    type IntoIter = <&'a mut T as IntoIterator>::IntoIter;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[derive(Debug, Deref, DerefMut)]
pub struct If<T>(pub T);

impl<T> If<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

#[derive(Deref, DerefMut)]
pub struct StaticSystemParam<'w, 's, P: SystemParam>(P::Item<'w, 's>);

impl<'w, 's, P: SystemParam> StaticSystemParam<'w, 's, P> {
    pub fn into_inner(self) -> P::Item<'w, 's> {
        self.0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SystemChangeTick(Window);

impl SystemChangeTick {
    pub fn this_run(&self) -> Tick {
        self.0.this_run
    }

    pub fn last_run(&self) -> Tick {
        self.0.last_run
    }
}

#[derive(Debug)]
pub struct SystemName(&'static str);

impl SystemName {
    pub fn name(&self) -> bevy_utils::DebugName {
        bevy_utils::DebugName::borrowed(self.0)
    }

    pub fn as_str(&self) -> &str {
        self.0
    }
}

impl std::fmt::Display for SystemName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}
