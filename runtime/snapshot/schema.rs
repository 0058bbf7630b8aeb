use std::{
    any::{TypeId, type_name},
    fmt,
};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    SnapshotError,
    codec::{ComponentCodec, ResourceCodec},
    decode::UnknownFields,
    encode::Demands,
    history::History,
};
use crate::{
    backend::{Listed, Store, known_types},
    messages::{Message, Post},
    types::{ChildOf, Children, Component, Entity, Resource, Serial, is_link, is_serial, wrapped_name},
    world::{Backend, World},
};

/// The types that a game's snapshots hold, each under a name that outlives renaming in the code.
///
/// Handles in them, [`Entity`] and [`Mailbox`](crate::Mailbox), are carried over to the new world by
/// serde's derives. A handle that was dead is dead there too. Every schema has the two components of the
/// [hierarchy](crate::hierarchy), and [`Serial`].
pub struct Schema<B: Backend> {
    pub(super) game: &'static str,
    pub(super) version: u32,
    pub(super) max_bytes: u64,
    pub(super) components: Vec<ComponentCodec<B>>,
    pub(super) resources: Vec<ResourceCodec<B>>,
    pub(super) history: History,
    pub(super) unknown: UnknownFields,
    pub(super) adds_serials: bool,
    inexact: Vec<&'static str>,
    transient: Vec<(TypeId, &'static str)>,
}

/// What a world has for a snapshot.
pub(super) struct Contents<'a, B: Backend> {
    pub(super) world: &'a World<B>,
    pub(super) resources: Vec<&'a ResourceCodec<B>>,
    /// The entities, in the order of their numbers, by the components that they have.
    pub(super) groups: Vec<(Vec<&'a ComponentCodec<B>>, Vec<Entity>)>,
    has_serials: bool,
}

impl<B: Backend> Contents<'_, B> {
    /// In the order of their numbers.
    pub(super) fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.groups.iter().flat_map(|(_, entities)| entities)
    }

    pub(super) fn serial_of(&self, entity: Entity) -> Option<Serial> {
        self.has_serials.then(|| self.world.get(entity).copied())?
    }
}

/// Whether every schema has the type already.
fn is_built_in(id: TypeId) -> bool {
    is_link(id) || is_serial(id)
}

const NEXT_SERIAL: &str = "polyecs::NextSerial";

