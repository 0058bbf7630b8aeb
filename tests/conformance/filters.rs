//! Filters by example. `model.rs` checks many more against a plain predicate.

use polyecs::{
    Error,
    filter::{Or, QueryFilter, With, Without},
    prelude::*,
};

use crate::support::*;

#[derive(Component)]
struct Unmet;

type AlsoTag = Tag;
type Tagged = With<Tag>;

#[system(without(Tag))]
fn follow_the_tagged(a: &mut A, leaders: &Query<&A, With<Tag>>) {
    a.0 += leaders.single().unwrap().0;
}

#[system]
fn trade(first: &mut Query<&mut A, Without<C>>, second: &mut Query<(&mut A, &C)>) {
    for (ours, (theirs, _)) in first.iter_mut().zip(second.iter_mut()) {
        (ours.0, theirs.0) = (-ours.0, -theirs.0);
    }
}

#[system(without(AlsoTag))]
fn apart_behind_aliases(a: &mut A, first: &Query<&A, With<Tag>>, second: &Query<&A, Tagged>) {
    a.0 = (first.iter().count() + second.iter().count()) as i32;
}

#[system(filter(F))]
fn beside<F: QueryFilter, G: QueryFilter>(_: &mut A, _: &Query<&A, G>) {}

#[system(with(A), without(Tag), filter(Or<(With<C>, With<Unmet>)>), parallel)]
fn every_option(c: Option<Mut<C>>) {
    c.unwrap().0 += 1;
}

#[system(filter(Tagged))]
fn only_a_filter(#[resource] total: &mut Total) {
    total.0 += 1;
}

fn example<B: Backend>() -> (World<B>, [Entity; 5]) {
    let mut world = World::new();
    let entities = [
        world.spawn((A(1),)),
        world.spawn((A(2), C(20))),
        world.spawn((A(3), C(30), Tag)),
        world.spawn((C(40),)),
        world.spawn(()),
    ];
    (world, entities)
}

on_every_backend! {
    fn every_lookup_obeys_the_filter<B>() {
        let (mut world, entities @ [first, second, tagged, ..]) = example::<B>();
        let mut query = world.query_filtered_mut::<&mut A, Without<Tag>>();
        assert_eq!(entities.map(|entity| query.contains(entity)), [true, true, false, false, false]);
        assert_eq!((query.get(second), query.get(tagged)), (Some(&A(2)), None));
        assert!(query.get_mut(tagged).is_none() && query.get_disjoint_mut([first, tagged]).is_none());
        assert_eq!(query.get_disjoint_mut([first, second]), Some([&mut A(1), &mut A(2)]));

        world.despawn(first).unwrap();
        assert!(!world.query_filtered::<Entity, With<A>>().contains(first));
    }

    fn rule_8_a_with_is_a_required_component<B>() {
        let (mut world, [_, _, tagged, ..]) = example::<B>();
        assert!(world.query_filtered::<Entity, With<Tag>>().iter().eq([tagged]));
        assert_eq!(world.query_filtered::<(), With<C>>().iter().count(), 3);
        assert_eq!(sorted(world.query_filtered::<Option<&A>, With<C>>().iter().map(|a| a.map(|a| a.0))), [None, Some(2), Some(3)]);

        world.insert_resource(Total(0));
        run(&mut world, OnlyAFilterSystem);
        assert_eq!(world.resource(), Ok(&Total(1)));
    }

    fn a_filter_can_name_a_type_that_the_world_has_never_met<B>() {
        let (mut world, _) = example::<B>();
        assert!(world.query_filtered::<&A, With<Unmet>>().is_empty());
        assert_eq!(world.query_filtered::<&A, Without<Unmet>>().iter().count(), 3);
        assert_eq!(world.query_filtered::<&A, Or<(With<Unmet>, With<Tag>)>>().single(), Ok(&A(3)));
        assert_eq!(world.query_filtered::<&A, Or<(Without<Unmet>, With<Tag>)>>().iter().count(), 3);

        run(&mut world, EveryOptionSystem);
        assert_eq!(sorted(world.query::<&C>().iter().map(|c| c.0)), [21, 30, 40]);
    }

    fn single_says_whether_none_or_several_matched<B>() {
        let (mut world, [_, _, tagged, ..]) = example::<B>();
        world.query_filtered_mut::<&mut A, With<Tag>>().single_mut().unwrap().0 = 7;
        assert_eq!(world.query::<(Entity, &A, &Tag)>().single(), Ok((tagged, &A(7), &Tag)));

        let several = world.query::<&C>().single().unwrap_err();
        assert!(matches!(several, Error::SeveralMatches { .. }));
        assert_eq!(several.to_string(), "several entities match `Query<&conformance::support::C>`, where one was expected");
        world.spawn((A(0), C(0), Tag));
        assert!(matches!(world.query_mut::<(&mut A, &Tag)>().single_mut(), Err(Error::SeveralMatches { .. })), "in one table");

        let none = world.query_filtered::<&Tag, Without<A>>().single().unwrap_err();
        assert!(matches!(none, Error::NoMatch { .. }));
        assert!(none.to_string().starts_with("no entity matches `Query<&conformance::support::Tag, polyecs::"));
    }

    fn rule_7_a_type_can_be_written_beside_a_disjoint_use<B>() {
        let (mut world, _) = example::<B>();
        run(&mut world, FollowTheTaggedSystem);
        assert_eq!(values_of_a(&world), [3, 4, 5]);
        run(&mut world, ApartBehindAliasesSystem);
        assert_eq!(values_of_a(&world), [2, 2, 3]);
        run(&mut world, TradeSystem);
        assert_eq!(values_of_a(&world).iter().filter(|a| **a < 0).count(), 2);
    }

    fn rule_7_filters_that_may_overlap_are_an_error_before_the_loop<B>() {
        fn is_refused<B: Backend, F: QueryFilter + 'static, G: QueryFilter + 'static>() -> bool {
            match Schedule::new().add(BesideSystem::<F, G>::default()).run(&mut World::<B>::new()) {
                Err(Error::Aliasing { type_name: "conformance::support::A", system: "beside", .. }) => true,
                other => other.map(|()| false).unwrap(),
            }
        }
        assert!(!is_refused::<B, ((With<C>,), With<Tag>), Without<Tag>>());
        assert!(is_refused::<B, With<C>, Without<Tag>>());
        assert!(is_refused::<B, Without<Tag>, Without<Tag>>());
        assert!(is_refused::<B, Or<(With<Tag>, With<C>)>, Without<Tag>>());
    }
}
