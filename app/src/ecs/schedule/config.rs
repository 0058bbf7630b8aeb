//! Systems and sets, with what has been said of their order and their conditions.

use super::{BoxedCondition, InternedSystemSet, IntoSystemSet, SystemCondition, SystemSet};
use crate::ecs::system::{BoxedSystem, IntoSystem, ScheduleSystem, SystemInput};

/// What can be ordered: a system without an input, or a set. An observer can only have conditions.
#[diagnostic::on_unimplemented(
    message = "a system with an input, such as an observer, has no place in a schedule"
)]
pub trait Schedulable {}

impl Schedulable for ScheduleSystem {}
impl Schedulable for InternedSystemSet {}

pub struct ScheduleConfigs<T> {
    pub(crate) node: Node<T>,
    /// In the order of the calls.
    pub(crate) rules: Vec<Rule>,
}

pub(crate) enum Node<T> {
    One(T),
    Many(Vec<ScheduleConfigs<T>>),
}

pub(crate) enum Rule {
    In(InternedSystemSet),
    Before(InternedSystemSet, Sync),
    After(InternedSystemSet, Sync),
    Chain(Sync),
    AmbiguousWith(InternedSystemSet),
    If(BoxedCondition),
}

/// Whether the commands of the earlier side are applied before the later.
#[derive(Clone, Copy)]
pub(crate) enum Sync {
    Between,
    NotNeeded,
}

impl<T> ScheduleConfigs<T> {
    fn of(node: Node<T>) -> Self {
        Self { node, rules: Vec::new() }
    }

    fn with(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    fn give_each(&mut self, rule: &mut dyn FnMut() -> Rule) {
        match &mut self.node {
            Node::One(_) => self.rules.push(rule()),
            Node::Many(all) => all.iter_mut().for_each(|part| part.give_each(rule)),
        }
    }
}

fn intern<M>(set: impl IntoSystemSet<M>) -> InternedSystemSet {
    set.into_system_set().intern()
}

macro_rules! orderings {
    ($($name:ident: |$set:ident| $rule:expr;)*) => {$(
        fn $name<M>(self, $set: impl IntoSystemSet<M>) -> ScheduleConfigs<T>
        where
            T: Schedulable,
        {
            self.into_configs().with($rule)
        }
    )*};
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system, a set, or a tuple of either",
    note = "a system is a function or a closure of up to 16 parameters, which returns nothing or a `Result`"
)]
pub trait IntoScheduleConfigs<T, Marker>: Sized {
    fn into_configs(self) -> ScheduleConfigs<T>;

    fn in_set(self, set: impl SystemSet) -> ScheduleConfigs<T>
    where
        T: Schedulable,
    {
        self.into_configs().with(Rule::In(set.intern()))
    }

    orderings! {
        before: |set| Rule::Before(intern(set), Sync::Between);
        after: |set| Rule::After(intern(set), Sync::Between);
        before_ignore_deferred: |set| Rule::Before(intern(set), Sync::NotNeeded);
        after_ignore_deferred: |set| Rule::After(intern(set), Sync::NotNeeded);
        before_weak: |set| Rule::Before(intern(set), Sync::Between);
        after_weak: |set| Rule::After(intern(set), Sync::Between);
        ambiguous_with: |set| Rule::AmbiguousWith(intern(set));
    }

    /// It concerns only the report of ambiguities, which there is none of.
    fn ambiguous_with_all(self) -> ScheduleConfigs<T>
    where
        T: Schedulable,
    {
        self.into_configs()
    }

    fn chain(self) -> ScheduleConfigs<T>
    where
        T: Schedulable,
    {
        self.into_configs().with(Rule::Chain(Sync::Between))
    }

    /// On one thread, a weak order has nothing to gain. So it is kept for every pair, also where bevy leaves it open.
    fn chain_weak(self) -> ScheduleConfigs<T>
    where
        T: Schedulable,
    {
        self.chain()
    }

    fn chain_ignore_deferred(self) -> ScheduleConfigs<T>
    where
        T: Schedulable,
    {
        self.into_configs().with(Rule::Chain(Sync::NotNeeded))
    }

    fn run_if<M>(self, condition: impl SystemCondition<M>) -> ScheduleConfigs<T> {
        self.into_configs().with(Rule::If(Box::new(IntoSystem::into_system(condition))))
    }

    fn distributive_run_if<M>(self, condition: impl SystemCondition<M> + Clone) -> ScheduleConfigs<T> {
        let mut configs = self.into_configs();
        configs.give_each(&mut || Rule::If(Box::new(IntoSystem::into_system(condition.clone()))));
        configs
    }
}

impl<T> IntoScheduleConfigs<T, ()> for ScheduleConfigs<T> {
    fn into_configs(self) -> Self {
        self
    }
}

impl<S: SystemSet> IntoScheduleConfigs<InternedSystemSet, ()> for S {
    fn into_configs(self) -> ScheduleConfigs<InternedSystemSet> {
        ScheduleConfigs::of(Node::One(self.intern()))
    }
}

#[doc(hidden)]
pub struct OneSystem;

impl<S: IntoSystem<In, (), M>, In: SystemInput, M> IntoScheduleConfigs<BoxedSystem<In>, (OneSystem, M)>
    for S
{
    fn into_configs(self) -> ScheduleConfigs<BoxedSystem<In>> {
        ScheduleConfigs::of(Node::One(Box::new(S::into_system(self))))
    }
}

#[doc(hidden)]
pub struct Several;

macro_rules! impl_tuple {
    () => {};
    ($($type:ident $marker:ident $value:ident,)+) => {
        impl<T: Schedulable, $($type: IntoScheduleConfigs<T, $marker>, $marker),+>
            IntoScheduleConfigs<T, (Several, $($marker),+)> for ($($type,)+)
        {
            fn into_configs(self) -> ScheduleConfigs<T> {
                let ($($value,)+) = self;
                ScheduleConfigs::of(Node::Many(vec![$($value.into_configs()),+]))
            }
        }
    };
}

for_tuples!(impl_tuple: P15 M15 p15 P16 M16 p16 P17 M17 p17 P18 M18 p18 P19 M19 p19);
