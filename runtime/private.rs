//! What the macros' output refers to. Not public API: any release may change it.
//!
//! Users' code can call all of it, so none of it may have a precondition.

pub use crate::{
    backends::{KNOWN_BACKENDS, STORAGE_DESIGNS, generated::*},
    encoding::decode,
    messages::{diagnostics::*, keys::Key},
    system::{
        Slot,
        diagnostics::*,
        kept::query,
        param::{commands, resource, resource_mut, state},
        rows::row_loop,
        tracked::Tracked,
        view::{native_view, view},
    },
    types::Same,
};
