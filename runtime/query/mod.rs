//! Queries: what users write, and the two views that answer it on any backend.

mod as_foreign;
mod changes;
mod data;
pub mod filter;
mod iter;
#[allow(dead_code, reason = "only some libraries need it")]
mod lazy_view;
#[allow(dead_code, reason = "only a library of tables needs it")]
mod matches;
mod order;
mod public;
mod select;
#[allow(dead_code, reason = "only a library of sets needs it")]
mod set_view;
mod sorter;
#[allow(dead_code, reason = "only a library of tables needs it")]
mod table_view;
mod tracked;
mod view;

pub use self::{
    as_foreign::AsForeign,
    data::{QueryData, ReadOnlyQueryData},
    iter::{QueryIter, QueryIterMut},
    order::Order,
    public::Query,
    tracked::Mut,
};
#[allow(unused_imports, reason = "each backend needs some")]
pub(crate) use self::{
    changes::{Changes, Picked, Scribe},
    data::{Data, Fetch},
    lazy_view::LazyView,
    matches::{Match, Matches},
    order::{Route, Sorting, sort_key},
    public::Invariant,
    select::{
        FilterShape, Leaf, NativeData, NativeFilter, OurFilter, assert_shape, impl_storage_data, mistake,
        native_selection, selection,
    },
    set_view::SetView,
    table_view::TableView,
    tracked::{Spot, Trace},
    view::{AnyView, Queryable, View},
};
