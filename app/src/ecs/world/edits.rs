//! Spawns, insertions, removals and despawns. Each changes the backend and the records together, between the
//! announcements that bevy makes before and after.

use std::{any::TypeId, mem};

use super::{
    EntityWorldMut, World, or_panic,
    shapes::{BundleId, ShapeId},
};
use crate::ecs::{
    bundle::{Bundle, Effect, InsertMode},
    component::{ComponentId, Components},
    entity::Entity,
    lifecycle::Moment,
};

/// An entity whose bundle is in, and has effects that wait for a flush.
#[must_use]
pub(super) struct Unfinished {
    entity: Entity,
    slot: usize,
    effects: Vec<Effect>,
}

impl Unfinished {
    #[inline]
    pub(super) fn finish(self, world: &mut World) -> EntityWorldMut<'_> {
        world.flush();
        let mut entity = EntityWorldMut { world, entity: self.entity, slot: self.slot };
        for effect in self.effects {
            if entity.is_spawned() {
                effect(&mut entity);
            }
        }
        entity
    }
}

impl World {
    /// Puts the bundle in the world's parcel, for the next edit.
    #[inline]
    pub(crate) fn pack<B: Bundle>(&mut self, bundle: B) -> BundleId {
        let id = self.begin_parcel(TypeId::of::<B>(), B::register);
        bundle.pack(&mut self.parcel);
        id
    }

    fn begin_parcel(&mut self, ty: TypeId, register: Register) -> BundleId {
        // A panic may have left some.
        self.parcel.row.clear();
        self.parcel.effects.clear();
        self.bundle_of(ty, register)
    }

    #[inline]
    pub(super) fn bundle_id<B: Bundle>(&mut self) -> BundleId {
        self.bundle_of(TypeId::of::<B>(), B::register)
    }

    fn bundle_of(&mut self, ty: TypeId, register: Register) -> BundleId {
        self.shapes.bundle_id(ty).unwrap_or_else(|| {
            let mut ids = Vec::new();
            self.register(|components| register(components, &mut ids));
            self.shapes.add_bundle(ty, ids, &self.records.components)
        })
    }

    pub(crate) fn spawn_parcel(&mut self, reserved: Option<Entity>, bundle: BundleId) -> EntityWorldMut<'_> {
        self.spawn_unflushed(reserved, bundle).finish(self)
    }

    pub(super) fn spawn_unflushed(&mut self, reserved: Option<Entity>, bundle: BundleId) -> Unfinished {
        let place = self.shapes.insertion(ShapeId::EMPTY, bundle);
        let (insertion, row) = (&self.shapes.insertions[place], &mut self.parcel.row);
        insertion.required.iter().for_each(|required| (required.add)(row));
        let entity = reserved.unwrap_or_else(|| self.store.reserve());
        or_panic(self.store.spawn_reserved(entity, row.add(self.records.next_record(entity))));
        let slot = self.records.open(entity, insertion.shape);
        self.confirm_insertion(entity, slot, place, InsertMode::Keep)
    }

    pub(super) fn insert_parcel(&mut self, entity: Entity, slot: usize, bundle: BundleId, mode: InsertMode) {
        let place = self.shapes.insertion(self.records.shapes[slot], bundle);
        let (replaced, components) = (&self.shapes.insertions[place].replaced, &self.records.components);
        match mode {
            InsertMode::Replace => {
                self.announce(Moment::Discard, entity, &components.heard(Moment::Discard, replaced))
            }
            InsertMode::Keep => replaced.iter().for_each(|id| self.parcel.row.remove(components.stored(*id))),
        }
        let (insertion, row) = (&self.shapes.insertions[place], &mut self.parcel.row);
        insertion.required.iter().for_each(|required| (required.add)(row));
        or_panic(self.store.insert(entity, row));
        self.records.shapes[slot] = insertion.shape;
        self.confirm_insertion(entity, slot, place, mode).finish(self);
    }

    fn confirm_insertion(
        &mut self,
        entity: Entity,
        slot: usize,
        place: usize,
        mode: InsertMode,
    ) -> Unfinished {
        let insertion = &self.shapes.insertions[place];
        let replaced: &[_] = if mode == InsertMode::Replace { &insertion.replaced } else { &[] };
        insertion.added.iter().for_each(|id| self.records.note_added(slot, *id));
        replaced.iter().for_each(|id| self.records.note_replaced(slot, *id));

        let added = self.records.components.heard(Moment::Add, &insertion.added);
        let inserted = self.records.components.heard(Moment::Insert, insertion.added.iter().chain(replaced));
        self.announce(Moment::Add, entity, &added);
        self.announce(Moment::Insert, entity, &inserted);
        Unfinished { entity, slot, effects: mem::take(&mut self.parcel.effects) }
    }

    pub(super) fn remove_bundle(&mut self, entity: Entity, slot: usize, bundle: BundleId) {
        self.remove_with(entity, slot, bundle, &mut |world, place| {
            or_panic(world.store.remove(entity, &world.shapes.removals[place].stored));
        });
    }

    pub(super) fn remove_list(&mut self, entity: Entity, slot: usize, ids: Vec<ComponentId>) {
        let bundle = self.shapes.list_id(ids, &self.records.components);
        self.remove_bundle(entity, slot, bundle);
    }

    /// `take_out` gets the values out of the backend, given the place of the removal.
    pub(super) fn remove_with(
        &mut self,
        entity: Entity,
        slot: usize,
        bundle: BundleId,
        take_out: &mut dyn FnMut(&mut Self, usize),
    ) {
        let place = self.shapes.removal(self.records.shapes[slot], bundle, &self.records.components);
        if self.shapes.removals[place].removed.is_empty() {
            return;
        }
        for moment in [Moment::Discard, Moment::Remove] {
            self.announce(
                moment,
                entity,
                &self.records.components.heard(moment, &self.shapes.removals[place].removed),
            );
        }
        take_out(self, place);
        let removal = &self.shapes.removals[place];
        removal.removed.iter().for_each(|id| self.records.note_removed(slot, *id));
        self.records.shapes[slot] = removal.shape;
        self.flush();
    }

    pub(super) fn despawn_slot(&mut self, entity: Entity, slot: usize) {
        let shape = self.records.shapes[slot];
        for moment in [Moment::Despawn, Moment::Discard, Moment::Remove] {
            self.announce(
                moment,
                entity,
                &self.records.components.heard(moment, self.shapes.components(shape)),
            );
        }
        self.shapes.components(shape).iter().for_each(|id| self.records.note_removed(slot, *id));
        self.records.close(slot);
        or_panic(self.store.despawn(entity));
        self.flush();
    }
}

type Register = fn(&mut Components, &mut Vec<ComponentId>);
