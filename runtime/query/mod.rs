//! Queries: what users write, and the two views that answer it on any backend.

mod any;
mod as_foreign;
mod by_value;
mod changes;
mod data;
pub mod filter;
mod iter;
mod order;
mod owner;
mod presence;
mod public;
mod related;
mod selector;
mod sweep;
mod terms;
mod tracked;
mod view;

#[allow(unused_imports, reason = "each backend needs some")]
pub(crate) use self::{
    any::AnySelected,
    changes::{Ending, Leaf, Scribe},
    data::{Data, Fetch},
    order::{Route, sort_key},
    owner::Owner,
    public::Invariant,
    selector::{Selected, Selector},
    terms::{
        FilterShape, NativeData, NativeFilter, OurFilter, assert_shape, mistake, native_selection, selection,
    },
    tracked::Trace,
    view::{
        IdsOf, Match, Matches, Open, OpenView, Queryable, SetView, Stretches, TableView, View, pointers_at,
        view_of, with_data,
    },
};
pub use self::{
    as_foreign::AsForeign,
    data::{QueryData, QueryItem, ReadOnlyQueryData},
    iter::{QueryIntoIter, QueryIter, QueryIterMut},
    order::Order,
    presence::{AnyOf, Has},
    public::Query,
    related::Combinations,
    sweep::Sweep,
    tracked::Mut,
};
