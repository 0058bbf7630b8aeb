//! Every village decides whether to raid a neighbour, to trade with one, or to stay at home.

use std::{cell::Cell, cmp::Reverse};

use glam::Vec2;
use polyecs::{
    filter::With,
    hierarchy::{ChildOf, Children},
    prelude::*,
};

use super::{Envoy, kept};
use crate::{
    map::terrain::{Land, Terrain},
    model::{
        buildings::Village,
        events::RaidBegan,
        identity::{Id, NextId},
        items::{Inventory, Item},
        neighbours::{Dealings, Errand, Leg, RestsUntil, Role, Stance, Stances},
        scenario::{Rules, Scenario},
        space::Position,
        time::{Clock, Ticks},
        villagers::Hunger,
    },
};

/// A village as the councils find it.
struct Report<'a> {
    id: Id,
    entity: Entity,
    stockpile: Entity,
    /// Of the stockpile.
    position: Vec2,
    land: Land,
    stock: Inventory,
    kept: Inventory,
    stances: Option<&'a Stances>,
    villagers: u32,
    worst_hunger: Ticks,
    /// The village that its carrier was sent to.
    visits: Cell<Option<Entity>>,
    may_raid: bool,
}

impl Report<'_> {
    fn stance(&self, other: &Self) -> Option<Stance> {
        self.stances?.0.get(&other.id).copied()
    }

    fn surplus(&self, item: Item) -> u64 {
        self.stock[item].saturating_sub(self.kept[item])
    }

    fn lack(&self, item: Item) -> u64 {
        self.kept[item].saturating_sub(self.stock[item])
    }

    fn would_raid(&self, other: &Self, rules: &Rules) -> bool {
        let is_starving = self.stock[Item::Food] == 0 && self.worst_hunger >= rules.war.hunger.0;
        match self.stance(other) {
            None => rules.war.enabled && is_starving && other.stock[Item::Food] > 0,
            stance => stance == Some(Stance::War),
        }
    }

    /// What it would give, what it wants, and how many of each.
    fn offer(&self, other: &Self, rules: &Rules) -> Option<(Item, Item, u64)> {
        let largest = |amount: &dyn Fn(Item, Item) -> u64| {
            let pairs = Item::ALL.into_iter().flat_map(|gives| Item::ALL.map(|wants| (gives, wants)));
            let deals = pairs
                .filter(|(gives, wants)| gives != wants)
                .map(|(gives, wants)| (gives, wants, amount(gives, wants)));
            let (gives, wants, count) =
                deals.max_by_key(|(gives, _, count)| (*count, self.surplus(*gives)))?;
            Some((gives, wants, count.min(rules.trade.load.0.into()))).filter(|(.., count)| *count > 0)
        };
        let willing =
            || largest(&|gives, wants| self.surplus(gives).min(self.lack(wants)).min(other.surplus(wants)));
        match self.stance(other) {
            // Two carriers who crossed could each have taken what the other came for.
            _ if other.visits.get() == Some(self.entity) => None,
            None if rules.trade.enabled => willing(),
            Some(Stance::Trade) => {
                willing().or_else(|| largest(&|gives, wants| self.stock[gives].min(other.stock[wants])))
            }
            _ => None,
        }
    }
}

type Seat<'a> = (Entity, &'a Id, &'a Village, &'a Children, Option<&'a Stances>, Option<&'a RestsUntil>);