impl<B: Backend> Schema<B> {
    /// A schema without types of the game's. It loads snapshots that were saved under this name and version, and
    /// with [`since`](Self::since) those of earlier versions.
    ///
    /// Raise the version when a saved type changes. Adding a type needs no new version.
    ///
    /// ```
    /// # use polyecs::{prelude::*, snapshot::Schema};
    /// # use serde::{Deserialize, Serialize};
    /// # #[derive(Component, Serialize, Deserialize)] struct Health(u32);
    /// # #[derive(Resource, Serialize, Deserialize)] struct Day(u32);
    /// # #[derive(Component)] struct Sprite;
    /// fn schema<B: Backend>() -> Schema<B> {
    ///     Schema::new("farm", 1).component::<Health>("health").resource::<Day>("day").transient::<Sprite>()
    /// }
    /// ```
    pub fn new(game: &'static str, version: u32) -> Self {
        let components = vec![
            ComponentCodec::new::<ChildOf>("polyecs::ChildOf"),
            ComponentCodec::new::<Children>("polyecs::Children"),
            ComponentCodec::new::<Serial>("polyecs::Serial"),
        ];
        Self {
            game,
            version,
            max_bytes: 1 << 30,
            components,
            resources: vec![ResourceCodec::next_serial(NEXT_SERIAL)],
            history: History::default(),
            unknown: UnknownFields::Ignored,
            adds_serials: false,
            inexact: Vec::new(),
            transient: Vec::new(),
        }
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
        self.components.retain(|other| !is_built_in(other.id) || other.id != codec.id);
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

    /// Also opens snapshots of the schema's versions from this one on.
    ///
    /// # Panics
    ///
    /// If `version` is above the schema's.
    #[must_use]
    pub fn since(mut self, version: u32) -> Self {
        assert!(
            version <= self.version,
            "`since({version})` is above the schema's version, {}",
            self.version
        );
        self.history.since = Some(version);
        self
    }

    /// In snapshots up to and including `version`, the component or resource called `name` is read as `Old` and
    /// converted. Steps chain: `New` is the schema's type, or the `Old` of the next step of that name.
    ///
    /// # Panics
    ///
    /// If `version` is not below the schema's.
    ///
    /// ```
    /// # use polyecs::{prelude::*, snapshot::Schema};
    /// # use serde::{Deserialize, Serialize};
    /// # #[derive(Component, Serialize, Deserialize)] struct Health(f32);
    /// #[derive(Deserialize)]
    /// struct WholeHealth(u32);
    ///
    /// fn schema<B: Backend>() -> Schema<B> {
    ///     let convert = |old: WholeHealth| Health(old.0 as f32);
    ///     Schema::new("farm", 2).since(1).component::<Health>("health").upgrade("health", 1, convert)
    /// }
    /// ```
    #[must_use]
    pub fn upgrade<Old: DeserializeOwned + 'static, New: 'static>(
        mut self,
        name: &'static str,
        version: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) -> Self {
        assert!(
            version < self.version,
            "the upgrade of `{name}` is from version {version}, so the schema's must be higher than {}",
            self.version
        );
        self.history.add_step(name, version, convert);
        self
    }

    /// Has [`load`](Self::load) give [serials](World::enable_serials) to the entities of a snapshot that has none, in the
    /// order saved. So a game that has begun to use them still opens its earlier saves.
    #[must_use]
    pub fn serials(self) -> Self {
        Self { adds_serials: true, ..self }
    }

    /// Skips a component or a resource that snapshots have under this name, and the schema no longer lists.
    #[must_use]
    pub fn discard(mut self, name: &'static str) -> Self {
        self.history.discarded.push(name);
        self
    }

    /// Refuses a field that its type lacks, which is otherwise ignored. A misspelt optional field in an edited file
    /// then gives an error, and not `None`.
    ///
    /// serde hides the fields of a flattened struct, and those of an untagged or internally tagged enum, from this.
    #[must_use]
    pub fn deny_unknown_fields(self) -> Self {
        Self { unknown: UnknownFields::Denied, ..self }
    }

    /// Lets [`save`](Self::save) accept values under this name that will load as other values, as those of a type
    /// that writes a field and does not read it do. They must still load.
    #[must_use]
    pub fn inexact(mut self, name: &'static str) -> Self {
        self.inexact.push(name);
        self
    }

    /// The longest snapshot that [`save`](Self::save) writes and [`load`](Self::load) accepts: 1 GiB unless set. The memory that loading
    /// takes is in proportion to the length, whatever counts the snapshot claims.
    #[must_use]
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// `transient` cannot look inside its type, so a `Foreign` is known by its name.
    fn is_transient(&self, id: TypeId, name: Option<&str>) -> bool {
        let is_wrapper = |wrapper| name.is_some_and(|name| wrapped_name(wrapper) == Some(name));
        self.transient.iter().any(|(transient, wrapper)| *transient == id || is_wrapper(wrapper))
    }

    pub(super) fn contents<'a>(&'a self, world: &'a World<B>) -> Result<Contents<'a, B>, SnapshotError> {
        let left_out = |type_name| Err(SnapshotError::LeftOut { type_name });
        for (id, name) in &world.tally.resources {
            if !self.is_transient(*id, Some(name)) && self.resources.iter().all(|codec| codec.id != *id) {
                return left_out(Some(name));
            }
        }
        let has_serials = world.own_serials().is_some() && !self.is_transient(TypeId::of::<Serial>(), None);
        let mut groups = Vec::new();
        let layouts = world.store.layouts(&known_types::all());
        let name = |id| known_types::get::<B::__Store>(id).map(|ty| (ty.name)());
        for mut layout in layouts.into_iter().filter(|layout| !layout.entities.is_empty()) {
            for stored in &mut layout.types {
                let Some(id) = *stored else { return left_out(None) };
                let plain = known_types::plain::<B::__Store>(id);
                let is_transient = [id, plain].into_iter().any(|id| self.is_transient(id, name(id)));
                let is_transient = if is_serial(id) { !has_serials } else { is_transient };
                let is_listed = self.components.iter().any(|codec| codec.id == plain);
                if is_listed && !(is_built_in(plain) && is_transient) {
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
        let is_saved =
            |codec: &&ResourceCodec<B>| (codec.is_in)(world) && (has_serials || codec.name != NEXT_SERIAL);
        Ok(Contents {
            world,
            resources: self.resources.iter().filter(is_saved).collect(),
            groups,
            has_serials,
        })
    }

    pub(super) fn demands(&self, name: &str) -> Demands {
        Demands { unknown: self.unknown, is_exact: !self.inexact.contains(&name) }
    }
}

impl<B: Backend> fmt::Debug for Schema<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema")
            .field("game", &self.game)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}
