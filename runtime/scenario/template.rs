use std::{
    any::{Any, type_name},
    fmt,
    sync::Arc,
};

use crate::{
    backend::{Batch, Named, Parts},
    backends::BackendId,
    types::{Bundle, Component, Entity, Flat, Same, flatten, id_of, unwind::abort_on_panic},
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

    /// Adds to a `Batch` of that backend the components that it lacks.
    fn complete(&self, backend: BackendId, batch: &mut dyn Any) {
        self.0.iter().for_each(|preset| preset.add_to(backend, batch));
    }
}

impl fmt::Debug for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.iter().map(|preset| preset.type_name())).finish()
    }
}

/// The default value of one component.
pub(super) trait Preset: Any + Send + Sync {
    fn type_name(&self) -> &'static str;
    /// Gives each entity of a `Batch` of that backend a clone, unless they have the type.
    fn add_to(&self, backend: BackendId, batch: &mut dyn Any);
}

impl<T: Component + Clone> Preset for T {
    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn add_to(&self, backend: BackendId, batch: &mut dyn Any) {
        dispatch!(backend, S => {
            let batch: &mut Batch<S> = batch.downcast_mut().expect("a batch of this backend");
            if batch.types().all(|ty| ty.id != id_of::<T>()) {
                or_panic(<(T::__Native,)>::check::<S>());
                batch.push((0..batch.len()).map(|_| T::__Native::from_user(self.clone())).collect());
            }
        })
    }
}

impl Commands<'_> {
    /// As [`spawn`](Self::spawn), with the template's components beside those of `overrides`, which win.
    pub fn spawn_template<T: Bundle>(&mut self, template: &Template, overrides: T) -> Entity {
        self.spawn_with(overrides, |backend, batch| template.complete(backend, batch))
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
        or_panic(Flat::<T>::check::<B::__Store>());
        let mut batch = Flat::<T>::transpose(overrides.into_iter().map(flatten));
        template.complete(B::__Store::ID, &mut batch);
        or_panic(abort_on_panic(|| self.editor().spawn_columns(batch)))
    }
}
