//! A host's code that panics in the middle of a spawn. No library would be left whole, so the process aborts.

use std::{env, process::Command};

#[allow(unused_imports, reason = "not every library runs a host's code")]
use polyecs::{Foreign, prelude::*};

#[derive(Component)]
struct Name(#[expect(dead_code, reason = "it only owns memory")] String);

#[allow(dead_code, reason = "not every library runs a host's code")]
fn spawn<B: Backend>(mut world: World<B>, way: &str) {
    let name = || Name("Ada".to_owned());
    match way {
        "one" => _ = world.spawn((name(),)),
        "foreign" => _ = world.spawn((name(), Foreign(0_u8))),
        _ => _ = world.spawn_batch([(name(),), (name(),)]),
    }
}

#[test]
#[ignore = "it aborts; `rule_11_a_hook_that_panics_in_a_spawn_aborts` runs it in a process of its own"]
fn explode_in_a_child_process() {
    let Ok(order) = env::var("EXPLODE") else { return };
    match order.split_once(' ').unwrap() {
        #[cfg(feature = "bevy")]
        ("bevy", way) => {
            let mut host = polyecs::native::bevy_ecs::world::World::new();
            host.register_component_hooks::<Name>().on_add(|_, _| panic!("in a hook"));
            spawn(World::<Bevy>::from_native(host), way);
        }
        #[cfg(feature = "legion")]
        ("legion", way) => {
            use polyecs::native::legion::{self, world::Event};
            struct Hook;
            impl legion::world::EventSender for Hook {
                fn send(&self, _: Event) -> bool {
                    panic!("in a hook")
                }
            }
            let mut host = legion::World::default();
            host.subscribe(Hook, legion::any());
            spawn(World::<Legion>::from_native(host), way);
        }
        #[cfg(feature = "shipyard")]
        ("shipyard", way) => {
            use polyecs::native::shipyard;
            let host = shipyard::World::new();
            host.borrow::<shipyard::ViewMut<Name>>().unwrap().on_insertion(|_, _| panic!("in a hook"));
            spawn(World::<Shipyard>::from_native(host), way);
        }
        _ => {}
    }
}

#[test]
fn rule_11_a_hook_that_panics_in_a_spawn_aborts() {
    polyecs::for_each_backend!(B => if ["bevy", "legion", "shipyard"].contains(&B::NAME) {
        for way in ["one", "foreign", "batch"] {
            let child = Command::new(env::current_exe().unwrap())
                .args(["--exact", "unwinding::explode_in_a_child_process", "--ignored", "--nocapture"])
                .env("EXPLODE", format!("{} {way}", B::NAME))
                .output()
                .unwrap();
            let said = String::from_utf8_lossy(&child.stderr);
            assert!(said.contains("in a hook") && said.contains("aborting"), "{} {way}: {said}", B::NAME);
        }
    });
}
