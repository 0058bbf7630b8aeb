//! Trade and war. Councils send people out on errands, and only those move goods between villages.

pub mod council;
pub mod errands;
pub mod fights;

use glam::Vec2;
use polyecs::prelude::*;

use crate::{
    map::terrain::Terrain,
    model::{
        buildings::Village,
        health::Attack,
        identity::Id,
        items::Inventory,
        neighbours::{Dealings, Errand},
        random::{Purpose, Random},
        scenario::{Rules, Scenario},
        space::{Mover, Path, Position},
        time::Clock,
    },
    rules::construction::next_in_queue,
};

/// People stand within this of a stockpile, so that a band can be told from one person.
const YARD: f32 = 70.0;

pub fn are_meeting(scenario: &Scenario, dealings: &Dealings) -> bool {
    scenario.rules.trade.enabled || scenario.rules.war.enabled || dealings.has_meddled
}

pub fn is_council_due(scenario: &Scenario, dealings: &Dealings, clock: &Clock) -> bool {
    are_meeting(scenario, dealings) && clock.0.is_multiple_of(scenario.rules.neighbours.interval.0.into())
}

/// What a village does not trade away: its reserve, and the cost of its next building.
fn kept(village: &Village, rules: &Rules) -> Inventory {
    let cost = next_in_queue(village.built as usize, &rules.building).map(|(_, cost)| cost);
    rules.trade.reserve.0.plus(&cost.unwrap_or_default(), 1)
}

/// Where someone stands at a stockpile.
fn place_in_yard(id: Id, stockpile: Vec2, terrain: &Terrain) -> Vec2 {
    let place = stockpile + Random::new(0, Purpose::Yard, id.0.into()).offset(YARD / 2.0..YARD);
    if terrain.is_line_clear(stockpile, place) { place } else { stockpile }
}

/// Someone who is about to set out from a stockpile.
struct Envoy {
    id: Id,
    home: Entity,
    stockpile: Vec2,
    errand: Errand,
    load: Inventory,
}

impl Envoy {
    fn spawn(self, scenario: &Scenario, terrain: &Terrain, commands: &mut Commands) {
        let (template, place) =
            (scenario.envoy(self.errand.role), place_in_yard(self.id, self.stockpile, terrain));
        let body = (
            self.id,
            ChildOf::new(self.home),
            self.errand,
            self.load,
            Position(place),
            Mover::of(template, place),
            Path::default(),
            Attack::default(),
        );
        commands.spawn_template(template, body);
    }
}
