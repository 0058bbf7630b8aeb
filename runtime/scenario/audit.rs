//! Reads a value into a game's type, and refuses all in it that has no effect.
//!
//! serde tells of a key that a struct skips. But it first buffers a flattened struct or a tagged or untagged enum, and then
//! drops what is left without a word. So each buffered key is tried with a decoy for its value, to see whether the type looks.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    ptr,
};

use serde::de::DeserializeOwned;

use super::{
    ScenarioError,
    fault::{Fault, Reading, watch_decoy},
    layers::Layers,
    reader::{Nodes, Pass, Reader, TOO_LARGE_FOR_F32, overflows_f32},
    tree::{Node, Step},
};
use crate::stack;

/// So many values may be handed over in all the passes of one reading. Most tries take a few dozen.
const MOST_WORK: usize = 1 << 25;

impl Layers {
    /// The value at `path`, which must be there, without its member `except`.
    pub(super) fn read<T: DeserializeOwned>(
        &self,
        path: &[Step<'_>],
        except: Option<&str>,
    ) -> Result<T, ScenarioError> {
        let value = RefCell::new(None);
        let read = |reader: Reader<'_, '_>| T::deserialize(reader).map(|read| _ = value.replace(Some(read)));
        let root = self.merged.find(path).expect("the caller has found it");
        let mut audit = Audit {
            layers: self,
            path,
            except,
            root,
            read: &read,
            skipped: Nodes::default(),
            work: Cell::new(0),
            earlier: BTreeMap::new(),
        };
        audit.skipped.extend(audit.excepted(root));
        stack::with_room(|| audit.run())?;
        Ok(value.take().expect("the last pass has given it"))
    }
}

struct Audit<'a> {
    layers: &'a Layers,
    path: &'a [Step<'a>],
    except: Option<&'a str>,
    root: &'a Node,
    read: &'a dyn Fn(Reader<'_, '_>) -> Result<(), Fault>,
    /// The keys of variants that a later file has replaced.
    skipped: Nodes,
    work: Cell<usize>,
    /// By the number of a file, the value as it was after that.
    earlier: BTreeMap<usize, Option<Node>>,
}

/// What one pass has shown.
struct Outcome {
    result: Result<(), Fault>,
    ignored: Nodes,
    buffered: Nodes,
}

enum Finding {
    /// This key is to be skipped, in another pass.
    Replaced(*const Node),
    Refused(ScenarioError),
}

impl<'a> Audit<'a> {
    /// It ends with a pass that has no decoy.
    fn run(&mut self) -> Result<(), ScenarioError> {
        loop {
            let outcome = self.pass(self.root, &self.skipped, None, false);
            let (root, work) = (self.root, self.work.get());
            // A misspelt key also makes one go missing, and is the better thing to report.
            let finding = root.search(&mut Vec::new(), &mut |path, node| self.examine(&outcome, path, node));
            let finding = finding.or_else(|| Some(self.explain(outcome.result.err()?)));
            match finding {
                Some(Finding::Replaced(key)) => _ = self.skipped.insert(key),
                Some(Finding::Refused(error)) => return Err(error),
                None if self.work.get() == work => return Ok(()),
                None => {
                    return self
                        .pass(root, &self.skipped, None, false)
                        .result
                        .map_err(|fault| self.error(&[], &fault.reason));
                }
            }
        }
    }

