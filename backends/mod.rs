//! One folder per library, and the one list of backends.

#![allow(clippy::new_without_default, reason = "generated code cannot count on `Default` being in scope")]

#[macro_use]
mod list;
#[macro_use]
#[allow(unused_macros, reason = "not every backend has native access")]
mod native;

/// `boxed` is built on hecs's archetypes too.
#[cfg(any(feature = "hecs", feature = "boxed"))]
#[path = "hecs/archetypes.rs"]
mod archetypes;
#[cfg(feature = "bevy")]
pub mod bevy;
#[cfg(feature = "boxed")]
pub mod boxed;
#[cfg(feature = "dense")]
pub mod dense;
#[cfg(feature = "flecs")]
pub mod flecs;
#[cfg(feature = "hecs")]
pub mod hecs;
#[cfg(any(feature = "flecs", feature = "legion"))]
mod journals;
#[cfg(feature = "legion")]
pub mod legion;
#[cfg(feature = "naive")]
pub mod naive;
#[cfg(feature = "shipyard")]
pub mod shipyard;
#[cfg(feature = "specs")]
pub mod specs;

pub use self::list::BackendInfo;
/// For `Bundle`, which lies in a lower layer.
pub use crate::backend::Parts;

backends! { $
    // feature, folder, type, keep-or-discard macro, storage design, and any crate with the versions that it may have
    "hecs"     hecs     Hecs     if_hecs     "archetypes"            hecs      "0.11";
    "bevy"     bevy     Bevy     if_bevy     "archetypes"            bevy_ecs  "0.20";
    "flecs"    flecs    Flecs    if_flecs    "archetypes"            flecs_ecs "0.2.2";
    "legion"   legion   Legion   if_legion   "archetypes"            legion    "0.4.0";
    "shipyard" shipyard Shipyard if_shipyard "sparse sets"           shipyard  "0.11";
    "specs"    specs    Specs    if_specs    "storage per component" specs     "0.20";
    "boxed"    boxed    Boxed    if_boxed    "boxed archetypes";
    "naive"    naive    Naive    if_naive    "map of boxes";
    "dense"    dense    Dense    if_dense    "archetypes";
}
