//! One entity, with the whole world behind it.

use super::{EntityMut, EntityRef, Mut, Ref, World, entities::impl_access};
use crate::ecs::{
    bundle::{Bundle, InsertMode},
    component::{Component, ComponentId, Mutable},
    entity::{ContainsEntity, Entity},
    event::EntityEvent,
    lifecycle::Moment,
    observer::IntoEntityObserver,
    resource::Resource,
};

pub struct EntityWorldMut<'w> {
    pub(super) world: &'w mut World,
    pub(super) entity: Entity,
    /// Another entity may have it by now, as hooks and observers can despawn this one.
    pub(super) slot: usize,
}

impl_access!(EntityWorldMut);

impl<'w> EntityWorldMut<'w> {
    #[inline]
    pub fn is_spawned(&self) -> bool {
        self.world.records.handles().get(self.slot) == Some(&self.entity)
    }

    pub fn is_despawned(&self) -> bool {
        !self.is_spawned()
    }

    #[inline]
    #[track_caller]
    fn slot(&self) -> usize {
        assert!(self.is_spawned(), "the entity {} has been despawned", self.entity);
        self.slot
    }

    #[track_caller]
    pub fn as_readonly(&self) -> EntityRef<'_> {
        EntityRef { world: self.world, entity: self.entity, slot: self.slot() }
    }

    #[track_caller]
    pub fn as_mutable(&mut self) -> EntityMut<'_> {
        EntityMut { slot: self.slot(), world: self.world, entity: self.entity }
    }

    #[track_caller]
    pub fn into_mutable(self) -> EntityMut<'w> {
        EntityMut { slot: self.slot(), world: self.world, entity: self.entity }
    }

    pub fn world(&self) -> &World {
        self.world
    }

    pub fn into_world_mut(self) -> &'w mut World {
        self.world
    }

    pub fn world_scope<T>(&mut self, scope: impl FnOnce(&mut World) -> T) -> T {
        scope(self.world)
    }

    pub fn reborrow_scope<T>(&mut self, scope: impl FnOnce(EntityWorldMut<'_>) -> T) -> T {
        scope(EntityWorldMut { world: self.world, ..*self })
    }

    pub fn flush(self) -> Entity {
        self.world.flush();
        self.entity
    }

    #[track_caller]
    pub fn resource<R: Resource>(&self) -> &R {
        self.world.resource()
    }

    #[track_caller]
    pub fn resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> Mut<'_, R> {
        self.world.resource_mut()
    }

    pub fn get_resource<R: Resource>(&self) -> Option<&R> {
        self.world.get_resource()
    }

    pub fn get_resource_mut<R: Resource<Mutability = Mutable>>(&mut self) -> Option<Mut<'_, R>> {
        self.world.get_resource_mut()
    }

    #[track_caller]
    pub fn insert<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_as(bundle, InsertMode::Replace)
    }

    #[track_caller]
    pub fn insert_if_new<B: Bundle>(&mut self, bundle: B) -> &mut Self {
        self.insert_as(bundle, InsertMode::Keep)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn insert_as<B: Bundle>(&mut self, bundle: B, mode: InsertMode) -> &mut Self {
        let (slot, bundle) = (self.slot(), self.world.pack(bundle));
        self.world.insert_parcel(self.entity, slot, bundle, mode);
        self
    }

    /// It is how an immutable component changes: its hooks and observers hear of a new value.
    #[track_caller]
    pub fn modify_component<T: Component, R>(&mut self, modify: impl FnOnce(&mut T) -> R) -> Option<R> {
        let id = self.world.component_id::<T>().filter(|id| self.contains_id(*id))?;
        // Here alone, bevy tells the hooks of a discard first.
        self.world.announce_in_order(Moment::Discard, self.entity, &[id], true);
        let result = modify(self.world.borrow_mut::<T>(self.entity, self.slot)?.into_inner());
        self.world.announce(Moment::Insert, self.entity, &[id]);
        self.world.flush();
        Some(result)
    }

    #[track_caller]
    pub fn remove<B: Bundle>(&mut self) -> &mut Self {
        let (slot, bundle) = (self.slot(), self.world.bundle_id::<B>());
        self.world.remove_bundle(self.entity, slot, bundle);
        self
    }

    #[track_caller]
    pub fn take<B: Bundle>(&mut self) -> Option<B> {
        let (entity, slot, bundle) = (self.entity, self.slot(), self.world.bundle_id::<B>());
        let wanted = &self.world.shapes.bundle(bundle).explicit;
        if wanted.is_empty() {
            return Some(B::unpack(self.world, entity));
        }
        let mut taken = None;
        if wanted.iter().all(|id| self.contains_id(*id)) {
            self.world
                .remove_with(entity, slot, bundle, &mut |world, _| taken = Some(B::unpack(world, entity)));
        }
        taken
    }

    #[track_caller]
    pub fn remove_with_requires<B: Bundle>(&mut self) -> &mut Self {
        let all = self.with_required::<B>();
        self.remove_list(all)
    }

    #[track_caller]
    pub fn retain<B: Bundle>(&mut self) -> &mut Self {
        let kept = self.with_required::<B>();
        let has = self.world.shapes.components(self.world.records.shapes[self.slot()]);
        self.remove_list(has.iter().copied().filter(|id| !kept.contains(id)).collect())
    }

    #[track_caller]
    pub fn clear(&mut self) -> &mut Self {
        self.retain::<()>()
    }

    fn with_required<B: Bundle>(&mut self) -> Vec<ComponentId> {
        let bundle = self.world.bundle_id::<B>();
        let bundle = self.world.shapes.bundle(bundle);
        bundle.explicit.iter().copied().chain(bundle.required.iter().map(|it| it.id)).collect()
    }

    #[track_caller]
    fn remove_list(&mut self, ids: Vec<ComponentId>) -> &mut Self {
        self.world.remove_list(self.entity, self.slot(), ids);
        self
    }

    pub fn despawn(self) {
        if self.is_spawned() {
            self.world.despawn_slot(self.entity, self.slot);
        }
    }

    #[track_caller]
    pub fn observe<M>(&mut self, observer: impl IntoEntityObserver<M>) -> &mut Self {
        self.slot();
        self.world.spawn(observer.into_observer_for_entity(self.entity));
        self
    }

    pub fn trigger<E: EntityEvent>(&mut self, event: impl FnOnce(Entity) -> E) -> &mut Self {
        self.world.trigger(event(self.entity));
        self
    }
}
