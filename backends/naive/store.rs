use std::{
    any::{Any, TypeId},
    cell::{Cell, UnsafeCell},
    num::NonZeroU64,
    ptr::NonNull,
};

use rustc_hash::FxHashMap;

use crate::types::Entity;

/// A component type's place in the masks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bit(usize);

impl Bit {
    /// That of a type which no entity has had.
    pub(super) const NONE: Self = Self(usize::MAX);

    pub(super) fn word(self) -> usize {
        self.0 / 64
    }

    pub(super) fn mask(self) -> u64 {
        1 << (self.0 % 64)
    }
}

pub struct Record {
    /// In the list of entities and in the masks.
    pub(super) row: usize,
    components: Vec<(Bit, Box<UnsafeCell<dyn Any + Send>>)>,
}

impl Record {
    #[inline]
    pub(super) fn value(&self, wanted: Bit) -> Option<NonNull<u8>> {
        NonNull::new(self.components.iter().find(|(bit, _)| *bit == wanted)?.1.get().cast())
    }
}

#[derive(Default)]
pub struct Records {
    records: FxHashMap<Entity, Record>,
    entities: Vec<Entity>,
    /// For each 64 component types, a word per entity. So there is no limit on the number of types.
    masks: Vec<Vec<u64>>,
    bits: FxHashMap<TypeId, Bit>,
    /// Ids are never used again.
    last_id: Cell<u64>,
    /// The state from which visit orders are drawn, if they are.
    pub(super) shuffle: Cell<Option<u64>>,
}

impl Records {
    pub(super) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    pub(super) fn masks(&self, word: usize) -> &[u64] {
        &self.masks[word]
    }

    pub(super) fn types(&self) -> impl Iterator<Item = (TypeId, Bit)> {
        self.bits.iter().map(|(id, bit)| (*id, *bit))
    }

    pub(super) fn bit(&self, id: TypeId) -> Option<Bit> {
        self.bits.get(&id).copied()
    }

    #[inline]
    pub(super) fn record(&self, entity: Entity) -> Option<&Record> {
        self.records.get(&entity)
    }

    pub(super) fn find<T: 'static>(&self, entity: Entity) -> Option<NonNull<T>> {
        Some(self.record(entity)?.value(self.bit(TypeId::of::<T>())?)?.cast())
    }

    pub(super) fn new_id(&self) -> Entity {
        self.last_id.update(|id| id + 1);
        Entity(NonZeroU64::new(self.last_id.get()).expect("counted from 1"))
    }

    pub(super) fn add(&mut self, entity: Entity) {
        self.records.insert(entity, Record { row: self.entities.len(), components: Vec::new() });
        self.entities.push(entity);
        self.masks.iter_mut().for_each(|words| words.push(0));
    }

    pub(super) fn remove_entity(&mut self, entity: Entity) -> bool {
        let Some(Record { row, .. }) = self.records.remove(&entity) else { return false };
        self.entities.swap_remove(row);
        self.masks.iter_mut().for_each(|words| _ = words.swap_remove(row));
        if let Some(moved) = self.entities.get(row).and_then(|moved| self.records.get_mut(moved)) {
            moved.row = row;
        }
        true
    }

    pub(super) fn insert<T: Any + Send>(&mut self, entity: Entity, value: T) -> bool {
        let Some(record) = self.records.get_mut(&entity) else { return false };
        let next = Bit(self.bits.len());
        let bit = *self.bits.entry(TypeId::of::<T>()).or_insert(next);
        if bit.word() == self.masks.len() {
            self.masks.push(vec![0; self.entities.len()]);
        }
        self.masks[bit.word()][record.row] |= bit.mask();
        match record.components.iter_mut().find(|(known, _)| *known == bit) {
            Some((_, old)) => *old.get_mut().downcast_mut().expect("a bit stands for one type") = value,
            None => record.components.push((bit, Box::new(UnsafeCell::new(value)))),
        }
        true
    }

    pub(super) fn take<T: 'static>(&mut self, entity: Entity) -> Option<T> {
        let (bit, record) = (self.bit(TypeId::of::<T>())?, self.records.get_mut(&entity)?);
        let (_, cell) =
            record.components.remove(record.components.iter().position(|(known, _)| *known == bit)?);
        self.masks[bit.word()][record.row] &= !bit.mask();
        // SAFETY: a bit stands for one type, which `insert` boxed in this way.
        Some(unsafe { Box::from_raw(Box::into_raw(cell).cast::<UnsafeCell<T>>()) }.into_inner())
    }

    pub(super) fn remove<T: 'static>(&mut self, entity: Entity) -> bool {
        let bit = self.bit(TypeId::of::<T>());
        let Some(record) = self.records.get_mut(&entity) else { return false };
        if let Some(bit) = bit {
            self.masks[bit.word()][record.row] &= !bit.mask();
            record.components.retain(|(known, _)| *known != bit);
        }
        true
    }
}
