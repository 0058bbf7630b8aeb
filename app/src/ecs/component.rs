//! Component types, and what one world knows of them.

use std::{
    any::{TypeId, type_name},
    sync::Arc,
};

pub use bevy_ecs::component::{ComponentMutability, Immutable, Mutable};
use polyecs::{
    Foreign,
    any::{ComponentInfo, Row},
};
pub use polyecs_app_macros::Component;
use rustc_hash::FxHashMap;

use super::lifecycle::{ComponentHooks, Moment};

/// The backend stores it as a `polyecs::Foreign`, in its own usual way: `#[component(storage = ..)]` is bevy's choice
/// between two storages of its own, and changes nothing here.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to it, or wrap another crate's type in `Foreign`"
)]
pub trait Component: Sized + Send + Sync + 'static {
    type Mutability: ComponentMutability;

    /// Adds its hooks, and what it requires.
    #[doc(hidden)]
    fn describe(_: &mut Description<'_>) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(u32);

impl ComponentId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A component that comes with another, with what adds its first value to a row.
#[derive(Clone)]
pub(crate) struct Required {
    pub(crate) id: ComponentId,
    pub(crate) add: Arc<dyn Fn(&mut Row) + Send + Sync>,
}

pub(crate) struct Known {
    pub(crate) name: &'static str,
    /// `None` until it is in some bundle, so that a type which is only queried compiles no edits.
    stored: Option<ComponentInfo>,
    pub(crate) is_mutable: bool,
    pub(crate) hooks: ComponentHooks,
    /// The number of its observers, by [`Moment`].
    pub(crate) observers: [u32; Moment::COUNT],
    /// Those that it names itself.
    required: Vec<Required>,
}

#[derive(Default)]
pub struct Components {
    pub(crate) known: Vec<Known>,
    ids: FxHashMap<TypeId, ComponentId>,
}

/// A component type that is being registered.
#[doc(hidden)]
pub struct Description<'a> {
    components: &'a mut Components,
    id: ComponentId,
}

impl Description<'_> {
    pub fn hooks(&mut self) -> &mut ComponentHooks {
        &mut self.components.known[self.id.index()].hooks
    }

    pub fn require<R: Component>(&mut self, make: impl Fn() -> R + Send + Sync + 'static) {
        let id = self.components.register_stored::<R>();
        self.components
            .require(self.id, Required { id, add: Arc::new(move |row| _ = row.add(Foreign(make()))) });
    }
}

impl Components {
    #[inline]
    pub fn component_id<T: Component>(&self) -> Option<ComponentId> {
        self.get_id(TypeId::of::<T>())
    }

    pub fn get_id(&self, ty: TypeId) -> Option<ComponentId> {
        self.ids.get(&ty).copied()
    }

    #[doc(hidden)]
    pub fn register<T: Component>(&mut self) -> ComponentId {
        self.register_as(TypeId::of::<T>(), type_name::<T>(), T::Mutability::MUTABLE, T::describe)
    }

    /// As `register`, for a type that entities may get.
    pub(crate) fn register_stored<T: Component>(&mut self) -> ComponentId {
        let id = self.register::<T>();
        self.known[id.index()].stored = Some(ComponentInfo::of::<Foreign<T>>());
        id
    }

    /// The type as the backend knows it. Some entity has it.
    pub(crate) fn stored(&self, id: ComponentId) -> ComponentInfo {
        self.known[id.index()].stored.expect("it has been in a bundle")
    }

    fn register_as(
        &mut self,
        ty: TypeId,
        name: &'static str,
        is_mutable: bool,
        describe: fn(&mut Description<'_>),
    ) -> ComponentId {
        self.get_id(ty).unwrap_or_else(|| {
            let id = ComponentId(self.known.len() as u32);
            let (hooks, observers, required) = Default::default();
            self.known.push(Known { name, stored: None, is_mutable, hooks, observers, required });
            self.ids.insert(ty, id);
            describe(&mut self.describe(id));
            id
        })
    }

    pub(crate) fn describe(&mut self, id: ComponentId) -> Description<'_> {
        Description { components: self, id }
    }

    fn require(&mut self, id: ComponentId, required: Required) {
        let [name, other] = [id, required.id].map(|id| self.known[id.index()].name);
        let is_circular = required.id == id || self.required_by(required.id).iter().any(|it| it.id == id);
        assert!(!is_circular, "`{name}` requires itself, through `{other}`");
        let own = &mut self.known[id.index()].required;
        assert!(own.iter().all(|it| it.id != required.id), "`{name}` requires `{other}` twice");
        own.push(required);
    }

    /// All that a component requires. Each comes after its own requirements, and the value that the component names itself
    /// wins over one that it inherits.
    pub(crate) fn required_by(&self, id: ComponentId) -> Vec<Required> {
        let mut all = Vec::<Required>::new();
        for own in &self.known[id.index()].required {
            if let Some(inherited) = all.iter_mut().find(|it| it.id == own.id) {
                *inherited = own.clone();
                continue;
            }
            add_missing(&mut all, self.required_by(own.id));
            all.push(own.clone());
        }
        all
    }
}

pub(crate) fn add_missing(all: &mut Vec<Required>, more: Vec<Required>) {
    for required in more {
        if all.iter().all(|it| it.id != required.id) {
            all.push(required);
        }
    }
}
