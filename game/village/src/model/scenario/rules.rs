//! The keys of `scenario.toml`, which says what each means.

use std::ops::Index;

use serde::Deserialize;

use super::units::{Cost, Count, Damage, Density, Distance, Seconds, Share, Span};
use crate::model::{
    items::{Item, Trade},
    sources::Source,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub world: WorldRules,
    pub sources: Sources,
    pub recipes: Recipes,
    pub building: BuildingRules,
    pub villagers: VillagerRules,
    pub hunger: HungerRules,
    pub deer: DeerRules,
    pub terrain: TerrainRules,
    pub neighbours: NeighbourRules,
    pub trade: TradeRules,
    pub war: WarRules,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct WorldRules {
    pub villages_per_tile: Count<64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Sources {
    tree: SourceRules,
    rock: SourceRules,
    deposit: SourceRules,
    deer: SourceRules,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `density` and `drop`")]
pub struct SourceRules {
    pub density: Density,
    pub drop: Item,
}

impl Index<Source> for Sources {
    type Output = SourceRules;

    fn index(&self, source: Source) -> &SourceRules {
        match source {
            Source::Tree => &self.tree,
            Source::Rock => &self.rock,
            Source::Deposit => &self.deposit,
            Source::Deer => &self.deer,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Recipes {
    woodcutter: Recipe,
    hunter: Recipe,
    stone_miner: Recipe,
    iron_miner: Recipe,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `source`, `product` and `time`")]
pub struct Recipe {
    pub source: Source,
    pub product: Item,
    pub time: Seconds<1>,
}

impl Index<Trade> for Recipes {
    type Output = Recipe;

    fn index(&self, trade: Trade) -> &Recipe {
        match trade {
            Trade::Woodcutter => &self.woodcutter,
            Trade::Hunter => &self.hunter,
            Trade::StoneMiner => &self.stone_miner,
            Trade::IronMiner => &self.iron_miner,
        }
    }
}

impl Rules {
    /// What a trade's villager hands in at its workplace.
    pub fn raw_item(&self, trade: Trade) -> Item {
        self.sources[self.recipes[trade].source].drop
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct BuildingRules {
    pub site_distance: Span<Distance>,
    pub queue: Vec<Queued>,
    pub cycle: Vec<Trade>,
    pub cycle_cost: Cost,
    pub cost_growth: Cost,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `trade` and `cost`")]
pub struct Queued {
    pub trade: Trade,
    #[serde(default)]
    pub cost: Cost,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct VillagerRules {
    pub damage: Damage,
    pub replacement_delay: Seconds<0>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct HungerRules {
    pub enabled: bool,
    pub wants_to_eat: Seconds<0>,
    pub starves: Seconds<0>,
    pub damage: Damage,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct DeerRules {
    pub goal_distance: Span<Distance>,
    pub refresh_interval: Span<Seconds<1>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TerrainRules {
    pub beach: Share,
    pub plain: Share,
    pub forest: Share,
    pub mountain: Share,
    pub high_mountain: Share,
}

impl TerrainRules {
    pub fn shares(&self) -> [f32; 5] {
        [self.beach, self.plain, self.forest, self.mountain, self.high_mountain].map(|share| share.0)
    }

    /// Whether no ground slows anyone.
    pub fn is_even(&self) -> bool {
        self.shares() == [1.0; 5]
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct NeighbourRules {
    pub range: Distance,
    pub interval: Seconds<1>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TradeRules {
    pub enabled: bool,
    pub load: Count<1_000_000>,
    pub reserve: Cost,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct WarRules {
    pub enabled: bool,
    pub hunger: Seconds<0>,
    pub raiders: Count<100>,
    pub load: Count<1_000_000>,
    pub rest: Seconds<0>,
    pub villagers_per_guard: Count<1_000_000>,
}
