//! Ships a system, and is a facade of polyecs.

pub use ecs;
use ecs::prelude::*;

#[derive(Component)]
pub struct Age(pub u32);

#[system]
pub fn ageing(age: &mut Age) {
    age.0 += 1;
}