#[system]
#[allow(clippy::too_many_arguments)]
pub fn hold_councils(
    villages: &Query<Seat>,
    members: &Query<(Option<&Errand>, Option<&Children>), With<ChildOf>>,
    hungers: &Query<&Hunger>,
    stockpiles: &mut Query<(&Position, &mut Inventory)>,
    #[resource] scenario: &Scenario,
    #[resource] terrain: &Terrain,
    #[resource] clock: &Clock,
    #[resource] next_id: &mut NextId,
    #[resource] dealings: &mut Dealings,
    #[resource] post: &Post,
    commands: &mut Commands,
) {
    let rules = &scenario.rules;
    let reports = villages.iter().filter_map(|(entity, id, village, children, stances, rest)| {
        let (position, stock) = stockpiles.get(village.stockpile?)?;
        let members = || children.iter().filter_map(|child| members.get(*child));
        let errands = || members().filter_map(|(errand, _)| errand);
        let carrier = errands().find(|errand| matches!(errand.role, Role::Carrier { .. }));
        let hungers =
            || members().filter_map(|(_, staff)| staff).flatten().filter_map(|one| hungers.get(*one));
        Some(Report {
            id: *id,
            entity,
            stockpile: village.stockpile?,
            position: position.0,
            land: terrain.land(position.0)?,
            stock: *stock,
            kept: kept(village, rules),
            stances,
            villagers: hungers().count() as u32,
            worst_hunger: hungers().map(|hunger| hunger.0).max().unwrap_or(0),
            visits: Cell::new(carrier.map(|errand| errand.host)),
            may_raid: !errands().any(|errand| errand.role == Role::Raider)
                && rest.is_none_or(|rest| rest.0 <= clock.0),
        })
    });
    // From west to east, which is the same order everywhere and keeps neighbours together.
    let mut reports: Vec<_> = reports.collect();
    reports.sort_by(|a, b| a.position.x.total_cmp(&b.position.x).then(a.id.cmp(&b.id)));

    for own in &reports {
        let neighbours = neighbours(own, &reports, rules.neighbours.range.0);
        let mut send = |role, host: &Report<'_>, load| {
            let errand =
                Errand { role, host: host.entity, leg: Leg::Out, is_forced: own.stance(host).is_some() };
            let envoy = Envoy { id: next_id.take(), home: own.entity, stockpile: own.position, errand, load };
            envoy.spawn(scenario, terrain, commands);
        };

        let raiders = own.villagers.min(rules.war.raiders.0);
        if own.may_raid
            && raiders > 0
            && let Some(victim) = neighbours.iter().find(|other| own.would_raid(other, rules))
        {
            (0..raiders).for_each(|_| send(Role::Raider, victim, Inventory::default()));
            commands.insert(own.entity, RestsUntil(clock.0 + u64::from(rules.war.rest.0)));
            dealings.raids += 1;
            let guards = victim.villagers.checked_div(rules.war.villagers_per_guard.0).unwrap_or(0);
            post.publish(RaidBegan {
                village: own.id,
                host: victim.id,
                raiders,
                guards,
                alarms: victim.entity,
            });
        } else if own.visits.get().is_none()
            && let Some((host, (gives, wants, count))) =
                neighbours.iter().find_map(|other| Some((other, own.offer(other, rules)?)))
            && let load = Inventory::of(&[(gives, count)])
            && stockpiles.get_mut(own.stockpile).is_some_and(|(_, stock)| stock.take(&load))
        {
            send(Role::Carrier { gives, wants }, host, load);
            own.visits.set(Some(host.entity));
        }
    }
}

/// Those on its land that are within range or under a decree with it. Decrees come first, and then the nearest.
fn neighbours<'r, 'a>(own: &Report<'a>, all: &'r [Report<'a>], range: f32) -> Vec<&'r Report<'a>> {
    let west_of = |x: f32| all.partition_point(|other| other.position.x < x);
    let candidates = match own.stances {
        Some(_) => all,
        None => &all[west_of(own.position.x - range)..west_of(own.position.x + range)],
    };
    let distance = |other: &Report<'_>| own.position.distance(other.position);
    let mut found: Vec<_> = candidates
        .iter()
        .filter(|other| other.id != own.id && other.land == own.land)
        .filter(|other| distance(other) < range || own.stance(other).is_some())
        .collect();
    found.sort_by_key(|other| (Reverse(own.stance(other).is_some()), distance(other).to_bits()));
    found
}
