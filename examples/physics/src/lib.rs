//! A plugin that joins rapier2d to any world. It names no backend.
//!
//! An entity with a [`Body`] and the host's own transform falls and collides, and each new touch is published as a
//! [`Contact`].

use std::sync::mpsc;

use polyecs::{Removals, prelude::*};
use rapier2d::prelude as rapier;

/// Adds the engine to a world, and its systems to a schedule. Each run is a sixtieth of a second. `T` is the host's transform.
pub fn plugin<B: Backend, T: Placed>(world: &mut World<B>, schedule: &mut Schedule<B>) {
    world.insert_resource(Engine::default());
    schedule.add((
        DetachSystem,
        DetachCloneSystem,
        ReleaseSystem,
        AttachSystem::<T>::default(),
        StepSystem,
        WritePoseSystem::<T>::default(),
    ));
}

/// Where something is, in metres and radians.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Its centre. Gravity pulls towards lower `y`.
    pub centre: [f32; 2],
    /// Anticlockwise.
    pub angle: f32,
}

/// What the plugin needs of a host's transform.
pub trait Placed: Send + Sync + 'static {
    /// It is read once, when the entity gets its body.
    fn pose(&self) -> Pose;
    /// It is called after each step.
    fn set_pose(&mut self, pose: Pose);
}

/// Gives its entity a body in the engine. Changing it makes a new one.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Body {
    /// The engine's results depend on the order in which bodies come and go, so those of one run go by this number.
    pub id: u64,
    /// Around the entity's centre.
    pub shape: Shape,
    /// Whether it stays where it is.
    pub is_fixed: bool,
}

/// What a body collides with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// With its radius.
    Ball(f32),
    /// With half its width and half its height.
    Block(f32, f32),
}

/// Two entities have begun to touch.
#[derive(Message, Clone, Copy, Debug)]
pub struct Contact(pub [Entity; 2]);

/// rapier's world, in which each body has its entity as its user data.
#[derive(Resource, Default)]
pub struct Engine(rapier::PhysicsWorld);

impl Engine {
    /// The number of its bodies, and that of its colliders.
    pub fn counts(&self) -> [usize; 2] {
        [self.0.bodies.len(), self.0.colliders.len()]
    }

    fn owner(&self, body: rapier::RigidBodyHandle) -> Option<Entity> {
        Entity::from_bits(self.0.bodies.get(body)?.user_data.try_into().ok()?)
    }
}

/// The entity's body in the engine. A host that clones the entity clones this too, so the body has the last word on whose it is.
#[derive(Component, Clone)]
struct Attached {
    id: u64,
    handle: rapier::RigidBodyHandle,
}

#[system(with(Attached), filter(Or<(Without<Body>, Changed<Body>)>))]
fn detach(entity: Entity, commands: &mut Commands) {
    commands.remove::<Attached>(entity);
}

#[system(filter(Added<Attached>))]
fn detach_clone(entity: Entity, attached: &Attached, #[resource] engine: &Engine, commands: &mut Commands) {
    if engine.owner(attached.handle) != Some(entity) {
        commands.remove::<Attached>(entity);
    }
}

#[system]
fn release(#[removed] gone: &mut Removals<Attached>, #[resource] engine: &mut Engine) {
    let mut gone: Vec<_> =
        gone.read().filter(|(entity, it)| engine.owner(it.handle) == Some(*entity)).collect();
    gone.sort_by_key(|(_, attached)| attached.id);
    for (_, attached) in gone {
        engine.0.remove_body(attached.handle);
    }
}

#[system(foreign(T))]
fn attach<T: Placed>(
    new: &Query<(Entity, &Body, &T), Without<Attached>>,
    #[resource] engine: &mut Engine,
    commands: &mut Commands,
) {
    let mut new: Vec<_> = new.iter().collect();
    new.sort_by_key(|(_, body, _)| body.id);
    for (entity, &Body { id, shape, is_fixed }, transform) in new {
        let Pose { centre, angle } = transform.pose();
        let body =
            if is_fixed { rapier::RigidBodyBuilder::fixed() } else { rapier::RigidBodyBuilder::dynamic() };
        let body = body.translation(centre.into()).rotation(angle).user_data(entity.to_bits().into());
        let collider = match shape {
            Shape::Ball(radius) => rapier::ColliderBuilder::ball(radius),
            Shape::Block(half_width, half_height) => rapier::ColliderBuilder::cuboid(half_width, half_height),
        };
        let (handle, _) =
            engine.0.insert(body, collider.active_events(rapier::ActiveEvents::COLLISION_EVENTS));
        commands.insert(entity, Attached { id, handle });
    }
}

#[system]
fn step(#[resource] engine: &mut Engine, #[resource] post: &Post) {
    let (sender, collisions) = mpsc::channel();
    engine.0.step_with_events(
        &(),
        &rapier::ChannelEventCollector::new(sender, mpsc::channel().0, mpsc::channel().0),
    );
    let owner = |collider| engine.owner(engine.0.colliders.get(collider)?.parent()?);
    for collision in collisions.try_iter().filter(|collision| collision.started()) {
        if let [Some(first), Some(second)] = [collision.collider1(), collision.collider2()].map(owner) {
            post.publish(Contact([first, second]));
        }
    }
}

#[system(foreign(T))]
fn write_pose<T: Placed>(mut transform: Mut<T>, attached: &Attached, #[resource] engine: &Engine) {
    let body = &engine.0.bodies[attached.handle];
    let pose = Pose { centre: body.translation().into(), angle: body.rotation().angle() };
    // A host's own change detection is spared the bodies at rest.
    if transform.pose() != pose {
        transform.set_pose(pose);
    }
}
