//! Guards turn out against raiders. The blows are those of `damage`.

use polyecs::prelude::*;
use rustc_hash::FxHashMap;

use super::Envoy;
use crate::{
    map::terrain::Terrain,
    model::{
        buildings::Village,
        events::{Fell, RaidBegan},
        health::{Attack, Dead},
        identity::{Id, NextId},
        items::Inventory,
        neighbours::{Errand, Leg, Role},
        scenario::Scenario,
        space::Position,
    },
};

/// A village that hears of a raid makes up its number of guards.
#[system]
#[allow(clippy::too_many_arguments)]
pub fn muster(
    #[subscribe] raids: &mut Mailbox<RaidBegan>,
    villages: &Query<(&Village, &Children)>,
    errands: &Query<&Errand, Without<Dead>>,
    positions: &Query<&Position>,
    #[resource] scenario: &Scenario,
    #[resource] terrain: &Terrain,
    #[resource] next_id: &mut NextId,
    commands: &mut Commands,
) {
    let mut alarmed = Vec::new();
    for RaidBegan { guards, alarms: home, .. } in raids.read() {
        if !alarmed.contains(&home)
            && let Some((village, children)) = villages.get(home)
            && let Some(&Position(stockpile)) =
                village.stockpile.and_then(|stockpile| positions.get(stockpile))
        {
            alarmed.push(home);
            let on_duty = children.iter().filter_map(|child| errands.get(*child));
            let on_duty = on_duty.filter(|errand| errand.role == Role::Guard && errand.leg != Leg::Back);
            let errand = Errand { role: Role::Guard, host: home, leg: Leg::There, is_forced: false };
            for _ in on_duty.count()..guards as usize {
                let envoy = Envoy { id: next_id.take(), home, stockpile, errand, load: Inventory::default() };
                envoy.spawn(scenario, terrain, commands);
            }
        }
    }
}

/// At one village. On each side, everyone strikes at the enemy with the lowest id.
#[derive(Default)]
pub struct Front {
    first_guard: Option<(Id, Entity)>,
    first_raider: Option<(Id, Entity)>,
    /// Raiders are there, or on their way.
    is_threatened: bool,
}

#[system]
pub fn fight(
    envoys: &mut Query<(Entity, &Id, &mut Errand, &mut Attack), Without<Dead>>,
    #[scratch] fronts: &mut FxHashMap<Entity, Front>,
) {
    fronts.clear();
    for (entity, &id, errand, _) in envoys.iter().filter(|(_, _, errand, _)| errand.leg != Leg::Back) {
        let front = fronts.entry(errand.host).or_default();
        front.is_threatened |= errand.role == Role::Raider;
        let first = match (errand.role, errand.leg) {
            (Role::Guard, Leg::There) => &mut front.first_guard,
            (Role::Raider, Leg::There) => &mut front.first_raider,
            _ => continue,
        };
        *first = first.filter(|(lowest, _)| *lowest < id).or(Some((id, entity)));
    }

    envoys.for_each_mut(|(_, _, errand, attack)| {
        let front = fronts.get(&errand.host);
        if errand.role == Role::Guard && !front.is_some_and(|front| front.is_threatened) {
            errand.leg = Leg::Back;
        }
        let enemy = front.and_then(|front| match (errand.role, errand.leg) {
            (Role::Guard, Leg::There) => front.first_raider,
            (Role::Raider, Leg::There) => front.first_guard,
            _ => None,
        });
        attack.target = enemy.map(|(_, entity)| entity);
    });
}

#[system(with(Dead))]
pub fn fall((&who, errand, &items): (&Id, &Errand, &Inventory), #[resource] post: &Post) {
    post.publish(Fell { who, role: errand.role, items });
}
