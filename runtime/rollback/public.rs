//! [`Rollback`] itself.

use std::{
    any::TypeId,
    fmt,
    sync::{Arc, Weak},
};

use super::{
    checkpoint::{Checkpoint, CopyResource, copy_resource},
    columns::{self, CopyColumn},
    differences::Group,
    memory::{Cloners, ListedCloners},
};
use crate::{
    backend::{Listed, known_types},
    journal::Watching,
    listing::{ListedSystem, Omission, Remembers, Transients, forget_scratch},
    messages::mailbox::with_clones_closed,
    system::System,
    types::{ChildOf, Children, Component, Error, Resource, Serial, id_of},
    world::{self, Backend, World},
};

/// The types and the systems that make up a game's state. All else that a world holds has to be `transient`.
///
/// Values are copied by `Clone`, so one that shares its contents, as an `Arc<Mutex<T>>` does, is not taken back. The
/// [hierarchy](crate::hierarchy) and [`Serial`] are always listed.
pub struct Rollback<B: Backend> {
    components: Vec<(TypeId, CopyColumn<B::__Store>)>,
    resources: Vec<(TypeId, CopyResource<B>)>,
    systems: Vec<Arc<ListedCloners>>,
    transients: Transients,
}

impl<B: Backend> Rollback<B> {
    /// A list without types of the game's.
    pub fn new() -> Self {
        Self {
            components: Vec::new(),
            resources: Vec::new(),
            systems: Vec::new(),
            transients: Transients::new(),
        }
        .component::<ChildOf>()
        .component::<Children>()
        .component::<Serial>()
    }

    /// Lists the components of type `T`.
    #[must_use]
    pub fn component<T: Component + Clone>(mut self) -> Self {
        known_types::meet(&B::__Store::component_type::<T::__Native>());
        if !self.lists_component(id_of::<T>()) {
            self.components.push((id_of::<T>(), columns::copy::<_, T>));
        }
        self
    }

    /// Lists the resource of type `R`, and whether the world has one.
    #[must_use]
    pub fn resource<R: Resource + Clone>(mut self) -> Self {
        if !self.lists_resource(TypeId::of::<R::__Plain>()) {
            self.resources.push((TypeId::of::<R::__Plain>(), copy_resource::<B, R>));
        }
        self
    }

    /// Lists a system's memory: its `#[state]`, which must be `Clone`, its mail, its removals and what it has seen of changes.
    #[must_use]
    pub fn system<S: System + Remembers<Cloners>>(mut self, _system: S) -> Self {
        if !self.lists_system(TypeId::of::<S>()) {
            let mut cloners = Cloners::default();
            S::__show(&mut cloners);
            self.systems.push(Arc::new(ListedCloners { system: ListedSystem::new::<B, S>(), cloners }));
        }
        self
    }

