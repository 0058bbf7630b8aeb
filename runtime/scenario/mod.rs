//! A game's rules and entity templates, read from TOML. It needs the `serde` feature.
//!
//! ```
//! use polyecs::{prelude::*, scenario::{Components, Scenario}};
//! use serde::Deserialize;
//!
//! #[derive(Component, Clone, Deserialize)]
//! struct Health(f32);
//! #[derive(Component, Clone, Deserialize)]
//! struct Position(f32);
//! #[derive(Deserialize)]
//! struct Rules { gravity: f32 }
//!
//! let mut scenario = Scenario::new();
//! scenario.add("built-in", "gravity = 9.8 \n [templates.tree] \n health = 3 \n position = 0")?;
//! scenario.add("moon.toml", "gravity = 1.6")?;
//!
//! assert_eq!(scenario.rules::<Rules>()?.gravity, 1.6);
//! let components = Components::new().add::<Health>("health").add::<Position>("position");
//! let tree = scenario.template("tree", &components)?;
//!
//! polyecs::for_each_backend!(B => {
//!     let mut world = World::<B>::new();
//!     let oak = world.spawn_template(&tree, (Position(8.0),));
//!     assert_eq!(world.get::<Health>(oak).unwrap().0, 3.0);
//! });
//! # Ok::<(), polyecs::scenario::ScenarioError>(())
//! ```

mod components;
mod error;
mod layers;
mod template;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use self::layers::{Layers, Value};
pub use self::{components::Components, error::ScenarioError, template::Template};

/// The table that holds a table per template.
const TEMPLATES: &str = "templates";

/// TOML files laid over each other, such as a game's own and a player's edits.
///
/// A later file changes the keys that it has, at any depth, and leaves the others. An array is
/// replaced whole.
#[derive(Clone, Debug, Default)]
pub struct Scenario(Layers);

impl Scenario {
    /// A scenario without files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays a file over the others. It may be UTF-8, or UTF-16 with a byte-order mark. `name` is for messages.
    ///
    /// # Errors
    ///
    /// If it is not TOML, or holds NaN or an infinity. The scenario is then as it was.
    pub fn add(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), ScenarioError> {
        self.0.add(name, contents.as_ref())
    }

    /// Reads everything but `[templates]` into the game's own type.
    ///
    /// # Errors
    ///
    /// If a key is missing, is not one of `R`'s, or has a value that `R` refuses.
    pub fn rules<R: DeserializeOwned>(&self) -> Result<R, ScenarioError> {
        let mut rules = self.0.merged().clone();
        rules.remove(TEMPLATES);
        self.0.read(&[], &Value::new(0..0, DeValue::Table(rules)))
    }

    /// The names of the tables under `[templates]`, sorted.
    ///
    /// # Errors
    ///
    /// If `templates` is not a table.
    pub fn template_names(&self) -> Result<Vec<&str>, ScenarioError> {
        let templates = self.table(&[TEMPLATES])?.into_iter().flat_map(DeTable::keys);
        let mut names: Vec<&str> = templates.map(|name| &**name.get_ref()).collect();
        names.sort_unstable();
        Ok(names)
    }

    /// Reads `[templates.<name>]`, each key of which is one of `components`.
    ///
    /// # Errors
    ///
    /// If there is no such template, a key is not one of `components`, or a value is refused.
    pub fn template(&self, name: &str, components: &Components) -> Result<Template, ScenarioError> {
        let path = [TEMPLATES, name];
        let Some(table) = self.table(&path)? else {
            let known = self.template_names()?.join(", ");
            return Err(self.refuse(&path, format_args!("there is no such template (there are: {known})")));
        };
        let values = table
            .iter()
            .map(|(key, value)| components.read(&self.0, &[TEMPLATES, name, key.get_ref()], value));
        Ok(Template::new(values.collect::<Result<_, _>>()?))
    }

    /// What has been accepted so far that has no effect, for the game to show: `{}` laid over a table with keys, and
    /// the elements of an array beyond those that [`rules`](Self::rules) or [`template`](Self::template) read. The
    /// first 20 are kept.
    pub fn warnings(&self) -> Vec<ScenarioError> {
        self.0.warnings.all()
    }

    /// An error of the game's own about a key, with the file and line that last set it. An element of
    /// an array is named by its index, as in `["queue", "0", "cost"]`.
    pub fn refuse(&self, key: &[&str], reason: impl std::fmt::Display) -> ScenarioError {
        self.0.error_at_key(key, &reason)
    }

    fn table(&self, path: &[&str]) -> Result<Option<&DeTable<'static>>, ScenarioError> {
        let as_table = |value: &'_ Value| {
            self.refuse(path, format_args!("expected a table, not {}", value.get_ref().type_str()))
        };
        self.0.find(path).map(|value| value.get_ref().as_table().ok_or_else(|| as_table(value))).transpose()
    }
}
