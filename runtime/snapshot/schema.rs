use std::{any::TypeId, fmt, panic::AssertUnwindSafe};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    codec::{ComponentCodec, ResourceCodec, is_built_in},
    decode::UnknownFields,
    encode::Demands,
    history::History,
    system_codec::{SlotCodecs, SystemCodec},
};
use crate::{
    backend::{Listed, known_types},
    listing::{ListedSystem, Remembers, Transients},
    system::System,
    types::{ChildOf, Children, Component, Resource, Serial},
    world::Backend,
};

/// The types and the systems that a game's snapshots hold, each under a name that outlives renaming in the code.
///
/// Handles in them, [`Entity`](crate::Entity) and [`Mailbox`](crate::Mailbox), are carried over to the new world by
/// serde's derives. A handle that was dead is dead there too. Every schema has the two components of the
/// [hierarchy](crate::hierarchy), and [`Serial`].
pub struct Schema<B: Backend> {
    pub(super) game: &'static str,
    pub(super) version: u32,
    pub(super) max_bytes: u64,
    pub(super) components: Vec<ComponentCodec<B>>,
    pub(super) resources: Vec<ResourceCodec<B>>,
    pub(super) systems: Vec<SystemCodec>,
    pub(super) transients: Transients,
    pub(super) history: History,
    pub(super) adds_serials: bool,
    unknown: UnknownFields,
    inexact: Vec<&'static str>,
}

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
            resources: vec![ResourceCodec::next_serial()],
            systems: Vec::new(),
            transients: Transients::new(),
            history: History::default(),
            unknown: UnknownFields::Denied,
            adds_serials: false,
            inexact: Vec::new(),
        }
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

    /// Saves a system's memory: its `#[state]`, its mail, its removals and what it has seen of changes. The types of the
    /// first two need the serde derives. The components that it watches have to be listed or transient.
    ///
    /// # Panics
    ///
    /// If the system or the name is among the schema's systems already.
    ///
    /// ```
    /// # use polyecs::{prelude::*, snapshot::Schema};
    /// #[system]
    /// fn payday(#[state] days: &mut u32) {
    ///     *days += 1;
    /// }
    ///
    /// fn schema<B: Backend>() -> Schema<B> {
    ///     Schema::new("farm", 1).system(PaydaySystem, "payday")
    /// }
    /// ```
    #[must_use]
    pub fn system<S: System + Remembers<SlotCodecs>>(mut self, _system: S, name: &'static str) -> Self {
        let is_new =
            !self.lists_system(TypeId::of::<S>()) && self.systems.iter().all(|other| other.name != name);
        assert!(is_new, "the schema has the system `{name}`, or its type, twice");
        let mut slots = SlotCodecs::default();
        S::__show(&mut slots);
        self.systems.push(SystemCodec { name, listed: AssertUnwindSafe(ListedSystem::new::<B, S>()), slots });
        self
    }

    /// Leaves a system's memory out on purpose. On a loaded world it starts afresh, and sees everything as added.
    #[must_use]
    pub fn transient_system<S: System>(mut self, _system: S) -> Self {
        self.transients.add_system::<S>();
        self
    }

    pub(super) fn with_resource(mut self, codec: ResourceCodec<B>) -> Self {
        let name = codec.name;
        let is_new = self.resources.iter().all(|other| other.name != name && other.id != codec.id);
        assert!(is_new, "the schema has the resource `{name}`, or its type, twice");
        self.resources.push(codec);
        self
    }

    /// Leaves a component or a resource out on purpose.
    #[must_use]
    pub fn transient<T: 'static>(mut self) -> Self {
        self.transients.add::<T>();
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

    /// In snapshots up to and including `version`, the component or resource called `name`, or the state or the messages
    /// of that system, is read as `Old` and converted. Steps chain: `New` is the schema's type, or the `Old` of the next step of that name.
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

    /// Has [`load`](Self::load) give [serials](crate::World::enable_serials) to the entities of a snapshot that has none, in the
    /// order saved. So a game that has begun to use them still opens its earlier saves.
    #[must_use]
    pub fn serials(self) -> Self {
        Self { adds_serials: true, ..self }
    }

    /// Skips a component, a resource or a system that snapshots have under this name, and the schema no longer lists.
    #[must_use]
    pub fn discard(mut self, name: &'static str) -> Self {
        self.history.discarded.push(name);
        self
    }

    /// Skips a field that its type lacks, which is otherwise refused. A type can then lose a field without an upgrade, but a
    /// misspelt optional field in an edited file loads as `None`.
    #[must_use]
    pub fn ignore_unknown_fields(self) -> Self {
        Self { unknown: UnknownFields::Ignored, ..self }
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

    pub(super) fn component_of(&self, id: TypeId) -> Option<&ComponentCodec<B>> {
        self.components.iter().find(|codec| codec.id == id)
    }

    pub(super) fn lists_system(&self, id: TypeId) -> bool {
        self.systems.iter().any(|codec| codec.listed.id.ty == id)
    }

    pub(super) fn demands(&self, name: &str) -> Demands {
        Demands { is_exact: !self.inexact.contains(&name) }
    }

    /// An inexact value may have been written with fields that its loaded form would not write.
    pub(super) fn unknown_fields(&self, name: &str) -> UnknownFields {
        if self.demands(name).is_exact { self.unknown } else { UnknownFields::Ignored }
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
