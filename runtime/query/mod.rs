//! Queries: what users write, and the two views that answer it on any backend.

mod data;
pub mod filter;
mod iter;
#[allow(dead_code, reason = "only a library of tables needs it")]
mod matches;
mod public;
mod select;
#[allow(dead_code, reason = "only a library of sets needs it")]
mod set_view;
#[allow(dead_code, reason = "only a library of tables needs it")]
mod table_view;
mod view;

#[allow(unused_imports, reason = "each backend needs some")]
pub(crate) use self::{
    data::{Data, Fetch},
    matches::{Match, Matches},
    public::Invariant,
    select::{
        FilterShape, NativeData, NativeFilter, assert_shape, impl_storage_data, native_selection, selection,
    },
    set_view::SetView,
    table_view::TableView,
    view::{Queryable, View},
};
pub use self::{
    data::{QueryData, ReadOnlyQueryData},
    iter::{QueryIter, QueryIterMut},
    public::Query,
};
