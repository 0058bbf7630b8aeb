use polyecs::prelude::*;

use crate::model::{
    health::{Attack, Dead, Health},
    scenario::Scenario,
};

#[system]
pub fn damage(attack: &Attack, victims: &mut Query<&mut Health>, #[resource] scenario: &Scenario) {
    if let Some(health) = attack.target.and_then(|target| victims.get_mut(target)) {
        health.0 = health.0.saturating_sub(scenario.rules.villagers.damage.0);
    }
}

#[system(parallel)]
pub fn death(entity: Entity, health: &Health, commands: &mut Commands) {
    if health.0 < 0 {
        commands.insert(entity, Dead);
    }
}

#[system(with(Dead))]
pub fn remove_dead(entity: Entity, commands: &mut Commands) {
    commands.despawn(entity);
}
