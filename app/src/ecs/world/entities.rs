//! Borrows of one entity that cannot change which components it has.

use super::{Mut, Ref, World};
use crate::ecs::{
    component::{Component, ComponentId, Mutable},
    entity::{ContainsEntity, Entity},
};

#[derive(Clone, Copy)]
pub struct EntityRef<'w> {
    pub(super) world: &'w World,
    pub(super) entity: Entity,
    pub(super) slot: usize,
}

impl<'w> EntityRef<'w> {
    pub fn id(&self) -> Entity {
        self.entity
    }

    pub fn contains<T: Component>(&self) -> bool {
        self.world.component_id::<T>().is_some_and(|id| self.contains_id(id))
    }

    pub fn contains_id(&self, id: ComponentId) -> bool {
        self.world.records.history(id).has(self.slot)
    }

    pub fn get<T: Component>(&self) -> Option<&'w T> {
        self.world.get(self.entity)
    }

    pub fn get_ref<T: Component>(&self) -> Option<Ref<'w, T>> {
        let (value, id) = (self.get()?, self.world.component_id::<T>()?);
        Some(Ref::new(value, self.world.records.history(id), self.slot, self.world.window()))
    }
}

pub struct EntityMut<'w> {
    pub(super) world: &'w mut World,
    pub(super) entity: Entity,
    pub(super) slot: usize,
}

/// For a type with the fields of an `EntityMut`, and an `as_readonly`.
macro_rules! impl_access {
    ($name:ident) => {
        impl<'w> $name<'w> {
            pub fn id(&self) -> Entity {
                self.entity
            }

            #[track_caller]
            pub fn contains<T: Component>(&self) -> bool {
                self.as_readonly().contains::<T>()
            }

            #[track_caller]
            pub fn contains_id(&self, id: ComponentId) -> bool {
                self.as_readonly().contains_id(id)
            }

            #[track_caller]
            pub fn get<T: Component>(&self) -> Option<&T> {
                self.as_readonly().get()
            }

            #[track_caller]
            pub fn get_ref<T: Component>(&self) -> Option<Ref<'_, T>> {
                self.as_readonly().get_ref()
            }

            #[track_caller]
            pub fn get_mut<T: Component<Mutability = Mutable>>(&mut self) -> Option<Mut<'_, T>> {
                let slot = self.as_readonly().slot;
                self.world.borrow_mut(self.entity, slot)
            }

            #[track_caller]
            pub fn into_mut<T: Component<Mutability = Mutable>>(self) -> Option<Mut<'w, T>> {
                let slot = self.as_readonly().slot;
                self.world.borrow_mut(self.entity, slot)
            }

            #[track_caller]
            pub fn into_borrow<T: Component>(self) -> Option<&'w T> {
                self.into_readonly().get()
            }

            #[track_caller]
            pub fn into_readonly(self) -> EntityRef<'w> {
                EntityRef { slot: self.as_readonly().slot, world: self.world, entity: self.entity }
            }
        }

        impl ContainsEntity for $name<'_> {
            fn entity(&self) -> Entity {
                self.entity
            }
        }
    };
}
pub(super) use impl_access;

impl_access!(EntityMut);

impl EntityMut<'_> {
    pub fn as_readonly(&self) -> EntityRef<'_> {
        EntityRef { world: self.world, entity: self.entity, slot: self.slot }
    }

    pub fn reborrow(&mut self) -> EntityMut<'_> {
        EntityMut { world: self.world, ..*self }
    }
}

impl ContainsEntity for EntityRef<'_> {
    fn entity(&self) -> Entity {
        self.entity
    }
}
