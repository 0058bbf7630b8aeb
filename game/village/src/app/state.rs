//! What makes up a game: one list, for saves and for rollback.

use glam::Vec2;
use polyecs::{prelude::*, rollback::Rollback, snapshot::Schema};
use serde::Deserialize;

use crate::{
    app::journal::{Journal, KeepJournalSystem},
    map::{index::Indexes, terrain::Terrain},
    model::{
        buildings::{Building, Crafting, Staffing, Village, Workplace},
        events::Died,
        health::{Attack, Health},
        identity::{Id, NextId},
        items::Inventory,
        neighbours::{Dealings, Errand, RestsUntil, Stances},
        random::Random,
        scenario::{Scenario, ScenarioV2},
        sources::{Claimed, Source},
        space::{Mover, Origin, Path, Position},
        time::Clock,
        villagers::{Hunger, Starved, Villager},
    },
    rules::{
        behaviour_tree::Cursor,
        deer::Deer,
        neighbours::{errands::RecallSystem, fights::MusterSystem},
        orders::Order,
        villagers::FindStockpileSystem,
    },
};

/// Raise it, and add an `upgrade` to the schema, when a saved type changes.
const VERSION: u32 = 3;

#[derive(Deserialize)]
#[serde(rename = "Village")]
struct VillageV1 {
    sites: Vec<Vec2>,
    stockpile: Option<Entity>,
}

pub fn schema<B: Backend>() -> Schema<B> {
    listed_in(Schema::new("village", VERSION).since(1))
        .upgrade("village", 1, |VillageV1 { sites, stockpile }| Village {
            built: sites.len() as u32,
            sites,
            stockpile,
        })
        .resource::<Scenario>("scenario")
        .upgrade("scenario", 2, |ScenarioV2(scenario)| scenario)
        // It follows from the origin.
        .transient::<Terrain>()
        .transient::<Journal>()
        .transient_system(KeepJournalSystem)
}

/// The scenario and the terrain never change.
pub fn rollback<B: Backend>() -> Rollback<B> {
    listed()
        .transient::<Scenario>()
        .transient::<Terrain>()
        .transient::<Journal>()
        .transient_system(KeepJournalSystem)
}

macro_rules! list {
    ($($kind:ident { $($name:literal: $type:ty,)* })* [$($system_name:literal: $system:ident,)*]) => {
        fn listed_in<B: Backend>(schema: Schema<B>) -> Schema<B> {
            schema $($(.$kind::<$type>($name))*)* $(.system($system, $system_name))*
        }

        fn listed<B: Backend>() -> Rollback<B> {
            Rollback::new() $($(.$kind::<$type>())*)* $(.system($system))*
        }
    };
}

// `Newcomer` and `Dead` are not here, as none outlasts its tick.
list! {
    component {
        "id": Id,
        "position": Position,
        "source": Source,
        "building": Building,
        "village": Village,
        "villager": Villager,
        "deer": Deer,
        "health": Health,
        "hunger": Hunger,
        "claimed": Claimed,
        "attack": Attack,
        "mover": Mover,
        "path": Path,
        "cursor": Cursor,
        "inventory": Inventory,
        "workplace": Workplace,
        "crafting": Crafting,
        "staffing": Staffing,
        "random": Random,
        "errand": Errand,
        "stances": Stances,
        "rests_until": RestsUntil,
    }
    resource {
        "dealings": Dealings,
        "origin": Origin,
        "clock": Clock,
        "next_id": NextId,
        "starved": Starved,
        "orders": Mailbox<Order>,
        "deaths": Mailbox<Died>,
        "indexes": Indexes,
    }
    [
        "recall": RecallSystem,
        "muster": MusterSystem,
        "find_stockpile": FindStockpileSystem,
    ]
}
