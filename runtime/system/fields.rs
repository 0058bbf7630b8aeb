//! `#[param]`: a struct of parameters, which is put together for each call of a system's function.
//!
//! The derive describes the struct by the *kinds* of its fields, as nested pairs. A kind is a field's type with
//! `'static` for its lifetimes. Each parameter says which kinds it [`Lends`].

use std::{marker::PhantomData, mem::ManuallyDrop};

use super::{
    param::{CommandsParam, Context, Param, Phase},
    query::{PointersOf, QueryParam},
    resource::{Optional, ResourceParam},
    state::StateParam,
};
use crate::{
    backend::Store,
    query::{FilterShape, Invariant, Query, Queryable},
    types::{Resource, Same},
    world::{Backend, Commands},
};

/// A struct of a system's parameters, which the system takes as `#[param] name: Struct`. Implement it with
/// `#[derive(SystemParam)]`.
///
/// Each field is written as a parameter would be, with its marker. A `Query` and `Commands` can also stand there by value.
/// The references in a query's data are written `'static`, and another crate's type as [`Foreign`](crate::Foreign).
///
/// ```
/// # use polyecs::prelude::*;
/// # #[derive(Component)] struct Place(i32);
/// # #[derive(Component)] struct Wolf;
/// # #[derive(Component)] struct Deer;
/// # #[derive(Resource)] struct Sight(i32);
/// #[derive(polyecs::SystemParam)]
/// struct Surroundings<'w> {
///     wolves: Query<'w, &'static Place, With<Wolf>>,
///     #[resource]
///     sight: &'w Sight,
/// }
///
/// impl Surroundings<'_> {
///     fn is_safe(&self, at: &Place) -> bool {
///         self.wolves.iter().all(|wolf| (wolf.0 - at.0).abs() > self.sight.0)
///     }
/// }
///
/// #[system(with(Deer), without(Wolf))]
/// fn flee(at: &mut Place, #[param] around: Surroundings) {
///     if !around.is_safe(at) {
///         at.0 += 1;
///     }
/// }
/// # polyecs::for_each_backend!(B => {
/// # let mut world = World::<B>::new();
/// # world.insert_resource(Sight(2));
/// # let (deer, _) = (world.spawn((Deer, Place(1))), world.spawn((Wolf, Place(0))));
/// # Schedule::new().add(FleeSystem).run(&mut world).unwrap();
/// # assert_eq!(world.get::<Place>(deer).unwrap().0, 2);
/// # });
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct of parameters",
    label = "not a `SystemParam`",
    note = "add `#[derive(polyecs::SystemParam)]` to it"
)]
pub trait SystemParam: Kind {
    #[doc(hidden)]
    fn __keep<B: Backend>() -> impl Lends<B::__Store, Whole<Self>>;
}

/// What a field is in any one call.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a struct of parameters")]
pub trait Kind: Sized + 'static {
    /// The field's type there.
    type Item<'a>: 'a;
}

/// A struct with fields of the kinds `F`. They are a parameter of the trait, so that they can be private types.
pub trait HasFields<F: Kind>: Kind {
    /// Puts the struct together.
    fn assemble<'a>(fields: F::Item<'a>) -> Self::Item<'a>;
}

/// A parameter that can fill a field of the kind `K`.
pub trait Lends<S: Store, K: Kind>: Param<S> {
    /// For what the field refers to, if that is made for the call.
    type Room<'a>: Default + 'a;

    /// The field for one call.
    fn lend<'a>(item: &'a mut Self::Item<'_>, room: &'a mut Self::Room<'a>) -> K::Item<'a>;
}

/// Room for one call. Nothing in it owns anything.
#[inline(always)]
pub fn room<R: Default>() -> ManuallyDrop<R> {
    ManuallyDrop::default()
}

/// The kind of a reference to a field of the kind `K`.
pub struct RefTo<K, const MUTABLE: bool>(PhantomData<K>);

macro_rules! kinds {
    ($([$($generics:tt)*] $kind:ty => $item:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Kind for $kind {
            type Item<'a> = $item;
        }
    )*};
}

