use crate::ecs::system::{CombinatorSystem, IntoSystem, ReadOnlySystem};

pub type BoxedCondition = Box<dyn ReadOnlySystem<In = (), Out = bool>>;

macro_rules! combinators {
    ($($name:ident: |$first:ident, $second:ident| $answer:expr;)*) => {$(
        fn $name<M, C: SystemCondition<M>>(self, other: C) -> CombinatorSystem<Self::System, C::System> {
            CombinatorSystem(Self::into_system(self), C::into_system(other), |$first, $second| $answer)
        }
    )*};
}

pub trait SystemCondition<Marker>: IntoSystem<(), bool, Marker, System: ReadOnlySystem> {
    combinators! {
        and_then: |first, second| first && second();
        and_eager: |first, second| first & second();
        nand_then: |first, second| !(first && second());
        nand_eager: |first, second| !(first & second());
        or_else: |first, second| first || second();
        or_eager: |first, second| first | second();
        nor_else: |first, second| !(first || second());
        nor_eager: |first, second| !(first | second());
        xor: |first, second| first != second();
        xnor: |first, second| first == second();
    }
}

impl<Marker, F: IntoSystem<(), bool, Marker, System: ReadOnlySystem>> SystemCondition<Marker> for F {}

pub mod common_conditions {
    use std::{mem, ops::Not};

    use super::SystemCondition;
    use crate::ecs::{
        change_detection::DetectChanges,
        component::Component,
        lifecycle::RemovedComponents,
        message::{Message, MessageReader},
        query::{QueryFilter, With},
        resource::Resource,
        system::{IntoSystem, Local, MapSystem, Query, Res},
    };

    pub fn run_once(mut has_run: Local<'_, bool>) -> bool {
        !mem::replace(&mut has_run, true)
    }

    pub fn resource_exists<T: Resource>(resource: Option<Res<'_, T>>) -> bool {
        resource.is_some()
    }

    pub fn resource_equals<T: Resource + PartialEq>(value: T) -> impl FnMut(Res<'_, T>) -> bool {
        move |resource| *resource == value
    }

    pub fn resource_exists_and_equals<T: Resource + PartialEq>(
        value: T,
    ) -> impl FnMut(Option<Res<'_, T>>) -> bool {
        resource_exists_and(move |resource| *resource == value)
    }

    pub fn resource_exists_and<T: Resource>(
        holds: impl Fn(&T) -> bool,
    ) -> impl FnMut(Option<Res<'_, T>>) -> bool {
        move |resource| resource.as_deref().is_some_and(&holds)
    }

    pub fn resource_added<T: Resource>(resource: Option<Res<'_, T>>) -> bool {
        resource.is_some_and(|it| it.is_added())
    }

    pub fn resource_changed<T: Resource>(resource: Res<'_, T>) -> bool {
        resource.is_changed()
    }

    pub fn resource_exists_and_changed<T: Resource>(resource: Option<Res<'_, T>>) -> bool {
        resource.is_some_and(resource_changed)
    }

    pub fn resource_changed_or_removed<T: Resource>(
        resource: Option<Res<'_, T>>,
        mut was_there: Local<'_, bool>,
    ) -> bool {
        let was_there = mem::replace(&mut *was_there, resource.is_some());
        resource.map_or(was_there, resource_changed)
    }

    pub fn resource_removed<T: Resource>(
        resource: Option<Res<'_, T>>,
        mut was_there: Local<'_, bool>,
    ) -> bool {
        mem::replace(&mut *was_there, resource.is_some()) && resource.is_none()
    }

    pub fn on_message<M: Message>(mut reader: MessageReader<'_, '_, M>) -> bool {
        reader.read().count() != 0
    }

    pub fn any_with_component<T: Component>(query: Query<'_, '_, (), With<T>>) -> bool {
        any_match_filter(query)
    }

    pub fn any_component_removed<T: Component>(mut removals: RemovedComponents<'_, '_, T>) -> bool {
        removals.read().count() != 0
    }

    pub fn any_match_filter<F: QueryFilter>(query: Query<'_, '_, (), F>) -> bool {
        !query.is_empty()
    }

    pub fn not<M, Out: Not, S: IntoSystem<(), Out, M>>(
        condition: S,
    ) -> MapSystem<S::System, fn(Out) -> Out::Output> {
        MapSystem(S::into_system(condition), Out::not)
    }

    pub fn condition_changed<M>(condition: impl SystemCondition<M>) -> impl SystemCondition<()> {
        let mut last = false;
        IntoSystem::into_system(condition.map(move |now| mem::replace(&mut last, now) != now))
    }

    pub fn condition_changed_to<M>(to: bool, condition: impl SystemCondition<M>) -> impl SystemCondition<()> {
        let mut last = false;
        IntoSystem::into_system(condition.map(move |now| mem::replace(&mut last, now) != now && now == to))
    }
}
