//! What happens from frame to frame.

use std::time::Duration;

use bevy::{
    app::{PluginGroupBuilder, ScheduleRunnerPlugin},
    ecs::{schedule::ScheduleLabel, system::SystemId},
    input::{InputPlugin, InputSystems, common_conditions::*},
    prelude::*,
    state::app::StatesPlugin,
    time::{TimeUpdateStrategy, common_conditions::*},
};

use super::{Id, sorted};

fn step(app: &mut App, milliseconds: u64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds))).update();
}

pub fn fixed_time(mut app: App) {
    app.add_plugins(MinimalPlugins).insert_resource(Time::<Fixed>::from_hz(25.0));
    macro_rules! listen {
        ($($label:ident)*) => {$(
            app.add_systems($label, |time: Res<Time>| say!("{} {:?} {:?}", stringify!($label), time.delta(), time.elapsed()));
        )*};
    }
    listen!(PostStartup Startup PreStartup PreUpdate FixedLast FixedUpdate FixedFirst Update PostUpdate Last);
    app.add_systems(Startup, |mut commands: Commands| {
        commands.delayed().secs(0.1).queue(|_: &mut World| say!("late"))
    });
    app.add_systems(
        RunFixedMainLoop,
        (|time: Res<Time<Fixed>>| say!("{:?}", time.overstep()))
            .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
    );
    for (frame, milliseconds) in [30, 30, 30, 100, 900, 10, 50, 50, 50].into_iter().enumerate() {
        let mut time = app.world_mut().resource_mut::<Time<Virtual>>();
        match frame {
            6 => time.pause(),
            7 => (time.unpause(), time.set_relative_speed(2.0)).0,
            _ => {}
        }
        step(&mut app, milliseconds);
    }
}

pub fn message_expiry(mut app: App) {
    #[derive(Message, Debug, Default)]
    struct Note(u32);

    let read = |name: &'static str| {
        move |mut notes: MessageReader<Note>| {
            say!("{name} {} {:?}", notes.len(), notes.read().collect::<Vec<_>>())
        }
    };
    let write = |mut notes: MessageWriter<Note>, mut frame: Local<u32>| {
        *frame += 1;
        if *frame % 7 < 3 {
            notes.write_batch([Note(*frame), Note::default()]);
        }
    };
    let every = |period: u32| move |mut frame: Local<u32>| (*frame += 1, (*frame).is_multiple_of(period)).1;
    let double = |mut notes: MessageMutator<Note>| notes.read().for_each(|note| note.0 *= 2);
    app.add_message::<Note>()
        .add_systems(Update, (read("early"), write, double, read("slow").run_if(every(3))).chain());
    app.add_systems(Last, |mut notes: PopulatedMessageReader<Note>| say!("first {:?}", notes.read().next()));
    (0..10).for_each(|_| app.update());
    app.add_plugins(bevy::time::TimePlugin).add_systems(FixedUpdate, read("fixed"));
    for frame in 0..30 {
        step(&mut app, if frame < 20 { 5 } else { 40 });
        say!("{}", app.world().resource::<Messages<Note>>().len());
    }
}

