//! All that one system reads and writes.

use std::{
    any::{TypeId, type_name},
    sync::Arc,
};

use crate::{
    backend::{Access, ComponentType, Selection, Storages, Store},
    journal::NewPart,
    query::{Queryable, View},
    types::{ForeignResource, Plain, Resource, Resources},
    world::{self, Commands},
};

/// It says whether a system's parameters alias, whether two systems can run at once, and what a library's own scheduler is told.
pub struct SystemAccess<S: Store> {
    /// Of the loop, and of each query.
    pub(crate) selections: Vec<Arc<Selection<S>>>,
    /// The place there of a loop that takes each mutable term of each match as written.
    pub(crate) sweep: Option<usize>,
    /// What the filters for changes and `#[removed]` read. That is before and after a run, so it aliases nothing.
    pub(crate) watched: Vec<Arc<Selection<S>>>,
    pub(crate) resources: Vec<ResourceAccess>,
    /// What the system remembers of each world.
    pub(crate) memory: Vec<NewPart>,
    /// The number of `Commands` parameters.
    pub(crate) commands: usize,
    /// Whether a parameter has something to do before and after each run of its schedule.
    pub(crate) prepares: bool,
    /// Whether it takes the `Post`. Publishing is a write, and its order can be seen.
    pub(crate) publishes: bool,
    /// Whether it takes that mutably, and so can put another in its place.
    pub(crate) replaces_post: bool,
    /// Whether the function returns a `Result`.
    pub(crate) can_fail: bool,
    /// Whether the selections are those of fused systems, of which only one is lent at a time.
    pub(crate) takes_turns: bool,
    /// Says of each resource that it cannot do without whether that is there.
    pub(crate) needs: Vec<fn(&S, &Resources) -> bool>,
}

#[derive(Clone, Copy)]
pub(crate) struct ResourceAccess {
    /// Of the type, and of the wrapper in which bevy may keep it.
    pub(crate) ids: [TypeId; 2],
    pub(crate) name: &'static str,
    pub(crate) access: Access,
    pub(crate) is_foreign: bool,
}

impl ResourceAccess {
    fn clashes(&self, id: TypeId, access: Option<Access>) -> bool {
        self.ids.contains(&id) && [access, Some(self.access)].contains(&Some(Access::Write))
    }
}

impl<S: Store> SystemAccess<S> {
    pub(crate) fn new() -> Self {
        Self {
            selections: Vec::new(),
            sweep: None,
            watched: Vec::new(),
            resources: Vec::new(),
            memory: Vec::new(),
            commands: 0,
            prepares: false,
            publishes: false,
            replaces_post: false,
            can_fail: false,
            takes_turns: false,
            needs: Vec::new(),
        }
    }

    /// Gives the number of the part.
    pub(crate) fn remember(&mut self, part: NewPart) -> usize {
        self.memory.push(part);
        self.memory.len() - 1
    }

    pub(crate) fn add_resource<R: Resource>(&mut self, access: Access) {
        self.resources.push(ResourceAccess {
            ids: [TypeId::of::<R::__Plain>(), TypeId::of::<ForeignResource<R::__Plain>>()],
            name: type_name::<R::__Plain>(),
            access,
            is_foreign: R::__Plain::IS_FOREIGN,
        });
        self.publishes |= R::__IS_POST;
        self.replaces_post |= R::__IS_POST && access == Access::Write;
        self.needs.push(|store, beside| world::resource::<S, R>(store, beside).is_ok());
    }

    /// Every component that is named, in data or in a filter.
    pub(crate) fn components(&self) -> impl Iterator<Item = &ComponentType<S>> {
        self.selections
            .iter()
            .chain(&self.watched)
            .flat_map(|selection| selection.terms())
            .map(|term| &term.ty)
    }

    pub(crate) fn written(&self) -> impl Iterator<Item = &ComponentType<S>> {
        self.selections.iter().flat_map(|selection| selection.written())
    }

    pub(crate) fn has_foreign(&self) -> bool {
        self.components().any(ComponentType::is_foreign)
            || self.resources.iter().any(|resource| resource.is_foreign)
    }

    /// The same, with each foreign component replaced by its storage.
    pub(crate) fn located(&self, storages: &Storages<S>) -> Self {
        let [selections, watched] = [&self.selections, &self.watched]
            .map(|selections| selections.iter().map(|selection| storages.apply(selection)).collect());
        let (resources, memory, needs) = (self.resources.clone(), self.memory.clone(), self.needs.clone());
        Self { selections, watched, resources, memory, needs, ..*self }
    }

    /// The name of a type that one call could be lent twice, at least once mutably.
    ///
    /// bevy keeps a resource as a component of an entity, which a loop can reach. `may_be` says whether
    /// that can be so of a resource and a component with one id.
    pub(crate) fn alias(
        &self,
        may_be: impl Fn(&ResourceAccess, &ComponentType<S>) -> bool,
    ) -> Option<&'static str> {
        let in_selections = self.selections.iter().enumerate().find_map(|(place, selection)| {
            let mut earlier = self.selections[..place].iter().filter(|_| !self.takes_turns);
            selection.alias().or_else(|| earlier.find_map(|earlier| selection.conflict(earlier)))
        });
        let in_resources = self.resources.iter().enumerate().find(|(place, resource)| {
            let mut earlier = self.resources[..*place].iter();
            let mut data = self.selections.iter().flat_map(|selection| &selection.data);
            earlier.any(|other| other.ids.iter().any(|id| resource.clashes(*id, Some(other.access))))
                || data.any(|term| resource.clashes(term.ty.id, term.access) && may_be(resource, &term.ty))
        });
        (in_selections.map(|ty| (ty.name)()))
            .or(in_resources.map(|(_, resource)| resource.name))
            .or((self.commands > 1).then(type_name::<Commands<'_>>))
    }
}

impl<S: Queryable> SystemAccess<S> {
    /// The name of a type that one of two systems writes, where the other could reach it.
    pub(crate) fn conflict(&self, other: &Self) -> Option<&'static str> {
        self.overwrites(other).or_else(|| other.overwrites(self))
    }

    fn overwrites(&self, other: &Self) -> Option<&'static str> {
        let theirs = || other.selections.iter().chain(&other.watched);
        let in_components = self.selections.iter().find_map(|ours| {
            if S::View::BORROWS_WHOLE_SETS {
                ours.written().find(|ty| theirs().flat_map(|it| it.terms()).any(|term| term.ty.id == ty.id))
            } else {
                theirs().find_map(|theirs| ours.conflict(theirs))
            }
        });
        // bevy keeps a resource as a component.
        let in_resources = self.resources.iter().find(|ours| {
            let as_resources = other.resources.iter().flat_map(|it| it.ids.map(|id| (id, Some(it.access))));
            let as_components = theirs().flat_map(|it| &it.data).map(|term| (term.ty.id, term.access));
            as_resources.chain(as_components).any(|(id, access)| ours.clashes(id, access))
        });
        in_components.map(|ty| (ty.name)()).or(in_resources.map(|resource| resource.name))
    }
}
