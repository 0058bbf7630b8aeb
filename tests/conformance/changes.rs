//! `Added`, `Written`, `Changed` and `#[removed]`. The model has them under random edits.

use std::sync::Arc;

use polyecs::{
    Error, Removals,
    filter::{Added, Changed, Or, With, Without, Written},
    hierarchy::{ChildOf, Children},
    prelude::*,
};

use crate::{allocations::held_bytes, support::*};

#[derive(Resource, Default)]
struct Seen(Vec<i32>);
#[derive(Resource)]
struct Open(bool);

#[system(filter(Changed<A>))]
fn see(a: &A, #[resource] seen: &mut Seen) {
    seen.0.push(a.0);
}

#[system(filter(Changed<A>))]
fn see_and_write(entity: Entity, a: &mut A, #[resource] seen: &mut Seen, commands: &mut Commands) {
    seen.0.push(a.0);
    a.0 += 100;
    commands.insert(entity, Tag);
}

#[system(filter(Changed<A>))]
fn see_or_fail(a: &A, #[resource] seen: &mut Seen, #[resource] open: &Open) -> Result<(), &'static str> {
    open.0.then(|| seen.0.push(a.0)).ok_or("closed")
}

#[system(filter(Written<A>))]
fn see_written(a: &A, #[resource] seen: &mut Seen) {
    seen.0.push(a.0);
}

#[system]
fn see_removed(#[removed] gone: &mut Removals<A>, #[resource] seen: &mut Seen) {
    seen.0.extend(gone.read().map(|(_, a)| a.0));
}

#[system(filter(Or<(Added<Tag>, (Changed<C>, Without<Tag>), With<Counted>)>))]
fn see_nested(a: &A, #[resource] seen: &mut Seen) {
    seen.0.push(a.0);
}

#[system]
fn look_up(
    changed: &mut Query<(Entity, &mut A), Changed<A>>,
    #[resource] handles: &Handles,
    #[resource] seen: &mut Seen,
) {
    let found: Vec<_> = handles.0.iter().copied().filter(|entity| changed.contains(*entity)).collect();
    assert_eq!((changed.iter().count(), changed.is_empty()), (found.len(), found.is_empty()));
    assert_eq!(changed.single().is_ok(), found.len() == 1);
    for (entity, a) in changed.iter_mut() {
        assert!(found.contains(&entity));
        seen.0.push(std::mem::take(&mut a.0));
    }
    assert!(
        found.iter().all(|entity| changed.get(*entity).is_some()),
        "its own writes do not move the filter"
    );
}

struct Stage<B: Backend>(World<B>, Schedule<B>);

impl<B: Backend> Stage<B> {
    fn new(system: impl System) -> Self {
        let mut stage = Self(World::new(), Schedule::new());
        stage.0.insert_resource(Seen::default());
        stage.1.add(system);
        stage
    }

    fn seen(&mut self) -> Vec<i32> {
        self.1.run(&mut self.0).unwrap();
        sorted(self.0.resource_mut::<Seen>().unwrap().0.drain(..))
    }

    fn set(&mut self, entity: Entity, value: i32) {
        self.0.get_mut::<A>(entity).unwrap().0 = value;
    }
}

