//! Checks the serials and the parents of a snapshot, which someone may have edited.

use rustc_hash::FxHashMap;

use super::{SnapshotError, document::Document};
use crate::{
    backend::{Batch, Store},
    types::{Entity, Serial},
};

/// Whether a snapshot's entities have serials, with the next one.
pub(super) enum Numbered {
    Already(u64),
    Now(u64),
    Not,
}

/// The places of the entities, counted through the groups, in the order of their numbers.
pub(super) fn in_order(document: &Document<'_>) -> impl Iterator<Item = usize> {
    let mut places = Vec::from_iter(0..document.len());
    if let Some(lines) = &document.lines {
        places.sort_unstable_by_key(|place| lines.entities[*place].0);
    }
    places.into_iter()
}

/// Gives a serial to each line that someone has added, and with `adds` to the entities of a snapshot that has none.
pub(super) fn number<S: Store>(
    document: &Document<'_>,
    batches: &mut [Batch<S>],
    next: Option<Serial>,
    adds: bool,
) -> Result<Numbered, SnapshotError> {
    /// Leaves more numbers than can ever be drawn.
    const HIGHEST: u64 = u64::MAX / 2;

    if !adds && next.is_none() && batches.iter().all(|batch| batch.column::<Serial>().is_none()) {
        return Ok(Numbered::Not);
    }
    let of_batch = |batch: &Batch<S>| {
        let column = batch.column::<Serial>();
        Vec::from_iter((0..batch.len()).map(|row| column.map(|column| column[row])))
    };
    let mut serials: Vec<_> = batches.iter().flat_map(of_batch).collect();
    let mut sorted: Vec<_> =
        serials.iter().zip(0..).filter_map(|(serial, place)| Some((serial.as_ref()?.get(), place))).collect();
    sorted.sort_unstable();
    if let Some([_, (serial, place)]) = sorted.array_windows().find(|[first, second]| first.0 == second.0) {
        let reason = |_| format!("two entities have the serial {serial}; leave it out of a line that is new");
        return Err(document.damaged_entity(*place, reason));
    }
    let saved = next.map(Serial::get).max(sorted.last().map(|(last, _)| last.saturating_add(1)));
    let mut next = saved.unwrap_or(0);
    if next >= HIGHEST {
        return Err(SnapshotError::damaged(format_args!("its serials reach {HIGHEST}")));
    }
    // In the binary form, an entity without one is native code's.
    if saved.is_none() || document.lines.is_some() {
        for place in in_order(document) {
            next += u64::from(serials[place].is_none());
            serials[place].get_or_insert_with(|| Serial(next - 1));
        }
        let mut serials = serials.into_iter().flatten();
        for batch in batches {
            let column = serials.by_ref().take(batch.len()).collect();
            if batch.column::<Serial>().is_none() {
                batch.push::<Serial>(column);
            }
        }
    }
    Ok(if saved.is_some() { Numbered::Already(next) } else { Numbered::Now(next) })
}

/// An entity that is its own ancestor, given each child with its parent.
pub(super) fn in_a_cycle(parents: &[(Entity, Entity)]) -> Option<Entity> {
    // Each child is passed by one walk, whose number it then has.
    let mut links: FxHashMap<_, _> =
        parents.iter().map(|(child, parent)| (*child, (*parent, None))).collect();
    parents.iter().enumerate().find_map(|(walk, &(mut entity, _))| {
        loop {
            match links.get_mut(&entity)? {
                (_, Some(earlier)) => return (*earlier == walk).then_some(entity),
                (parent, passed) => (entity, *passed) = (*parent, Some(walk)),
            }
        }
    })
}
