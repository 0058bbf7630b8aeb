//! How each backend stores its components.

use polyecs::{BACKENDS, BackendInfo};

/// Of a workload's [`Baseline`](crate::Baseline), and of a backend that this release does not know.
const OTHER: &str = "other";

fn of(backend: &str) -> &'static str {
    lookup(backend).map_or(OTHER, |known| known.storage)
}

/// With a note if it is no real library.
pub fn label(backend: &str) -> String {
    match lookup(backend) {
        Some(BackendInfo { storage, is_reference: true, .. }) => format!("{storage} (reference design)"),
        _ => of(backend).to_owned(),
    }
}

pub fn is_reference(backend: &str) -> bool {
    lookup(backend).is_some_and(|known| known.is_reference)
}

pub fn lookup(backend: &str) -> Option<&'static BackendInfo> {
    BACKENDS.iter().find(|known| known.name == backend)
}