    fn pass(&self, root: &Node, skipped: &Nodes, decoy: Option<&[Step<'_>]>, is_pruned: bool) -> Outcome {
        self.work.update(|work| work + 1);
        let (ignored, buffered) = Default::default();
        let pass = Pass { layers: self.layers, skipped, is_pruned, ignored, buffered, work: &self.work };
        let result = (self.read)(Reader { pass: &pass, node: root, decoy });
        Outcome { result, ignored: pass.ignored.into_inner(), buffered: pass.buffered.into_inner() }
    }

    /// How the type reads the value at a path, if it does. A short try comes first, as that mostly tells.
    fn reading(&self, root: &Node, skipped: &Nodes, path: &[Step<'_>]) -> Option<Reading> {
        [true, false]
            .into_iter()
            .find_map(|is_pruned| watch_decoy(|| self.pass(root, skipped, Some(path), is_pruned)).1)
    }

    fn examine(&mut self, outcome: &Outcome, path: &[Step<'a>], node: &'a Node) -> Option<Finding> {
        let refuse = |audit: &Self, reason| Some(Finding::Refused(audit.error(path, reason)));
        if self.work.get() > MOST_WORK {
            return refuse(
                self,
                "too many keys lie in flattened or tagged values to check them all; split the value up",
            );
        }
        let is_key = matches!(path.last(), Some(Step::Key(_)));
        if is_key && outcome.ignored.contains(&ptr::from_ref(node)) {
            return if self.is_left_over(path, node) { None } else { refuse(self, "there is no such key") };
        }
        let is_suspect = (is_key || overflows_f32(node)) && outcome.buffered.contains(&ptr::from_ref(node));
        if !is_suspect || outcome.result.is_err() || self.layers.files[node.place.file].is_lenient {
            return None;
        }
        match self.reading(self.root, &self.skipped, path) {
            Some(Reading::AsF32) if overflows_f32(node) => refuse(self, TOO_LARGE_FOR_F32),
            Some(_) => None,
            None if !is_key => None,
            // Its own keys are not to be tried.
            None if self.is_left_over(path, node) => node.children().next().map(|_| Finding::Replaced(node)),
            None => self
                .obstacle(path, node)
                .map(Finding::Replaced)
                .or_else(|| refuse(self, "there is no such key")),
        }
    }

    /// Whether a key belongs to a variant that a later file has replaced: the type read it before that file came.
    fn is_left_over(&mut self, path: &[Step<'_>], node: &Node) -> bool {
        let file = node.place.file;
        if file + 1 == self.layers.files.len() {
            return false;
        }
        let earlier = self.earlier.remove(&file).unwrap_or_else(|| self.layers.until(file, self.path));
        let was_read = earlier
            .as_ref()
            .and_then(|root| self.reading(root, &self.excepted(root).into_iter().collect(), path));
        self.earlier.insert(file, earlier);
        was_read.is_some()
    }

    /// An earlier file's key beside this one, without which the type takes another variant, and reads it.
    fn obstacle(&self, path: &[Step<'_>], node: &Node) -> Option<*const Node> {
        const MOST_TRIES: usize = 32;

        let table = self.root.find(&path[..path.len() - 1])?;
        let earlier = table.children().filter(|(_, other)| other.place.file < node.place.file);
        earlier.take(MOST_TRIES).map(|(_, other)| ptr::from_ref(other)).find(|other| {
            let mut skipped = self.skipped.clone();
            skipped.insert(*other)
                && self.pass(self.root, &skipped, None, false).result.is_ok()
                && self.reading(self.root, &skipped, path).is_some()
        })
    }

    fn explain(&mut self, fault: Fault) -> Finding {
        let (root, is_at_fault) = (self.root, |node: &Node| fault.node == Some(node));
        let found =
            root.search(&mut Vec::new(), &mut |path, node| is_at_fault(node).then(|| (path.to_vec(), node)));
        let (mut path, node) = found.unwrap_or((Vec::new(), root));
        // A type with `deny_unknown_fields` names the key, which lies somewhere in what was being read.
        if let Some(key) = fault.unknown_key.as_deref().map(Step::Key) {
            let mut keys = Vec::from_iter((path.last() == Some(&key)).then(|| (path.clone(), node)));
            node.search(&mut path.clone(), &mut |path, node| {
                keys.extend(
                    (path.last() == Some(&key) && !self.skipped.contains(&ptr::from_ref(node)))
                        .then(|| (path.to_vec(), node)),
                );
                None::<()>
            });
            if let [(only, node)] = &keys[..] {
                if self.is_left_over(only, node) {
                    return Finding::Replaced(*node);
                }
                path.clone_from(only);
            }
        }
        Finding::Refused(self.error(&path, &fault.reason))
    }

    fn excepted(&self, root: &Node) -> Option<*const Node> {
        Some(root.get(Step::Key(self.except?))?)
    }

    fn error(&self, path: &[Step<'_>], reason: &str) -> ScenarioError {
        self.layers.error(&[self.path, path].concat(), &reason)
    }
}
