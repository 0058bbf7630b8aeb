//! A reference design: hecs's archetypes, in which each component is behind a `Box`, as an object is
//! in a language with reference types.

mod view;

use std::{any::TypeId, ptr::NonNull};

use hecs::{Archetype, EntityBuilder};

use crate::{
    Entity,
    backend::{Epoch, Layout, Library, Stores},
    backends::{NativeBundle, NativeComponent},
    bundle::ValueVisitor,
    known_types::TypeTable,
    query::Columns,
};

/// A reference design to measure against: archetypes whose components are each in a `Box`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boxed;

pub mod bounds {
    pub use crate::backends::bounds::{Anything as Bundle, Anything as Component, Anything as Resource};
}

/// For the macros' output.
pub mod generated {}

#[derive(Clone, Copy)]
struct Kind {
    boxed: TypeId,
    /// Where an archetype's boxes of this type start.
    column: fn(&Archetype) -> Option<NonNull<NonNull<u8>>>,
}

static KINDS: TypeTable<Kind> = TypeTable::new();

fn meet<T: Send + Sync + 'static>() {
    // The boxes are only read, as pointers, also to write what they point to.
    let column = |archetype: &Archetype| Some(NonNull::from(&*archetype.get::<&Box<T>>()?).cast());
    KINDS.insert::<T>(Kind { boxed: TypeId::of::<Box<T>>(), column });
}

impl<T: Send + Sync + 'static> Stores<T> for Boxed {
    fn register_native(_: &mut BoxedWorld) {
        meet::<T>();
    }
}

#[derive(Default)]
pub struct BoxedWorld {
    archetypes: hecs::World,
    /// Kept for its memory.
    builder: EntityBuilder,
}

impl ValueVisitor for EntityBuilder {
    #[inline]
    fn visit<T: NativeComponent>(&mut self, value: T) {
        self.add(Box::new(value));
    }
}

#[inline(always)]
fn to_native(entity: Entity) -> Option<hecs::Entity> {
    hecs::Entity::from_bits(entity.0.get())
}

/// # Safety
///
/// The id must be of a live entity.
#[inline(always)]
unsafe fn handle(world: &hecs::World, id: u32) -> Entity {
    // SAFETY: as the caller promises.
    Entity(unsafe { world.find_entity_from_id(id) }.to_bits())
}

impl Library for Boxed {
    type NativeWorld = BoxedWorld;
    type Cell<'w> = &'w hecs::World;
    type Identity = Epoch;
    /// Adds its next value to the builder.
    type Column = Box<dyn FnMut(&mut EntityBuilder)>;
    type View<C: Columns> = view::BoxedView;

    fn new_world() -> BoxedWorld {
        BoxedWorld::default()
    }

    #[inline]
    fn identity(_: &BoxedWorld, epoch: Epoch) -> Epoch {
        epoch
    }

    #[inline]
    fn shared(world: &BoxedWorld) -> &hecs::World {
        &world.archetypes
    }

    fn meet<T: NativeComponent>() {
        meet::<T>();
    }

    #[inline]
    fn spawn<N: NativeBundle>(world: &mut BoxedWorld, bundle: N) -> Entity {
        bundle.for_each_value(&mut world.builder);
        Entity(world.archetypes.spawn(world.builder.build()).to_bits())
    }

    fn spawn_batch<N: NativeBundle>(world: &mut BoxedWorld, bundles: impl Iterator<Item = N>) -> Vec<Entity> {
        bundles.map(|bundle| Self::spawn(world, bundle)).collect()
    }

    #[inline]
    fn reserve(world: &hecs::World) -> Entity {
        Entity(world.reserve_entity().to_bits())
    }

    #[inline]
    fn spawn_reserved<N: NativeBundle>(world: &mut BoxedWorld, entity: Entity, bundle: N) {
        bundle.for_each_value(&mut world.builder);
        _ = world.archetypes.insert(to_native(entity).expect("from `reserve`"), world.builder.build());
    }

    fn column<T: NativeComponent>(values: Vec<T>) -> Self::Column {
        let mut values = values.into_iter();
        Box::new(move |builder| builder.visit(values.next().expect("a value per entity")))
    }

    fn spawn_columns(world: &mut BoxedWorld, entities: &[Entity], mut columns: Vec<Self::Column>) {
        for entity in entities {
            columns.iter_mut().for_each(|add_next| add_next(&mut world.builder));
            Self::spawn_reserved(world, *entity, ());
        }
    }

    fn layouts(BoxedWorld { archetypes: world, .. }: &BoxedWorld) -> Vec<Layout> {
        let kinds = KINDS.all();
        let unboxed = |boxed| kinds.iter().find(|(_, kind)| kind.boxed == boxed).map(|(id, _)| *id);
        let layouts = world.archetypes().map(|archetype| Layout {
            types: archetype.component_types().map(unboxed).collect(),
            // SAFETY: an archetype's ids are those of live entities.
            entities: archetype.ids().iter().map(|id| unsafe { handle(world, *id) }).collect(),
        });
        layouts.collect()
    }

    #[inline]
    fn despawn(world: &mut BoxedWorld, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| world.archetypes.despawn(entity).is_ok())
    }

    #[inline]
    fn insert<T: NativeComponent>(world: &mut BoxedWorld, entity: Entity, component: T) -> bool {
        match Self::get_mut(world, entity) {
            Some(old) => {
                *old = component;
                true
            }
            None => to_native(entity)
                .is_some_and(|entity| world.archetypes.insert_one(entity, Box::new(component)).is_ok()),
        }
    }

    #[inline]
    fn remove<T: NativeComponent>(world: &mut BoxedWorld, entity: Entity) -> bool {
        let removal = to_native(entity).map(|entity| world.archetypes.remove_one::<Box<T>>(entity));
        !matches!(removal, None | Some(Err(hecs::ComponentError::NoSuchEntity)))
    }

    #[inline]
    fn get<T: NativeComponent>(world: &BoxedWorld, entity: Entity) -> Option<&T> {
        // SAFETY: nothing writes through a shared borrow of this world.
        Some(unsafe { world.archetypes.get_unchecked::<&Box<T>>(to_native(entity)?) }.ok()?)
    }

    #[inline]
    fn get_mut<T: NativeComponent>(world: &mut BoxedWorld, entity: Entity) -> Option<&mut T> {
        Some(world.archetypes.query_one_mut::<&mut Box<T>>(to_native(entity)?).ok()?)
    }

    fn contains(world: &BoxedWorld, entity: Entity) -> bool {
        to_native(entity).is_some_and(|entity| world.archetypes.contains(entity))
    }

    fn len(world: &BoxedWorld) -> usize {
        world.archetypes.len() as usize
    }
}
