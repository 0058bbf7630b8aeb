//! Has bevy's own planner order a schedule. It is given a stand-in for each system, which is never run.
//!
//! So the sync points, the refusals, and the order of systems that nothing orders are those of bevy on one thread.

use bevy_ecs::{
    schedule::{self as bevy, IntoScheduleConfigs as _, SystemKey},
    system::{InMut, IntoSystem as _},
};
use rustc_hash::FxHashMap;

use super::{
    BoxedCondition, InternedScheduleLabel, InternedSystemSet, ScheduleConfigs, SystemSet,
    config::{Node, Rule, Sync},
};
use crate::ecs::{
    system::{ScheduleSystem, Traits},
    world::World,
};

pub(super) enum Addition {
    Systems(ScheduleConfigs<ScheduleSystem>),
    Sets(ScheduleConfigs<InternedSystemSet>),
}

pub(super) struct Member {
    pub(super) system: ScheduleSystem,
    pub(super) traits: Traits,
}

pub(super) struct Condition {
    pub(super) system: BoxedCondition,
    scope: Scope,
    /// The systems that it can hold back, those of its sets included.
    pub(super) governed: Vec<usize>,
    pub(super) is_on_set: bool,
}

#[derive(Clone, Default)]
struct Scope {
    systems: Vec<usize>,
    sets: Vec<InternedSystemSet>,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// A condition, which is asked once, before the first system that it governs.
    Ask {
        condition: usize,
        system: usize,
    },
    Run(usize),
    Sync,
}

pub(super) struct Plan {
    pub(super) members: Vec<Member>,
    pub(super) conditions: Vec<Condition>,
    pub(super) steps: Vec<Step>,
    planner: bevy::Schedule,
    /// The member that each of the planner's systems stands for. `None` for a sync point of its own making.
    places: FxHashMap<SystemKey, Option<usize>>,
    /// The sets that some rule names, and the number of systems of each function.
    named: Vec<InternedSystemSet>,
    instances: FxHashMap<InternedSystemSet, usize>,
}

impl Plan {
    pub(super) fn new(label: InternedScheduleLabel) -> Self {
        let (members, conditions, steps, places, named, instances) = Default::default();
        Self { members, conditions, steps, planner: bevy::Schedule::new(label), places, named, instances }
    }

    /// Initialises the new systems, and orders all.
    pub(super) fn extend(&mut self, additions: Vec<Addition>, world: &mut World) -> Result<(), String> {
        for addition in additions {
            match addition {
                Addition::Systems(configs) => {
                    let (stand_ins, _) = self.translate(configs, world, Self::add_system);
                    self.planner.add_systems(stand_ins);
                }
                Addition::Sets(configs) => {
                    let as_is = |_: &mut Self, set: InternedSystemSet, _: &mut World| {
                        (set.into_configs(), Scope { sets: vec![set], ..Scope::default() })
                    };
                    let (sets, _) = self.translate(configs, world, as_is);
                    self.planner.configure_sets(sets);
                }
            }
        }
        if let Some(function) =
            self.named.iter().find(|set| self.instances.get(*set).is_some_and(|count| *count > 1))
        {
            return Err(format!(
                "`{function:?}` is in it more than once, so nothing can be ordered against it; put one of those in a set"
            ));
        }
        let mut scratch = bevy_ecs::world::World::new();
        self.planner
            .initialize(&mut scratch)
            .map_err(|error| error.to_string(self.planner.graph(), &scratch))?;
        self.list_steps();
        Ok(())
    }

    fn translate<T, Planned>(
        &mut self,
        ScheduleConfigs { node, rules }: ScheduleConfigs<T>,
        world: &mut World,
        leaf: fn(&mut Self, T, &mut World) -> (bevy::ScheduleConfigs<Planned>, Scope),
    ) -> (bevy::ScheduleConfigs<Planned>, Scope)
    where
        Planned: bevy::Schedulable<Metadata = bevy::GraphInfo, GroupMetadata = bevy::Chain>,
    {
        let (mut planned, scope) = match node {
            Node::One(one) => leaf(self, one, world),
            Node::Many(all) => {
                let (mut configs, mut scope) = (Vec::new(), Scope::default());
                for part in all {
                    let (planned, within) = self.translate(part, world, leaf);
                    configs.push(planned);
                    scope.systems.extend(within.systems);
                    scope.sets.extend(within.sets);
                }
                let (collective_conditions, metadata) = Default::default();
                (bevy::ScheduleConfigs::Configs { configs, collective_conditions, metadata }, scope)
            }
        };
        for rule in rules {
            if let Rule::Before(set, _) | Rule::After(set, _) | Rule::AmbiguousWith(set) = rule {
                self.named.push(set);
            }
            planned = match rule {
                Rule::In(set) => planned.in_set(set),
                Rule::Before(set, Sync::Between) => planned.before(set),
                Rule::Before(set, Sync::NotNeeded) => planned.before_ignore_deferred(set),
                Rule::After(set, Sync::Between) => planned.after(set),
                Rule::After(set, Sync::NotNeeded) => planned.after_ignore_deferred(set),
                Rule::Chain(Sync::Between) => planned.chain(),
                Rule::Chain(Sync::NotNeeded) => planned.chain_ignore_deferred(),
                Rule::AmbiguousWith(set) => planned.ambiguous_with(set),
                Rule::If(mut system) => {
                    system.initialize(world);
                    let is_on_set = scope.systems.len() != 1;
                    self.conditions.push(Condition {
                        system,
                        scope: scope.clone(),
                        governed: Vec::new(),
                        is_on_set,
                    });
                    planned.run_if(|| true)
                }
            };
        }
        (planned, scope)
    }

