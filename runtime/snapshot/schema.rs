use std::{
    any::{TypeId, type_name},
    cell::RefCell,
    fmt,
    io::Read,
    rc::Rc,
};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    Form, SnapshotError, binary,
    codec::{ComponentCodec, ResourceCodec},
    links::{Links, Numbering},
    text,
};
use crate::{
    backend::{Listed, Store, known_types},
    messages::{Message, Post},
    types::{ChildOf, Children, Component, Entity, Resource, is_link, wrapped_name},
    world::{Backend, World},
};

/// The types that a game's snapshots hold, each under a name that outlives renaming in the code.
///
/// Handles in them, [`Entity`] and [`Mailbox`](crate::Mailbox), are carried over to the new world by
/// serde's derives. A handle that was dead is dead there too. Every schema has the two components of the
/// [hierarchy](crate::hierarchy).
pub struct Schema<B: Backend> {
    pub(super) game: &'static str,
    pub(super) version: u32,
    pub(super) max_bytes: u64,
    components: Vec<ComponentCodec<B>>,
    resources: Vec<ResourceCodec<B>>,
    transient: Vec<(TypeId, &'static str)>,
}

/// What a world has for a snapshot.
pub(super) struct Contents<'a, B: Backend> {
    pub(super) world: &'a World<B>,
    pub(super) resources: Vec<&'a ResourceCodec<B>>,
    /// The entities, in the order of their numbers, by the components that they have.
    pub(super) groups: Vec<(Vec<&'a ComponentCodec<B>>, Vec<Entity>)>,
}

impl<B: Backend> Schema<B> {
    /// A schema without types of the game's. It loads only snapshots that were saved under this name and version.
    ///
    /// Raise the version when the fields of a saved type change. Adding a type needs no new version.
    pub fn new(game: &'static str, version: u32) -> Self {
        let components = vec![
            ComponentCodec::new::<ChildOf>("polyecs::ChildOf"),
            ComponentCodec::new::<Children>("polyecs::Children"),
        ];
        Self { game, version, max_bytes: 1 << 30, components, resources: Vec::new(), transient: Vec::new() }
            .transient::<Post>()
    }

    /// Saves the components of type `T`.
    ///
    /// # Panics
    ///
    /// If the type or the name is among the schema's components already.
    #[must_use]
    pub fn component<T: Component + Serialize + DeserializeOwned>(mut self, name: &'static str) -> Self {
        known_types::meet(&B::__Store::component_type::<T::__Native>());
        let codec = ComponentCodec::new::<T>(name);
        self.components.retain(|other| !is_link(other.id) || other.id != codec.id);
        let is_new = self.components.iter().all(|other| other.name != name && other.id != codec.id);
        assert!(is_new, "the schema has the component `{name}`, or its type, twice");
        self.components.push(codec);
        self
    }

    /// Saves the resource of type `R`, if the world has one.
    ///
    /// # Panics
    ///
    /// If the type or the name is among the schema's resources already.
    #[must_use]
    pub fn resource<R: Resource + Serialize + DeserializeOwned>(self, name: &'static str) -> Self {
        self.with_resource(ResourceCodec::new::<R>(name))
    }

    /// Saves the unread messages of each `#[subscribe]` to `M`. After a load, they go to the system of the same
    /// name. Without this, a snapshot leaves them out.
    ///
    /// # Panics
    ///
    /// If the schema has the type already, or the name is among its resources.
    #[must_use]
    pub fn subscriptions<M>(self, name: &'static str) -> Self
    where
        M: Message<__Keys: Serialize + DeserializeOwned> + Serialize + DeserializeOwned,
    {
        self.with_resource(ResourceCodec::subscriptions::<M>(name))
    }

    fn with_resource(mut self, codec: ResourceCodec<B>) -> Self {
        let name = codec.name;
        let is_new = self.resources.iter().all(|other| other.name != name && other.id != codec.id);
        assert!(is_new, "the schema has the resource `{name}`, or its type, twice");
        self.resources.push(codec);
        self
    }

    /// Leaves a component or a resource out on purpose.
    #[must_use]
    pub fn transient<T: 'static>(mut self) -> Self {
        self.transient.push((TypeId::of::<T>(), type_name::<T>()));
        self
    }

