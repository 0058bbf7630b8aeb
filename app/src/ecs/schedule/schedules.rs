//! A world's schedules, by their labels.

use rustc_hash::FxHashMap;

use super::{InternedScheduleLabel, InternedSystemSet, IntoScheduleConfigs, Schedule, ScheduleLabel};
use crate::ecs::{
    resource::Resource,
    system::ScheduleSystem,
    world::{World, or_panic},
};

/// A schedule's place is empty while it runs.
#[derive(Resource, Default)]
pub struct Schedules(FxHashMap<InternedScheduleLabel, Option<Box<Schedule>>>);

#[derive(thiserror::Error, Debug)]
#[error("the world has no schedule {0:?}, or that is running")]
pub struct TryRunScheduleError(pub InternedScheduleLabel);

impl Schedules {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn insert(&mut self, schedule: Schedule) -> Option<Schedule> {
        Some(*self.0.insert(schedule.label(), Some(Box::new(schedule)))??)
    }

    pub fn remove(&mut self, label: impl ScheduleLabel) -> Option<Schedule> {
        Some(*self.0.remove(&label.intern())??)
    }

    pub fn contains(&self, label: impl ScheduleLabel) -> bool {
        self.get(label).is_some()
    }

    pub fn get(&self, label: impl ScheduleLabel) -> Option<&Schedule> {
        self.0.get(&label.intern())?.as_deref()
    }

    pub fn get_mut(&mut self, label: impl ScheduleLabel) -> Option<&mut Schedule> {
        self.0.get_mut(&label.intern())?.as_deref_mut()
    }

    pub fn entry(&mut self, label: impl ScheduleLabel) -> &mut Schedule {
        let label = label.intern();
        self.0.entry(label).or_default().get_or_insert_with(|| Box::new(Schedule::new(label)))
    }

    pub fn add_systems<M>(
        &mut self,
        label: impl ScheduleLabel,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        self.entry(label).add_systems(systems);
        self
    }

    pub fn configure_sets<M>(
        &mut self,
        label: impl ScheduleLabel,
        sets: impl IntoScheduleConfigs<InternedSystemSet, M>,
    ) -> &mut Self {
        self.entry(label).configure_sets(sets);
        self
    }
}

impl World {
    pub fn add_schedule(&mut self, schedule: Schedule) {
        self.get_resource_or_init::<Schedules>().insert(schedule);
    }

    pub fn try_schedule_scope<T>(
        &mut self,
        label: impl ScheduleLabel,
        scope: impl FnOnce(&mut Self, &mut Schedule) -> T,
    ) -> Result<T, TryRunScheduleError> {
        let label = label.intern();
        let Some(mut schedule) = self.swap_schedule(label, None) else {
            return Err(TryRunScheduleError(label));
        };
        let result = scope(self, &mut schedule);
        if self.swap_schedule(label, Some(schedule)).is_some() {
            bevy_log::warn!(
                "the schedule {label:?} was added to while it ran, and those additions are dropped"
            );
        }
        Ok(result)
    }

    fn swap_schedule(
        &mut self,
        label: InternedScheduleLabel,
        new: Option<Box<Schedule>>,
    ) -> Option<Box<Schedule>> {
        let schedules = &mut self.get_resource_mut::<Schedules>()?.into_inner().0;
        match new {
            None => schedules.get_mut(&label)?.take(),
            Some(_) => schedules.insert(label, new)?,
        }
    }

    #[track_caller]
    pub fn schedule_scope<T>(
        &mut self,
        label: impl ScheduleLabel,
        scope: impl FnOnce(&mut Self, &mut Schedule) -> T,
    ) -> T {
        or_panic(self.try_schedule_scope(label, scope))
    }

    pub fn try_run_schedule(&mut self, label: impl ScheduleLabel) -> Result<(), TryRunScheduleError> {
        self.try_schedule_scope(label, |world, schedule| schedule.run(world))
    }

    #[track_caller]
    pub fn run_schedule(&mut self, label: impl ScheduleLabel) {
        or_panic(self.try_run_schedule(label));
    }
}
