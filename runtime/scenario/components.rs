use std::{any::TypeId, fmt, sync::Arc};

use serde::de::DeserializeOwned;

use super::{ScenarioError, layers::Layers, template::Preset, tree::Step};
use crate::types::{Component, id_of};

type Read = dyn Fn(&Layers, &[Step<'_>]) -> Result<Arc<dyn Preset>, ScenarioError> + Send + Sync;

/// The components that a template may have, each under its key in TOML.
#[derive(Default)]
pub struct Components(Vec<(&'static str, TypeId, Box<Read>)>);

impl Components {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows a component that is written as its own `Deserialize` expects.
    ///
    /// # Panics
    ///
    /// If the key or the type is there already.
    #[must_use]
    #[allow(clippy::should_implement_trait, reason = "it is named as `Schedule::add` is")]
    pub fn add<T: Component + Clone + DeserializeOwned>(self, key: &'static str) -> Self {
        self.add_from(key, |component: T| component)
    }

    /// Allows a component that is written as something simpler, such as a speed for a whole `Mover`.
    ///
    /// # Panics
    ///
    /// As [`add`](Self::add).
    #[must_use]
    pub fn add_from<Written: DeserializeOwned, T: Component + Clone>(
        mut self,
        key: &'static str,
        convert: impl Fn(Written) -> T + Send + Sync + 'static,
    ) -> Self {
        let is_new = self.0.iter().all(|(other, id, _)| *other != key && *id != id_of::<T>());
        assert!(is_new, "the component `{key}`, or its type, is added twice");
        let read = move |layers: &Layers, path: &[Step<'_>]| {
            Ok(Arc::new(convert(layers.read(path, None)?)) as Arc<dyn Preset>)
        };
        self.0.push((key, id_of::<T>(), Box::new(read)));
        self
    }

    /// `path` ends in the component's key.
    pub(super) fn read(&self, layers: &Layers, path: &[Step<'_>]) -> Result<Arc<dyn Preset>, ScenarioError> {
        match self.0.iter().find(|(key, ..)| path.last() == Some(&Step::Key(key))) {
            Some((_, _, read)) => read(layers, path),
            None => {
                let known = self.keys().join(", ");
                Err(layers.error(path, &format_args!("there is no such component (there are: {known})")))
            }
        }
    }

    fn keys(&self) -> Vec<&'static str> {
        self.0.iter().map(|(key, ..)| *key).collect()
    }
}

impl fmt::Debug for Components {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Components").field(&self.keys()).finish()
    }
}
