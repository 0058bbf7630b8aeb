//! What is known of each entity beside its values: which components it has, and when each was added and written.
//!
//! The ticks lie here and not in the backend, so that the backend has the game's own components and one more, the
//! [`Record`]. It then moves and joins what the game would have it move and join.

use std::{any::TypeId, cell::Cell};

use rustc_hash::FxHashMap;

use super::{history::History, shapes::ShapeId};
use crate::ecs::{
    change_detection::Tick,
    component::{ComponentId, Components},
    entity::Entity,
    lifecycle::RemovedComponentEntity,
    message::Messages,
};

/// Every entity has one. It has the handle too, which a loop would otherwise have to fetch from afar.
#[doc(hidden)]
#[derive(polyecs::Component, Clone, Copy)]
#[repr(C, packed(4))]
pub struct Record {
    entity: Entity,
    /// The entity's place in the records.
    slot: u32,
}

impl Record {
    #[inline(always)]
    pub(crate) fn entity(self) -> Entity {
        self.entity
    }

    #[inline(always)]
    pub(crate) fn slot(self) -> usize {
        self.slot as usize
    }
}

#[doc(hidden)]
pub struct Records {
    pub(crate) components: Components,
    /// By component.
    columns: Vec<Column>,
    /// By slot. A free one has the placeholder.
    entities: Vec<Entity>,
    pub(super) shapes: Vec<ShapeId>,
    free: Vec<u32>,
    /// A resource's id is its slot.
    pub(crate) resources: History,
    pub(super) resource_ids: FxHashMap<TypeId, usize>,
    tick: Cell<Tick>,
    pub(crate) last_change_tick: Tick,
}

#[derive(Default)]
pub(crate) struct Column {
    pub(crate) history: History,
    pub(crate) removals: Messages<RemovedComponentEntity>,
}

impl Records {
    pub(super) fn new() -> Self {
        Self {
            components: Components::default(),
            columns: Vec::new(),
            entities: Vec::new(),
            shapes: Vec::new(),
            free: Vec::new(),
            resources: History::default(),
            resource_ids: FxHashMap::default(),
            tick: Cell::new(Tick(1)),
            last_change_tick: Tick(0),
        }
    }

    #[inline]
    pub(crate) fn tick(&self) -> Tick {
        self.tick.get()
    }

    /// Gives the tick that it ends.
    #[inline]
    pub(crate) fn next_tick(&self) -> Tick {
        self.tick.replace(Tick(self.tick().0 + 1))
    }

    pub(super) fn add_columns(&mut self) {
        self.columns.resize_with(self.components.known.len(), Column::default);
    }

    #[inline]
    pub(crate) fn column(&self, id: ComponentId) -> &Column {
        &self.columns[id.index()]
    }

    #[inline]
    pub(crate) fn history(&self, id: ComponentId) -> &History {
        &self.column(id).history
    }

    pub(super) fn len(&self) -> usize {
        self.entities.len() - self.free.len()
    }

    /// By slot.
    #[inline]
    pub(crate) fn handles(&self) -> &[Entity] {
        &self.entities
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = (usize, Entity)> {
        self.entities.iter().copied().enumerate().filter(|(_, entity)| *entity != Entity::PLACEHOLDER)
    }

    /// The record for the entity that is the next to be given to `open`.
    pub(super) fn next_record(&self, entity: Entity) -> Record {
        let new = || self.entities.len().try_into().expect("too many entities");
        Record { entity, slot: self.free.last().copied().unwrap_or_else(new) }
    }

    /// Gives a new entity its slot.
    pub(super) fn open(&mut self, entity: Entity, shape: ShapeId) -> usize {
        let Some(slot) = self.free.pop() else {
            self.entities.push(entity);
            self.shapes.push(shape);
            return self.entities.len() - 1;
        };
        (self.entities[slot as usize], self.shapes[slot as usize]) = (entity, shape);
        slot as usize
    }

    pub(super) fn close(&mut self, slot: usize) {
        self.entities[slot] = Entity::PLACEHOLDER;
        self.free.push(slot as u32);
    }

    #[inline]
    pub(super) fn note_added(&mut self, slot: usize, id: ComponentId) {
        self.columns[id.index()].history.add(slot, self.tick.get());
    }

    #[inline]
    pub(super) fn note_replaced(&mut self, slot: usize, id: ComponentId) {
        self.history(id).changed.set(slot, self.tick());
    }

    #[inline]
    pub(super) fn note_removed(&mut self, slot: usize, id: ComponentId) {
        let column = &mut self.columns[id.index()];
        column.history.remove(slot);
        column.removals.write(RemovedComponentEntity(self.entities[slot]));
    }

    pub(super) fn forget_old_removals(&mut self) {
        self.columns.iter_mut().filter(|it| !it.removals.is_empty()).for_each(|it| it.removals.update());
    }
}