kinds! {
    [] () => ();
    [K: Kind, Rest: Kind] (K, Rest) => (K::Item<'a>, Rest::Item<'a>);
    [K: Kind] Option<K> => Option<K::Item<'a>>;
    [K: Kind] RefTo<K, false> => &'a K::Item<'a>;
    [K: Kind] RefTo<K, true> => &'a mut K::Item<'a>;
    [T: 'static] &'static T => &'a T;
    [T: 'static] &'static mut T => &'a mut T;
    [] Commands<'static> => Commands<'a>;
    [Q: 'static, F: 'static] Query<'static, Q, F> => Query<'a, Q, F>;
}

/// For the kinds that need no room.
macro_rules! lends {
    ($([$($generics:tt)*] $param:ty => $kind:ty, |$item:pat_param| $lent:expr;)*) => {$(
        impl<S: Queryable, $($generics)*> Lends<S, $kind> for $param {
            type Room<'a> = ();

            #[inline(always)]
            #[allow(clippy::unused_unit)]
            fn lend<'a>($item: &'a mut Self::Item<'_>, (): &mut ()) -> <$kind as Kind>::Item<'a> {
                $lent
            }
        }
    )*};
}

lends! {
    [] () => (), |_| ();
    [R: Resource] ResourceParam<R, false> => &'static R, |item| item;
    [R: Resource] ResourceParam<R, true> => &'static mut R, |item| item;
    [R: Resource] Optional<ResourceParam<R, false>> => Option<&'static R>, |item| *item;
    [R: Resource] Optional<ResourceParam<R, true>> => Option<&'static mut R>, |item| item.as_deref_mut();
    [T: Send + 'static] StateParam<T> => &'static mut T, |item| item;
    [] CommandsParam => Commands<'static>, |item| item.reborrow();
    [P: PointersOf<Q>, G: Same<F> + FilterShape + 'static, Q: 'static, F: 'static]
        QueryParam<S, P, G> => Query<'static, Q, F>, |item| item.lend();
}

macro_rules! impl_ref_to {
    ($($mutable:literal)*) => {$(
        impl<S: Store, K: Kind, P: Lends<S, K>> Lends<S, RefTo<K, $mutable>> for P {
            type Room<'a> = (P::Room<'a>, Option<K::Item<'a>>);

            #[inline(always)]
            fn lend<'a>(
                item: &'a mut Self::Item<'_>,
                (room, place): &'a mut Self::Room<'a>,
            ) -> <RefTo<K, $mutable> as Kind>::Item<'a> {
                place.insert(<P as Lends<S, K>>::lend(item, room))
            }
        }
    )*};
}

impl_ref_to!(false true);

impl<S: Store, K: Kind, Kinds: Kind, P: Lends<S, K>, Rest: Lends<S, Kinds>> Lends<S, (K, Kinds)>
    for (P, Rest)
{
    type Room<'a> = (P::Room<'a>, Rest::Room<'a>);

    #[inline(always)]
    fn lend<'a>(
        items: &'a mut Self::Item<'_>,
        rooms: &'a mut Self::Room<'a>,
    ) -> (K::Item<'a>, Kinds::Item<'a>) {
        (P::lend(&mut items.0, &mut rooms.0), Rest::lend(&mut items.1, &mut rooms.1))
    }
}

/// The parameters `P` for fields of the kinds `F`, which make up a `T`.
pub struct Fields<P, F, T>(P, Invariant<(F, T)>);

/// What `SystemParam::__keep` gives.
pub fn fields<T, F, P>(parameters: P) -> Fields<P, F, T> {
    Fields(parameters, PhantomData)
}

// SAFETY: it declares what its parts do.
unsafe impl<S: Store, P: Lends<S, F>, F: Kind, T: HasFields<F>> Param<S> for Fields<P, F, T> {
    type Item<'w> = P::Item<'w>;

    #[inline(always)]
    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        self.0.handle(phase);
    }

    #[inline(always)]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: the caller promises the same for the parts.
        unsafe { self.0.fetch(context) }
    }
}

impl<S: Store, P: Lends<S, F>, F: Kind, T: HasFields<F>> Lends<S, Whole<T>> for Fields<P, F, T> {
    type Room<'a> = P::Room<'a>;

    #[inline(always)]
    fn lend<'a>(items: &'a mut Self::Item<'_>, room: &'a mut Self::Room<'a>) -> T::Item<'a> {
        T::assemble(P::lend(items, room))
    }
}

/// The kind of a struct of parameters.
pub struct Whole<T>(PhantomData<T>);

impl<T: Kind> Kind for Whole<T> {
    type Item<'a> = T::Item<'a>;
}

/// The parameter for a `#[param]`.
pub fn param<B: Backend, T: SystemParam>() -> Own<impl Lends<B::__Store, Whole<T>>, T> {
    Own(T::__keep::<B>(), PhantomData)
}

/// A struct that the system itself takes, and not another struct.
pub struct Own<P, T>(P, Invariant<T>);

// SAFETY: it declares what its part does.
unsafe impl<S: Store, P: Lends<S, Whole<T>>, T: Kind> Param<S> for Own<P, T> {
    type Item<'w> = OpenFields<'w, S, P, T>;

    #[inline(always)]
    fn handle(&mut self, phase: &mut Phase<'_, S>) {
        self.0.handle(phase);
    }

    #[inline(always)]
    unsafe fn fetch<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Item<'w>> {
        // SAFETY: the caller promises the same for the part.
        Some(OpenFields(unsafe { self.0.fetch(context) }?, PhantomData))
    }
}

/// What the fields of a `T` are made from during one run.
pub struct OpenFields<'w, S: Store, P: Param<S>, T>(P::Item<'w>, Invariant<T>);

impl<S: Store, P: Lends<S, Whole<T>>, T: Kind> OpenFields<'_, S, P, T> {
    /// Makes the struct for one call of the function, so that the optimiser sees the backend of its queries there.
    #[inline(always)]
    pub fn lend<'a>(&'a mut self, room: &'a mut ManuallyDrop<P::Room<'a>>) -> T::Item<'a> {
        P::lend(&mut self.0, room)
    }
}
