//! `#[param]`: structs of parameters.

use polyecs::{Error, Removals, SystemParam, prelude::*, rollback::Rollback};

use crate::support::*;

#[derive(Message, Clone, Debug)]
struct Bell(i32);

#[derive(SystemParam)]
struct Ears<'w> {
    #[state(100)]
    heard: &'w mut i32,
    #[subscribe]
    bells: &'w mut Mailbox<Bell>,
    #[removed]
    gone: &'w mut Removals<C>,
}

#[derive(SystemParam)]
struct Reach<'w, T: Component>(&'w Query<'w, &'static T, With<Tag>>);

#[derive(SystemParam)]
pub struct Surroundings<'a, 'q, 'c> {
    #[param]
    ears: Ears<'a>,
    #[param]
    tagged: &'a Reach<'a, A>,
    others: &'a mut Query<'q, Mut<'static, C>>,
    commands: &'a mut Commands<'c>,
    #[resource]
    total: &'a mut Total,
    #[resource]
    absent: Option<&'a Handles>,
}

#[system(without(Tag))]
fn think(entity: Entity, a: &mut A, #[param] around: Surroundings) {
    let Surroundings { ears, tagged, others, commands, total, absent } = around;
    *ears.heard +=
        ears.bells.read().map(|bell| bell.0).chain(ears.gone.read().map(|(_, c)| c.0)).sum::<i32>();
    a.0 += tagged.0.iter().map(|a| a.0).sum::<i32>();
    others.for_each_mut(|mut c| c.0 += 1);
    commands.remove::<C>(entity);
    total.0 = *ears.heard + i32::from(absent.is_some());
}

#[system]
fn clash(_: &mut A, #[param] _: &Reach<A>) {}

on_every_backend! {
    fn a_struct_lends_each_kind_of_parameter_and_its_memory_is_the_systems<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        world.insert_resource(Total(0));
        world.spawn_batch([(A(1), C(10)), (A(2), C(20))]);
        world.spawn((A(5), Tag));
        schedule.add(ThinkSystem).prepare(&mut world);
        world.publish(Bell(1000));
        schedule.run(&mut world).unwrap();
        assert_eq!((world.resource(), values_of_a(&world)), (Ok(&Total(1100)), vec![5, 6, 7]));

        let rollback = Rollback::new().component::<A>().component::<C>().transient::<Tag>().transient::<Total>();
        assert!(matches!(rollback.capture(&mut world), Err(Error::LeftOut { system: Some("think"), .. })));
        let rollback = rollback.system(ThinkSystem);
        let checkpoint = rollback.capture(&mut world).unwrap();
        for _ in 0..2 {
            schedule.run(&mut world).unwrap();
            assert_eq!(world.resource(), Ok(&Total(1100 + 12 + 22)));
            rollback.restore(&mut world, &checkpoint).unwrap();
        }
    }

    fn rule_7_holds_between_a_struct_and_the_rest<B>() {
        let outcome = Schedule::new().add(ClashSystem).run(&mut World::<B>::new());
        assert!(matches!(outcome, Err(Error::Aliasing { system: "clash", .. })));
    }
}