pub fn state_trees(mut app: App) {
    #[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    enum Screen {
        #[default]
        Menu,
        Level(u8),
    }
    #[derive(SubStates, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[source(Screen = Screen::Level(_))]
    enum Pace {
        #[default]
        Running,
        Paused,
    }
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    struct Busy;
    impl ComputedStates for Busy {
        type SourceStates = (Screen, Option<Pace>);

        fn compute((_, pace): Self::SourceStates) -> Option<Self> {
            (pace == Some(Pace::Running)).then_some(Self)
        }
    }

    app.add_plugins(StatesPlugin).init_state::<Screen>().add_sub_state::<Pace>().add_computed_state::<Busy>();
    macro_rules! listen {
        ($($state:expr),*) => {$(
            app.add_systems(OnEnter($state), |mut commands: Commands, ids: Query<&Id>| {
                say!("enter {:?} with {}", $state, ids.count());
                commands.spawn((Id(0), DespawnOnExit($state), children![Id(1)]));
                commands.spawn((Id(2), DespawnOnEnter(Screen::Menu)));
            });
            app.add_systems(OnExit($state), |ids: Query<&Id>| say!("exit {:?} with {}", $state, ids.count()));
        )*};
    }
    listen!(Screen::Menu, Screen::Level(1), Screen::Level(2), Pace::Running, Pace::Paused, Busy);
    app.add_systems(OnTransition { exited: Screen::Level(1), entered: Screen::Level(1) }, || say!("again"));
    app.add_systems(Startup, || say!("startup"));
    app.add_systems(
        Update,
        ((|| say!("changed")).run_if(state_changed::<Screen>), (|| say!("busy")).run_if(in_state(Busy)))
            .chain(),
    );
    app.add_systems(
        Last,
        |mut all: MessageReader<StateTransitionEvent<Pace>>,
         before: Option<Res<PreviousState<Pace>>>,
         ids: Query<&Id>| {
            say!("{:?} {:?} {}", all.read().collect::<Vec<_>>(), before.as_deref(), sorted(&ids));
        },
    );
    app.world_mut()
        .spawn((Id(3), DespawnWhen::new(|it: &StateTransitionEvent<Pace>| it.entered == Some(Pace::Paused))));
    let script: [&dyn Fn(&mut Commands); 10] = [
        &|_| {},
        &|commands| commands.set_state(Pace::Paused),
        &|commands| commands.set_state(Screen::Level(1)),
        &|commands| commands.set_state(Screen::Level(1)),
        &|commands| commands.set_state_if_different(Screen::Level(1)),
        &|commands| commands.set_state(Pace::Paused),
        &|commands| commands.set_state(Screen::Level(2)),
        &|commands| commands.set_state(Screen::Menu),
        &|commands| (commands.set_state(Screen::Level(2)), commands.set_state(Pace::Paused)).0,
        &|_| {},
    ];
    for ask in script {
        ask(&mut app.world_mut().commands());
        app.world_mut().flush();
        app.update();
    }
}

pub fn conditions(mut app: App) {
    #[derive(Resource, PartialEq)]
    struct Weather(u32);

    let counted = |period: u32| move |mut asked: Local<u32>| (*asked += 1, (*asked).is_multiple_of(period)).1;
    app.add_plugins(MinimalPlugins);
    macro_rules! try_each {
        ($($condition:expr),* $(,)?) => {
            app.add_systems(Update, ($((|| say!("{}", stringify!($condition))).run_if($condition),)*).chain());
        };
    }
    try_each!(
        run_once,
        resource_added::<Weather>,
        resource_removed::<Weather>,
        resource_changed_or_removed::<Weather>,
        resource_exists::<Weather>.and_then(resource_equals(Weather(2))),
        not(resource_exists_and_equals(Weather(1))),
        counted(2).and_then(counted(2)),
        counted(2).and_eager(counted(3)),
        counted(3).or_else(counted(2)),
        counted(2).nor_else(resource_changed::<Weather>),
        counted(2).xor(counted(3)),
        condition_changed(any_with_component::<Id>),
        condition_changed_to(false, any_match_filter::<Added<Id>>),
        any_component_removed::<Id>,
        on_timer(Duration::from_millis(70)),
        once_after_delay(Duration::from_millis(70)),
        repeating_after_real_delay(Duration::from_millis(200)),
    );
    app.add_systems(
        PostUpdate,
        (|| say!("one"), || say!("other")).chain().distributive_run_if(not(run_once)).run_if(counted(2)),
    );
    for frame in 0..10 {
        let world = app.world_mut();
        match frame {
            1 | 2 | 7 => world.insert_resource(Weather(frame)),
            3 => _ = world.spawn(Id(0)),
            5 => (world.remove_resource::<Weather>(), world.despawn_all::<With<Id>>()).1,
            _ => {}
        }
        say!("frame {frame}");
        step(&mut app, 30);
    }
}

pub fn transforms(mut app: App) {
    app.add_plugins(TransformPlugin).add_systems(
        Last,
        |moved: Query<(&Id, &GlobalTransform), Changed<GlobalTransform>>| {
            say!("{}", sorted(moved.iter().map(|(id, at)| (id.0, at.translation()))));
        },
    );
    let world = app.world_mut();
    let turned = Transform::from_xyz(1.0, 0.0, 0.0)
        .with_rotation(Quat::from_rotation_z(0.5))
        .with_scale(Vec3::splat(2.0));
    let cart = world.spawn((Id(0), turned)).id();
    let rider = world
        .spawn((Id(1), Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(cart), children![(Id(2), turned)]))
        .id();
    let horse = world
        .spawn((
            Id(3),
            Transform { translation: Vec3::Z, ..default() },
            children![(Id(4), children![(Id(5), turned)])],
        ))
        .id();
    for frame in 0..7 {
        let world = app.world_mut();
        match frame {
            2 => world.get_mut::<Transform>(cart).unwrap().translation.x += 1.0,
            3 => world.get_mut::<Transform>(rider).unwrap().rotate_x(1.0),
            4 => _ = world.entity_mut(rider).set_parent_in_place(horse),
            5 => _ = world.entity_mut(rider).remove::<ChildOf>(),
            _ => {}
        }
        app.update();
    }
}

