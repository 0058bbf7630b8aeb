//! Write an ECS system once, as a plain function. At compile time it becomes a loop over the storage
//! of every enabled library: hecs, bevy_ecs, flecs_ecs, legion, shipyard and specs.
//!
//! ```
//! use polyecs::prelude::*;
//!
//! #[derive(Component)]
//! struct Position(f32);
//! #[derive(Component)]
//! struct Velocity(f32);
//! #[derive(Resource)]
//! struct Dt(f32);
//!
//! #[system]
//! fn movement(pos: &mut Position, vel: &Velocity, #[resource] dt: &Dt) {
//!     pos.0 += vel.0 * dt.0;
//! }
//!
//! fn step<B: Backend>() -> Result<f32, polyecs::Error> {
//!     let mut world = World::<B>::new();
//!     world.insert_resource(Dt(0.5));
//!     let ball = world.spawn((Position(0.0), Velocity(3.0)));
//!     Schedule::new().add(MovementSystem).run(&mut world)?;
//!     Ok(world.get::<Position>(ball).unwrap().0)
//! }
//!
//! polyecs::for_each_backend!(B => assert_eq!(step::<B>(), Ok(1.5)));
//! ```
//!
//! Start at [`system`](macro@system), [`World`] and [`Schedule`].
//!
//! # Features
//!
//! `hecs` (the default), `bevy`, `flecs`, `legion`, `shipyard` and `specs` each add one [`Backend`],
//! in any combination, as do the reference designs `boxed`, `naive` and `dense`. `parallel` lets
//! `#[system(parallel)]` and [`Schedule::run_parallel`] use rayon. `serde` adds the modules `scenario` and `snapshot`.

// On docs.rs, each item shows the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]
// Without a backend, systems still compile, and no world exists to run them.
#![cfg_attr(not(feature = "__backend"), allow(unused))]

// For the derives, which name this crate as its users do.
extern crate self as polyecs;

// The layers, from the lowest up; `docs/architecture.md` explains them.
#[macro_use]
mod types;

#[macro_use]
#[path = "../backends/mod.rs"]
mod backends;

mod journal;

mod backend;

mod query;

mod world;

mod system;

mod schedule;

// The services.
#[cfg(feature = "serde")]
mod encoding;
mod listing;
pub mod messages;
pub mod rollback;
#[cfg(feature = "serde")]
pub mod scenario;
#[cfg(feature = "serde")]
pub mod snapshot;
#[cfg(feature = "serde")]
mod stack;

mod setup;

pub mod any;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use backends::{BACKENDS, BackendInfo, public::*};
#[doc(inline)]
pub use messages::{Mailbox, Message, Post};
pub use polyecs_macros::{Bundle, Component, Message, Resource, SystemParam, system};
pub use query::{
    AnyOf, Combinations, Has, Mut, Order, Query, QueryData, QueryIntoIter, QueryItem, QueryIter,
    QueryIterMut, ReadOnlyQueryData, Sweep, filter,
};
pub use schedule::{Condition, Fusable, Plan, Run, Schedule, Systems, Timing};
pub use system::{System, SystemParam, removals::Removals};
pub use types::{Bundle, Component, Entity, Error, Foreign, Resource, Resources, Serial};
pub use world::{Backend, Commands, World};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide.md")]
mod guide {}

#[cfg(doctest)]
#[doc = include_str!("../docs/messages.md")]
mod messages_page {}

#[cfg(doctest)]
#[doc = include_str!("../docs/rollback.md")]
mod rollback_page {}

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../docs/scenarios.md")]
#[doc = include_str!("../docs/snapshots.md")]
mod serde_pages {}

/// Parents and children, the same on every backend.
///
/// Inserting, replacing or removing a [`ChildOf`](hierarchy::ChildOf) updates the parent's
/// [`Children`](hierarchy::Children), and despawning an entity takes all its descendants. A dead parent or a
/// cycle is an [`Error`] from [`World::insert`], and a cycle also from the run whose command would close it. An
/// entity that is spawned with a dead parent dies at once.
///
/// ```
/// use polyecs::prelude::*;
///
/// polyecs::for_each_backend!(B => {
///     let mut world = World::<B>::new();
///     let knight = world.spawn(());
///     let sword = world.spawn(ChildOf::new(knight));
///     assert_eq!(**world.get::<Children>(knight).unwrap(), [sword]);
///
///     world.despawn(knight).unwrap();
///     assert!(!world.contains(sword));
/// });
/// ```
pub mod hierarchy {
    pub use crate::types::{ChildOf, Children};
}

/// The enabled libraries, at the versions that polyecs drives.
pub mod native {
    #[allow(unused_imports, reason = "a reference design has no library")]
    pub use crate::backends::libraries::*;
}

/// What most programs need.
///
/// ```
/// use polyecs::prelude::*;
///
/// #[derive(Component)]
/// struct Sword;
///
/// #[system(filter(Added<Sword>, Without<ChildOf>))]
/// fn glint(_: Entity) {}
/// ```
pub mod prelude {
    pub use crate::backends::public::*;
    pub use crate::{
        AnyOf, Backend, Commands, Component, Entity, Foreign, Has, Mailbox, Message, Mut, Post, Query,
        Resource, Schedule, System, World,
        filter::{Added, Changed, Or, With, Without, Written},
        hierarchy::{ChildOf, Children},
    };
    // The trait without its derive, which would clash with the one in bevy's prelude.
    pub use crate::types::Bundle;
    pub use polyecs_macros::system;
}
