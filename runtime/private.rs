//! What the macros' output refers to. Not public API: any release may change it.
//!
//! Users' code can call all of it, so none of it may have a precondition.

pub use polyecs_macros::DeprecatedSystem;

pub use crate::{
    backend::Parts,
    backends::generated::*,
    listing::{Remembers, TakesMail, TakesState},
    messages::{diagnostics::*, keys::MessageKey, subscription::subscription},
    query::AsForeign,
    schedule::obstacles::*,
    system::{
        body::{SystemOn, is_backend},
        diagnostics::*,
        fields::{HasFields, Kind, Lends, RefTo, Whole, fields, param, room},
        fuse::{Kernel, kernel},
        loops::{each_flag, library_loop, track, view_loop},
        outcome::{KindOf, Returned, UsualKind, outcome},
        parallel::splitter,
        param::commands,
        query::{limited_query, query},
        removals::removed,
        resource::{optional, resource, resource_mut},
        state::{state, state_from},
    },
    types::{Require, Same},
};
