//! A world whose type names no backend, for code that is to be compiled once and choose its library at run time.
//!
//! It is for those who build a framework on polyecs, as `polyecs-app` is built. A game is better served by
//! [`World`](crate::World) and [`#[system]`](macro@crate::system), which are faster.
//!
//! - An [`AnyWorld`] has the entities, and can [reserve](AnyWorld::reserve) one while it is lent.
//! - A [`Row`] carries components into it, whose types its methods need not name.
//! - [`Params`] are queries and resources that are checked once for aliasing, and then lent together on each run.
//! - An [`AnySystem`] runs a `#[system]` there.
//!
//! ```
//! use polyecs::any::{AnyWorld, Params, Row};
//! use polyecs::prelude::*;
//!
//! #[derive(Component)]
//! struct Height(u32);
//! #[derive(Resource)]
//! struct Rain(u32);
//!
//! fn grow(world: &mut AnyWorld) -> Result<u32, polyecs::Error> {
//!     world.insert_resource(Rain(2));
//!     let oak = world.spawn(Row::new().add(Height(1)))?;
//!
//!     let mut params = Params::new("grow", world);
//!     let (trees, rain) = (params.add_query::<&mut Height, ()>(world)?, params.add_resource::<Rain>(world)?);
//!
//!     let loan = world.lend(&params);
//!     let rain = loan.resource(&rain)?;
//!     loan.query(&trees).for_each_mut(|height| height.0 += rain.0);
//!     Ok(world.get::<Height>(oak).unwrap().0)
//! }
//!
//! polyecs::for_each_backend!(B => assert_eq!(grow(&mut World::<B>::new().into()), Ok(3)));
//! ```

// Every function here that is not generic is `#[inline]`, so that a program without an `AnyWorld` compiles none of this.

#[macro_use]
mod typed;
mod loan;
mod params;
mod row;
mod system;
mod world;

pub use self::{
    loan::{Loan, SetLoan},
    params::{Params, QueryKey, ResourceKey, ResourceMutKey, SetKey},
    row::{ComponentInfo, Row},
    system::{AnySystem, Writes},
    world::AnyWorld,
};
