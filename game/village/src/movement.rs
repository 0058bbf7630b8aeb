use glam::Vec2;
use polyecs::{prelude::*, scenario::Template};
use serde::{Deserialize, Serialize};

use crate::{harvest::Claimed, time::DT};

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
#[derive(Component, Default, Serialize, Deserialize)]
pub struct Path(pub Vec<Vec2>);

/// A claimed deer stands still.
#[system(without(Claimed))]
pub fn movement(position: &mut Position, mover: &mut Mover) {
    if !mover.has_arrived() {
        mover.remaining -= mover.step;
        position.0 = mover.destination - mover.direction * mover.remaining;
    }
}

#[system]
pub fn follow_path(position: &mut Position, mover: &mut Mover, path: &mut Path) {
    if mover.has_arrived()
        && let Some(reached) = path.0.pop()
    {
        position.0 = reached;
        mover.head_for(path.0.last().copied().unwrap_or(reached), reached);
    }
}
