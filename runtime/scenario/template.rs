use std::{
    any::{Any, TypeId, type_name},
    fmt, mem,
    sync::Arc,
};

use crate::{
    Backend, Bundle, Commands, Component, Entity, Post, World,
    backend::{Library, assert_alignment},
    backends::{Kind, NativeComponent},
    bundle::{ColumnVisitor, Parts, TypeVisitor},
    component::Same,
    known_types,
    messages::observers,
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
        struct Search(TypeId, bool);
        impl TypeVisitor for Search {
            fn visit<T: NativeComponent>(&mut self) {
                self.1 |= self.0 == TypeId::of::<T>();
            }
        }

        self.0.iter().map(|preset| &**preset).filter(|preset| {
            let mut search = Search((*preset as &dyn Any).type_id(), false);
            T::__Native::for_each_type(&mut search);
            !search.1
        })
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
    fn insert(&self, commands: &mut Commands<'_>, entity: Entity);
    /// That many clones, as a `Column` of the backend `kind`.
    fn column(&self, kind: Kind, len: usize) -> Box<dyn Any>;
    fn announce(&self, post: &Post, entity: Entity);
}

impl<T: Component + Clone> Preset for T {
    fn type_name(&self) -> &'static str {
        type_name::<T>()
    }

    fn insert(&self, commands: &mut Commands<'_>, entity: Entity) {
        commands.insert(entity, self.clone());
    }

    fn column(&self, kind: Kind, len: usize) -> Box<dyn Any> {
        let values = (0..len).map(|_| T::__Native::from_user(self.clone())).collect::<Vec<_>>();
        dispatch!(kind, B => {
            assert_alignment::<B, T>();
            known_types::meet::<B, T>();
            Box::new(B::column(values))
        })
    }

    fn announce(&self, post: &Post, entity: Entity) {
        observers::announce_added::<T>(post, entity);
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
        struct Gather<B: Library>(Vec<B::Column>);
        impl<B: Library> ColumnVisitor for Gather<B> {
            fn visit<T: NativeComponent>(&mut self, values: &mut Vec<T>) {
                self.0.push(B::column(mem::take(values)));
            }
        }

        T::__check::<B>();
        let (mut given, len) = T::__Native::transpose(overrides.into_iter().map(T::__into_native));
        let mut columns = Gather::<B>(Vec::new());
        T::__Native::for_each_column(&mut given, &mut columns);
        for preset in template.not_overridden_by::<T>() {
            columns.0.push(*preset.column(B::KIND, len).downcast().expect("a column of this backend"));
        }

        let entities = B::reserve_many(&mut self.native, len);
        self.spawn_columns(&entities, columns.0);
        observers::if_watched::<B>(&self.native, &self.resources, |post| {
            for &entity in &entities {
                observers::announce_spawned(post, entity);
                T::__announce(post, entity);
                template.not_overridden_by::<T>().for_each(|preset| preset.announce(post, entity));
            }
        });
        entities
    }
}
