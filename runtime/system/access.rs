//! All that one system reads and writes.

use std::{
    any::{TypeId, type_name},
    sync::Arc,
};

use crate::{
    backend::{Access, ComponentType, Selection, Store},
    world::Commands,
};

/// It says whether a system's parameters alias, and what a library's own scheduler is told.
pub struct SystemAccess<S: Store> {
    /// Of the loop, and of each query.
    pub(crate) selections: Vec<Arc<Selection<S>>>,
    pub(crate) resources: Vec<ResourceAccess>,
    /// The number of `Commands` parameters.
    pub(crate) commands: usize,
}

pub(crate) struct ResourceAccess {
    pub(crate) id: TypeId,
    name: &'static str,
    pub(crate) access: Access,
}

impl<S: Store> SystemAccess<S> {
    pub(crate) fn new() -> Self {
        Self { selections: Vec::new(), resources: Vec::new(), commands: 0 }
    }

    pub(crate) fn add_selection(&mut self, selection: &Arc<Selection<S>>) {
        self.selections.push(selection.clone());
    }

    pub(crate) fn add_resource<R: 'static>(&mut self, access: Access) {
        self.resources.push(ResourceAccess { id: TypeId::of::<R>(), name: type_name::<R>(), access });
    }

    pub(crate) fn add_commands(&mut self) {
        self.commands += 1;
    }

    /// Every component that is named, in data or in a filter.
    pub(crate) fn components(&self) -> impl Iterator<Item = &ComponentType<S>> {
        self.selections.iter().flat_map(|selection| selection.terms()).map(|term| &term.ty)
    }

    /// The name of a type that one call could be lent twice, at least once mutably.
    pub(crate) fn alias(&self) -> Option<&'static str> {
        let in_selections = self.selections.iter().enumerate().find_map(|(place, selection)| {
            let mut earlier = self.selections[..place].iter();
            selection.alias().or_else(|| earlier.find_map(|earlier| selection.conflict(earlier)))
        });
        // bevy keeps a resource as a component of an entity, which a loop can reach.
        let data = self
            .selections
            .iter()
            .flat_map(|selection| &selection.data)
            .map(|term| (term.ty.id, term.access));
        let in_resources = self.resources.iter().enumerate().find(|(place, resource)| {
            let earlier = self.resources[..*place].iter().map(|other| (other.id, Some(other.access)));
            let mut others = earlier.chain(data.clone()).filter(|(id, _)| *id == resource.id);
            others.any(|(_, access)| [access, Some(resource.access)].contains(&Some(Access::Write)))
        });
        (in_selections.map(|ty| (ty.name)()))
            .or(in_resources.map(|(_, resource)| resource.name))
            .or((self.commands > 1).then(type_name::<Commands<'_>>))
    }
}
