//! The contract between the runtime and a library.
//!
//! A backend implements [`Library`] and [`Store`], which make and edit entities, and one of two ways to reach their
//! components: [`Tables`] or [`Sets`]. Users can name none of this.

#![allow(dead_code, unused_imports, reason = "each backend needs a part of the contract")]

mod batch;
mod description;
pub(crate) mod foreign;
mod given;
pub(crate) mod known_types;
mod layout;
mod library;
mod listed;
mod owned;
mod parts;
mod pointers;
mod requirements;
mod selection;
mod sets;
mod store;
mod stretch;
mod tables;

pub use self::{
    batch::{Batch, spawn_in_pieces},
    description::{ComponentType, Description, Strided, Values},
    foreign::Storages,
    layout::{Layout, Layouts, layouts_by},
    library::{Access, Library, Named, Stores, unsupported},
    listed::Listed,
    parts::{Parts, Tuple},
    pointers::{Choice, EntityPointer, MAX_TERMS, Pointer, Pointers, RowSource, join_bits},
    selection::{Filter, Presence, Selection, Term},
    sets::{OpenSets, Sets},
    store::{Epoch, Store, WorldCheck},
    stretch::{Cursor, Ids, ListedIds, Location, Span, Stretch},
    tables::{ColumnPointer, Tables},
};
pub(crate) use self::{
    description::{Origin, uses},
    given::Given,
};
