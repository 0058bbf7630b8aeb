//! The small calls that games reach for now and then.

use bevy::{
    app::{NoopPluginGroup, PluginGroupBuilder},
    ecs::{
        batching::BatchingStrategy,
        ensure,
        error::FallbackErrorHandler,
        system::{RunSystemOnce, SystemName, assert_is_read_only_system, assert_is_system},
    },
    prelude::*,
    state::app::StatesPlugin,
};

use super::{Id, sorted};

pub fn adapted_systems(mut app: App) {
    fn count(mut runs: Local<u32>) -> u32 {
        *runs += 1;
        *runs
    }
    fn double(In(number): In<u32>) -> u32 {
        2 * number
    }
    fn add_up(InMut(total): InMut<u32>, name: SystemName) -> Result {
        *total += 5;
        say!("{total} {}", name.to_string().is_empty());
        ensure!(*total < 15, "too much");
        Ok(())
    }

    assert_is_system(count.pipe(double));
    assert_is_read_only_system(double);
    let world = app.world_mut();
    for _ in 0..2 {
        say!("{:?}", world.run_system_cached(count.pipe(double)).ok());
        say!("{:?}", world.run_system_cached(count.map(u32::count_ones)).ok());
        say!("{:?}", world.run_system_cached(count).ok());
    }
    say!("{:?}", [(); 2].map(|()| world.unregister_system_cached(count).is_ok()));
    say!("{:?}", world.run_system_cached(count).ok());

    app.add_systems(Update, add_up.with_input(0));
    (0..3).for_each(|_| app.update());
}

pub fn batches_and_names(mut app: App) {
    let world = app.world_mut();
    let [old, new, dead] =
        [world.spawn((Id(1), Name::new("old"))).id(), world.spawn_empty().id(), world.spawn_empty().id()];
    world.despawn(dead);
    world.insert_batch_if_new([(old, Name::new("renamed")), (new, Name::new("new"))]);
    say!("{}", world.try_insert_batch_if_new([(dead, Id(7)), (old, Id(8)), (new, Id(9))]).is_ok());
    for entity in [old, dead] {
        say!("{:?}", world.modify_component(entity, |id: &mut Id| std::mem::replace(&mut id.0, 2)).ok());
    }
    let list = |all: Query<(NameOrEntity, &Id)>| sorted(all.iter().map(|(name, id)| (name.to_string(), id)));
    say!("{}", world.run_system_once(list).unwrap());
}

pub fn messages_that_go_with_a_state(mut app: App) {
    #[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    enum Door {
        #[default]
        Shut,
        Open,
    }
    #[derive(Message)]
    struct Knock;
    #[derive(Message)]
    struct Creak;

    app.add_plugins(StatesPlugin).init_state::<Door>().add_message::<Knock>().add_message::<Creak>();
    app.clear_messages_on_exit::<Knock>(Door::Shut).clear_messages_on_enter::<Creak>(Door::Shut);
    app.add_systems(Update, |mut knocks: MessageReader<Knock>, mut creaks: MessageReader<Creak>| {
        say!("{} {}", knocks.read().count(), creaks.read().count());
    });
    for next in [None, None, Some(Door::Shut), Some(Door::Open), Some(Door::Open), Some(Door::Shut), None] {
        let world = app.world_mut();
        world.write_message(Knock);
        world.write_message(Creak);
        next.into_iter().for_each(|next| world.resource_mut::<NextState<Door>>().set(next));
        app.update();
    }
}

pub fn a_new_error_handler(mut app: App) {
    #[derive(Resource)]
    struct Absent;

    let change = |world: &mut World| {
        world.insert_resource(FallbackErrorHandler(|_, context| say!("the new one: {}", context.kind())));
    };
    let fail = |mut commands: Commands| -> Result {
        commands.queue(|_: &mut World| -> Result { Err("no".into()) });
        Err("no".into())
    };
    app.add_systems(Update, (change, fail, (|| say!("never")).run_if(|_: Res<Absent>| true)).chain());
    (0..2).for_each(|_| app.update());
}

pub fn weak_orders(mut app: App) {
    #[derive(Resource, Default)]
    struct Steps(Vec<u32>);

    fn first(mut steps: ResMut<Steps>) {
        steps.0.push(1);
    }
    fn spawn(mut steps: ResMut<Steps>, mut commands: Commands) {
        steps.0.push(2);
        commands.spawn(Id(0));
    }
    fn count(mut steps: ResMut<Steps>, all: Query<&Id>) {
        steps.0.push(10 + all.count() as u32);
    }
    let report = |steps: Res<Steps>| say!("{:?}", steps.0);
    app.init_resource::<Steps>();
    app.add_systems(
        Update,
        (report.after_weak(count), (spawn, count).chain_weak(), first.before_weak(spawn)),
    );
    (0..2).for_each(|_| app.update());
}

pub fn handled_commands(mut app: App) {
    let fail = |number: u32| {
        move |_: &mut World| -> Result {
            say!("command {number}");
            Err("no".into())
        }
    };
    app.add_systems(Update, move |mut commands: Commands| {
        commands.queue(fail(0).ignore_error());
        commands.queue_silenced(fail(1).handle_error());
        commands.queue(fail(2).handle_error_with(|_, context| say!("handled {}", context.kind())));
    });
    app.update();
}

pub fn batched_loops(mut app: App) {
    let world = app.world_mut();
    let list = [world.spawn(Id(1)).id(), world.spawn_empty().id(), world.spawn(Id(2)).id()];
    app.add_systems(Update, move |mut all: Query<&mut Id>| {
        all.par_iter_mut().batching_strategy(BatchingStrategy::fixed(1)).for_each(|mut id| id.0 *= 10);
        all.par_iter_many(list).for_each(|found| say!("{:?}", found.ok()));
    });
    app.update();
}

pub fn attempts_on_a_group(mut app: App) {
    struct Part<const N: u32>(&'static str);

    impl<const N: u32> Plugin for Part<N> {
        fn build(&self, _: &mut App) {
            say!("{N} {}", self.0);
        }
    }

    fn go_on<T>(attempt: Result<PluginGroupBuilder, (PluginGroupBuilder, T)>) -> PluginGroupBuilder {
        say!("{}", attempt.is_ok());
        attempt.unwrap_or_else(|(group, _)| group)
    }

    let mut group = NoopPluginGroup.build();
    for round in ["first", "second"] {
        group = go_on(group.try_set(Part::<0>(round)));
        group = go_on(group.try_add_before::<Part<0>, _>(Part::<1>(round)));
        group = go_on(group.try_add_after_overwrite::<Part<0>, _>(Part::<2>(round)));
        group = go_on(group.try_add(Part::<0>(round)));
        group = go_on(group.try_add_after::<Part<0>, _>(Part::<3>(round)));
        group = go_on(group.try_add_before_overwrite::<Part<0>, _>(Part::<4>(round)));
    }
    app.add_plugins(group);
}
