//! How each backend stores its components.

use polyecs::__private::{KNOWN_BACKENDS, STORAGE_DESIGNS};

/// Of a workload's [`Baseline`](crate::Baseline), and of a backend that this release does not know.
const OTHER: &str = "other";

fn of(backend: &str) -> &'static str {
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

fn lookup(backend: &str) -> Option<(&'static str, bool)> {
    Some(STORAGE_DESIGNS[KNOWN_BACKENDS.iter().position(|known| *known == backend)?])
}
