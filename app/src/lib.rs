//! The headless part of bevy 0.20, under its names and module paths, on any backend of polyecs.
//!
//! A game's manifest says `bevy = { package = "polyecs-app", .. }`, and its logic stays as it is. Each name means what
//! [bevy's documentation](https://docs.rs/bevy/0.20) says, so only the differences are written here. What is not here
//! fails to compile. `docs/from-bevy.md` in the repository goes from a game to a ranking.
//!
//! ```
//! use polyecs_app::prelude::*;
//!
//! #[derive(Component)]
//! struct Height(u32);
//!
//! fn grow(mut trees: Query<&mut Height>) {
//!     for mut height in &mut trees {
//!         height.0 += 1;
//!     }
//! }
//!
//! polyecs::for_each_backend!(B => {
//!     let mut app = App::on::<B>();
//!     let oak = app.add_systems(Update, grow).world_mut().spawn(Height(0)).id();
//!     app.update();
//!     assert_eq!(app.world().get::<Height>(oak).unwrap().0, 1);
//! });
//! ```
//!
//! Each cargo feature adds a backend, as in `polyecs`. [`App::new`](app::App::new) takes the first.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "bevy's documentation is the specification")]
#![allow(clippy::type_complexity, reason = "queries are written out, as in bevy")]

// For the derives, which name this crate as its users do.
extern crate self as polyecs_app;

#[macro_use]
mod macros;

pub mod app;
pub mod diagnostic;
pub mod ecs;
mod foreign;
pub mod input;
pub mod log;
pub mod monitor;
mod native;
pub mod reflect;
pub mod state;
pub mod time;
pub mod transform;

pub use bevy_color as color;
pub use bevy_curve as curve;
pub use bevy_math as math;
pub use bevy_platform as platform;
pub use bevy_shape as shape;
pub use bevy_utils as utils;
/// For a game whose manifest names only this crate.
pub use polyecs;

pub use self::{app::MinimalPlugins, foreign::Foreign, native::system};

pub mod prelude {
    pub use bevy_derive::{Deref, DerefMut};

    pub use crate::{
        MinimalPlugins, app::prelude::*, color::prelude::*, curve::prelude::*, ecs::prelude::*,
        input::prelude::*, log::prelude::*, math::prelude::*, reflect::prelude::*, shape::prelude::*,
        state::prelude::*, time::prelude::*, transform::prelude::*, utils::prelude::*,
    };
}
