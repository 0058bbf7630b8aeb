//! Types that derive nothing of polyecs's.

use polyecs::{
    Error, Foreign,
    filter::{Changed, Or, With, Without},
    messages::{Added, Removed},
    prelude::*,
};

use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point(i32);
struct Boss;
struct Name(#[expect(dead_code, reason = "it is only dropped")] Counted);

#[system(foreign(Point, Boss), without(Boss))]
fn follow(at: &mut Point, a: Option<&A>, bosses: &Query<&Point, With<Boss>>, #[resource] step: &Point) {
    at.0 += bosses.single().unwrap().0 + step.0 + a.map_or(0, |a| a.0);
}

#[system(foreign(Point))]
fn sum_into_resource(at: Mut<'_, Point>, #[resource] sum: Option<&mut Point>) {
    sum.into_iter().for_each(|sum| sum.0 += at.0);
}

#[system(foreign(Point, Boss), filter(Or<(Changed<Point>, With<Boss>)>), with(Point))]
fn count_moved(#[resource] total: &mut Total, others: &Query<Option<&Point>, (With<A>, Without<Boss>)>) {
    total.0 += 1 + others.iter().flatten().count() as i32;
}

#[system]
fn wrapped(at: &mut Foreign<Point>, #[resource] step: &Foreign<Point>) {
    at.0.0 += step.0.0;
}

#[system]
fn zero<T: Component + Default>(value: &mut T) {
    *value = T::default();
}

#[system(foreign(T))]
fn reset<T: Default>(value: &mut T) {
    *value = T::default();
}

#[system(foreign(Point))]
fn mirror(entity: Entity, at: &Point, commands: &mut Commands) {
    commands.spawn((Foreign(Point(-at.0)), A(1)));
    commands.remove::<Foreign<Point>>(entity);
    commands.insert(entity, Foreign(Boss));
}

fn points<B: Backend>(world: &World<B>) -> Vec<i32> {
    sorted(world.query::<&Foreign<Point>>().iter().map(|point| point.0.0))
}

on_every_backend! {
    fn a_system_takes_them_plainly_in_its_loop_queries_filters_and_resources<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Foreign(Point(1000)));
        world.spawn((Foreign(Point(100)), Foreign(Boss)));
        world.spawn((Foreign(Point(1)), A(10)));
        world.spawn_batch([(Foreign(Point(2)),), (Foreign(Point(3)),)]);
        run(&mut world, FollowSystem);
        assert_eq!(points(&world), [100, 1102, 1103, 1111]);

        run(&mut world, SumIntoResourceSystem);
        assert_eq!(world.resource::<Foreign<Point>>().unwrap().0, Point(4416));
        assert_eq!(world.remove_resource::<Foreign<Point>>(), Some(Foreign(Point(4416))));
        run(&mut world, SumIntoResourceSystem);
        let error = Schedule::new().add(FollowSystem).run(&mut world).unwrap_err();
        assert!(matches!(error, Error::MissingResource { resource, .. } if resource.ends_with("::Point")));
    }

    fn they_can_be_watched<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.insert_resource(Total(0));
        world.spawn((Foreign(Point(0)), Foreign(Boss)));
        let walker = world.spawn((Foreign(Point(0)), A(0)));
        schedule.add(CountMovedSystem);
        let mut total = |world: &mut World<B>| schedule.run(world).map(|()| std::mem::take(&mut world.resource_mut::<Total>().unwrap().0));
        assert_eq!([total(&mut world), total(&mut world)], [Ok(4), Ok(2)]);
        world.get_mut::<Foreign<Point>>(walker).unwrap().0.0 = 1;
        assert_eq!(total(&mut world), Ok(4));
    }

    fn a_system_can_also_take_the_wrapper_by_name_or_as_a_type_argument<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Foreign(Point(5)));
        let entity = world.spawn((Foreign(Point(1)), Foreign(7_u8)));
        run(&mut world, WrappedSystem);
        run(&mut world, ZeroSystem::<Foreign<u8>>::default());
        assert_eq!((points(&world), world.get(entity)), (vec![6], Some(&Foreign(0_u8))));
    }

    fn a_wrapper_behind_an_alias_works_or_is_refused_with_the_remedy<B>() {
        type Hidden = Foreign<Point>;
        #[system]
        fn hidden(at: &mut Hidden) {
            at.0.0 += 1;
        }
        let mut world = World::<B>::new();
        world.spawn((Foreign(Point(1)),));
        match Schedule::new().add(HiddenSystem).run(&mut world) {
            Ok(()) => assert_eq!(points(&world), [2]),
            Err(error) => assert!(error.to_string().contains("list it in `foreign(..)`"), "{error}"),
        }
    }

    fn commands_and_observers_know_them<B>() {
        let mut world = World::<B>::new();
        let first = world.spawn((Foreign(Point(4)),));
        let (added, mut removed) = (world.subscribe(Added::<Foreign<Point>>::pattern()), world.subscribe(Removed::<Foreign<Point>>::pattern()));
        run(&mut world, MirrorSystem);
        assert_eq!((points(&world), values_of_a(&world), added.len()), (vec![-4], vec![1], 1));
        assert!(removed.read().map(|removed| removed.entity).eq([first]));
        assert!(world.get::<Foreign<Boss>>(first).is_some());
    }

    fn rule_4_each_is_dropped_once<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let name = |number| Foreign(Name(drops.make(number)));
        let entities = world.spawn_batch((0..4).map(|number| (name(number),)));
        world.spawn((name(4), A(0)));
        world.insert(entities[0], name(5)).unwrap();
        world.remove::<Foreign<Name>>(entities[1]).unwrap();
        world.despawn(entities[2]).unwrap();
        assert!(world.insert(entities[2], name(6)).is_err());
        let taken = world.take::<Foreign<Name>>(entities[3]);
        world.insert_resource(name(7));
        world.insert_resource(name(8));
        assert_eq!(drops.take(), [0, 1, 2, 6, 7]);
        drop((world, taken));
        assert_eq!(drops.take(), [3, 4, 5, 8]);
    }

    fn a_derived_type_keeps_its_usual_storage_even_if_the_system_ran_before_it_came<B>() {
        #[derive(Component, Debug, Default, PartialEq)]
        struct Late(i32);
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        schedule.add(ResetSystem::<Late>::default()).run(&mut world).unwrap();
        let (plain, wrapped) = (world.spawn((Late(1),)), world.spawn((Foreign(Late(2)),)));
        assert_eq!((world.get(wrapped), world.get(plain)), (Some(&Late(2)), Some(&Foreign(Late(1)))));
        schedule.run(&mut world).unwrap();
        assert!(world.query::<&Late>().iter().eq([&Late(0); 2]));

        let message = panic_message(|| _ = world.spawn((Late(1), Foreign(Late(2)))));
        assert!(message.contains("Late` is in this bundle twice"), "{message}");
    }

    fn the_languages_own_types_are_like_any_other<B>() {
        let mut world = World::<B>::new();
        let entity = world.spawn((Foreign('é'), Foreign("oak".to_owned()), Foreign(1.5_f32), Foreign(vec![1_u8]), Foreign(())));
        assert_eq!((world.take(entity), world.take(entity)), (Some(Foreign("oak".to_owned())), Some(Foreign(vec![1_u8]))));
        assert!(world.query::<(&Foreign<char>, &Foreign<f32>, &Foreign<()>)>().iter().eq([(&Foreign('é'), &Foreign(1.5), &Foreign(()))]));
    }

    fn a_derived_resource_is_one_resource_in_either_spelling<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Foreign(Total(1)));
        assert_eq!(world.resource(), Ok(&Total(1)));
        world.insert_resource(Total(2));
        assert_eq!(world.remove_resource(), Some(Foreign(Total(2))));
        assert!(world.resource::<Total>().is_err());
    }

    fn a_type_never_silently_gets_two_storages<B>() {
        #[derive(Component, Debug, PartialEq)]
        struct Early(i32);
        #[system]
        fn plainly(_: &Early) {}

        let mut world = World::<B>::new();
        let (first, second) = (world.spawn((Foreign(Early(1)),)), world.spawn(()));
        match world.insert(second, Early(2)) {
            Ok(()) => assert_eq!(world.query::<&Early>().iter().count(), 2),
            Err(error) => {
                assert!(matches!(error, Error::TwoStorages { type_name, .. } if type_name.ends_with("Early")));
                let error = Schedule::new().add(PlainlySystem).run(&mut world).unwrap_err();
                assert!(matches!(error, Error::TwoStorages { system: Some("plainly"), .. }));
                assert!(panic_message(|| _ = world.spawn((Early(3),))).contains("two storages"));
            }
        }
        assert_eq!((world.get(first), world.len()), (Some(&Foreign(Early(1))), 2));
    }

    fn rule_7_holds_across_both_spellings<B>() {
        #[system(foreign(T))]
        fn both<T>(_: &mut T, _: &Query<&A>) {}
        let error = Schedule::<B>::new().add(BothSystem::<A>::default()).run(&mut World::new()).unwrap_err();
        assert!(matches!(error, Error::Aliasing { .. }), "{error}");
        assert!(panic_message(|| _ = World::<B>::new().query_mut::<(&mut A, &Foreign<A>)>()).contains("mutably"));
    }
}

