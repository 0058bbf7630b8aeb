//! Entities whose component types are known only at run time.

use legion::{
    EntityStore, World,
    query::{FilterResult, LayoutFilter},
    storage::{
        ArchetypeSource, ArchetypeWriter, ComponentSource, ComponentTypeId, EntityLayout, IntoComponentSource,
    },
};

use super::native::to_native;
use crate::{Entity, backend::Layout, backends::NativeComponent, bundle::ColumnVisitor};

pub trait Column {
    fn declare(&self, layout: &mut EntityLayout);
    fn pour(&mut self, writer: &mut ArchetypeWriter<'_>);
}

impl<T: NativeComponent> Column for Vec<T> {
    fn declare(&self, layout: &mut EntityLayout) {
        layout.register_component::<T>();
    }

    fn pour(&mut self, writer: &mut ArchetypeWriter<'_>) {
        ColumnVisitor::visit(writer, self);
    }
}

pub(super) struct Source<'a>(pub(super) &'a [Entity], pub(super) Vec<Box<dyn Column>>);

impl Source<'_> {
    fn declared(&self) -> EntityLayout {
        let mut layout = EntityLayout::new();
        self.1.iter().for_each(|column| column.declare(&mut layout));
        layout
    }
}

impl IntoComponentSource for Source<'_> {
    type Source = Self;

    fn into(self) -> Self {
        self
    }
}

impl ArchetypeSource for Source<'_> {
    type Filter = Exactly;

    fn filter(&self) -> Exactly {
        Exactly(self.declared())
    }

    fn layout(&mut self) -> EntityLayout {
        self.declared()
    }
}

impl ComponentSource for Source<'_> {
    fn push_components(&mut self, writer: &mut ArchetypeWriter<'_>, _: impl Iterator<Item = legion::Entity>) {
        writer.reserve(self.0.len());
        self.0.iter().for_each(|entity| writer.push(to_native(*entity)));
        self.1.iter_mut().for_each(|column| column.pour(writer));
    }
}

pub(super) struct Exactly(EntityLayout);

impl LayoutFilter for Exactly {
    fn matches_layout(&self, components: &[ComponentTypeId]) -> FilterResult {
        let has_all = components.iter().all(|id| self.0.has_component_by_id(*id));
        FilterResult::Match(has_all && components.len() == self.0.component_types().len())
    }
}

pub(super) fn layouts(world: &World) -> Vec<Layout> {
    let storage = world.get_component_storage::<legion::Entity>().expect("a whole world denies nothing");
    let layouts = storage.archetypes().iter().map(|archetype| Layout {
        types: archetype
            .layout()
            .component_types()
            .iter()
            .map(|id| Some(ComponentTypeId::type_id(id)))
            .collect(),
        entities: archetype.entities().iter().map(|entity| Entity::from(*entity)).collect(),
    });
    layouts.collect()
}
