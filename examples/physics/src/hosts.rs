//! Three kinds of program that use the plugin. Each makes and destroys its entities in its own way.

use physics::{Body, Placed, Pose, plugin};
use polyecs::{Resources, prelude::*};

/// What the scenes ask of a program.
pub trait Host {
    type B: Backend;

    fn new() -> Self;
    fn spawn(&mut self, body: Body, pose: Pose) -> Entity;
    fn despawn(&mut self, entity: Entity);
    fn tick(&mut self);
    fn pose(&self, entity: Entity) -> Pose;
    fn with_world<T>(&mut self, scope: impl FnOnce(&mut World<Self::B>) -> T) -> T;
}

/// A host's own type, which knows nothing of polyecs.
#[derive(bevy_ecs::component::Component)]
struct Transform(Pose);

impl Placed for Transform {
    fn pose(&self) -> Pose {
        self.0
    }

    fn set_pose(&mut self, pose: Pose) {
        self.0 = pose;
    }
}

/// A game that is written on polyecs.
pub struct Game<B: Backend>(World<B>, Schedule<B>);

impl<B: Backend> Host for Game<B> {
    type B = B;

    fn new() -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        plugin::<B, Transform>(&mut world, &mut schedule);
        Self(world, schedule)
    }

    fn spawn(&mut self, body: Body, pose: Pose) -> Entity {
        self.0.spawn((body, Foreign(Transform(pose))))
    }

    fn despawn(&mut self, entity: Entity) {
        self.0.despawn(entity).expect("it is alive");
    }

    fn tick(&mut self) {
        self.1.run(&mut self.0).expect("the plugin has set the world up");
    }

    fn pose(&self, entity: Entity) -> Pose {
        self.0.get::<Foreign<Transform>>(entity).expect("it is alive").pose()
    }

    fn with_world<T>(&mut self, scope: impl FnOnce(&mut World<B>) -> T) -> T {
        scope(&mut self.0)
    }
}

/// A plain hecs program, which lends its world for each run.
pub struct HecsProgram {
    world: hecs::World,
    resources: Resources,
    schedule: Schedule<Hecs>,
}

impl Host for HecsProgram {
    type B = Hecs;

    fn new() -> Self {
        let (mut world, mut resources, mut schedule) =
            (hecs::World::new(), Resources::new(), Schedule::new());
        World::<Hecs>::borrow(&mut world, &mut resources, |world| {
            plugin::<_, Transform>(world, &mut schedule)
        });
        Self { world, resources, schedule }
    }

    fn spawn(&mut self, body: Body, pose: Pose) -> Entity {
        self.world.spawn((body, Transform(pose))).into()
    }

    fn despawn(&mut self, entity: Entity) {
        self.world.despawn(native(entity)).expect("it is alive");
    }

    fn tick(&mut self) {
        self.schedule
            .run_native(&mut self.world, &mut self.resources)
            .expect("the plugin has set the world up");
    }

    fn pose(&self, entity: Entity) -> Pose {
        self.world.get::<&Transform>(native(entity)).expect("it is alive").0
    }

    fn with_world<T>(&mut self, scope: impl FnOnce(&mut World<Hecs>) -> T) -> T {
        World::<Hecs>::borrow(&mut self.world, &mut self.resources, scope)
    }
}

/// A bevy program, in whose own schedule the plugin is one system.
pub struct BevyProgram(bevy_ecs::world::World, bevy_ecs::schedule::Schedule);

impl Host for BevyProgram {
    type B = Bevy;

    fn new() -> Self {
        let (mut host, mut ours) = (Self(Default::default(), Default::default()), Schedule::new());
        World::<Bevy>::borrow(&mut host.0, |world| plugin::<_, Transform>(world, &mut ours));
        host.1.add_systems(Bevy::schedule(ours));
        host
    }

    fn spawn(&mut self, body: Body, pose: Pose) -> Entity {
        self.0.spawn((body, Transform(pose))).id().into()
    }

    fn despawn(&mut self, entity: Entity) {
        assert!(self.0.despawn(native(entity)));
    }

    fn tick(&mut self) {
        self.1.run(&mut self.0);
        self.0.clear_trackers();
    }

    fn pose(&self, entity: Entity) -> Pose {
        self.0.get::<Transform>(native(entity)).expect("it is alive").0
    }

    fn with_world<T>(&mut self, scope: impl FnOnce(&mut World<Bevy>) -> T) -> T {
        World::<Bevy>::borrow(&mut self.0, scope)
    }
}

fn native<Handle: TryFrom<Entity, Error = polyecs::Error>>(entity: Entity) -> Handle {
    entity.try_into().expect("it is this library's")
}
