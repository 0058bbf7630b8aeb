//! A physics library that knows neither its host's ECS nor its host's types. `tests/native` has the hosts.

use polyecs::prelude::*;

pub trait Pose {
    fn advance(&mut self, distance: f32);
}

#[derive(Component)]
pub struct Velocity(pub f32);

#[system(foreign(T))]
pub fn integrate<T: Pose>(pose: &mut T, velocity: &Velocity) {
    pose.advance(velocity.0);
}
