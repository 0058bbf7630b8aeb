//! Saves a world from one library, to restore it in any. It needs the `serde` feature.
//!
//! ```
//! use polyecs::{prelude::*, snapshot::{Form, Schema}};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Component, Serialize, Deserialize)]
//! struct Follows(Entity);
//!
//! fn schema<B: Backend>() -> Schema<B> {
//!     Schema::new("ducks", 1).component::<Follows>("follows")
//! }
//!
//! polyecs::for_each_backend!(From => {
//!     let mut world = World::<From>::new();
//!     let mother = world.spawn(());
//!     world.spawn((Follows(mother),));
//!     let bytes = schema().save(&world, Form::Binary).unwrap();
//!
//!     polyecs::for_each_backend!(To => {
//!         let world: World<To> = schema().load(bytes.as_slice()).unwrap();
//!         assert!(world.query::<&Follows>().iter().all(|follows| world.contains(follows.0)));
//!     });
//! });
//! ```

mod binary;
mod checksum;
mod codec;
mod decode;
mod difference;
mod encode;
mod error;
mod fingerprint;
mod history;
mod links;
mod loader;
mod raw;
mod reading;
mod schema;
mod text;

pub use self::{
    difference::{Difference, Digest},
    error::SnapshotError,
    schema::Schema,
};

/// The version of both forms. A schema has a version of its own, for the game's types.
const FORMAT: u32 = 2;

/// How a snapshot is written. Loading recognises either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// Small and fast, with a CRC-32.
    Binary,
    /// [RON](https://docs.rs/ron) with a line per entity, to read or to edit.
    Text,
}
