//! How each backend stores its components.

use polyecs::__private::{KNOWN_BACKENDS, STORAGE_DESIGNS};

/// Of a workload's [`Baseline`](crate::Baseline), and of a backend that this release does not know.
const OTHER: &str = "other";

pub fn of(backend: &str) -> &'static str {
    lookup(backend).map_or(OTHER, |(design, _)| design)
}

/// With a note if it is no real library.
pub fn label(backend: &str) -> String {
    match lookup(backend) {
        Some((design, true)) => format!("{design} (reference design)"),
        _ => of(backend).to_owned(),
    }
}

pub fn is_reference(backend: &str) -> bool {
    lookup(backend).is_some_and(|(_, is_reference)| is_reference)
}

/// The design's place among all designs, and the backend's among those of its design.
pub fn place(backend: &str) -> (usize, usize) {
    let mut designs: Vec<_> = STORAGE_DESIGNS.iter().map(|(design, _)| *design).collect();
    designs.dedup();
    let kin = KNOWN_BACKENDS.iter().filter(|other| of(other) == of(backend));
    (
        designs.iter().position(|design| *design == of(backend)).unwrap_or(designs.len()),
        kin.take_while(|other| **other != backend).count(),
    )
}

fn lookup(backend: &str) -> Option<(&'static str, bool)> {
    Some(STORAGE_DESIGNS[KNOWN_BACKENDS.iter().position(|known| *known == backend)?])
}
