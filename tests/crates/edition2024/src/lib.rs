//! Ordinary Rust under `#[system]`. Most of the test is that it compiles without a warning.

#![deny(warnings, missing_docs, missing_debug_implementations, unused_qualifications, unreachable_pub)]
#![deny(rust_2018_idioms, unused_lifetimes, clippy::pedantic)]
#![forbid(unsafe_code)]

pub mod game;
pub mod generics;
pub mod hygiene;
pub mod lints;
pub mod signatures;

use polyecs::{Component, Resource};

/// What the systems change.
#[derive(Component, Clone, Copy, Debug)]
pub struct Count(pub u32);

/// What they change it by.
#[derive(Component, Clone, Copy, Debug)]
pub struct Step(pub u32);

/// The same, as a resource.
#[derive(Resource, Debug)]
pub struct Bonus(pub u32);

/// Runs a system on every backend, on one entity with `Count(0)`, `Step(1)` and `extra`, beside
/// `Bonus(10)`, and checks the count.
#[cfg(test)]
fn check<T: Component>(system: impl polyecs::System + Copy, extra: fn() -> T, expected: u32) {
    polyecs::for_each_backend!(B => {
        let mut world = polyecs::World::<B>::new();
        world.insert_resource(Bonus(10));
        let entity = world.spawn((Count(0), Step(1), extra()));
        polyecs::Schedule::new().add(system).run(&mut world).unwrap();
        assert_eq!(world.get::<Count>(entity).unwrap().0, expected, "{}", std::any::type_name_of_val(&system));
    });
}

/// For a test that needs no extra component.
#[derive(Component, Debug)]
pub struct Nothing;
