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
//!     world.spawn(Follows(mother));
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
mod contents;
mod decode;
mod difference;
mod document;
mod encode;
mod error;
mod fields;
mod file;
mod fingerprint;
mod form;
mod guard;
mod handles;
mod history;
mod labels;
mod links;
mod loader;
mod memory;
mod old_mail;
mod raw;
mod reading;
mod ron_text;
mod schema;
mod structure;
mod system_codec;
mod text;

pub use self::{
    difference::{Difference, Digest},
    error::SnapshotError,
    form::Form,
    schema::Schema,
};
