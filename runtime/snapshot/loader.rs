//! Builds the new world. If anything goes wrong it is dropped, so nobody sees half of one.

use std::{cell::RefCell, collections::HashMap, mem, rc::Rc};

use super::{
    SnapshotError,
    codec::Insert,
    links::{Handles, Links},
};
use crate::{Backend, Entity, Post, World};

pub(super) struct Loader<B: Backend> {
    world: RefCell<World<B>>,
    /// The handles of the entities with the first numbers, which need no map.
    leading: Vec<Entity>,
    /// Those of other numbers, and whether they have been spawned. The numbers are the file's, so
    /// this has std's hasher.
    others: RefCell<HashMap<u64, (Entity, bool)>>,
}

impl<B: Backend> Loader<B> {
    /// `fill` must spawn the entities with the numbers below `leading`.
    pub(super) fn run(
        leading: usize,
        fill: impl FnOnce(&Self) -> Result<(), SnapshotError>,
    ) -> Result<World<B>, SnapshotError> {
        let mut world = World::<B>::new();
        let leading = B::reserve_many(&mut world.native, leading);
        let loader = Rc::new(Self { world: RefCell::new(world), leading, others: RefCell::default() });
        Links::Loading(loader.clone()).during(|| fill(&loader))?;

        let Self { world, others, .. } = Rc::into_inner(loader).expect("the links are gone");
        let mut world = world.into_inner();
        let mut dead: Vec<_> = others.into_inner().into_iter().filter(|(_, (_, spawned))| !spawned).collect();
        dead.sort_unstable_by_key(|(number, _)| *number);
        for (_, (entity, _)) in dead {
            B::spawn_reserved(&mut world.native, entity, ());
            B::despawn(&mut world.native, entity);
        }
        Ok(world)
    }

    pub(super) fn leading(&self) -> &[Entity] {
        &self.leading
    }

    /// The handle for an entity that is not a leading one and will be spawned, unless it has been.
    pub(super) fn claim(&self, number: u64) -> Option<Entity> {
        self.with_other(number, |entity, spawned| (!mem::replace(spawned, true)).then_some(entity))
    }

    fn with_other<T>(&self, number: u64, visit: impl FnOnce(Entity, &mut bool) -> T) -> T {
        let reserve = || (B::reserve(B::exclusive(&mut self.world.borrow_mut().native)), false);
        let mut others = self.others.borrow_mut();
        let (entity, spawned) = others.entry(number).or_insert_with(reserve);
        visit(*entity, spawned)
    }

    pub(super) fn spawn(&self, entities: &[Entity], columns: Vec<B::Column>) {
        self.world.borrow_mut().spawn_columns(entities, columns);
    }

    pub(super) fn insert(&self, resource: Insert<B>) {
        resource(&mut self.world.borrow_mut());
    }
}

impl<B: Backend> Handles for Loader<B> {
    fn entity(&self, number: u64) -> Entity {
        let leading = usize::try_from(number).ok().and_then(|number| self.leading.get(number));
        leading.copied().unwrap_or_else(|| self.with_other(number, |entity, _| entity))
    }

    fn post(&self) -> Post {
        self.world.borrow_mut().post().clone()
    }
}
