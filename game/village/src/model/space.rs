//! The size of a world, and where things are in it.

use glam::Vec2;
use polyecs::{prelude::*, scenario::Template};
use serde::{Deserialize, Serialize};

use crate::model::time::DT;

/// The distance between nodes.
pub const CELL: f32 = 16.0;

/// Villages are spread over squares of this side.
pub const TILE: u32 = 2048;

pub const MAX_SIDE: u32 = 131_072;

/// What a world was generated from.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub side: u32,
    pub seed: u64,
}

pub fn check_side(side: u64) -> Result<(), String> {
    match (1..=MAX_SIDE.into()).contains(&side) && side.is_multiple_of(TILE.into()) {
        true => Ok(()),
        false => Err(format!("the side of a world is a multiple of {TILE} from {TILE} to {MAX_SIDE}")),
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position(pub Vec2);

/// Walks a straight line. The position is worked out back from its end on each tick: adding up
/// steps would drift off the line that was tested for water.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Mover {
    pub destination: Vec2,
    pub direction: Vec2,
    pub remaining: f32,
    /// The distance per tick.
    pub step: f32,
}

impl Mover {
    pub fn with_speed(speed: f32) -> Self {
        Self { destination: Vec2::ZERO, direction: Vec2::ZERO, remaining: 0.0, step: speed * DT }
    }

    /// That of a template that walks, standing at a position.
    pub fn of(template: &Template, position: Vec2) -> Self {
        Self { destination: position, ..*template.get().expect("the built-in scenario gives it a speed") }
    }

    pub fn head_for(&mut self, destination: Vec2, from: Vec2) {
        self.destination = destination;
        (self.direction, self.remaining) = (destination - from).normalize_and_length();
    }

    pub fn has_arrived(&self) -> bool {
        self.remaining < self.step
    }
}

/// The waypoints still to reach, the next one last.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Path(pub Vec<Vec2>);
