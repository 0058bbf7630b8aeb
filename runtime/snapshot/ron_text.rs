//! RON, as a snapshot has it.

use crate::stack::{MAX_DEPTH, too_deep};

/// Each decoder counts up to two steps for a level. They stop what the guard does not see: values that are skipped.
pub(super) const MAX_STEPS: usize = 2 * MAX_DEPTH + 16;

pub(super) fn options() -> ron::Options {
    ron::Options::default().with_recursion_limit(MAX_STEPS)
}

pub(super) fn reason(error: &ron::Error) -> String {
    match error {
        ron::Error::ExceededRecursionLimit => too_deep(MAX_DEPTH),
        error => error.to_string(),
    }
}
