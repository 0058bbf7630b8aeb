//! The built-in rules and templates, with a player's edits laid over them.

mod rules;
mod units;
mod warnings;

use std::sync::LazyLock;

use polyecs::{
    prelude::*,
    scenario::{self as toml, Components, ScenarioError, Template},
};
use serde::{Deserialize, Serialize};

pub use self::rules::{BuildingRules, DeerRules, Recipe, Rules, TerrainRules};
use self::units::{Points, Speed};
use crate::model::{health::Health, neighbours::Role, sources::Source, space::Mover};

pub const BUILT_IN: &str = include_str!("../../../scenario.toml");
pub const NEIGHBOURS: &str = include_str!("../../../scenarios/neighbours.toml");

/// About 3 GB of memory.
const MAX_SOURCES: f64 = 1e7;

const VILLAGER: &str = "villager";

/// A save keeps the files, the built-in one too, so later releases play it by the rules it began with.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[serde(into = "Vec<File>", try_from = "Vec<File>")]
pub struct Scenario {
    pub rules: Rules,
    pub villager: Template,
    sources: [Template; Source::ALL.len()],
    envoys: [Template; Role::NAMES.len()],
    toml: toml::Scenario,
    files: Vec<File>,
}

#[derive(Clone, Serialize, Deserialize)]
struct File {
    name: String,
    text: String,
    /// It was first read by rules that let more mistakes pass, and must go on meaning the same.
    is_lenient: bool,
}

/// As saves up to version 2 have it.
#[derive(Deserialize)]
#[serde(try_from = "Vec<FileV2>")]
pub struct ScenarioV2(pub Scenario);

#[derive(Deserialize)]
#[serde(rename = "File")]
struct FileV2 {
    name: String,
    text: String,
}

impl TryFrom<Vec<FileV2>> for ScenarioV2 {
    type Error = ScenarioError;

    fn try_from(files: Vec<FileV2>) -> Result<Self, ScenarioError> {
        let files = files.into_iter().map(|FileV2 { name, text }| File { name, text, is_lenient: true });
        Vec::from_iter(files).try_into().map(Self)
    }
}

impl Default for Scenario {
    fn default() -> Self {
        static DEFAULT: LazyLock<Scenario> = LazyLock::new(|| {
            Scenario::try_from(vec![File::built_in()]).expect("the built-in scenario is valid")
        });
        DEFAULT.clone()
    }
}

impl File {
    fn new(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), text: text.to_owned(), is_lenient: false }
    }

    fn built_in() -> Self {
        Self::new("the built-in scenario", BUILT_IN)
    }
}

impl TryFrom<Vec<File>> for Scenario {
    type Error = ScenarioError;

    fn try_from(files: Vec<File>) -> Result<Self, ScenarioError> {
        // Under all, for keys that are newer than a save.
        let mut toml = toml::Scenario::new();
        for file in [File::built_in()].iter().chain(&files) {
            match file.is_lenient {
                true => toml.add_lenient(&file.name, &file.text)?,
                false => toml.add(&file.name, &file.text)?,
            }
        }

        let rules = toml.rules()?;
        let standing = || Components::new().add_from("health", |Points(units)| Health(units));
        let walking = standing().add_from("speed", |Speed(speed)| Mover::with_speed(speed));
        let [tree, rock, deposit, deer] = Source::ALL.map(|source| match source {
            Source::Deer => toml.template(source.name(), &walking),
            _ => toml.template(source.name(), &standing()),
        });
        let (sources, villager) = ([tree?, rock?, deposit?, deer?], toml.template(VILLAGER, &walking)?);
        let [carrier, raider, guard] = Role::NAMES.map(|name| toml.template(name, &walking));
        let envoys = [carrier?, raider?, guard?];
        Ok(Self { rules, villager, sources, envoys, toml, files })
    }
}

impl From<Scenario> for Vec<File> {
    /// Saves are shared, so they show no folders. The path may have been typed on any system.
    fn from(mut scenario: Scenario) -> Self {
        for File { name, .. } in &mut scenario.files {
            name.drain(..name.rfind(['/', '\\']).map_or(0, |at| at + 1));
        }
        scenario.files
    }
}

impl Scenario {
    pub fn edited(name: &str, text: &str) -> Result<Self, ScenarioError> {
        vec![File::built_in(), File::new(name, text)].try_into()
    }

    pub fn template(&self, source: Source) -> &Template {
        &self.sources[source as usize]
    }

    pub fn envoy(&self, role: Role) -> &Template {
        &self.envoys[role.kind()]
    }

    /// Refuses a world whose sources would not fit in memory.
    pub fn check_fits(&self, side: u32) -> Result<(), ScenarioError> {
        let expected = |source: Source| {
            f64::from(side).powi(2) * source.biome().share() * f64::from(self.rules.sources[source].density.0)
        };
        let total: f64 = Source::ALL.map(expected).iter().sum();
        if total <= MAX_SOURCES {
            return Ok(());
        }
        let most =
            Source::ALL.into_iter().max_by(|a, b| expected(*a).total_cmp(&expected(*b))).expect("four kinds");
        Err(self.toml.refuse(
            &["sources", most.name(), "density"],
            format_args!(
                "at side {side} there would be about {total:.0} sources, and more than {MAX_SOURCES} do not fit \
                 in memory; lower the density or the size"
            ),
        ))
    }

    /// The values of each of two parts that is not as built in. The keys that came with neighbours are the second,
    /// so that a scenario without them keeps its checksum.
    pub fn departure(&self) -> Option<String> {
        let parts = self.values().into_iter().zip(Self::default().values());
        parts
            .filter(|(own, built_in)| own != built_in)
            .map(|(own, _)| own)
            .reduce(|first, second| first + &second)
    }

    fn values(&self) -> [String; 2] {
        fn presets<'a>(
            templates: impl IntoIterator<Item = &'a Template>,
        ) -> Vec<(Option<&'a Health>, Option<f32>)> {
            templates.into_iter().map(|it| (it.get(), it.get().map(|mover: &Mover| mover.step))).collect()
        }
        let Rules {
            world,
            sources,
            recipes,
            building,
            villagers,
            hunger,
            deer,
            terrain,
            neighbours,
            trade,
            war,
        } = &self.rules;
        [
            format!(
                "Rules {{ world: {world:?}, sources: {sources:?}, recipes: {recipes:?}, building: {building:?}, \
                 villagers: {villagers:?}, hunger: {hunger:?}, deer: {deer:?} }}{:?}",
                presets(self.sources.iter().chain([&self.villager]))
            ),
            format!("{:?}", (terrain, neighbours, trade, war, presets(&self.envoys))),
        ]
    }
}
