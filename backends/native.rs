//! Native access, for a library whose world is safe to lend out.

/// `from_native`, `native_mut` and `into_native`, each with a line for its docs, and the conversion of a
/// handle by the `to_native` in scope. A last argument is a function that `into_native` calls before it lets go.
macro_rules! native_world {
    ($backend:ty, $library:literal, $world:ty, $handle:ty, [$from:literal, $lend:literal, $into:expr] $(, $part:path)?) => {
        impl $crate::world::World<$backend> {
            #[doc = concat!("Takes over a ", $library, " world. ", $from)]
            pub fn from_native(world: $world) -> Self {
                Self::adopt(world)
            }

            #[doc = concat!("The ", $library, " world. ", $lend)]
            pub fn native_mut(&mut self) -> &mut $world {
                self.expose()
            }

            #[doc = concat!("The ", $library, " world. ", $into)]
            pub fn into_native(mut self) -> $world {
                self.expose();
                $($part(&mut self);)?
                self.store
            }
        }

        #[doc = concat!("Fails for a handle of another backend that cannot be one of ", $library, ".")]
        impl TryFrom<$crate::types::Entity> for $handle {
            type Error = $crate::types::Error;

            fn try_from(entity: $crate::types::Entity) -> Result<Self, Self::Error> {
                Option::from(to_native(entity)).ok_or($crate::types::Error::NoSuchEntity(entity))
            }
        }
    };
}

/// As `native_world`, with `borrow` and `run_native`, for a library whose resources live beside its world.
macro_rules! native_access {
    ($backend:ty, $library:literal, $world:ty, $handle:ty, $from:literal $(, $into:literal, $part:path)?) => {
        native_world!(
            $backend,
            $library,
            $world,
            $handle,
            [
                $from,
                "It counts as shared from now on.",
                concat!("The resources, which live beside it, are dropped." $(, " ", $into)?)
            ]
            $(, $part)?
        );

        impl $crate::world::World<$backend> {
            #[doc = concat!("A whole `World` over a ", $library, " world that stays yours, for the length of `scope`.")]
            ///
            /// It [catches up](Self::catch_up) first. Pass the same `resources` with that world each time: they get a
            /// [`Post`](crate::Post) unless they have one. You get both back also if `scope` panics.
            ///
            /// ```
            #[doc = concat!("use polyecs::{Resources, native::", $library, ", prelude::*};")]
            /// # #[derive(Component)] struct Tree;
            ///
            #[doc = concat!("let mut host = World::<", stringify!($backend), ">::new().into_native();")]
            /// let mut resources = Resources::new();
            #[doc = concat!("let oak = World::<", stringify!($backend), ">::borrow(&mut host, &mut resources, |world| world.spawn(Tree));")]
            #[doc = concat!("assert!(", stringify!($handle), "::try_from(oak).is_ok());")]
            /// ```
            #[inline]
            pub fn borrow<T>(
                world: &mut $world,
                resources: &mut $crate::types::Resources,
                scope: impl FnOnce(&mut Self) -> T,
            ) -> T {
                Self::over(world, resources, scope)
            }
        }

        impl $crate::schedule::Schedule<$backend> {
            #[doc = concat!("[`run`](Self::run) inside `World::borrow`, on a ", $library, " world that stays yours.")]
            ///
            /// # Errors
            ///
            /// As [`run`](Self::run).
            pub fn run_native(
                &mut self,
                world: &mut $world,
                resources: &mut $crate::types::Resources,
            ) -> Result<(), $crate::types::Error> {
                $crate::world::World::over(world, resources, |world| self.run(world))
            }
        }
    };
}
