//! Gives each new villager and building its stable id.

use polyecs::prelude::*;

use crate::model::{
    buildings::Building,
    events::{Born, Built},
    identity::{IdOrder, Newcomer, NextId},
    space::Position,
    villagers::Villager,
};

/// With its id, a newcomer can be announced.
#[system]
#[allow(clippy::type_complexity)]
pub fn number_newcomers(
    newcomers: &Query<(Entity, &Newcomer, &Position, Option<&Villager>, Option<&Building>)>,
    #[resource] next_id: &mut NextId,
    #[resource] post: &Post,
    #[scratch] order: &mut IdOrder,
    commands: &mut Commands,
) {
    for &(maker, entity) in
        order.sort(newcomers.iter().map(|(entity, newcomer, ..)| (newcomer.maker, entity)))
    {
        let id = next_id.take();
        commands.remove::<Newcomer>(entity);
        commands.insert(entity, id);
        match newcomers.get(entity) {
            Some((.., Some(villager), _)) => {
                post.publish(Born { villager: id, workplace: maker, trade: villager.trade })
            }
            Some((_, _, at, _, Some(&kind))) => {
                post.publish(Built { building: id, village: maker, kind, position: at.0 })
            }
            _ => {}
        }
    }
}
