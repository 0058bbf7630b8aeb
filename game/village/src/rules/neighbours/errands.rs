//! The way to another village's stockpile, the business there, and the way back.

use polyecs::{
    filter::{Changed, With, Without},
    hierarchy::{ChildOf, Children},
    prelude::*,
};

use super::{YARD, kept, place_in_yard};
use crate::{
    map::{pathfinding::Pathfinder, terrain::Terrain},
    model::{
        buildings::{Building, Village},
        events::{Plundered, Traded},
        health::{Attack, Dead},
        identity::{Id, IdOrder},
        items::{Inventory, Item},
        neighbours::{Dealings, Errand, Leg, Role, Stances},
        scenario::Scenario,
        space::{Mover, Path, Position},
    },
};

/// When a decree changes, whoever it forbids turns back.
#[system(filter(Changed<Stances>))]
pub fn recall(
    (stances, children): (&Stances, &Children),
    envoys: &mut Query<(&mut Errand, &mut Path, &mut Mover, &Position)>,
    ids: &Query<&Id>,
) {
    for child in children {
        if let Some((errand, path, mover, position)) = envoys.get_mut(*child)
            && errand.leg != Leg::Back
            && let Some(host) = ids.get(errand.host)
            && !errand.role.is_allowed(stances.0.get(host).copied())
        {
            errand.leg = Leg::Back;
            path.0.clear();
            mover.head_for(position.0, position.0);
        }
    }
}

type Walker<'a> = (&'a Position, &'a mut Mover, &'a mut Path);

/// Several may be after the same goods, so they take their turns by id.
#[system]
#[allow(clippy::too_many_arguments, clippy::type_complexity)]
pub fn run_errands(
    envoys: &mut Query<
        (Entity, &Id, &ChildOf, &mut Errand, &mut Inventory, &Attack, Walker),
        (Without<Dead>, Without<Building>),
    >,
    villages: &Query<(&Id, &Village)>,
    stockpiles: &mut Query<(&Position, &mut Inventory), With<Building>>,
    #[resource] scenario: &Scenario,
    #[resource] terrain: &Terrain,
    #[resource] dealings: &mut Dealings,
    #[resource] post: &Post,
    #[scratch] (order, pathfinder): &mut (IdOrder, Pathfinder),
    commands: &mut Commands,
) {
    let rules = &scenario.rules;
    let standing = envoys.iter().filter(|(.., (_, _, path))| path.0.is_empty());
    for &(id, entity) in order.sort(standing.map(|(entity, id, ..)| (*id, entity))) {
        let Some((_, _, home, errand, load, attack, (position, mover, path))) = envoys.get_mut(entity) else {
            continue;
        };
        let goal = if errand.leg == Leg::Back { home.parent() } else { errand.host };
        let Some((&host, village)) = villages.get(goal) else {
            errand.leg = Leg::Back;
            continue;
        };
        // A village without a stockpile is about to build one.
        let Some((stockpile, stock)) = village.stockpile.and_then(|stockpile| stockpiles.get_mut(stockpile))
        else {
            continue;
        };
        if position.0.distance(stockpile.0) > YARD + 1.0 {
            let end = place_in_yard(id, stockpile.0, terrain);
            pathfinder.plan(terrain, &rules.terrain, position.0, end, &mut path.0);
            path.0.last().into_iter().for_each(|first| mover.head_for(*first, position.0));
            errand.leg = if errand.leg == Leg::Back { Leg::Back } else { Leg::Out };
            continue;
        }

        match (errand.leg, errand.role) {
            (Leg::Back, _) => {
                stock.add(&std::mem::take(load));
                commands.despawn(entity);
            }
            (_, Role::Carrier { gives, wants }) => {
                let held_back = if errand.is_forced { 0 } else { kept(village, rules)[wants] };
                let count = load[gives].min(stock[wants].saturating_sub(held_back));
                load.hand_over(gives, count, stock);
                stock.hand_over(wants, count, load);
                if count > 0 {
                    dealings.trades += 1;
                    post.publish(Traded { carrier: id, host, gave: gives, got: wants, count });
                }
                errand.leg = Leg::Back;
            }
            (Leg::Out, _) => errand.leg = Leg::There,
            (Leg::There, Role::Raider) if attack.target.is_none() => {
                let most = Item::ALL.into_iter().max_by_key(|item| stock[*item]).unwrap_or(Item::Food);
                let item = if errand.is_forced && stock[Item::Food] == 0 { most } else { Item::Food };
                let count = stock[item].min(rules.war.load.0.into());
                stock.hand_over(item, count, load);
                post.publish(Plundered { raider: id, host, item, count });
                errand.leg = Leg::Back;
            }
            (Leg::There, _) => {}
        }
    }
}
