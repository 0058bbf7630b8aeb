//! Runs a schedule's plan, on one thread.

use std::{any::type_name, mem};

use bevy_ecs::change_detection::Tick;
use bevy_utils::DebugName;

use super::{
    InternedScheduleLabel, InternedSystemSet, IntoScheduleConfigs, ScheduleLabel, SingleThreadedExecutor,
    plan::{Addition, Member, Plan, Step},
};
use crate::ecs::{
    error::{BevyError, ErrorContext, ErrorHandler},
    system::{RunSystemError, ScheduleSystem, System, Traits, apply_commands},
    world::World,
};

pub struct Schedule {
    label: InternedScheduleLabel,
    /// What has been added since the last run.
    additions: Vec<Addition>,
    /// `None` until it has something.
    plan: Option<Box<Plan>>,
    /// Why the plan could not be made.
    fault: Option<String>,
    /// By system, during a run.
    is_held_back: Vec<bool>,
    unapplied: Vec<usize>,
    applies_at_end: bool,
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct DefaultSchedule;

impl Default for Schedule {
    fn default() -> Self {
        Self::new(DefaultSchedule)
    }
}

impl Schedule {
    pub fn new(label: impl ScheduleLabel) -> Self {
        let (additions, is_held_back, unapplied) = Default::default();
        Self {
            label: label.intern(),
            additions,
            plan: None,
            fault: None,
            is_held_back,
            unapplied,
            applies_at_end: true,
        }
    }

    pub fn label(&self) -> InternedScheduleLabel {
        self.label
    }

    pub fn add_systems<M>(&mut self, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Self {
        self.additions.push(Addition::Systems(systems.into_configs()));
        self
    }

    pub fn configure_sets<M>(&mut self, sets: impl IntoScheduleConfigs<InternedSystemSet, M>) -> &mut Self {
        self.additions.push(Addition::Sets(sets.into_configs()));
        self
    }

    /// There is only this one.
    pub fn set_executor(&mut self, _: SingleThreadedExecutor) -> &mut Self {
        self
    }

    pub fn set_apply_final_deferred(&mut self, applies: bool) -> &mut Self {
        self.applies_at_end = applies;
        self
    }

    pub fn initialize(&mut self, world: &mut World) -> Result<(), BevyError> {
        if !self.additions.is_empty() {
            let plan = self.plan.get_or_insert_with(|| Box::new(Plan::new(self.label)));
            self.fault = plan.extend(mem::take(&mut self.additions), world).err();
            self.is_held_back.resize(plan.members.len(), false);
        }
        match &self.fault {
            Some(reason) => Err(format!("the schedule {:?} cannot be ordered: {reason}", self.label).into()),
            None => Ok(()),
        }
    }

    pub fn run(&mut self, world: &mut World) {
        if let Err(error) = self.initialize(world) {
            panic!("{error}");
        }
        let Self { plan: Some(plan), is_held_back, unapplied, .. } = self else { return };
        let Plan { members, conditions, steps, .. } = &mut **plan;
        is_held_back.fill(false);
        // As in bevy, a new one counts from the next run on.
        let handler = world.fallback_error_handler();
        for step in steps {
            match *step {
                Step::Ask { condition, system } => {
                    let condition = &mut conditions[condition];
                    let gate =
                        Gate { system: &members[system].system, is_on_set: condition.is_on_set, handler };
                    if !world.ask(&mut *condition.system, Some(gate)) {
                        condition.governed.iter().for_each(|system| is_held_back[*system] = true);
                    }
                }
                Step::Run(place) if is_held_back[place] => {}
                Step::Run(place) if !members[place].traits.is_sync_point => {
                    let member = &mut members[place];
                    act(world, member, handler, |system, world| {
                        system.run_without_applying_deferred((), world)
                    });
                    if member.traits.has_deferred && (self.applies_at_end || !unapplied.contains(&place)) {
                        unapplied.push(place);
                    }
                }
                Step::Run(_) | Step::Sync => {
                    unapplied.drain(..).for_each(|place| apply(world, &mut members[place], handler))
                }
            }
        }
        if self.applies_at_end {
            unapplied.drain(..).for_each(|place| apply(world, &mut members[place], handler));
        }
    }

    pub fn apply_deferred(&mut self, world: &mut World) {
        let Some(plan) = &mut self.plan else { return };
        let handler = world.fallback_error_handler();
        self.unapplied.drain(..).for_each(|place| apply(world, &mut plan.members[place], handler));
    }
}

fn apply(world: &mut World, member: &mut Member, handler: ErrorHandler) {
    act(world, member, handler, |system, world| {
        apply_commands(&mut **system, world);
        Ok(())
    });
}

/// Does something in a system's name: the monitor hears of it, and the error handler of its failure.
#[inline]
fn act(
    world: &mut World,
    member: &mut Member,
    handler: ErrorHandler,
    work: impl FnOnce(&mut ScheduleSystem, &mut World) -> Result<(), RunSystemError>,
) {
    let Member { system, traits } = member;
    let turn = world.monitoring.is_some().then(|| world.begin_turn(system.name()));
    if let Some(error) = failure(world.guard(|world| work(system, world))).err().flatten() {
        handler(error, system_context(system.name()));
    }
    if let Some(turn) = turn {
        world.end_turn(turn, traits.is_exclusive);
    }
}

/// The error is `None` if the system was only skipped.
#[inline]
fn failure<T>(outcome: Result<Result<T, RunSystemError>, BevyError>) -> Result<T, Option<BevyError>> {
    match outcome {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(RunSystemError::Skipped(_))) => Err(None),
        Ok(Err(RunSystemError::Failed(error))) | Err(error) => Err(Some(error)),
    }
}

fn system_context(name: &'static str) -> ErrorContext {
    ErrorContext::System { name: DebugName::borrowed(name), last_run: Tick::new(0) }
}

/// Where a condition stands in a schedule that is running.
pub(crate) struct Gate<'a> {
    system: &'a ScheduleSystem,
    is_on_set: bool,
    handler: ErrorHandler,
}

impl World {
    /// A condition that cannot run says no.
    pub(crate) fn ask(
        &mut self,
        condition: &mut dyn System<In = (), Out = bool>,
        gate: Option<Gate<'_>>,
    ) -> bool {
        let answer = failure(self.guard(|world| condition.run_without_applying_deferred((), world)));
        match (answer, gate) {
            (Ok(answer), _) => return answer,
            (Err(None), _) => {}
            (Err(Some(error)), None) => {
                self.fallback_error_handler()(error, system_context(condition.name()))
            }
            (Err(Some(error)), Some(Gate { system, is_on_set: on_set, handler })) => {
                let [name, system] = [condition.name(), system.name()].map(DebugName::borrowed);
                handler(error, ErrorContext::RunCondition { name, last_run: Tick::new(0), system, on_set });
            }
        }
        false
    }
}

#[derive(Clone, Copy)]
pub struct ApplyDeferred;

impl System for ApplyDeferred {
    type In = ();
    type Out = ();

    fn name(&self) -> &'static str {
        type_name::<Self>()
    }

    fn initialize(&mut self, _: &mut World) -> Traits {
        Traits { is_sync_point: true, ..Traits::default() }
    }

    fn run_without_applying_deferred(&mut self, (): (), _: &mut World) -> Result<(), RunSystemError> {
        Ok(())
    }
}
