//! Runs of like commands, which some backends apply together. They do not while the process has an observer, as that of
//! the conformance suite often has.

use std::sync::Arc;

use polyecs::{Foreign, hierarchy::ChildOf, prelude::*};

/// Its alignment is above that of a command.
#[derive(Component)]
#[repr(align(16))]
struct Share(u8, #[allow(dead_code)] Arc<()>);
#[derive(Component)]
struct Mark;

type Script = Box<dyn Fn(&mut Commands) + Send + Sync>;

#[derive(Resource)]
struct Next(Script);

#[system]
fn obey(#[resource] next: &Next, commands: &mut Commands) {
    next.0(commands);
}

fn apply<B: Backend>(world: &mut World<B>, script: impl Fn(&mut Commands) + Send + Sync + 'static) {
    world.insert_resource(Next(Box::new(script)));
    Schedule::new().add(ObeySystem).run(world).unwrap();
    world.remove_resource::<Next>();
}

#[test]
fn a_run_keeps_its_order_skips_the_dead_and_drops_each_value_once() {
    polyecs::for_each_backend!(B => {
        let (mut world, token) = (World::<B>::new(), Arc::new(()));
        let dead = world.spawn((Mark,));
        world.despawn(dead).unwrap();
        let [heir, a, b, c] = [(); 4].map(|()| world.spawn(()));
        let shares = |world: &World<B>| [heir, a, b, c].map(|entity| world.get::<Share>(entity).map(|share| share.0));

        let ours = token.clone();
        apply(&mut world, move |commands| {
            [a, b].into_iter().for_each(|entity| commands.remove::<Share>(entity));
            for (entity, number) in [heir, a, dead, b, a, c].into_iter().zip(0..) {
                commands.insert(entity, Share(number, ours.clone()));
            }
            [c, a].into_iter().for_each(|entity| commands.insert(entity, Mark));
            [dead, b, b, c].into_iter().for_each(|entity| commands.remove::<Share>(entity));
            commands.insert(c, Share(9, ours.clone()));
        });
        assert_eq!((shares(&world), Arc::strong_count(&token)), ([Some(0), Some(4), None, Some(9)], 1 + 3));
        assert_eq!(world.query::<&Mark>().iter().count(), 2);

        apply(&mut world, move |commands| {
            [a, b].into_iter().for_each(|child| commands.insert(child, ChildOf::new(c)));
            [heir, a].into_iter().for_each(|entity| commands.insert(entity, Foreign(7_i16)));
            commands.despawn(c);
        });
        assert_eq!((world.entities(), world.get(heir), Arc::strong_count(&token)), (vec![heir], Some(&Foreign(7_i16)), 1 + 1));
    });
}
