/// The version of both forms. A schema has a version of its own, for the game's types.
pub(super) const FORMAT: u32 = 3;

/// From this format on, a snapshot has the memory of systems, and dead handles have negative numbers.
pub(super) const FIRST_WITH_SYSTEMS: u32 = 3;

/// How a snapshot is written. Loading recognises either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// Small and fast, with a CRC-32.
    Binary,
    /// [RON](https://docs.rs/ron) with a line per entity, to read or to edit.
    Text,
}