    /// The longest snapshot that [`load`](Self::load) accepts: 1 GiB unless set. The memory that loading
    /// takes is in proportion to the length, whatever counts the snapshot claims.
    #[must_use]
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// The snapshot of a world.
    ///
    /// # Errors
    ///
    /// If the world has a component or a resource that the schema does not mention, or a value
    /// cannot be serialised.
    pub fn save(&self, world: &World<B>, form: Form) -> Result<Vec<u8>, SnapshotError> {
        let contents = self.contents(world)?;
        let live = contents.groups.iter().flat_map(|(_, entities)| entities).copied().collect();
        Links::Saving(Rc::new(RefCell::new(Numbering::new(live)))).during(|| match form {
            Form::Binary => binary::write(self, &contents),
            Form::Text => text::write(self, &contents),
        })
    }

    /// A new world from a snapshot in either form, which any backend may have saved.
    ///
    /// # Errors
    ///
    /// If the input is cut short, corrupted, too long, of another game or version, or no snapshot.
    pub fn load(&self, mut input: impl Read) -> Result<World<B>, SnapshotError> {
        let mut start = Vec::new();
        input.by_ref().take(binary::MAGIC.len() as u64).read_to_end(&mut start)?;
        match start == binary::MAGIC {
            true => binary::read(self, &mut input),
            false => text::read(self, &mut start.chain(input)),
        }
    }

    /// `transient` cannot look inside its type, so a `Foreign` is known by its name.
    fn is_transient(&self, id: TypeId, name: Option<&str>) -> bool {
        let is_wrapper = |wrapper| name.is_some_and(|name| wrapped_name(wrapper) == Some(name));
        self.transient.iter().any(|(transient, wrapper)| *transient == id || is_wrapper(wrapper))
    }

    fn contents<'a>(&'a self, world: &'a World<B>) -> Result<Contents<'a, B>, SnapshotError> {
        let left_out = |type_name| Err(SnapshotError::LeftOut { type_name });
        for (id, name) in &world.tally.resources {
            if !self.is_transient(*id, Some(name)) && self.resources.iter().all(|codec| codec.id != *id) {
                return left_out(Some(name));
            }
        }
        let mut groups = Vec::new();
        let layouts = world.store.layouts(&known_types::all());
        let name = |id| known_types::get::<B::__Store>(id).map(|ty| (ty.name)());
        for mut layout in layouts.into_iter().filter(|layout| !layout.entities.is_empty()) {
            for stored in &mut layout.types {
                let Some(id) = *stored else { return left_out(None) };
                let plain = known_types::plain::<B::__Store>(id);
                let is_transient = [id, plain].into_iter().any(|id| self.is_transient(id, name(id)));
                if self.components.iter().any(|codec| codec.id == plain) && !(is_link(plain) && is_transient)
                {
                    *stored = Some(plain);
                } else if is_transient {
                    *stored = None;
                } else {
                    return left_out(name(id));
                }
            }
            let saved = self.components.iter().filter(|codec| layout.types.contains(&Some(codec.id)));
            groups.push((saved.collect(), layout.entities));
        }
        let resources = self.resources.iter().filter(|codec| (codec.is_in)(world)).collect();
        Ok(Contents { world, resources, groups })
    }

    pub(super) fn check_origin(&self, game: &str, version: u32) -> Result<(), SnapshotError> {
        if game != self.game {
            return Err(SnapshotError::OtherGame {
                found: game.chars().take(80).collect(),
                expected: self.game,
            });
        }
        if version != self.version {
            return Err(SnapshotError::OtherVersion { found: version, expected: self.version });
        }
        Ok(())
    }

    pub(super) fn find_components<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<&ComponentCodec<B>>, SnapshotError> {
        find(&self.components, |codec| codec.name, names, "component")
    }

    pub(super) fn find_resources<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<&ResourceCodec<B>>, SnapshotError> {
        find(&self.resources, |codec| codec.name, names, "resource")
    }
}

fn find<'c, 'n, C>(
    codecs: &'c [C],
    name_of: fn(&C) -> &'static str,
    names: impl Iterator<Item = &'n str>,
    kind: &str,
) -> Result<Vec<&'c C>, SnapshotError> {
    let mut found: Vec<&C> = Vec::new();
    for name in names {
        if found.iter().any(|codec| name_of(codec) == name) {
            return Err(SnapshotError::damaged(format_args!(
                "it has the {kind} {name:?} twice in one place"
            )));
        }
        let unknown = || SnapshotError::damaged(format_args!("this program has no {kind} named {name:?}"));
        found.push(codecs.iter().find(|codec| name_of(codec) == name).ok_or_else(unknown)?);
    }
    Ok(found)
}

impl<B: Backend> fmt::Debug for Schema<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema")
            .field("game", &self.game)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}
