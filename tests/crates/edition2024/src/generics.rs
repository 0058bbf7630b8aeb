//! Type, const and lifetime parameters.

use std::marker::PhantomData;

use polyecs::{prelude::*, QueryData};

use crate::{Bonus, Count, Step};

/// Something with a number in it.
pub trait Amount {
    /// A component that goes with it.
    type Partner;

    /// The number.
    fn amount(&self) -> u32;
    /// Adds to the number.
    fn add(&mut self, more: u32);
    /// A name that flecs's component trait has too.
    #[must_use]
    fn index() -> u32 {
        100
    }
    /// A name that bevy's component trait has too.
    #[must_use]
    fn on_add() -> u32 {
        1000
    }
}

macro_rules! amounts {
    ($($type:ty),*) => {$(
        impl Amount for $type {
            type Partner = Step;
            fn amount(&self) -> u32 { self.0 }
            fn add(&mut self, more: u32) { self.0 += more; }
        }
    )*};
}
amounts!(Count, Step, Bonus);

/// A generic component with a default, a bound and a lifetime.
#[derive(Component, Debug)]
pub struct Labelled<'a, T: Copy = u8, const N: usize = 1>(pub &'a str, pub [T; N])
where
    T: Default;

/// A generic resource.
#[derive(Resource, Debug)]
pub struct Setting<T: ?Sized>(pub PhantomData<fn(&T)>);

/// Every kind of parameter with a generic type. The bounds that the function itself does not need are implied.
#[system(with(Own), without(Labelled<'_, u16>))]
pub fn accumulate<Own, Other, R, S>(
    own: &mut Own,
    other: Option<&Other>,
    others: &Query<'_, &Other>,
    #[resource] resource: &mut R,
    #[state] _: &mut S,
) where
    Own: Amount,
    Other: Component + Amount,
    R: Amount,
{
    own.add(
        other.map_or(0, Other::amount) + others.iter().map(Other::amount).sum::<u32>() + resource.amount(),
    );
}

/// The libraries' traits do not leak into generic code.
#[system]
pub fn associated<T: Component + Amount>(mut own: Mut<'_, T>, partner: Option<Mut<'_, T::Partner>>) {
    own.add(T::index() + T::on_add() + partner.map_or(0, |_| 1));
}

/// A const parameter, and a type parameter that no argument has.
#[system]
pub fn times<const N: u32, Unused: ?Sized>(count: &mut Count) {
    count.0 += N;
}

/// One type parameter is configured away, and one is not.
#[system]
pub fn configured<#[cfg(false)] Gone: Missing, #[cfg(true)] Kept: Amount>(count: &mut Kept) {
    count.add(3);
}

/// Lifetimes, with bounds.
#[system]
pub fn borrowed<'a, 'b: 'a, T: Amount + 'a>(
    count: &'a mut T,
    label: &'b Labelled<'b>,
    steps: &'a Query<'a, &'a Step>,
) {
    count.add(u32::from(label.1[0]) + steps.iter().map(|step| step.0).sum::<u32>());
}

/// The whole query is a parameter.
#[system]
pub fn tally<Q: QueryData>(count: &mut Count, query: &Query<'_, Q>) {
    count.0 += query.iter().map(|_| 1).sum::<u32>();
}

/// Generic code needs no more than `Backend` and `Component` to add a generic system.
pub fn add_generic<B: Backend, T: Component + Amount<Partner = Step>>(schedule: &mut Schedule<B>) {
    schedule.add(AssociatedSystem::<T>::default());
}

#[test]
fn generic_systems_run() {
    use crate::{check, Nothing};

    check(AccumulateSystem::<Count, Step, Bonus, Vec<u8>>::default(), || Nothing, 12);
    check(AccumulateSystem::<Count, Step, Bonus, ()>::default(), || Labelled("", [0_u16]), 0);
    check(AssociatedSystem::<Count>::default(), || Nothing, 1101);
    check(TimesSystem::<7, str>::default(), || Nothing, 7);
    check(ConfiguredSystem::<Count>::default(), || Nothing, 3);
    check(BorrowedSystem::<Count>::default(), || Labelled("", [4_u8]), 5);
    check(TallySystem::<(Entity, &Step)>::default(), || Nothing, 1);
}
