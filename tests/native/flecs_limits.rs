//! What flecs must not be asked for.

use polyecs::prelude::*;

#[test]
fn rule_8_a_limited_system_meets_none_of_the_built_in_entities() {
    use polyecs::native::flecs_ecs::core::flecs;

    #[system(backends(flecs))]
    fn components(_: &mut flecs::Component) {
        panic!("met a component");
    }
    #[system(backends(flecs))]
    fn modules(
        modules: &Query<Entity, polyecs::filter::With<flecs::Module>>,
        named: &Query<&flecs::Identifier>,
    ) {
        assert!(modules.is_empty() && named.is_empty());
    }

    Schedule::new().add((ComponentsSystem, ModulesSystem)).run(&mut World::<Flecs>::new()).unwrap();
}

#[test]
fn rule_11_a_column_of_2_gib_is_refused_by_name_before_it_is_filled() {
    #[derive(Component)]
    struct Tile(#[expect(dead_code, reason = "only its size counts")] [u8; 1024]);

    let mut world = World::<Flecs>::new();
    world.spawn((Tile([0; 1024]),));
    let tiles = (0..1 << 20).map(|_| (Tile([0; 1024]),));
    let payload =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.spawn_batch(tiles))).unwrap_err();
    let message = payload.downcast_ref::<String>().unwrap();
    assert!(message.contains("Tile`") && message.contains("2 GiB") && world.len() == 1, "{message}");
}
