//! The schedules of one frame, and of one fixed step.

use super::{
    App, FixedMain, FixedMainScheduleOrder, Main, MainScheduleOrder, Plugin, RunFixedMainLoop,
    RunFixedMainLoopSystems::{AfterFixedMainLoop, BeforeFixedMainLoop, FixedMainLoop},
};
use crate::ecs::{
    resource::Resource,
    schedule::{InternedScheduleLabel, IntoScheduleConfigs},
    system::Local,
    world::World,
};

plain_resources!([] MainScheduleOrder, [] FixedMainScheduleOrder);

pub struct MainSchedulePlugin;

impl Plugin for MainSchedulePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<MainScheduleOrder>()
            .init_resource::<FixedMainScheduleOrder>()
            .add_systems(Main, run_main)
            .add_systems(FixedMain, run_fixed_main)
            // It is empty, but the planner's choice among unordered systems goes by the sets that there are.
            .configure_sets(super::PostUpdate, bevy_app::TransformGizmoRenderStep)
            .configure_sets(
                RunFixedMainLoop,
                (BeforeFixedMainLoop, FixedMainLoop, AfterFixedMainLoop).chain(),
            );
    }
}

fn run_main(world: &mut World, mut has_started: Local<'_, bool>) {
    if !std::mem::replace(&mut *has_started, true) {
        run_listed(world, |order: &MainScheduleOrder| &order.startup_labels);
    }
    run_listed(world, |order: &MainScheduleOrder| &order.labels);
}

fn run_fixed_main(world: &mut World) {
    run_listed(world, |order: &FixedMainScheduleOrder| &order.labels);
}

/// A label without a schedule is passed over.
fn run_listed<R: Resource>(world: &mut World, labels: fn(&R) -> &[InternedScheduleLabel]) {
    for label in smallvec::SmallVec::<[_; 12]>::from_slice(labels(world.resource())) {
        _ = world.try_run_schedule(label);
    }
}
