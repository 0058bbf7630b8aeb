//! Native access, for a library whose world is safe to lend out.

/// `from_native`, `native_mut` and `into_native`, each with a line for its docs, and the conversion of a
/// handle by the `to_native` in scope.
macro_rules! native_world {
    ($backend:ty, $library:literal, $world:ty, $handle:ty, [$from:literal, $lend:literal, $into:literal]) => {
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

/// As `native_world`, with `run_native`, for a library whose resources live beside its world.
macro_rules! native_access {
    ($backend:ty, $library:literal, $world:ty, $handle:ty, $from:literal) => {
        native_world!(
            $backend,
            $library,
            $world,
            $handle,
            [$from, "It counts as shared from now on.", "The resources, which live beside it, are dropped."]
        );

        impl $crate::schedule::Schedule<$backend> {
            #[doc = concat!("As [`run`](Self::run), on a ", $library, " world that stays yours.")]
            ///
            /// # Errors
            ///
            /// As [`run`](Self::run).
            pub fn run_native(
                &mut self,
                world: &mut $world,
                resources: &mut $crate::types::Resources,
            ) -> Result<(), $crate::types::Error> {
                self.run_on_host(world, resources, $crate::messages::observers::HOOK)
            }
        }
    };
}
