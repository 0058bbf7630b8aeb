//! The world as a plain list, and what each edit does to it.

use super::Edit;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row {
    pub a: Option<i32>,
    pub counted: Option<u32>,
    pub tag: bool,
    pub foreign: Option<u8>,
    pub parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    A,
    Tag,
    Foreign,
}

/// What has happened to the entity at some place.
#[derive(Clone, Copy, PartialEq)]
pub enum Fact {
    Gained(Kind),
    Lost(Kind),
    WroteA,
    /// The value was removed or replaced.
    DroppedA(i32),
    Died,
}

#[derive(Default)]
pub struct Model {
    pub log: Vec<(usize, Fact)>,
    pub rows: Vec<Option<Row>>,
    pub made: u32,
    pub dropped: Vec<u32>,
    /// Each entity that has a parent, in the order attached.
    pub attached: Vec<usize>,
}

impl Model {
    pub(super) fn make(&mut self) -> Option<u32> {
        self.made += 1;
        Some(self.made)
    }

    pub(super) fn children(&self, parent: usize) -> Vec<usize> {
        self.attached
            .iter()
            .copied()
            .filter(|child| self.rows[*child].unwrap().parent == Some(parent))
            .collect()
    }

    /// Whether it can be done.
    pub(super) fn set_parent(&mut self, child: usize, parent: Option<usize>) -> bool {
        let mut ancestors = std::iter::successors(parent, |entity| self.rows[*entity]?.parent);
        if ancestors.any(|ancestor| ancestor == child || self.rows[ancestor].is_none()) {
            return false;
        }
        self.rows[child].as_mut().unwrap().parent = parent;
        self.attached.retain(|other| *other != child);
        self.attached.extend(parent.map(|_| child));
        true
    }

    /// Whether the run that records them is `Ok`.
    pub(super) fn apply_commands(&mut self, edits: &[Edit]) -> bool {
        let (first_new, mut is_ok) = (self.rows.len(), true);
        for &edit in edits {
            let len = self.rows.len();
            if let (false, Edit::Attach(child, parent)) = (self.apply(edit), edit) {
                match [child, parent].map(|place| self.rows[place % len].is_some()) {
                    [true, true] => is_ok = false,
                    [true, false] if child % len >= first_new => _ = self.apply(Edit::Despawn(child)),
                    _ => {}
                }
            }
        }
        is_ok
    }

    /// Whether it is `Ok` on a world.
    pub(super) fn apply(&mut self, edit: Edit) -> bool {
        let before = self.rows.clone();
        let is_ok = self.edit(edit);
        let overwritten = match edit {
            Edit::InsertA(target, _) | Edit::InsertBundle(target, _) | Edit::InsertNested(target, _) => {
                Some(target % before.len())
            }
            _ => None,
        };
        for (place, now) in self.rows.iter().enumerate() {
            let old = before.get(place).copied().unwrap_or(Some(Row::default()));
            let mut facts = Vec::from_iter((old.is_some() && now.is_none()).then_some(Fact::Died));
            let [old, now] = [old, *now].map(Option::unwrap_or_default);
            let has = |row: Row| {
                [(Kind::A, row.a.is_some()), (Kind::Tag, row.tag), (Kind::Foreign, row.foreign.is_some())]
            };
            for ((kind, had), (_, has)) in has(old).into_iter().zip(has(now)) {
                facts.extend((had != has).then_some(if has { Fact::Gained(kind) } else { Fact::Lost(kind) }));
            }
            if let Some(value) = old.a.filter(|_| now.a.is_none() || overwritten == Some(place)) {
                facts.push(Fact::DroppedA(value));
                facts.extend(now.a.map(|_| Fact::WroteA));
            }
            self.log.extend(facts.into_iter().map(|fact| (place, fact)));
        }
        is_ok
    }

    pub(super) fn write(&mut self, place: usize, value: i32) {
        self.rows[place].as_mut().unwrap().a = Some(value);
        self.log.push((place, Fact::WroteA));
    }

    /// The places of the entities that have an `A`, with their rows and that value.
    pub(super) fn with_a(&self) -> Vec<(usize, Row, i32)> {
        self.rows.iter().enumerate().filter_map(|(place, row)| Some((place, (*row)?, (*row)?.a?))).collect()
    }

    pub(super) fn edit(&mut self, edit: Edit) -> bool {
        let len = self.rows.len();
        let target = match edit {
            Edit::Spawn { shape: 4, .. } => {
                self.rows.push(Some(Row { a: Some(5), tag: true, ..Row::default() }));
                return true;
            }
            Edit::Spawn { shape, value } => {
                let (a, counted) =
                    ((shape % 2 == 1).then_some(value), if shape >= 2 { self.make() } else { None });
                self.rows.push(Some(Row { a, counted, tag: shape == 2, ..Row::default() }));
                return true;
            }
            Edit::SpawnChild(parent) => {
                self.rows.push(Some(Row { foreign: Some(0), ..Row::default() }));
                if !self.set_parent(len, Some(parent % len)) {
                    self.rows[len] = None;
                }
                return true;
            }
            Edit::RemoveAllTags => {
                self.rows.iter_mut().flatten().for_each(|row| row.tag = false);
                return true;
            }
            Edit::Despawn(target)
            | Edit::InsertCounted(target)
            | Edit::InsertTag(target)
            | Edit::InsertNeedy(target)
            | Edit::Detach(target) => target,
            Edit::InsertA(target, _)
            | Edit::InsertForeign(target, _)
            | Edit::InsertBundle(target, _)
            | Edit::InsertNested(target, _)
            | Edit::Attach(target, _) => target,
            Edit::RemoveA(target)
            | Edit::RemoveCounted(target)
            | Edit::RemoveTag(target)
            | Edit::RemovePair(target)
            | Edit::RemoveMixed(target)
            | Edit::RemoveForeign(target) => target,
        };
        let new =
            if matches!(edit, Edit::InsertCounted(_) | Edit::InsertNested(..)) { self.make() } else { None };
        let place = target % len;
        let Some(row) = &mut self.rows[place] else {
            self.dropped.extend(new);
            return false;
        };
        match edit {
            Edit::InsertA(_, value) => row.a = Some(value),
            Edit::RemoveA(_) => row.a = None,
            Edit::InsertTag(_) => row.tag = true,
            Edit::RemoveTag(_) => row.tag = false,
            Edit::InsertForeign(_, value) => row.foreign = Some(value),
            Edit::RemoveForeign(_) => row.foreign = None,
            Edit::InsertBundle(_, value) => (row.a, row.foreign) = (Some(value.into()), Some(value)),
            Edit::InsertNeedy(_) => (row.a, row.tag) = (row.a.or(Some(5)), true),
            Edit::InsertNested(_, value) => {
                (row.a, row.tag) = (Some(value), true);
                self.dropped.extend(std::mem::replace(&mut row.counted, new));
            }
            Edit::RemovePair(_) => {
                row.a = None;
                self.dropped.extend(row.counted.take());
            }
            Edit::RemoveMixed(_) => {
                (row.foreign, row.tag) = (None, false);
                return self.set_parent(place, None);
            }
            Edit::Attach(_, parent) => return self.set_parent(place, Some(parent % len)),
            Edit::Detach(_) => return self.set_parent(place, None),
            _ => self.dropped.extend(std::mem::replace(&mut row.counted, new)),
        }
        if matches!(edit, Edit::Despawn(_)) {
            self.children(place).into_iter().for_each(|child| _ = self.edit(Edit::Despawn(child)));
            self.set_parent(place, None);
            self.rows[place] = None;
        }
        true
    }
}
