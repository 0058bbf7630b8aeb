//! A world's resources. The backend has their values, and the records have their ticks.

use std::{
    any::{TypeId, type_name},
    panic::{self, AssertUnwindSafe},
};

use polyecs::Foreign;

use super::{FromWorld, History, Mut, Records, Ref, World};
use crate::ecs::{
    change_detection::{DetectChanges, Tick},
    component::Mutable,
    resource::Resource,
};

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct ResourceId(pub(crate) usize);

impl Records {
    pub(crate) fn register_resource(&mut self, ty: TypeId) -> ResourceId {
        let next = self.resource_ids.len();
        ResourceId(*self.resource_ids.entry(ty).or_insert(next))
    }

    /// `None` if the world has none of this type.
    pub(crate) fn resource_slot(&self, ty: TypeId) -> Option<usize> {
        self.resource_ids.get(&ty).copied().filter(|slot| self.resources.has(*slot))
    }

    fn note_resource(&mut self, ty: TypeId) {
        let (ResourceId(slot), now) = (self.register_resource(ty), self.tick());
        if self.resources.has(slot) {
            self.resources.changed.set(slot, now)
        } else {
            self.resources.add(slot, now)
        }
    }

    /// Moves a resource's ticks to the first slot of a history of their own.
    fn take_resource(&mut self, ty: TypeId) -> History {
        let (ResourceId(slot), mut history) = (self.register_resource(ty), History::default());
        history.add(0, self.resources.added.get(slot));
        history.changed.set(0, self.resources.changed.get(slot));
        self.resources.remove(slot);
        history
    }
}

#[cold]
#[track_caller]
fn missing(name: &str) -> ! {
    panic!("the world has no resource `{name}`; insert it first, with `insert_resource` or `init_resource`")
}

impl World {
    pub fn insert_resource<R: Resource>(&mut self, resource: R) {
        self.store.insert_resource(Foreign(resource));
        self.records.note_resource(TypeId::of::<R>());
        self.flush();
    }

    pub fn init_resource<R: Resource + FromWorld>(&mut self) {
        if !self.contains_resource::<R>() {
            let resource = R::from_world(self);
            self.insert_resource(resource);
        }
    }

    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        let resource = self.store.remove_resource::<Foreign<R>>()?.0;
        let ResourceId(slot) = self.records.register_resource(TypeId::of::<R>());
        self.records.resources.remove(slot);
        self.flush();
        Some(resource)
    }

    fn resource_ticks(&self, ty: TypeId) -> Option<Ref<'static, ()>> {
        Some(Ref::new(&(), &self.records.resources, self.records.resource_slot(ty)?, self.window()))
    }

    pub fn contains_resource<R: Resource>(&self) -> bool {
        self.records.resource_slot(TypeId::of::<R>()).is_some()
    }

    pub fn is_resource_added<R: Resource>(&self) -> bool {
        self.resource_ticks(TypeId::of::<R>()).is_some_and(|ticks| ticks.is_added())
    }

    pub fn is_resource_changed<R: Resource>(&self) -> bool {
        self.resource_changed_after::<R>(self.last_change_tick())
    }

    pub(crate) fn resource_changed_after<R: Resource>(&self, tick: Tick) -> bool {
        self.resource_ticks(TypeId::of::<R>()).is_some_and(|ticks| ticks.is_changed_after(tick))
    }

    #[track_caller]
    pub fn resource<R: Resource>(&self) -> &R {
        let Some(resource) = self.get_resource() else { missing(type_name::<R>()) };
        resource
    }

    #[track_caller]
    pub fn resource_ref<R: Resource>(&self) -> Ref<'_, R> {
        let Some(resource) = self.get_resource_ref() else { missing(type_name::<R>()) };
        resource
    }

    #[track_caller]
    pub fn resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> Mut<'_, R> {
        let Some(resource) = self.get_resource_mut() else { missing(type_name::<R>()) };
        resource
    }

    pub fn get_resource<R: Resource>(&self) -> Option<&R> {
        Some(&self.store.resource::<Foreign<R>>().ok()?.0)
    }

    pub fn get_resource_ref<R: Resource>(&self) -> Option<Ref<'_, R>> {
        let slot = self.records.resource_slot(TypeId::of::<R>())?;
        Some(Ref::new(self.get_resource()?, &self.records.resources, slot, self.window()))
    }

    pub fn get_resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> Option<Mut<'_, R>> {
        let slot = self.records.resource_slot(TypeId::of::<R>())?;
        let stamp = self.records.resources.stamps(self.window()).of(slot);
        Some(Mut::new(&mut self.store.resource_mut::<Foreign<R>>().ok()?.0, stamp))
    }

    pub fn get_resource_or_insert_with<R: Resource<Mutability = Mutable>>(
        &mut self,
        make: impl FnOnce() -> R,
    ) -> Mut<'_, R> {
        if !self.contains_resource::<R>() {
            self.insert_resource(make());
        }
        self.resource_mut()
    }

    pub fn get_resource_or_init<R: Resource<Mutability = Mutable> + FromWorld>(&mut self) -> Mut<'_, R> {
        self.init_resource::<R>();
        self.resource_mut()
    }

    #[track_caller]
    pub fn resource_scope<R: Resource, T>(&mut self, scope: impl FnOnce(&mut Self, Mut<'_, R>) -> T) -> T {
        let Some(result) = self.try_resource_scope(scope) else { missing(type_name::<R>()) };
        result
    }

    /// As in bevy, the resource is inserted anew afterwards, and so counts as added.
    pub fn try_resource_scope<R: Resource, T>(
        &mut self,
        scope: impl FnOnce(&mut Self, Mut<'_, R>) -> T,
    ) -> Option<T> {
        let mut resource = self.store.remove_resource::<Foreign<R>>()?.0;
        let history = self.records.take_resource(TypeId::of::<R>());
        let stamp = history.stamps(self.window()).of(0);
        self.flush();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| scope(self, Mut::new(&mut resource, stamp))));
        let was_inserted = self.contains_resource::<R>();
        self.insert_resource(resource);
        let result = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        debug_assert!(!was_inserted, "`{}` was inserted during its own `resource_scope`", type_name::<R>());
        Some(result)
    }
}