    /// Leaves a component or a resource as it is in a restore. An entity that comes back has no such component, unless
    /// one of its others requires it.
    #[must_use]
    pub fn transient<T: 'static>(mut self) -> Self {
        self.transients.add::<T>();
        self
    }

    /// Leaves a system's memory as it is. To that system, a restore is an ordinary edit.
    #[must_use]
    pub fn transient_system<S: System>(mut self, _system: S) -> Self {
        self.transients.add_system::<S>();
        self
    }

    /// A copy of all that is listed. Until it is dropped, the world keeps the ids of its entities out of use.
    ///
    /// # Errors
    ///
    /// If the world has a component, a resource or the memory of a system that is neither listed nor transient, or if a
    /// listed system has memory of it in two places.
    pub fn capture(&self, world: &mut World<B>) -> Result<Checkpoint<B>, Error> {
        world.keep_up();
        let groups = self.survey(world)?;
        let memories = self.systems.iter().map(|listed| Ok((listed, listed.system.memory_to_keep(world)?)));
        let memories: Vec<_> = memories.collect::<Result<_, Omission>>()?;
        let (columns, resources, memories) = with_clones_closed(|| {
            let columns = self.components.iter().map(|(_, copy)| copy(&world.store, &groups));
            let resources = self.resources.iter().map(|(_, copy)| copy(world));
            let memories = memories.into_iter().map(|(listed, memory)| listed.copy(world, memory.as_deref()));
            (columns.collect::<Result<_, _>>(), resources.collect(), memories.collect())
        });
        let (types, roster) = groups.into_iter().map(|group| (group.types, group.layout.entities)).unzip();
        let checkpoint = Checkpoint {
            journal: Arc::downgrade(world.tally.journal()),
            roster: Arc::new(roster),
            types,
            columns: columns?,
            resources,
            memories,
            serials: world.tally.serials,
        };
        world.tally.journal().parking().enrol(&checkpoint.roster);
        world.tally.journal().set_has_checkpoints(true);
        world.edit(|world| world.release_parked());
        Ok(checkpoint)
    }

    /// Makes all that is listed as it was at a checkpoint, which may be used again. Each entity of the checkpoint has its
    /// handle, and all others are dead. Visit order may be another, no observer is told, and `#[scratch]` starts afresh.
    ///
    /// # Errors
    ///
    /// As [`capture`](Self::capture), if the checkpoint is of another world, or if native code has despawned one of its
    /// entities. The world is then as it was.
    ///
    /// # Panics
    ///
    /// If a `Clone` does. The world may then be restored in part, which another `restore` mends.
    pub fn restore(&self, world: &mut World<B>, checkpoint: &Checkpoint<B>) -> Result<(), Error> {
        if Weak::as_ptr(&checkpoint.journal) != Arc::as_ptr(world.tally.journal()) {
            return Err(Error::OtherWorld);
        }
        world.keep_up();
        let groups = self.survey(world)?;
        let memories =
            checkpoint.memories.iter().map(|copy| copy.listed.system.memory(world.tally.journal()));
        let memories: Vec<_> = memories.collect::<Result<_, _>>()?;
        checkpoint.restore_entities(world, &groups, &|ty| {
            !self.lists_component(ty.id) && self.transients.has_type(ty)
        })?;
        checkpoint.resources.iter().for_each(|resource| resource.restore(world));

        let is_transient =
            |watching: &Watching| !self.lists_component(watching.ty) && self.transients.has_watched(watching);
        for (copy, memory) in checkpoint.memories.iter().zip(memories) {
            copy.listed.system.resume(world, memory, copy.kept(), is_transient);
        }
        forget_scratch(world.tally.journal());
        Ok(())
    }

    /// The world's entities by their types, if nothing is left out.
    fn survey(&self, world: &World<B>) -> Result<Vec<Group>, Omission> {
        let journal = world.tally.journal();
        self.transients.check_resources(world, |id| self.lists_resource(id))?;
        self.transients.check_systems(journal, |id| self.lists_system(id))?;
        let listed =
            |stored: &_| self.transients.component::<B::__Store>(*stored, |id| self.lists_component(id));
        let mut groups = Vec::new();
        for mut layout in world::layouts(&world.store, journal) {
            let listed = layout
                .types
                .iter()
                .filter_map(|stored| listed(stored).transpose())
                .collect::<Result<_, _>>()?;
            let mut types = std::mem::take(&mut layout.types);
            types.sort_unstable();
            groups.push(Group { types, listed, layout });
        }
        Ok(groups)
    }

    fn lists_component(&self, id: TypeId) -> bool {
        self.components.iter().any(|(listed, _)| *listed == id)
    }

    fn lists_resource(&self, id: TypeId) -> bool {
        self.resources.iter().any(|(listed, _)| *listed == id)
    }

    fn lists_system(&self, id: TypeId) -> bool {
        self.systems.iter().any(|listed| listed.system.id.ty == id)
    }
}

impl<B: Backend> Default for Rollback<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Backend> fmt::Debug for Rollback<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rollback").field("backend", &B::NAME).finish_non_exhaustive()
    }
}
