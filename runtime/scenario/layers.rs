//! A scenario's files, and what they say when each is laid over those before it.

use std::{collections::BTreeMap, fmt::Display};

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    ScenarioError,
    tree::{Builder, Node, Place, Step, Value, dotted},
};
use crate::{encoding, stack};

/// The table that holds a table per template.
pub(super) const TEMPLATES: &str = "templates";

/// Parsing takes up to some hundred times as much memory.
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub(super) struct File {
    name: String,
    text: String,
    pub(super) root: Node,
    /// If so, what has no effect in it is skipped.
    pub(super) is_lenient: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Layers {
    pub(super) files: Vec<File>,
    pub(super) merged: Node,
    /// The first that a later file has brought, unless that is lenient.
    pub(super) new_template: Option<String>,
}

impl File {
    pub(super) fn templates(&self) -> impl Iterator<Item = &str> {
        self.root
            .get(Step::Key(TEMPLATES))
            .and_then(Node::members)
            .into_iter()
            .flatten()
            .map(|(name, _)| &**name)
    }
}

impl Default for Layers {
    fn default() -> Self {
        let place = Place { file: 0, offset: 0 };
        Self {
            files: Vec::new(),
            merged: Node { place, value: Value::Table(BTreeMap::new(), false) },
            new_template: None,
        }
    }
}

impl Layers {
    pub(super) fn add(&mut self, name: &str, bytes: &[u8], is_lenient: bool) -> Result<(), ScenarioError> {
        let refuse = |line, key: &str, reason: &str| ScenarioError::new(name, line, key, reason);
        if bytes.len() > MAX_BYTES && !is_lenient {
            return Err(refuse(None, "", "a scenario's file is at most 4 MiB"));
        }
        let text = encoding::decode(bytes).map_err(|reason| refuse(None, "", reason))?.into_owned();
        // toml's own limit lets keys and brackets together go 6,400 levels deep.
        let root = stack::with_room(|| {
            let table = DeTable::parse(&text).map_err(|error| {
                let line = error.span().map(|span| encoding::line_at(&text, span.start));
                let assignment = line.and_then(|line| text.lines().nth(line - 1)?.split_once('='));
                let key = assignment.map(|(key, _)| key.trim()).filter(|key| !key.contains(char::is_control));
                refuse(line, key.unwrap_or_default(), error.message())
            })?;
            let table = Spanned::new(text.len()..text.len(), DeValue::Table(table.into_inner()));
            let mut builder = Builder {
                text: &text,
                file: self.files.len(),
                empties_tables: !is_lenient,
                path: Vec::new(),
            };
            let root = builder.node(0, &table);
            root.map_err(|(offset, reason)| {
                refuse(Some(encoding::line_at(&text, offset)), &dotted(&builder.path), &reason)
            })
        })?;
        let file = File { name: name.to_owned(), text, root, is_lenient };
        if let (Some(first), None, false) = (self.files.first(), &self.new_template, is_lenient) {
            let is_in = |root: &Node, name| root.find(&[Step::Key(TEMPLATES), Step::Key(name)]).is_some();
            let new = file.templates().find(|name| !is_in(&first.root, name) && !is_in(&self.merged, name));
            self.new_template = new.map(str::to_owned);
        }
        self.merged.lay_over(&file.root);
        self.files.push(file);
        Ok(())
    }

    /// The value at a path, as it was after the file with this number.
    pub(super) fn until(&self, file: usize, path: &[Step<'_>]) -> Option<Node> {
        let mut layers = self.files[..=file].iter().filter_map(|file| file.root.find(path));
        let mut merged = layers.next()?.clone();
        layers.for_each(|later| merged.lay_over(later));
        Some(merged)
    }

    /// At the key, or at the nearest table above it that exists.
    pub(super) fn error(&self, path: &[Step<'_>], reason: &dyn Display) -> ScenarioError {
        let nearest =
            (1..=path.len()).rev().find_map(|len| self.merged.find(&path[..len])).map(|node| node.place);
        let file = nearest.map_or(self.files.last(), |place| self.files.get(place.file));
        let line = nearest.zip(file).map(|(place, file)| encoding::line_at(&file.text, place.offset));
        ScenarioError::new(
            file.map_or("the scenario", |file| &file.name),
            line,
            &dotted(path),
            &reason.to_string(),
        )
    }
}
