use glam::{Mat4, Vec3};
use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Transform(pub Mat4);
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Position(pub Vec3);
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rotation(pub Vec3);
#[derive(Component, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Velocity(pub Vec3);

pub type Body = (Transform, Position, Rotation, Velocity);

/// Powers of two, so that sums of them are exact.
pub const VELOCITY: Vec3 = Vec3::new(1.0, 2.0, 4.0);
pub const DT: f32 = 0.25;

pub fn body() -> Body {
    (
        Transform(Mat4::from_translation(VELOCITY * DT)),
        Position(Vec3::ZERO),
        Rotation(Vec3::X),
        Velocity(VELOCITY),
    )
}

#[derive(Resource, Clone, Copy)]
pub struct Dt(pub f32);

/// One float, of as many types as there are letters.
#[derive(Component, Clone, Copy)]
pub struct Value<const LETTER: char>(pub f32);

pub type A = Value<'a'>;
pub type B = Value<'b'>;
pub type C = Value<'c'>;
pub type D = Value<'d'>;
pub type E = Value<'e'>;
pub type F = Value<'f'>;
pub type G = Value<'g'>;
pub type H = Value<'h'>;

// These are not `Value`s because they are added and looked up by type, which is slower on flecs for
// a generic one.
#[derive(Component, Clone, Copy)]
pub struct Counter(pub f32);
#[derive(Component, Clone, Copy)]
pub struct Extra(pub f32);
#[derive(Component, Clone, Copy)]
pub struct Prize(pub u32);

#[derive(Component, Clone, Copy)]
pub struct Seeker {
    pub target: Entity,
    pub collected: u32,
}
