//! bevy's own clocks and timers, and the systems that advance them.

use std::time::{Duration, Instant};

pub use bevy_time::{
    Fixed, Real, Stopwatch, Time, TimePlugin, TimeSystems, TimeUpdateStrategy, Timer, TimerMode, Virtual,
    update_virtual_time,
};

use crate::{
    app::{
        App, First, FixedMain, FixedPostUpdate, Plugin, PreUpdate, RunFixedMainLoop, RunFixedMainLoopSystems,
    },
    ecs::{
        message::{
            MessageRegistry, ShouldUpdateMessages, message_update_system, signal_message_update_system,
        },
        prelude::*,
        world::CommandQueue,
    },
};

pub mod prelude {
    pub use super::{DelayedCommandsExt, Fixed, Real, Time, Timer, TimerMode, Virtual};
}

plain_resources!([T: Default + Send + Sync + 'static] Time<T>, [] TimeUpdateStrategy);

impl Plugin for TimePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Time>()
            .init_resource::<Time<Real>>()
            .init_resource::<Time<Virtual>>()
            .init_resource::<Time<Fixed>>()
            .init_resource::<TimeUpdateStrategy>()
            .add_systems(First, time_system.in_set(TimeSystems).ambiguous_with(message_update_system))
            .add_systems(PreUpdate, check_delayed_command_queues)
            .add_systems(
                RunFixedMainLoop,
                run_fixed_main_schedule.in_set(RunFixedMainLoopSystems::FixedMainLoop),
            )
            .add_systems(FixedPostUpdate, signal_message_update_system);
        // From now on, messages last until a fixed step has had its chance to read them.
        app.world_mut().get_resource_or_init::<MessageRegistry>().should_update =
            ShouldUpdateMessages::Waiting;
    }
}

pub fn time_system(
    (mut real, mut game, fixed): (ResMut<'_, Time<Real>>, ResMut<'_, Time<Virtual>>, Res<'_, Time<Fixed>>),
    mut current: ResMut<'_, Time>,
    strategy: Res<'_, TimeUpdateStrategy>,
) {
    match *strategy {
        TimeUpdateStrategy::Automatic => real.update_with_instant(Instant::now()),
        TimeUpdateStrategy::ManualInstant(now) => real.update_with_instant(now),
        TimeUpdateStrategy::ManualDuration(step) => real.update_with_duration(step),
        TimeUpdateStrategy::FixedTimesteps(steps) => real.update_with_duration(fixed.timestep() * steps),
    }
    update_virtual_time(&mut current, &mut game, &real);
}

pub fn run_fixed_main_schedule(world: &mut World) {
    let passed = world.resource::<Time<Virtual>>().delta();
    world.resource_mut::<Time<Fixed>>().accumulate_overstep(passed);
    _ = world.try_schedule_scope(FixedMain, |world, schedule| {
        while let Some(now) = take_step(&mut world.resource_mut()) {
            *world.resource_mut() = now;
            schedule.run(world);
        }
    });
    *world.resource_mut() = world.resource::<Time<Virtual>>().as_generic();
}

/// The time of the next fixed step, if one is due.
fn take_step(fixed: &mut Time<Fixed>) -> Option<Time> {
    let step = fixed.timestep();
    (fixed.overstep() >= step).then(|| {
        fixed.discard_overstep(step);
        fixed.advance_by(step);
        fixed.as_generic()
    })
}

pub struct DelayedCommands<'w, 's> {
    commands: Commands<'w, 's>,
    waiting: Vec<DelayedCommandQueue>,
}

#[derive(Component)]
pub struct DelayedCommandQueue {
    pub submit_at: Duration,
    pub queue: CommandQueue,
}

pub trait DelayedCommandsExt<'w> {
    fn delayed(&mut self) -> DelayedCommands<'w, '_>;
}

impl<'w> DelayedCommandsExt<'w> for Commands<'w, '_> {
    fn delayed(&mut self) -> DelayedCommands<'w, '_> {
        DelayedCommands { commands: self.reborrow(), waiting: Vec::new() }
    }
}

impl<'w> DelayedCommands<'w, '_> {
    pub fn duration(&mut self, delay: Duration) -> Commands<'w, '_> {
        let place = self.waiting.iter().position(|it| it.submit_at == delay).unwrap_or_else(|| {
            self.waiting.push(DelayedCommandQueue { submit_at: delay, queue: CommandQueue::default() });
            self.waiting.len() - 1
        });
        self.commands.rebound_to(&mut self.waiting[place].queue)
    }

    pub fn secs(&mut self, seconds: f32) -> Commands<'w, '_> {
        self.duration(Duration::from_secs_f32(seconds))
    }
}

impl Drop for DelayedCommands<'_, '_> {
    fn drop(&mut self) {
        let waiting = std::mem::take(&mut self.waiting);
        self.commands.push(|world| {
            let now = world.resource::<Time>().elapsed();
            world.spawn_batch(
                waiting.into_iter().map(|it| DelayedCommandQueue { submit_at: now + it.submit_at, ..it }),
            );
        });
    }
}

pub fn check_delayed_command_queues(
    mut waiting: Query<'_, '_, (Entity, &mut DelayedCommandQueue)>,
    time: Res<'_, Time>,
    mut commands: Commands<'_, '_>,
) {
    for (entity, mut due) in waiting.iter_mut().filter(|(_, it)| it.submit_at <= time.elapsed()) {
        commands.append(&mut due.queue);
        commands.entity(entity).despawn();
    }
}

pub mod common_conditions {
    use std::time::Duration;

    use super::{Real, Time, Timer, TimerMode, Virtual};
    use crate::ecs::system::Res;

    macro_rules! timed {
        ($($on_game:ident $on_real:ident: $mode:ident $answer:ident;)*) => {$(
            pub fn $on_game(duration: Duration) -> impl FnMut(Res<'_, Time>) -> bool + Clone {
                by_timer(Timer::new(duration, TimerMode::$mode), Timer::$answer)
            }

            pub fn $on_real(duration: Duration) -> impl FnMut(Res<'_, Time<Real>>) -> bool + Clone {
                by_timer(Timer::new(duration, TimerMode::$mode), Timer::$answer)
            }
        )*};
    }

    timed! {
        on_timer on_real_timer: Repeating just_finished;
        once_after_delay once_after_real_delay: Once just_finished;
        repeating_after_delay repeating_after_real_delay: Once is_finished;
    }

    fn by_timer<T: Default + Send + Sync + 'static>(
        mut timer: Timer,
        answer: fn(&Timer) -> bool,
    ) -> impl FnMut(Res<'_, Time<T>>) -> bool + Clone {
        move |time| answer(timer.tick(time.delta()))
    }

    pub fn paused(time: Res<'_, Time<Virtual>>) -> bool {
        time.is_paused()
    }
}
