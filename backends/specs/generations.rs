//! Each id's generation, where a loop can read it in line. specs's own list is behind a call.

use std::num::NonZeroU64;

use specs::{World, shred::MetaTable, storage::AnyStorage};

use crate::types::Entity;

/// By id, the generation that it has, or will have next. An id beyond the list has never been despawned.
///
/// specs tells it of each despawn, as it does every storage. So it holds whatever native code does.
#[derive(Default)]
pub(super) struct Generations(pub(super) Vec<u32>);

const FIRST: u32 = 1;

impl Generations {
    /// For a new world. As the first storage, it is told before any `Drop` can panic.
    pub(super) fn install(world: &mut World) {
        world.insert(Self::default());
        world.fetch_mut::<MetaTable<dyn AnyStorage>>().register::<Self>();
    }

    /// For an entity that has lost its components, which looked like a despawn.
    pub(super) fn keep(&mut self, entity: specs::Entity) {
        self.0[entity.id() as usize] = entity.r#gen().id().cast_unsigned();
    }
}

impl AnyStorage for Generations {
    fn drop(&mut self, entities: &[specs::Entity]) {
        for entity in entities {
            let id = entity.id() as usize;
            self.0.resize(self.0.len().max(id + 1), FIRST);
            self.0[id] = entity.r#gen().id().cast_unsigned() + 1;
        }
    }
}

#[inline(always)]
pub(super) fn handle(generations: &[u32], id: usize) -> Entity {
    let generation = generations.get(id).copied().unwrap_or(FIRST);
    Entity(NonZeroU64::new(u64::from(generation) << 32 | id as u64).unwrap_or(NonZeroU64::MAX))
}
