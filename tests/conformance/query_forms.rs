//! `Or` under rules 7 and 8, `Has`, `AnyOf`, combinations, and how long a world's items live.

use polyecs::{Error, prelude::*};

use crate::support::*;

#[derive(Component)]
struct Bear;

#[system(filter(Or<(Changed<A>, Changed<C>)>))]
fn mark(entity: Entity, #[resource] handles: &mut Handles) {
    handles.0.push(entity);
}

#[system(without(Tag, Bear))]
fn flee(at: &mut A, beasts: &Query<&A, Or<(With<Tag>, With<Bear>)>>) {
    at.0 -= beasts.len() as i32;
}

type Beasts = Or<(With<Tag>, With<Bear>)>;

#[system(without(Tag))]
fn flee_blindly(_: &mut A, _: &Query<&A, Beasts>) {}

#[system(foreign(u16))]
fn double(any: &mut Query<(Has<A>, AnyOf<(&mut A, &mut u16)>)>) {
    for (has, (a, number)) in any {
        assert_eq!(has, a.is_some());
        a.into_iter().for_each(|a| a.0 *= 2);
        number.into_iter().for_each(|number| *number *= 2);
    }
}

#[system(filter(Written<A>))]
fn count_writes(#[resource] total: &mut Total) {
    total.0 += 1;
}

fn writes<B: Backend>(schedule: &mut Schedule<B>, world: &mut World<B>) -> i32 {
    world.insert_resource(Total(0));
    schedule.run(world).unwrap();
    world.resource::<Total>().unwrap().0
}

on_every_backend! {
    fn rule_8_an_or_whose_every_arm_requires_a_component_is_enough<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.insert_resource(Handles::default());
        let all = [world.spawn(A(0)), world.spawn(C(0)), world.spawn((A(0), C(0)))];
        world.spawn(());
        schedule.add(MarkSystem).run(&mut world).unwrap();
        assert_eq!(sorted(world.resource_mut::<Handles>().unwrap().0.drain(..)), sorted(all));
        world.insert(all[1], C(1)).unwrap();
        schedule.run(&mut world).unwrap();
        assert_eq!(world.resource::<Handles>().unwrap().0, [all[1]]);
    }

    fn rule_7_two_sides_are_apart_if_every_pair_of_arms_is<B>() {
        let mut world = World::<B>::new();
        let _ = (world.spawn(A(0)), world.spawn((A(1), Tag)), world.spawn((A(2), Bear)));
        run(&mut world, FleeSystem);
        assert_eq!(values_of_a(&world), [-2, 1, 2]);
        assert!(matches!(Schedule::new().add(FleeBlindlySystem).run(&mut world), Err(Error::Aliasing { .. })));
    }

    fn has_conflicts_with_nothing_and_hides_no_write<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        let (_, number, _) = (world.spawn(A(1)), world.spawn(Foreign(3_u16)), world.spawn(Tag));
        schedule.add((DoubleSystem, CountWritesSystem));
        assert_eq!([(); 2].map(|()| writes(&mut schedule, &mut world)), [1, 1]);
        assert_eq!((values_of_a(&world), world.get(number)), (vec![4], Some(&Foreign(12_u16))));
    }

    fn the_items_of_a_worlds_query_outlive_it<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.spawn_batch((1..=4).map(A));
        schedule.add(CountWritesSystem);
        assert_eq!(writes(&mut schedule, &mut world), 4);

        let mut all: Vec<Mut<A>> = world.query_mut::<Mut<A>>().into_iter().collect();
        all.iter_mut().filter(|a| a.0 == 2).for_each(|a| a.0 = 20);
        assert_eq!(writes(&mut schedule, &mut world), 1);
        let values: Vec<&A> = world.query::<&A>().iter().collect();
        assert_eq!(sorted(values.iter().map(|a| a.0)), [1, 3, 4, 20]);

        let mut query = world.query_mut::<&mut A>();
        assert_eq!([query.iter_combinations::<0>().count(), query.iter_combinations::<5>().count()], [0, 0]);
        let mut triples = query.iter_combinations_mut::<3>();
        while let Some(three) = triples.fetch_next() {
            three.into_iter().for_each(|a| a.0 += 100);
        }
        drop(triples);
        drop(query);
        assert_eq!((values_of_a(&world), writes(&mut schedule, &mut world)), (vec![301, 303, 304, 320], 4));
    }

    fn a_condition_can_take_a_resource_that_is_not_there<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.spawn(A(0));
        schedule.add_if(|total: &Total, handles: Option<&Handles>| total.0 == 0 && handles.is_some(), CountWritesSystem);
        assert_eq!(writes(&mut schedule, &mut world), 0);
        world.insert_resource(Handles::default());
        assert_eq!(writes(&mut schedule, &mut world), 1);
    }

    fn the_placeholder_is_nobody_and_stays_itself<B>() {
        let (mut world, nobody) = (World::<B>::new(), Entity::PLACEHOLDER);
        world.spawn(A(0));
        assert!(world.query::<&A>().get(nobody).is_none() && world.get::<A>(nobody).is_none());
        assert!(world.insert(nobody, Tag).is_err() && world.despawn(nobody).is_err());

        #[cfg(feature = "serde")]
        {
            use polyecs::snapshot::{Form, Schema};
            #[derive(Resource, serde::Serialize, serde::Deserialize)]
            struct Target(Entity);

            world.clear();
            world.insert_resource(Target(nobody));
            let schema = Schema::<B>::new("game", 1).resource::<Target>("target");
            for form in [Form::Binary, Form::Text] {
                let loaded = schema.load(&*schema.save(&world, form).unwrap()).unwrap();
                assert_eq!(loaded.resource::<Target>().unwrap().0, nobody);
            }
        }
    }
}
