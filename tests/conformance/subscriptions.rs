//! `#[subscribe]`.

use polyecs::{
    Error,
    messages::{AnyMessage, Spawned},
    prelude::*,
};

use crate::support::*;

#[derive(Message, Clone, Debug)]
struct Hit {
    #[key]
    is_critical: bool,
    damage: i32,
}

#[system]
fn strike(#[resource] post: &Post) {
    post.publish(Hit { is_critical: false, damage: 1 });
}

#[system]
fn count_all(#[subscribe] hits: &mut Mailbox<Hit>, #[resource] total: &mut Total) {
    total.0 += hits.read().map(|hit| hit.damage).sum::<i32>();
}

#[system]
fn count_critical(
    #[subscribe(Hit::pattern().is_critical(true))] hits: &mut Mailbox<Hit>,
    #[resource] total: &mut Total,
) {
    total.0 += 1000 * hits.read().map(|hit| hit.damage).sum::<i32>();
}

fn world<B: Backend>() -> World<B> {
    let mut world = World::new();
    world.insert_resource(Total(0));
    world
}

fn total<B: Backend>(schedule: &mut Schedule<B>, world: &mut World<B>) -> i32 {
    schedule.run(world).unwrap();
    std::mem::take(&mut world.resource_mut::<Total>().unwrap().0)
}

