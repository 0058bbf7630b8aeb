//! What polyecs itself has to tell. `messages` publishes them, and [`Added`] is also a filter.

use std::{any::type_name, fmt, marker::PhantomData};

use super::Entity;

macro_rules! notice {
    ($(#[$doc:meta])* $name:ident $(<$type:ident>)?) => {
        $(#[$doc])*
        ///
        /// It is published while a mailbox of this type exists. That of a native edit comes when polyecs gets the world back.
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(bound = ""))]
        pub struct $name $(<$type>)? {
            /// The entity, which may have changed again by the time this is read.
            pub entity: Entity,
            #[cfg_attr(feature = "serde", serde(skip))]
            _component: PhantomData<fn() $(-> $type)?>,
        }

        impl $(<$type>)? $name $(<$type>)? {
            pub(crate) fn new(entity: Entity) -> Self {
                Self { entity, _component: PhantomData }
            }
        }

        impl $(<$type>)? Clone for $name $(<$type>)? {
            fn clone(&self) -> Self {
                Self::new(self.entity)
            }
        }

        impl $(<$type>)? fmt::Debug for $name $(<$type>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($name))?;
                $(write!(f, "<{}>", type_name::<$type>())?;)?
                write!(f, "({:?})", self.entity)
            }
        }
    };
}

notice!(
    /// An entity was spawned. An [`Added`] follows for each of its components.
    Spawned
);
notice!(
    /// An entity was despawned, after a [`Removed`] for each of its components.
    Despawned
);
notice!(
    /// An entity gained a `T`. Overwriting one does not count.
    ///
    /// As a system's [filter](crate::filter), it passes an entity that has gained its `T` since that system's
    /// last run, also if it had lost another meanwhile. The rest is about it as a message.
    Added<T>
);
notice!(
    /// An entity lost its `T`, or was despawned with it.
    Removed<T>
);
