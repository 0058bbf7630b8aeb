//! What a `World` has to know when it gets its store back from native code.

use super::Serials;
use crate::{
    backend::{Layout, WorldCheck},
    types::Error,
};

pub(super) struct Luggage<S> {
    pub(super) serials: Option<Serials>,
    /// The entities as polyecs has left them, if an observer is to hear what native code does.
    pub(super) census: Option<Vec<Layout>>,
    /// It is true for as long as no entity has a `ChildOf`. Without it, one may have.
    pub(super) has_no_children: Option<WorldCheck<S>>,
    /// Whether polyecs may have left a `Children` behind.
    pub(super) has_lists: bool,
    /// What native code has done wrong, until a run reports it.
    pub(super) fault: Option<Error>,
}

impl<S> Luggage<S> {
    pub(super) fn new(serials: Option<Serials>) -> Box<Self> {
        Box::new(Self { serials, census: None, has_no_children: None, has_lists: true, fault: None })
    }
}