on_every_backend! {
    fn each_reader_gets_every_message<B>() {
        let (mut world, mut schedule) = (world::<B>(), Schedule::new());
        schedule.add((CountAllSystem, StrikeSystem, CountAllSystem, CountCriticalSystem));
        world.publish(Hit { is_critical: true, damage: 50 });
        assert_eq!(total(&mut schedule, &mut world), 50 + (50 + 1) + 50_000);

        world.publish(Hit { is_critical: true, damage: 10 });
        assert_eq!(total(&mut schedule, &mut world), (1 + 10) + (10 + 1) + 10_000);
    }

    fn start_up_mail_goes_once_to_each_system_that_comes_in_time<B>() {
        #[system]
        fn log(#[subscribe] all: &mut Mailbox<AnyMessage>, #[resource] total: &mut Total) {
            total.0 = all.read().fold(0, |digits, message| 10 * digits + message.downcast_ref::<Hit>().unwrap().damage);
        }

        let mut world = world::<B>();
        world.publish(Hit { is_critical: true, damage: 2 });
        run(&mut world, StrikeSystem);
        assert_eq!(total(Schedule::new().add(LogSystem), &mut world), 21);
        assert_eq!(total(Schedule::new().add(CountCriticalSystem), &mut world), 2000);
        assert_eq!(total(Schedule::new().add(CountCriticalSystem), &mut world), 0, "it has had them");
        assert_eq!(total(Schedule::new().add(CountAllSystem), &mut world), 0, "a second run has ended the start-up");
    }

    fn the_messages_read_before_an_error_keep_their_effects_and_the_rest_wait<B>() {
        #[system]
        fn shop(#[subscribe] hits: &mut Mailbox<Hit>, commands: &mut Commands) -> Result<(), &'static str> {
            hits.read().try_for_each(|hit| (!hit.is_critical).then(|| _ = commands.spawn((A(hit.damage),))).ok_or("too dear"))
        }

        let (mut world, mut schedule) = (world::<B>(), Schedule::new());
        (1..=4).for_each(|damage| world.publish(Hit { is_critical: damage == 3, damage }));
        assert!(schedule.add(ShopSystem).run(&mut world).is_err());
        assert_eq!(values_of_a(&world), [1, 2]);
        schedule.run(&mut world).unwrap();
        assert_eq!(values_of_a(&world), [1, 2, 4]);
    }

    fn a_mailbox_follows_its_world_to_another_post<B>() {
        let (mut world, mut schedule) = (world::<B>(), Schedule::new());
        schedule.add((CountAllSystem, StrikeSystem));
        total(&mut schedule, &mut world);
        world.insert_resource(Post::new());
        assert_eq!([total(&mut schedule, &mut world), total(&mut schedule, &mut world)], [1, 1]);
    }

    fn prepare_opens_the_mailboxes_and_a_skipped_reader_misses_nothing<B>() {
        let (mut world, mut schedule) = (world::<B>(), Schedule::new());
        schedule.add_if(|total: &Total| total.0 < 0, CountAllSystem).add(StrikeSystem).prepare(&mut world);
        world.publish(Hit { is_critical: false, damage: 20 });
        assert_eq!([total(&mut schedule, &mut world), total(&mut schedule, &mut world)], [0, 0]);
        world.insert_resource(Total(-100));
        assert_eq!(total(&mut schedule, &mut world), -100 + 22);
    }

    fn a_schedule_has_a_mailbox_on_each_world<B>() {
        let (mut worlds, mut schedule) = ([world::<B>(), world()], Schedule::new());
        schedule.add(CountAllSystem);
        worlds.iter_mut().for_each(|world| schedule.prepare(world));
        worlds.iter().zip([1, 2]).for_each(|(world, damage)| world.publish(Hit { is_critical: false, damage }));
        assert_eq!(worlds.each_mut().map(|world| total(&mut schedule, world)), [1, 2]);
    }

    fn a_mailbox_ends_with_its_system_or_its_world<B>() {
        #[derive(Message, Clone, Debug)]
        struct Parcel(#[expect(dead_code, reason = "it is only counted")] std::sync::Arc<()>);
        #[system]
        fn ignore(#[subscribe] _: &mut Mailbox<Parcel>) {}

        let (mut schedule, parcel) = (Schedule::<B>::new(), std::sync::Arc::new(()));
        schedule.add(IgnoreSystem);
        let mut world = World::new();
        for _ in 0..3 {
            world = World::new();
            (0..2).for_each(|_| schedule.run(&mut world).unwrap());
            world.publish(Parcel(parcel.clone()));
            assert_eq!(std::sync::Arc::strong_count(&parcel), 2);
        }
        drop(schedule);
        world.publish(Parcel(parcel.clone()));
        assert_eq!(std::sync::Arc::strong_count(&parcel), 1);
    }

    fn it_can_observe<B>() {
        #[system]
        fn count_spawns(#[subscribe] spawns: &mut Mailbox<Spawned>, #[resource] total: &mut Total) {
            total.0 += spawns.read().count() as i32;
        }
        let (mut world, mut schedule) = (world::<B>(), Schedule::new());
        schedule.add_exclusive(|world| _ = world.spawn(())).add(CountSpawnsSystem);
        assert_eq!(total(&mut schedule, &mut world), 1);
    }
}

/// The limit is the same code on every backend, and takes a while to reach.
#[test]
fn a_full_mailbox_is_an_error_once_unless_it_keeps_the_recent() {
    #[system]
    fn first_recent(
        #[subscribe(Hit::pattern(), recent)] hits: &mut Mailbox<Hit>,
        #[resource] total: &mut Total,
    ) {
        total.0 += hits.read().map(|hit| hit.damage).min().unwrap_or(0);
    }

    let mut cases: Vec<fn()> = Vec::new();
    polyecs::for_each_backend!(B => cases.push(|| {
        let (mut world, mut schedule) = (world::<B>(), Schedule::new());
        schedule.add((CountAllSystem, FirstRecentSystem)).set_enabled(CountAllSystem, false).unwrap();
        (0..2).for_each(|_| _ = total(&mut schedule, &mut world));
        (0..(1 << 20) + 2).for_each(|number| world.publish(Hit { is_critical: false, damage: if number < 2 { 0 } else { 1 } }));

        let error = schedule.run(&mut world).unwrap_err();
        assert!(matches!(error, Error::Overflow { system: "count_all", .. }) && error.to_string().contains("#[subscribe(recent)]"));
        assert_eq!(world.resource(), Ok(&Total(1)), "the run has gone to its end");
        world.publish(Hit { is_critical: false, damage: 0 });
        total(&mut schedule, &mut world);
        schedule.set_enabled(CountAllSystem, true).unwrap();
        assert_eq!(total(&mut schedule, &mut world), (1 << 20) - 2);
    }));
    cases[0]();
}
