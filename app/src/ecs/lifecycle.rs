//! The moments in a component's life, and who hears of them: hooks, observers and readers of removals.

use std::{any::TypeId, iter::Map, marker::PhantomData};

use bevy_ecs::message::MessageIterator;
use smallvec::SmallVec;

use super::{
    bundle::Bundle,
    component::{Component, ComponentId, Components},
    entity::Entity,
    event::{EntityEvent, EventPattern},
    message::{Message, MessageCursor, Messages},
    observer::Route,
    system::{Lender, ReadOnlySystemParam, SystemMeta, SystemParam},
    world::{DeferredWorld, World},
};

pub type ComponentHook = for<'w> fn(DeferredWorld<'w>, HookContext);

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct HookContext {
    pub entity: Entity,
    pub component_id: ComponentId,
}

/// By moment. A relationship has a hook of its own beside its author's, and that comes second.
#[derive(Clone, Debug, Default)]
pub struct ComponentHooks([SmallVec<[ComponentHook; 2]>; Moment::COUNT]);

macro_rules! moments {
    ($($moment:ident $event:ident $on:ident $try_on:ident;)*) => {
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug)]
        pub enum Moment {
            $($moment),*
        }

        impl Moment {
            pub(crate) const COUNT: usize = [$(Self::$moment),*].len();

            pub(crate) fn of_event(event: TypeId) -> Option<Self> {
                [$((TypeId::of::<$event>(), Self::$moment)),*].into_iter().find(|it| it.0 == event).map(|it| it.1)
            }

            fn tell_observers(self, world: &mut World, entity: Entity, components: &[ComponentId]) {
                match self {
                    $(Self::$moment => world.notify(&mut $event { entity }, Some(entity), components, &mut Route::to(entity)),)*
                }
            }
        }

        impl ComponentHooks {$(
            pub fn $on(&mut self, hook: ComponentHook) -> &mut Self {
                self.$try_on(hook).expect(concat!("the component has a hook for `", stringify!($on), "` already"))
            }

            pub fn $try_on(&mut self, hook: ComponentHook) -> Option<&mut Self> {
                self.0[Moment::$moment as usize].is_empty().then(|| self.add(Moment::$moment, hook))
            }
        )*}

        $(
            #[derive(EntityEvent, Clone, Debug)]
            pub struct $event {
                pub entity: Entity,
            }

            pub struct $moment<B: Bundle>(PhantomData<B>);

            impl<B: Bundle> EventPattern for $moment<B> {
                type Event = $event;

                fn components(components: &mut Components, ids: &mut Vec<ComponentId>) {
                    B::register(components, ids);
                    assert!(!ids.is_empty(), concat!("an observer of `", stringify!($moment), "` has to name a component"));
                }
            }
        )*
    };
}

moments! {
    Add AddEvent on_add try_on_add;
    Insert InsertEvent on_insert try_on_insert;
    Discard DiscardEvent on_discard try_on_discard;
    Remove RemoveEvent on_remove try_on_remove;
    Despawn DespawnEvent on_despawn try_on_despawn;
}

impl ComponentHooks {
    #[doc(hidden)]
    pub fn add(&mut self, moment: Moment, hook: ComponentHook) -> &mut Self {
        self.0[moment as usize].push(hook);
        self
    }
}

impl Components {
    /// Those that have a hook or an observer for this moment.
    #[inline]
    pub(crate) fn heard<'a>(&self, moment: Moment, ids: impl IntoIterator<Item = &'a ComponentId>) -> Heard {
        let mut heard = Heard::new();
        for id in ids {
            let known = &self.known[id.index()];
            if known.observers[moment as usize] > 0 || !known.hooks.0[moment as usize].is_empty() {
                heard.push(*id);
            }
        }
        heard
    }
}

pub(crate) type Heard = SmallVec<[ComponentId; 4]>;

impl World {
    /// Hooks stand closer to the value than observers do: they hear first of its coming, and last of its going.
    #[inline]
    pub(crate) fn announce(&mut self, moment: Moment, entity: Entity, components: &[ComponentId]) {
        if !components.is_empty() {
            self.announce_in_order(
                moment,
                entity,
                components,
                matches!(moment, Moment::Add | Moment::Insert),
            );
        }
    }

    pub(crate) fn announce_in_order(
        &mut self,
        moment: Moment,
        entity: Entity,
        components: &[ComponentId],
        hooks_first: bool,
    ) {
        if hooks_first {
            self.run_hooks(moment, entity, components);
        }
        let known = &self.records.components.known;
        if components.iter().any(|id| known[id.index()].observers[moment as usize] > 0) {
            moment.tell_observers(self, entity, components);
        }
        if !hooks_first {
            self.run_hooks(moment, entity, components);
        }
    }

    fn run_hooks(&mut self, moment: Moment, entity: Entity, components: &[ComponentId]) {
        for &component_id in components {
            let hooks = |world: &Self, place: usize| {
                world.records.components.known[component_id.index()].hooks.0[moment as usize]
                    .get(place)
                    .copied()
            };
            let mut place = 0;
            while let Some(hook) = hooks(self, place) {
                hook(self.into(), HookContext { entity, component_id });
                place += 1;
            }
        }
    }
}

#[derive(Message, Clone, Debug)]
pub struct RemovedComponentEntity(pub(crate) Entity);

impl From<RemovedComponentEntity> for Entity {
    fn from(removed: RemovedComponentEntity) -> Self {
        removed.0
    }
}

pub struct RemovedComponents<'w, 's, T: Component> {
    cursor: &'s mut MessageCursor<RemovedComponentEntity>,
    removals: &'w Messages<RemovedComponentEntity>,
    _component: PhantomData<T>,
}

pub type RemovedIter<'a> =
    Map<MessageIterator<'a, RemovedComponentEntity>, fn(&RemovedComponentEntity) -> Entity>;

impl<T: Component> RemovedComponents<'_, '_, T> {
    pub fn read(&mut self) -> RemovedIter<'_> {
        self.cursor.read(self.removals).map(|removed| removed.0)
    }

    pub fn len(&self) -> usize {
        self.cursor.len(self.removals)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn clear(&mut self) {
        self.cursor.clear(self.removals);
    }
}

impl<T: Component> SystemParam for RemovedComponents<'_, '_, T> {
    type State = (ComponentId, MessageCursor<RemovedComponentEntity>);
    type Item<'w, 's> = RemovedComponents<'w, 's, T>;

    fn init_state(world: &mut World, meta: &mut SystemMeta) -> Self::State {
        meta.needs_parts();
        (world.register_component::<T>(), MessageCursor::default())
    }

    fn get_param<'w, 's>(
        (id, cursor): &'s mut Self::State,
        lender: &mut Lender<'w>,
    ) -> Option<Self::Item<'w, 's>> {
        Some(RemovedComponents {
            cursor,
            removals: &lender.parts().records.column(*id).removals,
            _component: PhantomData,
        })
    }
}

impl<T: Component> ReadOnlySystemParam for RemovedComponents<'_, '_, T> {}
