use polyecs::{
    Foreign, Serial,
    hierarchy::ChildOf,
    messages::{Added, Despawned, Removed},
    prelude::*,
};

use crate::support::*;

pub fn numbered<B: Backend>() -> World<B> {
    let mut world = World::new();
    world.enable_serials().unwrap();
    world
}

pub fn serials<B: Backend>(world: &World<B>, entities: &[Entity]) -> Vec<u64> {
    entities.iter().map(|entity| world.get::<Serial>(*entity).unwrap().get()).collect()
}

#[system]
fn spawn_two(#[resource] handles: &mut Handles, commands: &mut Commands) {
    handles.0.extend([commands.spawn((A(0),)), commands.spawn(())]);
}

#[system]
fn spawn_and_panic(commands: &mut Commands) {
    commands.spawn((A(0),));
    panic!("no");
}

#[system]
fn renumber(_: &mut Serial) {}

macro_rules! fifteen {
    ($($name:ident)*) => {
        $(#[derive(Component)] struct $name(#[allow(dead_code)] u8);)*
        fn fifteen() -> impl Bundle { ($($name(0),)*) }
    };
}
fifteen!(W0 W1 W2 W3 W4 W5 W6 W7 W8 W9 W10 W11 W12 W13 W14);

on_every_backend! {
    fn rule_2_the_widest_bundle_and_its_serial_survive_a_stale_despawn<B>() {
        #[system]
        fn respawn(#[resource] stale: &Handles, commands: &mut Commands) {
            commands.despawn(stale.0[0]);
            commands.spawn(fifteen());
        }

        let mut world = World::<B>::new();
        world.enable_serials().unwrap();
        world.insert_resource(Handles(vec![World::<B>::new().spawn(())]));
        run(&mut world, RespawnSystem);
        assert_eq!(world.len(), world.query::<(&W14, &Serial)>().iter().count());
    }

    fn every_way_to_spawn_takes_the_next_serial_and_none_comes_back<B>() {
        let mut world = numbered::<B>();
        world.insert_resource(Handles::default());
        let first = world.spawn((A(0),));
        world.despawn(first).unwrap();

        let mut all = vec![world.spawn(()), world.spawn((Foreign(1_u8), Tag)), world.spawn(fifteen())];
        all.extend(world.spawn_batch([(C(1),), (C(2),)]));
        all.extend(world.spawn_batch([fifteen(), fifteen()]));
        all.extend(world.spawn_batch([(), ()]));
        panic_message(|| run(&mut world, SpawnAndPanicSystem));
        run(&mut world, SpawnTwoSystem);
        all.extend(&world.resource::<Handles>().unwrap().0);
        all.push(world.spawn((ChildOf::new(all[0]),)));
        assert_eq!(serials(&world, &all), Vec::from_iter(1..=12));
        assert_eq!((world.entities(), world.len()), (all, 12));

        world.clear();
        let after = world.spawn(());
        assert_eq!(serials(&world, &[after]), [13]);
    }

    fn serials_can_come_late_and_come_once<B>() {
        let mut world = World::<B>::new();
        let _ = (world.spawn(A(0)), world.spawn(Tag), world.spawn(A(1)));
        let mut entities = world.entities();
        assert_eq!(world.enable_serials(), Ok(()));
        entities.push(world.spawn(()));
        assert_eq!(serials(&world, &entities), [0, 1, 2, 3]);

        let mut world = numbered::<B>();
        let first = world.spawn(());
        assert_eq!(world.enable_serials(), Ok(()));
        let second = world.spawn(());
        assert_eq!(serials(&world, &[first, second]), [0, 1]);
    }

    fn a_serial_cannot_be_changed_or_passed_on<B>() {
        let mut world = numbered::<B>();
        let (first, second) = (world.spawn(()), world.spawn(()));
        let serial = *world.get::<Serial>(first).unwrap();
        let refusals = [
            world.insert(second, serial).unwrap_err().to_string(),
            world.insert(second, (A(0), serial)).unwrap_err().to_string(),
            world.remove::<Serial>(second).unwrap_err().to_string(),
            Schedule::new().add(RenumberSystem).run(&mut world).unwrap_err().to_string(),
            panic_message(|| _ = world.take::<Serial>(second)),
            panic_message(|| world.remove_all::<Serial>()),
            panic_message(|| _ = world.get_mut::<Serial>(second)),
            panic_message(|| _ = world.query_mut::<&mut Serial>()),
        ];
        refusals.iter().for_each(|refusal| assert!(refusal.contains("keeps its serial for life"), "{refusal}"));
        let copies = [world.spawn((serial, A(1))), world.spawn_batch([(serial,)])[0]];
        assert_eq!(serials(&world, &[first, second, copies[0], copies[1]]), [0, 1, 2, 3]);

        let mut plain = World::<B>::new();
        plain.spawn((serial, A(1)));
        plain.spawn((serial, Foreign(0_u8)));
        plain.spawn_batch([(serial,)]);
        assert_eq!((plain.query::<&Serial>().iter().count(), plain.len()), (0, 3));
    }

    fn observers_hear_of_bulk_edits_by_serial<B>() {
        let mut world = numbered::<B>();
        let mut added = world.subscribe(Added::<Serial>::pattern());
        let all: Vec<_> = (0..6).map(|n| if n % 2 == 0 { world.spawn((A(n),)) } else { world.spawn((A(n), Tag)) }).collect();
        assert_eq!(added.read().map(|added| added.entity).collect::<Vec<_>>(), all);

        let (mut removed, mut despawned) = (world.subscribe(Removed::<A>::pattern()), world.subscribe(Despawned::pattern()));
        world.remove_all::<A>();
        assert_eq!(removed.read().map(|removed| removed.entity).collect::<Vec<_>>(), all);
        world.clear();
        assert_eq!(despawned.read().map(|despawned| despawned.entity).collect::<Vec<_>>(), all);
    }
}
