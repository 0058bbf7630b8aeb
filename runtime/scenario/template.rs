use std::{
    any::{Any, TypeId, type_name},
    fmt,
    sync::Arc,
};

use crate::{
    backend::{Batch, Listed, Named, Parts},
    backends::BackendId,
    types::{Bundle, Component, Entity, Same, id_of, unwind::abort_on_panic},
    world::{Backend, Commands, World, or_panic},
};

/// A set of components with default values, for any backend. [`Scenario::template`](super::Scenario::template)
/// reads one, and a clone is cheap.
#[derive(Clone)]
pub struct Template(Arc<[Arc<dyn Preset>]>);

impl Template {
    pub(super) fn new(presets: Arc<[Arc<dyn Preset>]>) -> Self {
        Self(presets)
    }

    /// The default value of a component, if the template has one.
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.0.iter().find_map(|preset| (&**preset as &dyn Any).downcast_ref())
    }

    fn not_overridden_by<T: Bundle>(&self) -> impl Iterator<Item = &dyn Preset> {
        let presets = self.0.iter().map(|preset| &**preset);
        presets.filter(|preset| !T::__Native::TYPES.contains(&preset.id()))
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.iter().map(|preset| preset.type_name())).finish()
    }
}

/// The default value of one component.
pub(super) trait Preset: Any + Send + Sync {
    fn id(&self) -> TypeId;
    fn type_name(&self) -> &'static str;
    fn insert(&self, commands: &mut Commands<'_>, entity: Entity);
    /// Gives each entity of a `Batch` of that backend a clone.
    fn add_to(&self, backend: BackendId, batch: &mut dyn Any);
}

impl<T: Component + Clone> Preset for T {
    fn id(&self) -> TypeId {
        id_of::<T>()
    }

    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn insert(&self, commands: &mut Commands<'_>, entity: Entity) {
        commands.insert(entity, self.clone());
    }

    fn add_to(&self, backend: BackendId, batch: &mut dyn Any) {
        dispatch!(backend, S => {
            S::component_type::<T::__Native>().assert_alignment();
            let batch: &mut Batch<S> = batch.downcast_mut().expect("a batch of this backend");
            batch.push((0..batch.len()).map(|_| T::__Native::from_user(self.clone())).collect());
        })
    }
}

impl Commands<'_> {
    /// As [`spawn`](Self::spawn), with the template's components beside those of `overrides`, which win.
    pub fn spawn_template<T: Bundle>(&mut self, template: &Template, overrides: T) -> Entity {
        let entity = self.spawn(overrides);
        template.not_overridden_by::<T>().for_each(|preset| preset.insert(self, entity));
        entity
    }
}

impl<B: Backend> World<B> {
    /// As [`spawn`](Self::spawn), with the template's components beside those of `overrides`, which win.
    pub fn spawn_template<T: Bundle>(&mut self, template: &Template, overrides: T) -> Entity {
        self.spawn_template_batch(template, [overrides])[0]
    }

    /// An entity of the template for each bundle of overrides, in order. Each goes straight to its place.
    ///
    /// # Panics
    ///
    /// As [`spawn`](Self::spawn).
    pub fn spawn_template_batch<T: Bundle>(
        &mut self,
        template: &Template,
        overrides: impl IntoIterator<Item = T>,
    ) -> Vec<Entity> {
        T::__Native::check::<B::__Store>();
        let mut batch = T::__Native::transpose(overrides.into_iter().map(T::__into_native));
        template.not_overridden_by::<T>().for_each(|preset| preset.add_to(B::__Store::ID, &mut batch));
        or_panic(abort_on_panic(|| self.editor().spawn_columns(batch)))
    }
}
