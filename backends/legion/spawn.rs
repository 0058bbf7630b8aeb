//! legion's tuples stop at eight and take no reserved id from `extend`, so bundles go in through
//! this component source.

use std::{cell::RefCell, marker::PhantomData, mem::ManuallyDrop};

use legion::{
    Entity, World,
    query::{FilterResult, LayoutFilter},
    storage::{
        ArchetypeSource, ArchetypeWriter, ComponentSource, ComponentTypeId, EntityLayout, IntoComponentSource,
    },
    world::Allocate,
};

use crate::{
    backends::NativeComponent,
    bundle::{ColumnVisitor, Parts, TypeVisitor, ValueVisitor},
};

/// legion hands out ids in blocks of 16, and a world keeps a page per block for good. Its `push`
/// takes a block for each entity; this uses each block up.
pub(super) fn next_id() -> Entity {
    thread_local! {
        static IDS: RefCell<Allocate> = RefCell::new(Allocate::new());
    }
    IDS.with_borrow_mut(Allocate::next).expect("ids never run out")
}

pub(super) fn one<N: Parts>(world: &mut World, entity: Entity, bundle: N) {
    world.extend(Source::One(entity, Some(bundle)));
}

pub(super) fn many<N: Parts>(world: &mut World, bundles: impl Iterator<Item = N>) -> &[Entity] {
    let (columns, len) = N::transpose(bundles);
    world.extend(Source::<N>::Many(columns, len))
}

enum Source<N: Parts> {
    One(Entity, Option<N>),
    Many(N::Columns, usize),
}

impl<N: Parts> IntoComponentSource for Source<N> {
    type Source = Self;

    fn into(self) -> Self {
        self
    }
}

impl<N: Parts> ArchetypeSource for Source<N> {
    type Filter = Exactly<N>;

    fn filter(&self) -> Exactly<N> {
        Exactly(PhantomData)
    }

    fn layout(&mut self) -> EntityLayout {
        let mut layout = EntityLayout::new();
        N::for_each_type(&mut layout);
        layout
    }
}

impl<N: Parts> ComponentSource for Source<N> {
    fn push_components(&mut self, writer: &mut ArchetypeWriter<'_>, fresh: impl Iterator<Item = Entity>) {
        match self {
            Self::One(entity, bundle) => {
                writer.push(*entity);
                bundle.take().expect("a source is written once").for_each_value(writer);
            }
            Self::Many(columns, len) => {
                writer.reserve(*len);
                fresh.take(*len).for_each(|entity| writer.push(entity));
                N::for_each_column(columns, writer);
            }
        }
    }
}

impl TypeVisitor for EntityLayout {
    fn visit<T: NativeComponent>(&mut self) {
        self.register_component::<T>();
    }
}

impl ValueVisitor for ArchetypeWriter<'_> {
    fn visit<T: NativeComponent>(&mut self, value: T) {
        let mut column = self.claim_components::<T>();
        // SAFETY: the value moves into the column, and is not dropped here.
        unsafe { column.extend_memcopy(&*ManuallyDrop::new(value), 1) };
    }
}

impl ColumnVisitor for ArchetypeWriter<'_> {
    fn visit<T: NativeComponent>(&mut self, values: &mut Vec<T>) {
        let mut column = self.claim_components::<T>();
        // SAFETY: the values move into the column, and the vector forgets them.
        unsafe {
            column.extend_memcopy(values.as_ptr(), values.len());
            values.set_len(0);
        }
    }
}

/// Matches the archetype that has the components of `N` and no others.
struct Exactly<N>(PhantomData<N>);

impl<N: Parts> LayoutFilter for Exactly<N> {
    fn matches_layout(&self, components: &[ComponentTypeId]) -> FilterResult {
        struct Compare<'a> {
            components: &'a [ComponentTypeId],
            count: usize,
            all_present: bool,
        }

        impl TypeVisitor for Compare<'_> {
            fn visit<T: NativeComponent>(&mut self) {
                self.count += 1;
                self.all_present = self.all_present && self.components.contains(&ComponentTypeId::of::<T>());
            }
        }

        let mut compare = Compare { components, count: 0, all_present: true };
        N::for_each_type(&mut compare);
        FilterResult::Match(compare.all_present && compare.count == components.len())
    }
}
