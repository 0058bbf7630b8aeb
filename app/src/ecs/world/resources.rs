//! A world's resources. The backend has their values, and the records have their ticks.

use std::{
    any::{TypeId, type_name},
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};

use polyecs::Foreign;

use super::{FromWorld, Mut, Records, Ref, World};
use crate::ecs::{
    change_detection::{DetectChanges, Stamp, Tick, Window},
    component::Mutable,
    resource::Resource,
};

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct ResourceId(usize);

impl Records {
    pub(crate) fn register_resource(&mut self, ty: TypeId) -> ResourceId {
        ResourceId(*self.resource_ids.entry(ty).or_insert_with(|| {
            self.resources.push(Default::default());
            self.resources.len() - 1
        }))
    }

    #[inline]
    pub(crate) fn resource_stamp(&self, id: ResourceId, window: Window) -> Stamp<'_> {
        let [added, changed] = &self.resources[id.0];
        Stamp { added, changed, window }
    }

    /// `None` if the world has none of this type.
    pub(crate) fn stamp_of(&self, ty: TypeId, window: Window) -> Option<Stamp<'_>> {
        let stamp = self.resource_stamp(ResourceId(*self.resource_ids.get(&ty)?), window);
        (stamp.added.get() != Tick(0)).then_some(stamp)
    }

    fn note_resource(&mut self, ty: TypeId) {
        let id = self.register_resource(ty);
        let [added, changed] = &self.resources[id.0];
        if added.get() == Tick(0) {
            added.set(self.tick());
        }
        changed.set(self.tick());
    }

    fn swap_resource_ticks(&mut self, ty: TypeId, ticks: [Cell<Tick>; 2]) -> [Cell<Tick>; 2] {
        let id = self.register_resource(ty);
        std::mem::replace(&mut self.resources[id.0], ticks)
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
        self.records.swap_resource_ticks(TypeId::of::<R>(), Default::default());
        self.flush();
        Some(resource)
    }

    fn stamp_of<R: Resource>(&self) -> Option<Stamp<'_>> {
        self.records.stamp_of(TypeId::of::<R>(), self.window())
    }

    pub fn contains_resource<R: Resource>(&self) -> bool {
        self.stamp_of::<R>().is_some()
    }

    pub fn is_resource_added<R: Resource>(&self) -> bool {
        self.stamp_of::<R>().is_some_and(|stamp| stamp.read(&()).is_added())
    }

    pub fn is_resource_changed<R: Resource>(&self) -> bool {
        self.resource_changed_after::<R>(self.last_change_tick())
    }

    pub(crate) fn resource_changed_after<R: Resource>(&self, tick: Tick) -> bool {
        self.stamp_of::<R>().is_some_and(|stamp| stamp.changed.get() > tick)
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
        Some(self.stamp_of::<R>()?.read(self.get_resource()?))
    }

    pub fn get_resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> Option<Mut<'_, R>> {
        let stamp = self.records.stamp_of(TypeId::of::<R>(), self.window())?;
        Some(stamp.write(&mut self.store.resource_mut::<Foreign<R>>().ok()?.0))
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
        let [added, changed] = &self.records.swap_resource_ticks(TypeId::of::<R>(), Default::default());
        let stamp = Stamp { added, changed, window: self.window() };
        self.flush();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| scope(self, stamp.write(&mut resource))));
        let was_inserted = self.contains_resource::<R>();
        self.insert_resource(resource);
        let result = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        debug_assert!(!was_inserted, "`{}` was inserted during its own `resource_scope`", type_name::<R>());
        Some(result)
    }
}
