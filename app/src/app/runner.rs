//! What `App::run` does.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::{App, AppExit, Plugin, PluginGroup, PluginGroupBuilder, PluginsState, RunMode};
use crate::{diagnostic::FrameCountPlugin, time::TimePlugin};

pub(super) fn run_once(mut app: App) -> AppExit {
    prepare(&mut app);
    app.update();
    app.should_exit().unwrap_or_default()
}

fn prepare(app: &mut App) {
    if app.plugins_state() != PluginsState::Cleaned {
        while app.plugins_state() == PluginsState::Adding {
            thread::yield_now();
        }
        app.finish();
        app.cleanup();
    }
}

fn run_in_loop(mut app: App, frame: Duration) -> AppExit {
    prepare(&mut app);
    loop {
        let start = Instant::now();
        app.update();
        if let Some(exit) = app.should_exit() {
            return exit;
        }
        if let Some(rest) = frame.checked_sub(start.elapsed()) {
            thread::sleep(rest);
        }
    }
}

#[derive(Default)]
pub struct ScheduleRunnerPlugin {
    pub run_mode: RunMode,
}

impl ScheduleRunnerPlugin {
    pub fn run_once() -> Self {
        Self { run_mode: RunMode::Once }
    }

    pub fn run_loop(frame: Duration) -> Self {
        Self { run_mode: RunMode::Loop { wait: Some(frame) } }
    }
}

impl Plugin for ScheduleRunnerPlugin {
    fn build(&self, app: &mut App) {
        match self.run_mode {
            RunMode::Once => app.set_runner(run_once),
            RunMode::Loop { wait } => app.set_runner(move |app| run_in_loop(app, wait.unwrap_or_default())),
        };
    }
}

/// The app runs on one thread, so there is no pool to set up.
#[derive(Default)]
#[non_exhaustive]
pub struct TaskPoolPlugin {}

impl Plugin for TaskPoolPlugin {
    fn build(&self, _: &mut App) {}
}

pub struct MinimalPlugins;

impl PluginGroup for MinimalPlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>().add(TaskPoolPlugin::default()).add(FrameCountPlugin);
        group.add(TimePlugin).add(ScheduleRunnerPlugin::default())
    }
}
