//! The two components of a hierarchy. `world/hierarchy.rs` keeps them in step.

use std::{any::TypeId, fmt, ops::Deref, slice};

use polyecs_macros::Component;

use super::Entity;

/// Makes its entity a child of another.
///
/// To give the entity another parent, insert a new `ChildOf`. It cannot be borrowed mutably.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct ChildOf(Entity);

impl ChildOf {
    /// The component for a child of `parent`.
    pub fn new(parent: Entity) -> Self {
        Self(parent)
    }

    /// The entity that this one is a child of.
    pub fn parent(&self) -> Entity {
        self.0
    }
}

/// The entities whose [`ChildOf`] names this one, in the order attached.
///
/// polyecs inserts it with the first child and removes it with the last. Removing it detaches them all.
#[derive(Component, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(from = "List", into = "List")
)]
pub struct Children {
    entities: Vec<Entity>,
    /// Those before it have left, so that the first can leave without moving the others.
    first: usize,
}

/// Keeps the conversions that serde needs out of the public API.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
struct List(Vec<Entity>);

#[cfg(feature = "serde")]
impl From<List> for Children {
    fn from(list: List) -> Self {
        Self::new(list.0)
    }
}

#[cfg(feature = "serde")]
impl From<Children> for List {
    fn from(children: Children) -> Self {
        Self(children.to_vec())
    }
}

impl Children {
    pub(crate) fn new(entities: Vec<Entity>) -> Self {
        Self { entities, first: 0 }
    }

    pub(crate) fn push(&mut self, child: Entity) {
        if self.first > self.entities.len() / 2 {
            self.entities.drain(..std::mem::take(&mut self.first));
        }
        self.entities.push(child);
    }

    /// It takes as long as the child is far from the nearer end.
    pub(crate) fn remove(&mut self, child: Entity) {
        let len = self.len();
        let mut from_both_ends = (0..len.div_ceil(2)).flat_map(|step| [step, len - 1 - step]);
        match from_both_ends.find(|place| self[*place] == child) {
            Some(place) if place < len / 2 => {
                self.entities[self.first..][..=place].rotate_right(1);
                self.first += 1;
            }
            Some(place) => _ = self.entities.remove(self.first + place),
            None => {}
        }
    }
}

impl Deref for Children {
    type Target = [Entity];

    #[inline]
    fn deref(&self) -> &[Entity] {
        &self.entities[self.first..]
    }
}

impl<'a> IntoIterator for &'a Children {
    type Item = &'a Entity;
    type IntoIter = slice::Iter<'a, Entity>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Children {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Children {}

impl fmt::Debug for Children {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Children").field(&&**self).finish()
    }
}

/// Whether the type is one of the two.
#[inline(always)]
pub(crate) fn is_link(id: TypeId) -> bool {
    id == TypeId::of::<ChildOf>() || id == TypeId::of::<Children>()
}
