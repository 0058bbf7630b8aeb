//! Room for the recursion through a file that is deep, but within its limit.

/// How deep a value may be in a snapshot or a scenario. Each struct, tuple, collection, `Some` and variant with data is a
/// level.
pub(crate) const MAX_DEPTH: usize = 256;

#[cold]
pub(crate) fn too_deep(limit: usize) -> String {
    format!("it is nested more than {limit} levels deep")
}

/// What one level may take in a debug build, with ample room for a type's own frames.
const BYTES_PER_LEVEL: usize = 32 << 10;

/// A caller may have only 1 MB, as on Windows, so this moves to a larger stack if need be. Its pages cost nothing until used.
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    with_bytes(MAX_DEPTH * BYTES_PER_LEVEL, work)
}

pub(crate) fn with_bytes<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(bytes, 2 * bytes, work)
}