pub fn buttons(mut app: App) {
    let script = |mut keys: ResMut<ButtonInput<KeyCode>>, mut frame: Local<u32>| {
        *frame += 1;
        match *frame % 4 {
            1 => keys.press(KeyCode::Space),
            3 => keys.release(KeyCode::Space),
            _ => {}
        }
    };
    let listeners = (
        (|| say!("down")).run_if(input_pressed(KeyCode::Space)),
        (|| say!("pressed")).run_if(input_just_pressed(KeyCode::Space)),
        (|| say!("released")).run_if(input_just_released(KeyCode::Space)),
        (|| say!("on")).run_if(input_toggle_active(false, KeyCode::Space)),
        |mouse: Res<ButtonInput<MouseButton>>| say!("{}", mouse.is_changed()),
    );
    app.add_plugins(InputPlugin)
        .add_systems(PreUpdate, script.after(InputSystems))
        .add_systems(Update, listeners.chain());
    (0..9).for_each(|_| app.update());
}

pub fn one_shot_systems(mut app: App) {
    #[derive(Resource)]
    struct Again(SystemId<In<u32>>);
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Aside;

    fn count_down(In(left): In<u32>, again: Res<Again>, mut runs: Local<u32>, mut commands: Commands) {
        *runs += 1;
        say!("{left} left in run {}", *runs);
        if left > 0 {
            commands.run_system_with(again.0, left - 1);
        }
    }
    fn tally(mut total: Local<u32>) -> u32 {
        *total += 2;
        *total
    }
    fn append(InMut(list): InMut<Vec<u32>>) {
        list.push(1);
    }

    app.add_systems(Aside, tally.pipe(|In(total): In<u32>| total + 1).map(|total| say!("piped {total}")));
    let world = app.world_mut();
    let id = world.register_system(count_down);
    say!("{}", world.run_system_with(id, 0).is_ok());
    world.insert_resource(Again(id));
    world.run_system_with(id, 2).unwrap();
    say!("{:?} {:?}", world.run_system_cached(tally).ok(), world.run_system_cached(tally).ok());
    let mut list = Vec::new();
    world.run_system_cached_with(append, &mut list).unwrap();
    say!("{list:?} {}", world.unregister_system(id).is_ok() && world.run_system_with(id, 0).is_err());
    world.commands().run_schedule(Aside);
    world.commands().run_schedule(Update);
    world.flush();
    world.run_schedule(Aside);
}

pub fn plugins_and_exit(mut app: App) {
    struct Loud<const N: u8>;
    impl<const N: u8> Plugin for Loud<N> {
        fn build(&self, app: &mut App) {
            say!("build {N} {}", app.is_plugin_added::<Loud<0>>());
        }
        fn finish(&self, _: &mut App) {
            say!("finish {N}");
        }
        fn cleanup(&self, _: &mut App) {
            say!("cleanup {N}");
        }
    }
    struct Band;
    impl PluginGroup for Band {
        fn build(self) -> PluginGroupBuilder {
            PluginGroupBuilder::start::<Self>().add(Loud::<0>).add(Loud::<1>).add(Loud::<2>)
        }
    }
    #[derive(Resource)]
    struct Frames(u32);
    impl FromWorld for Frames {
        fn from_world(world: &mut World) -> Self {
            Self(world.query::<&Id>().iter(world).count() as u32)
        }
    }

    let band =
        Band.build().disable::<Loud<1>>().add_before::<Loud<0>>(Loud::<2>).add_after::<Loud<0>>(Loud::<3>);
    app.add_plugins((band, MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::ZERO))))
        .world_mut()
        .spawn(Id(0));
    app.init_resource::<Frames>().add_systems(
        Update,
        |mut frames: ResMut<Frames>, mut exits: MessageWriter<AppExit>| {
            frames.0 += 1;
            say!("frame {}", frames.0);
            if frames.0 == 4 {
                exits.write_batch([AppExit::Success, AppExit::from_code(3), AppExit::error()]);
            }
        },
    );
    say!("{:?}", app.run());
}
