use polyecs::prelude::*;

use crate::model::{
    sources::Claimed,
    space::{Mover, Path, Position},
};

/// A claimed deer stands still.
#[system(without(Claimed), parallel)]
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
