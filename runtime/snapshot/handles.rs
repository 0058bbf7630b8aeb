//! The handles that a snapshot's numbers become in the world that it is loaded into.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    mem,
};

use rustc_hash::FxHashSet;

use super::{SnapshotError, document::Document, form::FIRST_WITH_SYSTEMS, links::Handles};
use crate::{
    backend::{Batch, Store},
    messages::Post,
    types::{Entity, Error},
    world::{Backend, World},
};

/// A handle for each of a snapshot's entities. Unless they are kept, the world gets them back.
pub(super) struct Reserved<'w, B: Backend> {
    world: RefCell<&'w mut World<B>>,
    format: u32,
    /// Group after group.
    pub(super) live: Vec<Entity>,
    /// In the text form, the place there of each number. The numbers are the file's, so this has std's hasher.
    places: Option<HashMap<u64, usize>>,
    dead: RefCell<BTreeMap<i128, Entity>>,
}

impl<'w, B: Backend> Reserved<'w, B> {
    pub(super) fn new(world: &'w mut World<B>, document: &Document<'_>) -> Result<Self, SnapshotError> {
        let mut places = document.lines.as_ref().map(|_| HashMap::with_capacity(document.len()));
        for (place, (number, _)) in document.lines.iter().flat_map(|lines| &lines.entities).enumerate() {
            if places.as_mut().and_then(|places| places.insert(*number, place)).is_some() {
                return Err(document.damaged_entity(place, |number| format!("it has entity {number} twice")));
            }
        }
        let live = world.store.reserve_many(document.len());
        Ok(Self {
            world: RefCell::new(world),
            format: document.format,
            live,
            places,
            dead: RefCell::default(),
        })
    }

    pub(super) fn locate(&self, batch: &mut Batch<B::__Store>) -> Result<(), Error> {
        batch.locate(&self.world.borrow().store)
    }

    /// The dead handles that stand for lines which someone has deleted, and not for entities that had died in the game.
    ///
    /// Before format 3, those had the numbers after the last line.
    pub(super) fn deleted(&self) -> FxHashSet<Entity> {
        let end = match &self.places {
            None => 0,
            Some(_) if self.format >= FIRST_WITH_SYSTEMS => i128::MAX,
            Some(places) => places.keys().max().copied().unwrap_or(0).into(),
        };
        self.dead.borrow().range(0..end).map(|(_, entity)| *entity).collect()
    }

    /// The caller has to spawn them.
    pub(super) fn keep(mut self) -> Vec<Entity> {
        mem::take(&mut self.live)
    }
}

impl<B: Backend> Handles for Reserved<'_, B> {
    fn format(&self) -> u32 {
        self.format
    }

    fn entity(&self, number: i128) -> Entity {
        let place = match &self.places {
            Some(places) => u64::try_from(number).ok().and_then(|number| places.get(&number).copied()),
            None => usize::try_from(number).ok(),
        };
        let new_dead = || {
            let mut world = self.world.borrow_mut();
            let entity = world.store.reserve_many(1)[0];
            // SAFETY: it has just been reserved.
            unsafe { world.editor().release(entity) };
            entity
        };
        let live = place.and_then(|place| self.live.get(place).copied());
        live.unwrap_or_else(|| *self.dead.borrow_mut().entry(number).or_insert_with(new_dead))
    }

    fn post(&self) -> Post {
        self.world.borrow_mut().post().clone()
    }
}

impl<B: Backend> Drop for Reserved<'_, B> {
    fn drop(&mut self) {
        for entity in self.live.drain(..).rev() {
            // SAFETY: it is reserved, and has not been spawned.
            unsafe { self.world.get_mut().editor().release(entity) };
        }
    }
}
