use polyecs::prelude::*;

use crate::support::*;

#[system]
fn in_order(#[resource] handles: &mut Handles, seen: &Query<&A>, commands: &mut Commands) {
    let edited = commands.spawn((A(1), Tag));
    commands.insert(edited, A(2));
    commands.remove::<A>(edited);
    commands.insert(edited, A(3));
    commands.insert(edited, C(4));
    commands.remove::<Tag>(edited);

    let short_lived = commands.spawn((A(5),));
    commands.despawn(short_lived);
    commands.insert(short_lived, A(6));

    let empty = commands.spawn(());

    assert_eq!(seen.get(edited), None);
    assert_eq!(seen.iter().count(), 0);
    handles.0 = vec![edited, short_lived, empty];
}

#[system]
fn double(a: &A, commands: &mut Commands) {
    commands.spawn((A(a.0 + 1),));
}

#[system]
fn count(_: &A, #[resource] total: &mut Total) {
    total.0 += 1;
}

#[system]
fn despawn_odd(entity: Entity, a: &A, commands: &mut Commands) {
    if a.0 % 2 == 1 {
        commands.despawn(entity);
    }
}

on_every_backend! {
    fn rule_3_commands_apply_in_order_and_spawned_handles_work_at_once<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Handles::default());
        run(&mut world, InOrderSystem);

        let [edited, short_lived, empty] = world.resource::<Handles>().unwrap().0[..] else { panic!() };
        assert_eq!(world.get(edited), Some(&A(3)));
        assert_eq!(world.get(edited), Some(&C(4)));
        assert_eq!(world.get::<Tag>(edited), None);
        assert!(!world.contains(short_lived));
        assert!(world.contains(empty));
        assert_eq!(world.len(), 2);
    }

    fn rule_3_the_next_system_sees_the_commands_and_their_own_loop_does_not<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Total(0));
        world.spawn((A(0),));
        let mut schedule = Schedule::new();
        schedule.add(DoubleSystem).add(CountSystem).add(DoubleSystem);
        schedule.run(&mut world).unwrap();

        assert_eq!(world.resource::<Total>(), Ok(&Total(2)));
        assert_eq!(values_of_a(&world), [0, 1, 1, 2]);
    }

    fn a_loop_can_despawn_its_own_entities<B>() {
        let mut world = World::<B>::new();
        world.spawn_batch((0..7).map(|n| (A(n),)));
        run(&mut world, DespawnOddSystem);
        assert_eq!(values_of_a(&world), [0, 2, 4, 6]);
    }
}
