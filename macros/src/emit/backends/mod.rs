//! One small emitter per backend.

mod bevy;
mod flecs;
mod hecs;
mod legion;
mod shipyard;
mod specs;

use super::emitter::Emitter;

pub const ALL: &[Emitter] = &[
    hecs::EMITTER,
    bevy::EMITTER,
    flecs::EMITTER,
    legion::EMITTER,
    shipyard::EMITTER,
    specs::EMITTER,
    Emitter::plain("boxed", "Boxed"),
    Emitter::plain("naive", "Naive"),
    Emitter::plain("dense", "Dense"),
];
