use std::fmt;

pub use bevy_ecs::name::Name;

use super::{entity::Entity, query::QueryData};

plain_components!(Name);

#[derive(QueryData)]
#[query_data(derive(Debug))]
pub struct NameOrEntity {
    pub name: Option<&'static Name>,
    pub entity: Entity,
}

impl fmt::Display for NameOrEntityItem<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.map_or(&self.entity as &dyn fmt::Display, |name| name).fmt(f)
    }
}
