//! shipyard's own bulk spawn. It takes tuples of up to ten, never uses an id again, and tells no host of an insertion.

use shipyard::World;

use super::bounds::Component;
use crate::types::Entity;

pub trait Bundle: Sized {
    /// Spawns them all with new ids, or else none.
    fn spawn_in_bulk(_: &mut World, _bundles: impl Iterator<Item = Self>, _spawned: &mut Vec<Entity>) {}
}

macro_rules! impl_bundle {
    () => {
        impl Bundle for () {}
    };
    (@ $($type:ident)*) => {
        impl<$($type: Component),*> Bundle for ($($type,)*) {
            fn spawn_in_bulk(world: &mut World, bundles: impl Iterator<Item = Self>, spawned: &mut Vec<Entity>) {
                let mut bundles = bundles.peekable();
                // shipyard panics without any.
                if bundles.peek().is_some() {
                    spawned.extend(world.bulk_add_entity(bundles).as_slice().iter().copied().map(Entity::from));
                }
            }
        }
    };
    ($($type:ident $value:ident,)*) => {
        impl_bundle!(? [$($type)*] $($type)*);
    };
    (? [$($type:ident)*] $a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt $h:tt $i:tt $j:tt $($more:tt)+) => {
        impl<$($type),*> Bundle for ($($type,)*) {}
    };
    (? [$($type:ident)*] $($few:tt)*) => {
        impl_bundle!(@ $($type)*);
    };
}

for_tuples_to_15!(impl_bundle);
