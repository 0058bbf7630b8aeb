//! Saves and loads, in either form.

use std::io::Read;

use super::{
    Form, Schema, SnapshotError, binary,
    contents::Contents,
    document::Document,
    links::{Links, Numbering},
    loader,
    reading::Reading,
    structure, text,
};
use crate::{
    encoding, stack,
    world::{Backend, World},
};

impl<B: Backend> Schema<B> {
    /// The snapshot of a world. Each value is read back, so that what is saved will load.
    ///
    /// An entity is left out if it has a transient component, nothing of the game's to save in itself or below it, and no
    /// value of the game's names it.
    ///
    /// # Errors
    ///
    /// If the world has a component, a resource or the memory of a system that the schema does not mention, if a listed
    /// system has memory of it in two places, if a value would not load as it is, or if the snapshot would be longer than
    /// [`max_bytes`](Self::max_bytes).
    pub fn save(&self, world: &World<B>, form: Form) -> Result<Vec<u8>, SnapshotError> {
        let bytes = stack::with_room(|| {
            self.transients.check_systems(world.tally.journal(), |id| self.lists_system(id))?;
            let systems = self.saved_systems(world)?;
            let contents = Contents::of(self, world, Some(&systems))?;
            if world.tally.journal().is_shared() && structure::in_a_cycle(&contents.parents()).is_some() {
                let reason = "native code has made an entity its own ancestor".to_owned();
                return Err(SnapshotError::Unsavable { name: "polyecs::ChildOf", reason });
            }
            Links::saving(Numbering::shared(contents.entities().copied().collect())).during(|| match form {
                Form::Binary => binary::write(&contents, &systems),
                Form::Text => text::write(&contents, &systems),
            })
        })?;
        let uncounted = if form == Form::Binary { binary::BODY_START } else { 0 };
        if (bytes.len() - uncounted) as u64 <= self.max_bytes {
            Ok(bytes)
        } else {
            Err(SnapshotError::TooLarge { limit: self.max_bytes })
        }
    }

    /// A new world from a snapshot in either form, which any backend may have saved. The memory of each listed system
    /// waits there for the first schedule that has the system, and collects its mail meanwhile.
    ///
    /// # Errors
    ///
    /// If the input is cut short, corrupted, too long, of another game or version, or no snapshot, or if it holds
    /// what does not fit the schema.
    pub fn load(&self, mut input: impl Read) -> Result<World<B>, SnapshotError> {
        let mut world = World::new();
        self.read(&mut world, &mut input).map(|()| world)
    }

    /// A quick-load: as [`load`](Self::load), into a world that has been played.
    ///
    /// The world keeps its [`Post`](crate::Post), and each resource that the schema does not list. Every earlier handle is
    /// dead. To a transient system it is an ordinary edit, and no observer is told.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), or if a listed system has memory of the world in two places. The world is then as it was.
    ///
    /// ```
    /// # use polyecs::{prelude::*, snapshot::{Form, Schema}};
    /// # #[derive(Resource, serde::Serialize, serde::Deserialize)] struct Lives(u8);
    /// # polyecs::for_each_backend!(B => {
    /// let (schema, mut world) = (Schema::<B>::new("maze", 1).resource::<Lives>("lives"), World::new());
    /// world.insert_resource(Lives(3));
    /// let saved = schema.save(&world, Form::Binary).unwrap();
    ///
    /// world.insert_resource(Lives(0));
    /// schema.reload(&mut world, saved.as_slice()).unwrap();
    /// assert_eq!(world.resource::<Lives>().unwrap().0, 3);
    /// # });
    /// ```
    pub fn reload(&self, world: &mut World<B>, mut input: impl Read) -> Result<(), SnapshotError> {
        self.read(world, &mut input)
    }

    fn read(&self, world: &mut World<B>, input: &mut dyn Read) -> Result<(), SnapshotError> {
        let mut start = Vec::new();
        input.take(binary::MAGIC.len() as u64).read_to_end(&mut start)?;
        let mut load = |document: Document<'_>| loader::load(&Reading::new(self, &document)?, world);
        if start == binary::MAGIC {
            let (format, body) = binary::read_body(input, self.max_bytes)?;
            stack::with_room(|| load(binary::parse(format, &body)?))
        } else {
            let (format, bytes) = text::read_bytes(&mut start.chain(input), self.max_bytes)?;
            let text = encoding::decode(&bytes).map_err(SnapshotError::damaged)?;
            stack::with_room(|| load(text::parse(format, &text)?))
        }
    }
}
