//! Handles are those of the backend. Their numbers and their order differ from bevy's, and between backends.

use bevy_platform::collections::{HashMap, HashSet};
pub use polyecs::Entity;

pub type EntityHashMap<V> = HashMap<Entity, V>;
pub type EntityHashSet = HashSet<Entity>;

pub trait ContainsEntity {
    fn entity(&self) -> Entity;
}

impl ContainsEntity for Entity {
    fn entity(&self) -> Entity {
        *self
    }
}

impl<T: ContainsEntity> ContainsEntity for &T {
    fn entity(&self) -> Entity {
        T::entity(self)
    }
}

impl<T: ContainsEntity> ContainsEntity for &mut T {
    fn entity(&self) -> Entity {
        T::entity(self)
    }
}

#[derive(thiserror::Error, Clone, Copy, Debug, PartialEq, Eq)]
#[error("the entity {0} has been despawned, or has not been spawned yet")]
pub struct EntityNotSpawnedError(pub(crate) Entity);

impl EntityNotSpawnedError {
    pub fn entity(&self) -> Entity {
        self.0
    }
}
