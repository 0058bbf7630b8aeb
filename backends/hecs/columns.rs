//! Entities whose component types are known only at run time.

use hecs::{ColumnBatchBuilder, ColumnBatchType, World};

use super::native::to_native;
use crate::{Entity, backend::Layout, backends::NativeComponent};

pub trait Column {
    fn declare(&self, types: &mut ColumnBatchType);
    fn pour(self: Box<Self>, batch: &ColumnBatchBuilder);
}

impl<T: NativeComponent> Column for Vec<T> {
    fn declare(&self, types: &mut ColumnBatchType) {
        types.add::<T>();
    }

    fn pour(self: Box<Self>, batch: &ColumnBatchBuilder) {
        let mut writer = batch.writer().expect("a declared type");
        self.into_iter().for_each(|value| _ = writer.push(value));
    }
}

pub(super) fn spawn(world: &mut World, entities: &[Entity], columns: Vec<Box<dyn Column>>) {
    let mut types = ColumnBatchType::new();
    columns.iter().for_each(|column| column.declare(&mut types));
    let batch = types.into_batch(entities.len().try_into().expect("hecs counts entities in a u32"));
    columns.into_iter().for_each(|column| column.pour(&batch));
    let handles: Vec<_> = entities.iter().filter_map(|entity| to_native(*entity)).collect();

    // hecs would search its free list for each handle, so that is put aside.
    world.flush();
    let free: Vec<_> = world.freelist().collect();
    world.set_freelist(&[]);
    world.spawn_column_batch_at(&handles, batch.build().expect("a value per entity in each column"));
    world.set_freelist(&free);
}

pub(super) fn layouts(world: &World) -> Vec<Layout> {
    // SAFETY: an archetype's ids are those of live entities.
    let handle = |id: &u32| unsafe { world.find_entity_from_id(*id) }.into();
    let layout = |archetype: &hecs::Archetype| Layout {
        types: archetype.component_types().map(Some).collect(),
        entities: archetype.ids().iter().map(handle).collect(),
    };
    world.archetypes().map(layout).collect()
}
