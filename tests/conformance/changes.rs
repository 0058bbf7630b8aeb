//! `Added` and `Changed`. The model has them under random edits.

use std::sync::Arc;

use polyecs::{
    filter::{Added, Changed, Or, With, Without},
    prelude::*,
};

use crate::support::*;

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
    fn only_a_different_value_or_a_new_one_counts<B>() {
        let mut stage = Stage::<B>::new(SeeSystem);
        let entities = stage.0.spawn_batch((0..4).map(|value| (A(value),)));
        assert_eq!([stage.seen(), stage.seen()], [vec![0, 1, 2, 3], vec![]]);

        stage.set(entities[0], 0);
        stage.set(entities[1], 11);
        stage.0.insert(entities[2], Tag).unwrap();
        stage.0.remove::<A>(entities[3]).unwrap();
        stage.0.insert(entities[3], A(3)).unwrap();
        assert_eq!(stage.seen(), [11]);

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

    fn it_misses_nothing_while_it_is_off_or_fails<B>() {
        let mut stage = Stage::<B>::new(SeeOrFailSystem);
        let entities = stage.0.spawn_batch([(A(0),), (A(1),), (A(2),)]);
        assert!(stage.1.run(&mut stage.0).is_err(), "a resource is missing");
        stage.0.insert_resource(Open(true));
        assert_eq!(stage.seen(), [0, 1, 2]);

        stage.set(entities[0], 10);
        stage.0.insert_resource(Open(false));
        assert!(stage.1.run(&mut stage.0).is_err());
        stage.set(entities[1], 11);
        stage.1.set_enabled(SeeOrFailSystem, false).unwrap();
        assert_eq!(stage.seen(), []);

        stage.1.set_enabled(SeeOrFailSystem, true).unwrap();
        stage.0.insert_resource(Open(true));
        assert_eq!([stage.seen(), stage.seen()], [vec![10, 11], vec![]]);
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
    }
}