on_every_backend! {
    fn each_mut_of_a_loop_is_recorded_by_itself_also_before_a_panic<B>() {
        #[system]
        fn write_some(mut a: Mut<A>, c: Option<Mut<C>>) {
            let (number, mut c) = (a.0, c.unwrap());
            assert!(number < 6);
            if number % 2 == 0 {
                a.0 += 0;
            }
            if number > 3 {
                c.0 += 0;
            }
        }
        #[system(filter(Written<C>))]
        fn see_written_c(c: &C, #[resource] seen: &mut Seen) {
            seen.0.push(c.0);
        }

        let (mut world, mut watchers) = (World::<B>::new(), Schedule::new());
        world.insert_resource(Seen::default());
        world.spawn_batch((0..9).map(|number| (A(number), C(100 + number))));
        watchers.add((SeeWrittenSystem, SeeWrittenCSystem)).run(&mut world).unwrap();
        world.insert_resource(Seen::default());
        panic_message(|| _ = Schedule::new().add(WriteSomeSystem).run(&mut world));
        watchers.run(&mut world).unwrap();
        assert_eq!(world.resource::<Seen>().unwrap().0, [0, 2, 4, 104, 105]);
    }

    fn only_a_different_value_or_a_new_one_counts<B>() {
        let mut stage = Stage::<B>::new(SeeSystem);
        let entities = stage.0.spawn_batch((0..4).map(|value| (A(value),)));
        assert_eq!([stage.seen(), stage.seen()], [vec![0, 1, 2, 3], vec![]]);

        stage.set(entities[0], 0);
        stage.set(entities[1], 11);
        stage.0.insert(entities[2], Tag).unwrap();
        stage.0.remove::<A>(entities[3]).unwrap();
        stage.0.insert(entities[3], A(3)).unwrap();
        assert_eq!(stage.seen(), [3, 11], "one that was removed and inserted again is new");

        stage.0.despawn(entities[0]).unwrap();
        stage.0.spawn((A(0),));
        stage.0.remove::<A>(entities[3]).unwrap();
        assert_eq!(stage.seen(), [0], "another entity, though its place and value may be the same");
        stage.0.insert(entities[3], A(3)).unwrap();
        assert_eq!(stage.seen(), [3]);
    }

    fn a_system_does_not_see_its_own_writes<B>() {
        let mut stage = Stage::<B>::new(SeeAndWriteSystem);
        let entity = stage.0.spawn((A(1),));
        assert_eq!([stage.seen(), stage.seen()], [vec![1], vec![]]);
        stage.set(entity, 1);
        assert_eq!([stage.seen(), stage.seen()], [vec![1], vec![]]);
    }

    fn it_misses_nothing_while_it_is_off_or_cannot_start<B>() {
        let mut stage = Stage::<B>::new(SeeOrFailSystem);
        let entities = stage.0.spawn_batch([(A(0),), (A(1),), (A(2),)]);
        assert!(stage.1.run(&mut stage.0).is_err(), "a resource is missing");
        stage.0.insert_resource(Open(true));
        assert_eq!(stage.seen(), [0, 1, 2]);

        stage.set(entities[0], 10);
        stage.0.remove_resource::<Open>();
        assert!(stage.1.run(&mut stage.0).is_err());
        stage.set(entities[1], 11);
        stage.1.set_enabled(SeeOrFailSystem, false).unwrap();
        assert_eq!(stage.seen(), []);

        stage.1.set_enabled(SeeOrFailSystem, true).unwrap();
        stage.0.insert_resource(Open(true));
        assert_eq!([stage.seen(), stage.seen()], [vec![10, 11], vec![]]);
    }

    fn a_tag_that_is_put_on_again_is_added_again<B>() {
        #[system(filter(Added<Tag>))]
        fn flash(entity: Entity, #[resource] seen: &mut Seen, commands: &mut Commands) {
            seen.0.push(0);
            commands.remove::<Tag>(entity);
        }
        #[system(with(A))]
        fn strike(entity: Entity, commands: &mut Commands) {
            commands.insert(entity, Tag);
        }

        let mut stage = Stage::<B>::new(StrikeSystem);
        stage.1.add(FlashSystem);
        stage.0.spawn_batch([(A(0),); 3]);
        assert_eq!([stage.seen(), stage.seen(), stage.seen()], [[0; 3]; 3]);
    }

    fn a_nan_is_news_only_when_it_is_written<B>() {
        #[derive(Component, Clone, PartialEq)]
        struct Heading(f32);
        #[system(filter(Changed<Heading>))]
        fn replicate(#[resource] seen: &mut Seen) {
            seen.0.push(0);
        }

        let mut stage = Stage::<B>::new(ReplicateSystem);
        let ships = stage.0.spawn_batch((0..4).map(|_| (Heading(f32::NAN),)));
        assert_eq!([stage.seen().len(), stage.seen().len()], [4, 0]);
        // One is looked up, and two are found by a scan.
        for count in [1, 2] {
            ships[..count].iter().for_each(|ship| _ = stage.0.get_mut::<Heading>(*ship));
            assert_eq!([stage.seen().len(), stage.seen().len()], [count, 0]);
        }
    }

    fn after_an_error_only_what_was_not_reached_is_still_news<B>() {
        #[system(filter(Added<A>), ordered)]
        fn welcome(a: &mut A) -> Result<(), &'static str> {
            a.0 = if a.0 == 13 { return Err("unlucky") } else { a.0 + 100 };
            Ok(())
        }

        let mut stage = Stage::<B>::new(WelcomeSystem);
        stage.0.enable_serials().unwrap();
        stage.0.spawn_batch([(A(1),), (A(13),), (A(2),)]);
        assert!(stage.1.run(&mut stage.0).is_err());
        assert_eq!(values_of_a(&stage.0), [2, 13, 101]);
        (0..2).for_each(|_| _ = stage.seen());
        assert_eq!(values_of_a(&stage.0), [13, 101, 102]);
    }

    fn news_that_an_error_has_left_goes_with_its_component<B>() {
        #[system]
        fn equip(new: &Query<&A, Or<(Added<A>, Added<Tag>)>>, #[resource] open: &Open, #[resource] seen: &mut Seen) -> Result<(), &'static str> {
            open.0.then(|| seen.0.extend(new.iter().map(|a| a.0))).ok_or("closed")
        }

        let mut stage = Stage::<B>::new(EquipSystem);
        stage.0.insert_resource(Open(true));
        let knights = stage.0.spawn_batch([(A(0),), (A(1),)]);
        assert_eq!(stage.seen(), [0, 1]);
        knights.iter().for_each(|knight| stage.0.insert(*knight, Tag).unwrap());
        stage.0.insert_resource(Open(false));
        assert!(stage.1.run(&mut stage.0).is_err());
        stage.0.remove::<Tag>(knights[0]).unwrap();
        stage.0.insert_resource(Open(true));
        assert_eq!(stage.seen(), [1]);
    }

    fn after_a_panic_the_news_comes_again_without_its_own_writes<B>() {
        #[system]
        fn fumble(new: &Query<Entity, Written<A>>, all: &mut Query<&mut A>, #[resource] open: &Open, #[resource] seen: &mut Seen) {
            all.for_each_mut(|a| a.0 += 10);
            assert!(open.0, "closed");
            seen.0.extend(new.iter().map(|entity| all.get(entity).unwrap().0));
        }

        let mut stage = Stage::<B>::new(FumbleSystem);
        stage.0.insert_resource(Open(true));
        let entities = stage.0.spawn_batch([(A(0),), (A(1),)]);
        assert_eq!(stage.seen(), [10, 11]);
        stage.set(entities[0], 5);
        stage.0.insert_resource(Open(false));
        assert_eq!(panic_message(|| _ = stage.seen()), "closed");
        stage.0.insert_resource(Open(true));
        assert_eq!(stage.seen(), [25]);
    }

    fn only_the_rows_that_were_lent_count_as_written<B>() {
        #[system]
        fn first_two(all: &mut Query<&mut A>) {
            all.iter_mut().take(2).for_each(|a| a.0 = -1);
        }
        #[system]
        fn fail_at_once(a: &mut A) -> Result<(), &'static str> {
            a.0 = -2;
            Err("at once")
        }
        #[system]
        fn never_start(_: &mut A, #[resource] _: &Open) {}

        let mut stage = Stage::<B>::new(SeeWrittenSystem);
        stage.0.spawn_batch((0..100).map(|n| (A(n),)));
        stage.seen();
        run(&mut stage.0, FirstTwoSystem);
        assert_eq!(stage.seen(), [-1, -1]);
        assert!(Schedule::new().add(FailAtOnceSystem).run(&mut stage.0).is_err());
        assert!(Schedule::new().add(NeverStartSystem).run(&mut stage.0).is_err());
        assert_eq!(stage.seen(), [-2]);
    }

    fn fused_systems_tell_of_their_writes<B>() {
        #[system]
        fn negate(mut a: Mut<A>) {
            if a.0 == 7 {
                a.0 = -7;
            }
        }

        let (mut stage, mut fused) = (Stage::<B>::new(SeeWrittenSystem), Schedule::new());
        stage.0.spawn_batch((0..6000).map(|n| (A(n),)));
        stage.seen();
        fused.add_fused((NegateSystem, NegateSystem)).run(&mut stage.0).unwrap();
        assert_eq!(stage.seen(), [-7]);
    }

    fn the_hierarchy_tells_of_its_writes<B>() {
        #[system(filter(Changed<Children>))]
        fn count(children: &Children, #[resource] seen: &mut Seen) {
            seen.0.push(children.len() as i32);
        }

        let mut stage = Stage::<B>::new(CountSystem);
        let parent = stage.0.spawn(());
        let first = stage.0.spawn((ChildOf::new(parent),));
        assert_eq!(stage.seen(), [1]);
        stage.0.spawn((ChildOf::new(parent),));
        assert_eq!(stage.seen(), [2]);
        stage.0.despawn(first).unwrap();
        assert_eq!([stage.seen(), stage.seen()], [vec![1], vec![]]);
    }

    fn picks_come_in_the_librarys_order_whatever_that_of_the_writes<B>() {
        let mut stage = Stage::<B>::new(SeeWrittenSystem);
        let entities: Vec<_> = (0..20).map(|n| if n % 3 == 0 { stage.0.spawn((A(n), Tag)) } else { stage.0.spawn((A(n),)) }).collect();
        stage.0.despawn(entities[1]).unwrap();
        stage.seen();
        entities.iter().rev().for_each(|entity| _ = stage.0.get_mut::<A>(*entity));
        stage.1.run(&mut stage.0).unwrap();
        assert_eq!(stage.0.resource::<Seen>().unwrap().0, Vec::from_iter(stage.0.query::<&A>().iter().map(|a| a.0)));
    }

    fn each_way_to_lose_a_value_reports_it_in_order<B>() {
        let mut stage = Stage::<B>::new(SeeRemovedSystem);
        let entities = stage.0.spawn_batch((0..6).map(|n| (A(n),)));
        stage.0.despawn(entities[0]).unwrap();
        stage.1.prepare(&mut stage.0);

        stage.0.insert(entities[1], A(11)).unwrap();
        stage.0.remove::<A>(entities[2]).unwrap();
        stage.0.remove::<A>(entities[2]).unwrap();
        stage.0.take::<A>(entities[3]).unwrap();
        stage.set(entities[4], 44);
        stage.0.insert(entities[4], ChildOf::new(entities[1])).unwrap();
        stage.0.despawn(entities[1]).unwrap();
        stage.0.remove_all::<A>();
        stage.1.run(&mut stage.0).unwrap();
        assert_eq!(stage.0.resource::<Seen>().unwrap().0, [1, 2, 3, 11, 44, 5]);
    }

    fn a_watcher_that_is_off_holds_nothing_for_the_dead<B>() {
        let mut stage = Stage::<B>::new(SeeSystem);
        stage.1.add(SeeWrittenSystem);
        stage.seen();
        let mut churn = || {
            for _ in 0..40 {
                for entity in stage.0.spawn_batch((0..100).map(|n| (A(n),))) {
                    stage.set(entity, 0);
                    stage.0.despawn(entity).unwrap();
                }
            }
            held_bytes()
        };
        let [first, later] = [(); 2].map(|()| (0..4).map(|_| churn()).max().unwrap());
        // Each entity that left an entry behind would take 16 bytes or more.
        assert!(later - first < 100_000, "{} bytes more", later - first);
    }

    fn they_nest_with_other_filters<B>() {
        let mut stage = Stage::<B>::new(SeeNestedSystem);
        let (plain, tagged) = (stage.0.spawn((A(1), C(0))), stage.0.spawn((A(2), C(0), Tag)));
        stage.0.spawn((A(3), Drops::default().make(0)));
        stage.0.spawn((A(4),));
        assert_eq!([stage.seen(), stage.seen()], [vec![1, 2, 3], vec![3]]);
        [plain, tagged].into_iter().for_each(|entity| stage.0.insert(entity, C(1)).unwrap());
        assert_eq!(stage.seen(), [1, 3]);
    }

    fn a_query_obeys_them_in_every_method<B>() {
        let mut stage = Stage::<B>::new(LookUpSystem);
        let entities = stage.0.spawn_batch((1..4).map(|value| (A(value),)));
        stage.0.insert_resource(Handles(entities.clone()));
        assert_eq!([stage.seen(), stage.seen()], [vec![1, 2, 3], vec![]]);
        stage.set(entities[1], 7);
        assert_eq!(stage.seen(), [7]);
    }

    fn on_another_world_everything_is_new<B>() {
        let mut stage = Stage::<B>::new(SeeSystem);
        for _ in 0..2 {
            stage.0 = Stage::new(SeeSystem).0;
            stage.0.spawn((A(1),));
            assert_eq!([stage.seen(), stage.seen()], [vec![1], vec![]]);
        }
    }

    fn a_schedule_remembers_each_of_two_worlds<B>() {
        let (mut stage, mut other) = (Stage::<B>::new(SeeSystem), Stage::<B>::new(SeeSystem).0);
        stage.0.spawn((A(1),));
        other.spawn((A(2),));
        let seen = [(); 4].map(|()| (stage.seen(), std::mem::swap(&mut stage.0, &mut other)).0);
        assert_eq!(seen, [vec![1], vec![2], vec![], vec![]]);
    }

    fn the_copies_go_when_their_entities_do<B>() {
        #[derive(Component, Clone, PartialEq)]
        struct Shared(Arc<()>);
        #[system(filter(Changed<Shared>))]
        fn watch() {}

        let (mut stage, value) = (Stage::<B>::new(WatchSystem), Arc::new(()));
        let entities = stage.0.spawn_batch((0..10).map(|_| (Shared(value.clone()),)));
        stage.seen();
        assert_eq!(Arc::strong_count(&value), 1 + 2 * 10);
        entities[2..6].iter().for_each(|entity| stage.0.despawn(*entity).unwrap());
        stage.0.remove::<Shared>(entities[0]).unwrap();
        stage.seen();
        assert_eq!(Arc::strong_count(&value), 1 + 2 * 5);
        stage.1 = Schedule::new();
        assert_eq!(Arc::strong_count(&value), 1 + 5);
    }
}

/// The limit is the same code on every backend, and takes a while to reach.
#[test]
fn removals_beyond_the_limit_are_an_error_once() {
    let mut cases: Vec<fn()> = Vec::new();
    polyecs::for_each_backend!(B => cases.push(|| {
        let mut stage = Stage::<B>::new(SeeRemovedSystem);
        stage.1.set_enabled(SeeRemovedSystem, false).unwrap();
        stage.1.prepare(&mut stage.0);
        let entity = stage.0.spawn((A(0),));
        (1..=(1 << 20) + 1).for_each(|n| stage.0.insert(entity, A(n)).unwrap());
        assert!(matches!(stage.1.run(&mut stage.0), Err(Error::Overflow { system: "see_removed", .. })));
        stage.1.set_enabled(SeeRemovedSystem, true).unwrap();
        assert!(stage.seen().into_iter().eq(0..1 << 20));
    }));
    cases[0]();
}
