//! Saves and loads, in either form.

use std::{cell::RefCell, io::Read, rc::Rc};

use super::{
    Form, Schema, SnapshotError, binary,
    links::{Links, Numbering},
    text,
};
use crate::world::{Backend, World};

impl<B: Backend> Schema<B> {
    /// The snapshot of a world. Each value is read back, so that what is saved will load.
    ///
    /// # Errors
    ///
    /// If the world has a component or a resource that the schema does not mention, if a value would not
    /// load as it is, or if the snapshot would be longer than [`max_bytes`](Self::max_bytes).
    pub fn save(&self, world: &World<B>, form: Form) -> Result<Vec<u8>, SnapshotError> {
        let contents = self.contents(world)?;
        let live = contents.entities().copied().collect();
        let bytes = Links::Saving(Rc::new(RefCell::new(Numbering::new(live)))).during(|| match form {
            Form::Binary => binary::write(self, &contents),
            Form::Text => text::write(self, &contents),
        })?;
        let uncounted = if form == Form::Binary { binary::BODY_START } else { 0 };
        if (bytes.len() - uncounted) as u64 <= self.max_bytes {
            Ok(bytes)
        } else {
            Err(SnapshotError::TooLarge { limit: self.max_bytes })
        }
    }

    /// A new world from a snapshot in either form, which any backend may have saved.
    ///
    /// # Errors
    ///
    /// If the input is cut short, corrupted, too long, of another game or version, or no snapshot, or if it holds
    /// what does not fit the schema.
    pub fn load(&self, mut input: impl Read) -> Result<World<B>, SnapshotError> {
        let mut start = Vec::new();
        input.by_ref().take(binary::MAGIC.len() as u64).read_to_end(&mut start)?;
        if start == binary::MAGIC {
            binary::read(self, &mut input)
        } else {
            text::read(self, &mut start.chain(input))
        }
    }
}
