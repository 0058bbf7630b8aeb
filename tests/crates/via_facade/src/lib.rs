#![cfg(test)]

use test_renamed::{Age, AgeingSystem, ecs::prelude::*};

#[derive(Component)]
#[polyecs(crate = test_renamed::ecs)]
struct Wise(bool);

#[derive(Resource)]
#[polyecs(crate = "test_renamed::ecs")]
struct Threshold(u32);

#[system(crate = test_renamed::ecs)]
fn wisdom(age: &Age, wise: &mut Wise, #[resource] threshold: &Threshold, #[cfg(false)] _: &Missing) {
    wise.0 = age.0 >= threshold.0;
}

#[test]
fn a_shipped_system_runs_beside_ones_own() {
    test_renamed::ecs::for_each_backend!(B => {
        let mut world = World::<B>::new();
        world.insert_resource(Threshold(1));
        let owl = world.spawn((Age(0), Wise(false)));
        Schedule::new().add(AgeingSystem).add(WisdomSystem).run(&mut world).unwrap();
        assert!(world.get::<Wise>(owl).unwrap().0);
    });
}
