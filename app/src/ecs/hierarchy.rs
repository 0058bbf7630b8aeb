//! Parents and children, by bevy's rules. polyecs's own hierarchy is not used.

use std::{cmp::Ordering, ops::Deref, slice};

use super::{
    bundle::Bundle,
    component::Component,
    entity::Entity,
    relationship::{RelatedSpawner, RelatedSpawnerCommands},
    system::EntityCommands,
    world::EntityWorldMut,
};

#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Children)]
pub struct ChildOf(pub Entity);

impl ChildOf {
    #[inline]
    pub fn parent(&self) -> Entity {
        self.0
    }
}

#[derive(Component, Debug, Default, PartialEq, Eq)]
#[relationship_target(relationship = ChildOf, linked_spawn)]
pub struct Children(Vec<Entity>);

macro_rules! sorts {
    ($($by:ident)*; $($by_key:ident)*) => {
        $(pub fn $by(&mut self, compare: impl FnMut(&Entity, &Entity) -> Ordering) {
            self.0.$by(compare);
        })*
        $(pub fn $by_key<K: Ord>(&mut self, key: impl FnMut(&Entity) -> K) {
            self.0.$by_key(key);
        })*
    };
}

impl Children {
    pub fn swap(&mut self, first: usize, second: usize) {
        self.0.swap(first, second);
    }

    sorts!(sort_by sort_unstable_by; sort_by_key sort_by_cached_key sort_unstable_by_key);
}

impl Deref for Children {
    type Target = [Entity];

    #[inline]
    fn deref(&self) -> &[Entity] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Children {
    type Item = &'a Entity;
    type IntoIter = slice::Iter<'a, Entity>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

pub type ChildSpawner<'w> = RelatedSpawner<'w, ChildOf>;
pub type ChildSpawnerCommands<'w> = RelatedSpawnerCommands<'w, ChildOf>;

macro_rules! impl_family {
    ($($type:ident $spawner:ident)*) => {$(
        impl $type<'_> {
            pub fn with_children(&mut self, spawn: impl FnOnce(&mut $spawner<'_>)) -> &mut Self {
                self.with_related_entities(spawn)
            }

            pub fn with_child(&mut self, bundle: impl Bundle) -> &mut Self {
                self.with_related::<ChildOf>(bundle)
            }

            pub fn add_children(&mut self, children: &[Entity]) -> &mut Self {
                self.add_related::<ChildOf>(children)
            }

            pub fn add_child(&mut self, child: Entity) -> &mut Self {
                self.add_children(&[child])
            }

            pub fn insert_children(&mut self, index: usize, children: &[Entity]) -> &mut Self {
                self.insert_related::<ChildOf>(index, children)
            }

            pub fn insert_child(&mut self, index: usize, child: Entity) -> &mut Self {
                self.insert_children(index, &[child])
            }

            pub fn detach_children(&mut self, children: &[Entity]) -> &mut Self {
                self.remove_related::<ChildOf>(children)
            }

            pub fn detach_child(&mut self, child: Entity) -> &mut Self {
                self.detach_children(&[child])
            }

            pub fn detach_all_children(&mut self) -> &mut Self {
                self.detach_all_related::<ChildOf>()
            }

            pub fn replace_children(&mut self, children: &[Entity]) -> &mut Self {
                self.replace_related::<ChildOf>(children)
            }

            pub fn despawn_children(&mut self) -> &mut Self {
                self.despawn_related::<Children>()
            }
        }
    )*};
}

impl_family!(EntityWorldMut ChildSpawner EntityCommands ChildSpawnerCommands);

#[macro_export]
macro_rules! children {
    [$($child:expr),* $(,)?] => {
        $crate::related!($crate::ecs::hierarchy::Children [$($child),*])
    };
}
