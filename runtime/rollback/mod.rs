//! Takes a world back to an earlier moment, in place, with every entity under the handle that it had.
//!
//! ```
//! use polyecs::{prelude::*, rollback::Rollback};
//!
//! #[derive(Component, Clone)]
//! struct Health(u32);
//!
//! polyecs::for_each_backend!(B => {
//!     let (rollback, mut world) = (Rollback::<B>::new().component::<Health>(), World::new());
//!     let knight = world.spawn(Health(5));
//!     let checkpoint = rollback.capture(&mut world).unwrap();
//!
//!     world.despawn(knight).unwrap();
//!     let ghost = world.spawn(());
//!     rollback.restore(&mut world, &checkpoint).unwrap();
//!     assert_eq!(world.get::<Health>(knight).unwrap().0, 5);
//!     assert!(!world.contains(ghost));
//! });
//! ```

mod checkpoint;
mod columns;
mod differences;
mod memory;
mod public;

pub use self::{checkpoint::Checkpoint, public::Rollback};
