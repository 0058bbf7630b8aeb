use std::{cell::Cell, env, process::Command};

use polyecs::prelude::*;

use crate::support::*;

thread_local! {
    static TOKENS_DROPPED: Cell<u32> = const { Cell::new(0) };
}

#[derive(Component)]
struct Token;

impl Drop for Token {
    fn drop(&mut self) {
        TOKENS_DROPPED.set(TOKENS_DROPPED.get() + 1);
    }
}

#[derive(Resource)]
struct Maker(Drops);

#[derive(Resource)]
struct Keeper(#[expect(dead_code)] Counted);

#[system]
fn insert_on_the_dead(#[resource] maker: &Maker, commands: &mut Commands) {
    let entity = commands.spawn((maker.0.make(1), Token));
    commands.despawn(entity);
    commands.insert(entity, maker.0.make(2));
    commands.insert(entity, Token);
}

on_every_backend! {
    fn rule_4_each_way_out_drops_once<B>() {
        let drops = Drops::default();
        let mut world = World::<B>::new();
        let entities = world.spawn_batch((0..6).map(|n| (drops.make(n), A(0))));
        assert_eq!(drops.take(), []);

        world.despawn(entities[0]).unwrap();
        assert_eq!(drops.take(), [0], "despawn from the first row");
        world.remove::<Counted>(entities[1]).unwrap();
        assert_eq!(drops.take(), [1], "remove from a middle row");
        world.remove::<Counted>(entities[1]).unwrap();
        world.insert(entities[2], drops.make(12)).unwrap();
        assert_eq!(drops.take(), [2], "overwrite");
        world.insert(entities[3], C(0)).unwrap();
        world.remove::<A>(entities[4]).unwrap();
        assert_eq!(drops.take(), [], "moving between tables");
        world.insert(entities[0], drops.make(10)).unwrap_err();
        assert_eq!(drops.take(), [10], "insert on the dead");

        drop(world);
        assert_eq!(drops.take(), [3, 4, 5, 12]);
    }

    fn rule_4_zero_sized_values_are_dropped_too<B>() {
        TOKENS_DROPPED.set(0);
        let mut world = World::<B>::new();
        let mut entities = world.spawn_batch((0..3).map(|n| (Token, A(n))));
        entities.push(world.spawn((Token,)));
        entities.push(world.spawn(()));
        world.insert(entities[4], Token).unwrap();
        world.insert(entities[2], C(0)).unwrap();
        assert_eq!(TOKENS_DROPPED.get(), 0);

        world.despawn(entities[0]).unwrap();
        world.remove::<Token>(entities[1]).unwrap();
        world.insert(entities[2], Token).unwrap();
        assert_eq!(TOKENS_DROPPED.get(), 3);
        drop(world);
        assert_eq!(TOKENS_DROPPED.get(), 6);
    }

    fn rule_4_a_command_without_effect_drops_its_value<B>() {
        TOKENS_DROPPED.set(0);
        let drops = Drops::default();
        let mut world = World::<B>::new();
        world.insert_resource(Maker(drops.clone()));
        run(&mut world, InsertOnTheDeadSystem);
        assert_eq!((drops.take(), TOKENS_DROPPED.get()), (vec![1, 2], 2));
    }

    fn rule_4_resources_are_dropped_once<B>() {
        let drops = Drops::default();
        let mut world = World::<B>::new();
        world.insert_resource(Keeper(drops.make(1)));
        world.insert_resource(Keeper(drops.make(2)));
        assert_eq!(drops.take(), [1]);
        let taken = world.remove_resource::<Keeper>();
        assert_eq!(drops.take(), []);
        world.insert_resource(Keeper(drops.make(3)));
        drop((world, taken));
        assert_eq!(drops.take(), [2, 3]);
    }

    fn rule_4_a_world_dropped_by_a_panic_drops_its_values<B>() {
        TOKENS_DROPPED.set(0);
        let drops = Drops::default();
        panic_message(|| {
            let mut world = World::<B>::new();
            world.spawn((drops.make(1), Token));
            panic!("with a world on the stack");
        });
        assert_eq!((drops.take(), TOKENS_DROPPED.get()), (vec![1], 1));
    }

    fn rule_4_a_batch_that_panics_keeps_what_came_before<B>() {
        let drops = Drops::default();
        let mut world = World::<B>::new();
        let bundles = (0..5).map(|n| if n == 2 { panic!("bad bundle") } else { (A(n), drops.make(n as u32)) });
        assert_eq!(panic_message(|| _ = world.spawn_batch(bundles)), "bad bundle");
        assert_eq!(values_of_a(&world), [0, 1]);
        drop(world);
        assert_eq!(drops.take(), [0, 1]);
    }

    fn rule_4_a_panicking_drop_never_runs_twice<B>() {
        for way in ["despawn", "remove", "overwrite", "world"] {
            let child = Command::new(env::current_exe().unwrap())
                .args(["--exact", "drops::explode_in_a_child_process", "--ignored", "--nocapture"])
                .env("EXPLODE", format!("{} {way}", B::NAME))
                .output()
                .unwrap();
            assert_eq!(String::from_utf8_lossy(&child.stdout).matches("BOOM").count(), 1, "{way}");
        }
    }
}

#[derive(Component)]
struct Bomb {
    armed: bool,
}

impl Drop for Bomb {
    fn drop(&mut self) {
        if self.armed {
            println!("BOOM");
            panic!("in a drop");
        }
    }
}

#[test]
#[ignore = "may abort; `rule_4_a_panicking_drop_never_runs_twice` runs it in a process of its own"]
fn explode_in_a_child_process() {
    fn explode<B: Backend>(way: &str) {
        let mut world = Some(World::<B>::new());
        let bomb = world.as_mut().unwrap().spawn_batch([true, false].map(|armed| (Bomb { armed }, A(0))))[0];
        panic_message(|| match way {
            "despawn" => world.as_mut().unwrap().despawn(bomb).unwrap(),
            "remove" => world.as_mut().unwrap().remove::<Bomb>(bomb).unwrap(),
            "overwrite" => world.as_mut().unwrap().insert(bomb, Bomb { armed: false }).unwrap(),
            _ => drop(world.take()),
        });
    }

    let Ok(order) = env::var("EXPLODE") else { return };
    let (backend, way) = order.split_once(' ').unwrap();
    polyecs::for_each_backend!(B => if B::NAME == backend { explode::<B>(way) });
}
