use polyecs::prelude::*;

use crate::support::*;

#[derive(Component)]
struct Gives(Entity);

#[system]
fn give(entity: Entity, gives: &Gives, purses: &mut Query<&mut A>) {
    if let Some([giver, taker]) = purses.get_disjoint_mut([entity, gives.0]) {
        taker.0 += std::mem::take(&mut giver.0);
    }
}

#[system]
fn look_at_reserved(seen: &mut Query<(Entity, &mut A, Option<&C>)>, commands: &mut Commands) {
    for _ in 0..40 {
        let reserved = commands.spawn((A(0),));
        assert!(seen.get(reserved).is_none() && seen.get_mut(reserved).is_none());
    }
    assert_eq!(seen.iter().count(), 1);
}

#[system]
fn misuse_iterators(all: &Query<(Entity, &A)>, #[resource] total: &mut Total) {
    let mut outer = all.iter();
    outer.next();
    let mut leaked = all.iter();
    leaked.next();
    let _leaked = std::mem::ManuallyDrop::new(leaked);
    for (entity, a) in outer {
        assert_eq!(all.get(entity), Some((entity, a)));
        total.0 += all.iter().count() as i32;
    }
}

#[system]
fn swap_queries<'a>(_: &C, first: &mut Query<'a, &'a A>, second: &mut Query<'a, &'a A>) {
    std::mem::swap(first, second);
    assert_eq!(first.iter().count() + second.iter().count(), 6);
}

fn three_tables<B: Backend>() -> (World<B>, [Entity; 4]) {
    let mut world = World::new();
    let entities = [
        world.spawn((A(1),)),
        world.spawn((A(2), C(20))),
        world.spawn((A(3), C(30), Tag)),
        world.spawn((C(40),)),
    ];
    (world, entities)
}

on_every_backend! {
    fn get_finds_only_matches<B>() {
        let (world, entities) = three_tables::<B>();
        let query = world.query::<(&A, Option<&C>, Entity)>();
        assert_eq!(entities.map(|entity| query.get(entity)), [
            Some((&A(1), None, entities[0])),
            Some((&A(2), Some(&C(20)), entities[1])),
            Some((&A(3), Some(&C(30)), entities[2])),
            None,
        ]);
    }

    fn a_type_that_the_world_has_never_met_is_absent<B>() {
        let (world, entities) = three_tables::<B>();
        assert_eq!(world.query::<(&A, &Gives)>().iter().count(), 0);
        assert!(world.query::<&Gives>().get(entities[0]).is_none());
        assert_eq!(world.query::<(Option<&Gives>, &A)>().iter().filter(|(gives, _)| gives.is_none()).count(), 3);
    }

    fn every_form_of_iteration_visits_each_match_once<B>() {
        let (mut world, entities) = three_tables::<B>();
        let mut query = world.query_mut::<(Entity, (&mut A, Option<&mut C>))>();
        for (_, (a, _)) in &mut query {
            a.0 *= 10;
        }
        query.for_each_mut(|(_, (a, c))| a.0 += c.map_or(0, |c| std::mem::take(&mut c.0)));
        let mut seen = Vec::new();
        query.for_each(|(entity, (a, _))| seen.push((entities.iter().position(|known| *known == entity), a.0)));
        assert_eq!(sorted(seen), [(Some(0), 10), (Some(1), 40), (Some(2), 60)]);

        let mut partly = query.iter();
        partly.next();
        assert_eq!(partly.count(), 2);
        assert_eq!(world.get(entities[1]), Some(&C(0)));
    }

    fn get_disjoint_mut_wants_distinct_matches<B>() {
        let (mut world, [first, second, third, unmatched]) = three_tables::<B>();
        world.insert(first, Gives(second)).unwrap();
        world.insert(third, Gives(third)).unwrap();
        world.insert(unmatched, Gives(second)).unwrap();
        run(&mut world, GiveSystem);
        assert_eq!([first, second, third].map(|entity| world.get::<A>(entity).unwrap().0), [0, 3, 3]);
    }

    fn a_system_is_a_plain_function_too<B>() {
        let (mut world, [first, second, ..]) = three_tables::<B>();
        give(first, &Gives(second), &mut world.query_mut());
        assert_eq!(values_of_a(&world), [0, 3, 3]);
    }

    fn rule_8_a_query_does_not_meet_reserved_entities<B>() {
        let mut world = World::<B>::new();
        // Some reserved handles reuse slots, and some are new.
        for entity in world.spawn_batch((0..20).map(|n| (A(n),))).into_iter().skip(1) {
            world.despawn(entity).unwrap();
        }
        run(&mut world, LookAtReservedSystem);
        assert_eq!(world.len(), 41);
    }

    fn rule_11_iterators_may_nest_and_leak_and_queries_swap<B>() {
        let (mut world, _) = three_tables::<B>();
        world.insert_resource(Total(0));
        run(&mut world, MisuseIteratorsSystem);
        run(&mut world, SwapQueriesSystem);
        assert_eq!(world.resource::<Total>(), Ok(&Total(6)));

        let (first, second) = (world.query::<&A>(), world.query::<(&A, &C)>());
        let held: Vec<&A> = first.iter().collect();
        assert_eq!(world.query::<(&A, &Tag)>().iter().count() + second.iter().count(), 3);
        assert_eq!(held.iter().map(|a| a.0).sum::<i32>(), 6);
    }
}
