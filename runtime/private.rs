//! What the macros' output refers to. Not public API: any release may change it.
//!
//! Users' code can call all of it, so none of it may have a precondition.

pub use polyecs_macros::DeprecatedSystem;

#[cfg(feature = "serde")]
pub use crate::snapshot::difference::Portrait;
pub use crate::{
    backends::{KNOWN_BACKENDS, STORAGE_DESIGNS, generated::*},
    messages::{diagnostics::*, keys::Key, subscription::subscription},
    query::{AsForeign, Order},
    schedule::{Call, names, obstacles::*, run_watched},
    system::{
        Slot,
        by_row::Loop,
        crew::crew,
        diagnostics::*,
        kept::query,
        kernel::{Kernel, kernel},
        outcome::{KindOf, Returned, UsualKind, outcome},
        param::{commands, state, state_from, typed},
        removals::removed,
        resource::{optional, resource, resource_mut},
        rows::row_loop,
        threads::limit_threads,
        tracked::Tracked,
        view::{native_view, view},
    },
    types::Same,
    world::impose_order,
};