    fn add_system(
        &mut self,
        mut system: ScheduleSystem,
        world: &mut World,
    ) -> (bevy::ScheduleConfigs<bevy_ecs::system::ScheduleSystem>, Scope) {
        let traits = system.initialize(world);
        let mut planned = stand_in(system.name(), &traits);
        for function in traits.functions.iter().map(SystemSet::intern) {
            *self.instances.entry(function).or_default() += 1;
            planned = planned.in_set(function);
        }
        self.members.push(Member { system, traits });
        (planned, Scope { systems: vec![self.members.len() - 1], ..Scope::default() })
    }

    fn list_steps(&mut self) {
        let order: Vec<_> = self.planner.systems().expect("it is initialised").map(|(key, _)| key).collect();
        // Keys rise in the order of insertion, and the planner adds its sync points last.
        let mut new_keys: Vec<_> =
            order.iter().copied().filter(|key| !self.places.contains_key(key)).collect();
        new_keys.sort_unstable();
        let (first_new, count) = (self.places.values().flatten().count(), self.members.len());
        self.places.extend(
            new_keys.into_iter().zip(first_new..).map(|(key, place)| (key, (place < count).then_some(place))),
        );

        let mut ranks = vec![0; count];
        order
            .iter()
            .enumerate()
            .for_each(|(rank, key)| _ = self.places[key].map(|place| ranks[place] = rank));
        let mut asked_before = vec![Vec::new(); count];
        for (place, condition) in self.conditions.iter_mut().enumerate() {
            let in_sets = condition
                .scope
                .sets
                .iter()
                .flat_map(|set| self.planner.graph().systems_in_set(*set).into_iter().flatten());
            condition.governed = in_sets
                .filter_map(|key| self.places[key])
                .chain(condition.scope.systems.iter().copied())
                .collect();
            if let Some(first) = condition.governed.iter().min_by_key(|system| ranks[**system]) {
                asked_before[*first].push(place);
            }
        }

        self.steps.clear();
        for key in order {
            let Some(system) = self.places[&key] else {
                self.steps.push(Step::Sync);
                continue;
            };
            // The wider a condition, the earlier it is asked.
            asked_before[system].sort_by_key(|place| {
                let condition = &self.conditions[*place];
                (!condition.is_on_set, std::cmp::Reverse(condition.governed.len()))
            });
            self.steps.extend(asked_before[system].iter().map(|&condition| Step::Ask { condition, system }));
            self.steps.push(Step::Run(system));
        }
    }
}

/// A function's system would be in a set of its own, which all the stand-ins would share. `with_input` leaves that out.
fn stand_in(name: &'static str, traits: &Traits) -> bevy::ScheduleConfigs<bevy_ecs::system::ScheduleSystem> {
    use bevy_ecs::{system::Commands, world::World};

    macro_rules! named {
        ($function:expr) => {
            bevy_ecs::system::IntoSystem::<InMut<'static, ()>, (), _>::into_system($function).with_name(name)
        };
    }

    let deferring = || named!(|_: InMut<'_, ()>, _: Commands<'_, '_>| {});
    match (traits.has_deferred, traits.is_exclusive) {
        _ if traits.is_sync_point => bevy::ApplyDeferred.into_configs(),
        (false, false) => named!(|_: InMut<'_, ()>| {}).with_input(()).into_configs(),
        (false, true) => named!(|_: InMut<'_, ()>, _: &mut World| {}).with_input(()).into_configs(),
        (true, false) => deferring().with_input(()).into_configs(),
        (true, true) => deferring().pipe(|_: &mut World| {}).with_input(()).into_configs(),
    }
}
