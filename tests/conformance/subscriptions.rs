//! `#[subscribe]`.

use polyecs::{messages::Spawned, prelude::*};

use crate::support::*;

#[derive(Message, Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    fn each_reader_gets_every_message_from_the_start_of_the_first_run<B>() {
        let (mut world, mut schedule) = (world::<B>(), Schedule::new());
        schedule.add((CountAllSystem, StrikeSystem, CountAllSystem, CountCriticalSystem));
        world.publish(Hit { is_critical: true, damage: 50 });
        assert_eq!(total(&mut schedule, &mut world), 1);

        world.publish(Hit { is_critical: true, damage: 10 });
        assert_eq!(total(&mut schedule, &mut world), (1 + 10) + (10 + 1) + 10_000);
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
            schedule.run(&mut world).unwrap();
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

#[cfg(feature = "serde")]
on_every_backend! {
    fn a_snapshot_can_keep_the_unread_messages<B>() {
        use polyecs::snapshot::{Form, Schema};

        let bare = || Schema::<B>::new("test", 1).transient::<Total>();
        let schedule = || {
            let mut schedule = Schedule::new();
            schedule.add((CountAllSystem, StrikeSystem, CountAllSystem, CountCriticalSystem));
            schedule
        };
        let (mut world, mut unbroken) = (world::<B>(), schedule());
        total(&mut unbroken, &mut world);
        world.publish(Hit { is_critical: true, damage: 10 });

        for (schema, expected) in [(bare().subscriptions::<Hit>("hits"), 1 + 2 * 30 + 1 + 30_000), (bare(), 1)] {
            for form in [Form::Binary, Form::Text] {
                // Twice over, as a world may be saved again before its systems have run.
                let copy = |world: &World<B>| schema.load(&*schema.save(world, form).unwrap()).unwrap();
                let mut loaded = copy(&copy(&world));
                loaded.insert_resource(Total(0));
                loaded.publish(Hit { is_critical: true, damage: 20 });
                assert_eq!(total(&mut schedule(), &mut loaded), expected);
            }
        }
    }
}
