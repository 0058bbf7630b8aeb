//! Patterns, paths, attributes and macros in a signature.

use polyecs::prelude::*;

use crate::{Bonus, Count, Step};

/// Patterns, `_` and `mut`.
#[system]
pub fn patterns(
    Count(count): &mut Count,
    &Step(step): &Step,
    _: Entity,
    mut again: Option<&Step>,
    #[resource] Bonus(bonus): &Bonus,
) {
    *count += step + again.take().map_or(0, |step| step.0) + bonus;
}

/// Nested tuples, bound whole or in part.
#[system]
pub fn tuples((own, (count, ..)): (Entity, (&mut Count, &Step, Entity)), whole: (&Step, Entity), (): ()) {
    count.0 += whole.0 .0 + u32::from(own == whole.1);
}

/// Raw identifiers.
#[system]
pub fn r#loop(r#type: &mut Count, r#gen: &Step, #[resource] r#match: &Bonus) {
    r#type.0 += r#gen.0 + r#match.0;
}

/// Qualified paths.
#[allow(unused_qualifications, unused_parens, clippy::unused_unit)]
#[system(name = Qualified)]
pub fn paths(
    entity: ::polyecs::Entity,
    count: (&mut <Vec<crate::Count> as IntoIterator>::Item),
    step: std::option::Option<&super::Step>,
    steps: &polyecs::Query<'_, (polyecs::Entity, &Step, ::core::option::Option<&crate::Nothing>)>,
    _: &mut polyecs::prelude::Commands<'_>,
) -> () {
    count.0 += step.map_or(0, |step| step.0) + steps.get(entity).map_or(0, |(_, step, _)| step.0);
}

macro_rules! make_system {
    ($visibility:vis $name:ident($own:ident: $first:ty, $second:ty, $query:ty, $entity:ty) with $filter:ty) => {
        /// Types that arrive as `$ty`, and one parameter name twice, told apart by hygiene.
        #[system(with($filter))]
        $visibility fn $name($own: $first, step: Option<&$second>, steps: &$query, entity: $entity) {
            $own.0 += step.map_or(0, |step| step.0) + steps.get(entity).map_or(0, |step| step.0);
        }
    };
}
make_system!(pub from_a_macro(step: &mut Count, Step, Query<'_, &Step>, Entity) with Step);

macro_rules! step_type {
    () => {
        Step
    };
}

/// A macro in the place of a type.
#[system]
pub fn type_macro(count: &mut Count, step: &step_type!()) {
    count.0 += step.0;
}

/// Conditional parameters.
#[system]
pub fn conditional(
    count: &mut Count,
    #[cfg(false)] missing: &DoesNotExist,
    #[cfg(all(true, not(false)))] step: &Step,
    #[cfg_attr(true, resource, allow(unused_variables))] bonus: &Bonus,
    #[cfg(false)] count: &mut Count,
) {
    count.0 += step.0;
}

#[system]
#[cfg(false)]
fn conditional(_: &DoesNotExist) {}

#[cfg(false)]
#[system]
fn conditional(_: &DoesNotExist) {}

#[derive(Component)]
struct Private;

/// Other attributes and qualifiers; a private filter on a public system; no doubled suffix.
#[deprecated = "to show that nothing generated warns of it"]
#[expect(clippy::inline_always)]
#[inline(always)]
#[system(without(Private))]
pub const fn attributes_system(count: &mut Count) {
    count.0 += 3;
}

/// More shared parameters than a tuple holds.
#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
#[system]
pub fn many(
    count: &mut Count,
    #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8,
    #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8,
    #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8, #[state] _: &mut u8,
    #[state] callback: &mut Option<fn(&str) -> &str>, #[resource] bonus: &Bonus,
) {
    count.0 += bonus.0 + u32::from(callback.is_some());
}

/// No parameter at all.
#[system]
pub fn idle() {}

#[test]
#[allow(deprecated)]
fn each_signature_runs() {
    use crate::{check, Nothing};

    #[system]
    fn local(count: &mut Count) {
        count.0 += 5;
    }

    check(PatternsSystem, || Nothing, 12);
    check(TuplesSystem, || Nothing, 2);
    check(LoopSystem, || Nothing, 11);
    check(Qualified, || Nothing, 2);
    check(FromAMacroSystem, || Nothing, 2);
    check(TypeMacroSystem, || Nothing, 1);
    check(ConditionalSystem, || Nothing, 1);
    check(AttributesSystem, || Nothing, 3);
    check(AttributesSystem, || Private, 0);
    check(ManySystem, || Nothing, 10);
    check(IdleSystem, || Nothing, 0);
    check(LocalSystem, || Nothing, 5);
    assert_eq!((LoopSystem::NAME, format!("{Qualified:?}").as_str()), ("loop", "Qualified"));
}
