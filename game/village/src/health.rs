use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{scenario::Scenario, time::SECOND};

/// In whole units, so that blows add up exactly and in any order.
#[derive(Component, Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Health(pub i32);

pub const UNITS_PER_POINT: i32 = 1000 * SECOND as i32;

impl Health {
    pub const fn points(points: i32) -> Self {
        Self(points * UNITS_PER_POINT)
    }
}

#[derive(Component, Default, Serialize, Deserialize)]
pub struct Attack {
    pub target: Option<Entity>,
}

/// Marks an entity from its death to its removal, later in the same tick.
#[derive(Component)]
pub struct Dead;

#[system]
pub fn damage(attack: &Attack, victims: &mut Query<&mut Health>, #[resource] scenario: &Scenario) {
    if let Some(health) = attack.target.and_then(|target| victims.get_mut(target)) {
        health.0 = health.0.saturating_sub(scenario.rules.villagers.damage.0);
    }
}

#[system]
pub fn death(entity: Entity, health: &Health, commands: &mut Commands) {
    if health.0 < 0 {
        commands.insert(entity, Dead);
    }
}

#[system(with(Dead))]
pub fn remove_dead(entity: Entity, commands: &mut Commands) {
    commands.despawn(entity);
}
