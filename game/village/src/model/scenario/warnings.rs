//! What a scenario says that does not play as it reads.

use polyecs::{
    prelude::*,
    scenario::{Components, ScenarioError},
};
use serde_json::Value;

use super::Scenario;
use crate::model::{health::UNITS_PER_POINT, time::SECOND};

/// A template's health, before it is rounded.
#[derive(Component, Clone)]
struct Written(f64);

impl Scenario {
    pub fn warnings(&self) -> Vec<ScenarioError> {
        let (per_point, per_second) = (f64::from(UNITS_PER_POINT), f64::from(SECOND));
        // The game counts in whole steps, of which `steps` make 1.
        let vanishes = |key: &[&str], written: Option<f64>, steps: f64| {
            let written = written.filter(|written| *written > 0.0 && (written * steps).round() == 0.0)?;
            let least = (1e6 / steps).ceil() / 1e6;
            Some(self.toml.refuse(key, format_args!("{written} plays as 0; write 0, or at least {least}")))
        };

        let rules = self.toml.rules::<Value>().unwrap_or_default();
        let in_rules = [
            (["villagers", "damage"], per_point / per_second),
            (["villagers", "replacement_delay"], per_second),
            (["hunger", "damage"], per_point / per_second),
            (["hunger", "wants_to_eat"], per_second),
            (["hunger", "starves"], per_second),
            (["war", "hunger"], per_second),
            (["war", "rest"], per_second),
        ];
        let in_rules = in_rules.map(|(key, steps)| vanishes(&key, rules[key[0]][key[1]].as_f64(), steps));

        let unrounded = Components::new().add_from("health", Written).add_from("speed", |_: f64| Unread);
        let in_templates = self.toml.template_names().unwrap_or_default().into_iter().map(|name| {
            let health = self.toml.template(name, &unrounded).ok()?.get::<Written>().map(|health| health.0);
            vanishes(&["templates", name, "health"], health, per_point)
        });
        in_rules.into_iter().chain(in_templates).flatten().collect()
    }
}

#[derive(Component, Clone)]
struct Unread;
