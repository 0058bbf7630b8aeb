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
//!     let oak = world.spawn_template(&tree, Position(8.0));
//!     assert_eq!(world.get::<Health>(oak).unwrap().0, 3.0);
//! });
//! # Ok::<(), polyecs::scenario::ScenarioError>(())
//! ```

mod audit;
mod components;
mod error;
mod fault;
mod key;
mod layers;
mod reader;
mod template;
mod tree;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

pub use self::{components::Components, error::ScenarioError, template::Template};
use self::{
    layers::{Layers, TEMPLATES},
    tree::{Node, Step},
};

/// TOML files laid over each other, such as a game's own and a player's edits.
///
/// A later file changes the keys that it has, at any depth, and leaves the others. An array is replaced whole, `{}` empties a
/// table, and another variant of an enum replaces the earlier one.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    layers: Layers,
    allows_new_templates: bool,
}

impl Scenario {
    /// A scenario without files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays a file over the others. It may be UTF-8, or UTF-16 with a byte-order mark. `name` is for messages.
    ///
    /// # Errors
    ///
    /// If it is not TOML, holds NaN or an infinity, is larger than 4 MiB or is more than 256 levels deep. The scenario is
    /// then as it was.
    pub fn add(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), ScenarioError> {
        self.layers.add(name, contents.as_ref(), false)
    }

    /// As [`add`](Self::add), for a text that polyecs 0.1 has accepted and a save has kept. It means what it did then: `{}`
    /// changes nothing, it may add templates, an `f32` may overflow, and surplus elements are skipped, as are unknown keys in a
    /// flattened or tagged value.
    ///
    /// # Errors
    ///
    /// As [`add`](Self::add), but it may have any size.
    pub fn add_lenient(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), ScenarioError> {
        self.layers.add(name, contents.as_ref(), true)
    }

    /// Lets later files have templates that the first lacks. Without this, such a name is taken for a misspelt one.
    pub fn allow_new_templates(&mut self) -> &mut Self {
        self.allows_new_templates = true;
        self
    }

    /// Reads everything but `[templates]` into the game's own type.
    ///
    /// # Errors
    ///
    /// If a key is missing, is not one of `R`'s, or has a value that `R` refuses, or if a template is new.
    pub fn rules<R: DeserializeOwned>(&self) -> Result<R, ScenarioError> {
        self.check_names()?;
        self.layers.read(&[], Some(TEMPLATES))
    }

    /// The names of the tables under `[templates]`, sorted.
    ///
    /// # Errors
    ///
    /// If `templates` is not a table, or one of them is new.
    pub fn template_names(&self) -> Result<Vec<&str>, ScenarioError> {
        self.check_names()?;
        Ok(self
            .table(&[Step::Key(TEMPLATES)])?
            .into_iter()
            .flat_map(BTreeMap::keys)
            .map(String::as_str)
            .collect())
    }

    /// Reads `[templates.<name>]`, each key of which is one of `components`.
    ///
    /// # Errors
    ///
    /// If there is no such template, a key is not one of `components`, or a value is refused, or if any template is new.
    pub fn template(&self, name: &str, components: &Components) -> Result<Template, ScenarioError> {
        self.check_names()?;
        let path @ [templates, template] = [TEMPLATES, name].map(Step::Key);
        let Some(table) = self.table(&path)? else {
            let known = self.template_names()?.join(", ");
            return Err(self
                .layers
                .error(&path, &format_args!("there is no such template (there are: {known})")));
        };
        let values =
            table.keys().map(|key| components.read(&self.layers, &[templates, template, Step::Key(key)]));
        Ok(Template::new(values.collect::<Result<_, _>>()?))
    }

    /// An error of the game's own about a key, with the file and line that last set it. An element of
    /// an array is named by its index, as in `["queue", "0", "cost"]`.
    pub fn refuse(&self, key: &[&str], reason: impl std::fmt::Display) -> ScenarioError {
        self.layers.error(&Vec::from_iter(key.iter().copied().map(Step::Key)), &reason)
    }

    fn check_names(&self) -> Result<(), ScenarioError> {
        let Some(name) = self.layers.new_template.as_deref().filter(|_| !self.allows_new_templates) else {
            return Ok(());
        };
        let known = Vec::from_iter(self.layers.files[0].templates()).join(", ");
        Err(self.refuse(&[TEMPLATES, name], format_args!("there is no such template (there are: {known})")))
    }

    fn table(&self, path: &[Step<'_>]) -> Result<Option<&BTreeMap<String, Node>>, ScenarioError> {
        let refuse =
            |node: &Node| self.layers.error(path, &format_args!("expected a table, not {}", node.kind()));
        self.layers.merged.find(path).map(|node| node.members().ok_or_else(|| refuse(node))).transpose()
    }
}
