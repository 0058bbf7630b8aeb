//! legion's tuples stop at eight and take no reserved id from `extend`, so new entities go in through
//! this component source.

use std::cell::RefCell;

use legion::{
    World,
    query::{FilterResult, LayoutFilter},
    storage::{
        ArchetypeSource, ArchetypeWriter, ComponentSource, ComponentTypeId, EntityLayout, IntoComponentSource,
    },
    world::Allocate,
};

use super::native::to_native;
use crate::{backend::Values, types::Entity};

/// legion hands out ids in blocks of 16, and a world keeps a page per block. Its `push` and `extend`
/// take a new block on each call; this uses each block up.
pub(super) fn next_id() -> Entity {
    thread_local! {
        static IDS: RefCell<Allocate> = RefCell::new(Allocate::new());
    }
    IDS.with_borrow_mut(Allocate::next).expect("ids never run out").into()
}

/// The arguments of `Store::fill`, which alone makes one.
#[derive(Clone, Copy)]
pub(super) struct NewRows<'a> {
    pub(super) entities: &'a [Entity],
    pub(super) columns: &'a [Values<World>],
}

impl IntoComponentSource for NewRows<'_> {
    type Source = Self;

    fn into(self) -> Self {
        self
    }
}

impl ArchetypeSource for NewRows<'_> {
    type Filter = Self;

    fn filter(&self) -> Self {
        *self
    }

    fn layout(&mut self) -> EntityLayout {
        let mut layout = EntityLayout::new();
        self.columns.iter().for_each(|column| column.filler()(&mut layout));
        layout
    }
}

/// Matches the archetype that has these components and no others.
impl LayoutFilter for NewRows<'_> {
    fn matches_layout(&self, components: &[ComponentTypeId]) -> FilterResult {
        let has =
            |column: &Values<World>| components.iter().any(|id| id.type_id() == column.description.ty.id);
        FilterResult::Match(components.len() == self.columns.len() && self.columns.iter().all(has))
    }
}

impl ComponentSource for NewRows<'_> {
    fn push_components(&mut self, writer: &mut ArchetypeWriter<'_>, _: impl Iterator<Item = legion::Entity>) {
        writer.reserve(self.entities.len());
        self.entities.iter().for_each(|entity| writer.push(to_native(*entity)));
        for column in self.columns {
            let mut storage = writer.claim_components_unknown(column.key()());
            // SAFETY: the column has a value of this type per entity, which `fill` was given to move.
            unsafe { storage.extend_memcopy_raw(column.first.as_ptr(), self.entities.len()) };
        }
    }
}