#[cfg(feature = "serde")]
on_every_backend! {
    fn snapshots_and_templates_hold_them<B>() {
        use polyecs::{scenario::{Components, Scenario}, snapshot::{Form, Schema}};

        fn schema<B: Backend>() -> Schema<B> {
            Schema::new("test", 1).component::<Foreign<(i16, i16)>>("at").resource::<Foreign<(i16, i16)>>("size")
        }
        let mut scenario = Scenario::new();
        scenario.add("test", "[templates.rock] \n at = [1, 2]").unwrap();
        let rock = scenario.template("rock", &Components::new().add::<Foreign<(i16, i16)>>("at")).unwrap();

        let mut world = World::<B>::new();
        world.insert_resource(Foreign((8_i16, 9_i16)));
        world.spawn_template(&rock, (Foreign(Boss),));
        world.spawn_template(&rock, (Foreign((3_i16, 4_i16)),));
        assert!(schema().save(&world, Form::Binary).unwrap_err().to_string().contains("Boss"));
        world.insert_resource(Foreign(Boss));
        let bytes = schema().transient::<Foreign<Boss>>().save(&world, Form::Text).unwrap();
        assert_eq!(schema().transient::<Boss>().save(&world, Form::Text).unwrap(), bytes);

        polyecs::for_each_backend!(To => {
            let world: World<To> = schema().load(&*bytes).unwrap();
            assert_eq!(sorted(world.query::<&Foreign<(i16, i16)>>().iter().map(|at| at.0)), [(1, 2), (3, 4)]);
            assert_eq!(world.resource(), Ok(&Foreign((8_i16, 9_i16))));
        });
    }
}
