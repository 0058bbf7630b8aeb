use polyecs::prelude::*;

use crate::{
    map::terrain::Terrain,
    model::{
        scenario::Scenario,
        sources::Claimed,
        space::{Mover, Path, Position},
    },
};

/// A claimed deer stands still.
#[system(without(Claimed), parallel)]
pub fn movement(position: &mut Position, mover: &mut Mover) {
    walk(position, mover, 1.0);
}

/// In the place of `movement`, where some ground is slow.
#[system(without(Claimed), parallel)]
pub fn trudge(
    position: &mut Position,
    mover: &mut Mover,
    #[resource] terrain: &Terrain,
    #[resource] scenario: &Scenario,
) {
    walk(position, mover, terrain.biome(position.0).pace(&scenario.rules.terrain));
}

#[inline(always)]
fn walk(position: &mut Position, mover: &mut Mover, pace: f32) {
    if !mover.has_arrived() {
        mover.remaining -= mover.step * pace;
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
