//! Keeps each `Children` in step with the `ChildOf`s that name its entity.
//!
//! Native code can edit one without the other, so nothing here trusts that they agree.

use std::{
    any::{Any, TypeId},
    collections::hash_map::Entry,
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Editor,
    lookup::{find, or_panic},
};
use crate::{
    backend::{Access, Given, Store},
    backends::NativeComponent,
    types::{ChildOf, Children, Entity, Error, unwind::abort_on_panic},
};

/// The entity's `ChildOf` or `Children`, which are never foreign.
fn link<S: Store, T: NativeComponent>(store: &S, entity: Entity) -> Option<&T> {
    // SAFETY: it is a `T`, and the store is borrowed.
    Some(unsafe { find(store, entity, S::describe::<T>())?.cast().as_ref() })
}

pub(super) fn parent_of<S: Store>(store: &S, child: Entity) -> Option<Entity> {
    link(store, child).map(ChildOf::parent)
}

impl<S: Store> Editor<'_, S> {
    /// The value is a `ChildOf` or a `Children`.
    #[cold]
    pub(super) fn insert_link(&mut self, child: Entity, value: Given<'_, S>) -> Result<(), Error> {
        let Some(parent) = value.downcast().map(ChildOf::parent) else {
            return value.description().ty.check_writable();
        };
        self.check_link(child, parent)?;
        match parent_of(self.store, child) {
            // The list stays, even for a moment without children.
            Some(old) if old == parent => {
                if let Some(list) = self.list_mut(old) {
                    list.remove(child);
                }
            }
            Some(old) => self.unlist(old, child),
            None => {}
        }
        self.put_link(child, ChildOf::new(parent));
        self.list(parent, child);
        Ok(())
    }

    /// Attaches new entities that came with a `ChildOf`. One that came with `Children` loses it, and one whose parent
    /// is dead dies, as it would have with that parent.
    #[cold]
    pub(super) fn link_spawned(&mut self, entities: &[Entity]) {
        abort_on_panic(|| {
            entities.iter().for_each(|entity| self.strip_link::<Children>(*entity));
            for &child in entities {
                if !self.attach(child) {
                    self.despawn_tree(child);
                }
            }
        });
    }

    #[cold]
    pub(super) fn remove_link(&mut self, entity: Entity, id: TypeId) -> Result<(), Error> {
        if id == TypeId::of::<ChildOf>() {
            if let Some(parent) = parent_of(self.store, entity) {
                self.unlist(parent, entity);
            }
            return self.strip(entity, S::describe::<ChildOf>());
        }
        self.orphan(entity, &self.children_of(entity));
        self.strip(entity, S::describe::<Children>())
    }

    /// The value is the `ChildOf` or the `Children` that the entity has just lost.
    pub(super) fn link_taken(&mut self, entity: Entity, value: &dyn Any) {
        if let Some(link) = value.downcast_ref::<ChildOf>() {
            self.unlist(link.parent(), entity);
        } else if let Some(children) = value.downcast_ref::<Children>() {
            self.orphan(entity, children);
        }
    }

    /// Each parent goes before its children. A list stands in for recursion, as a tree may be deep.
    #[inline(never)]
    pub(super) fn despawn_tree(&mut self, root: Entity) -> bool {
        if let Some(parent) = parent_of(self.store, root) {
            self.unlist(parent, root);
        }
        let mut doomed = Vec::new();
        let was_alive = self.despawn_member(root, &mut doomed);
        let mut next = 0;
        while let Some(&entity) = doomed.get(next) {
            self.despawn_member(entity, &mut doomed);
            next += 1;
        }
        was_alive
    }

    /// Adds the entity's children to the `doomed`.
    fn despawn_member(&mut self, entity: Entity, doomed: &mut Vec<Entity>) -> bool {
        doomed.extend(self.children_of(entity));
        let mut dependents = Vec::new();
        if self.tally.journal().is_shared() {
            self.store.dependents(entity, &mut dependents);
        }
        if dependents.is_empty() || !self.contains(entity) {
            return self.despawn_one(entity);
        }
        self.despawn_with_dependents(entity, dependents, doomed);
        true
    }

    /// The library takes some entities along by itself. They are announced first, while they still have their components.
    #[cold]
    fn despawn_with_dependents(&mut self, root: Entity, mut found: Vec<Entity>, doomed: &mut Vec<Entity>) {
        let (mut all, mut seen) = (vec![root], FxHashSet::from_iter([root]));
        while !found.is_empty() {
            let level = all.len();
            all.extend(found.drain(..).filter(|entity| self.contains(*entity) && seen.insert(*entity)));
            all[level..].iter().for_each(|entity| self.store.dependents(*entity, &mut found));
        }
        all[1..].iter().for_each(|entity| doomed.extend(self.children_of(*entity)));
        for &entity in &all[1..] {
            if let Some(parent) = parent_of(self.store, entity).filter(|parent| !seen.contains(parent)) {
                self.unlist(parent, entity);
            }
        }
        all.iter().for_each(|entity| self.announce_despawn(*entity));
        // A checkpoint needs each id kept, so the library must find nothing left to take.
        if self.tally.journal().has_checkpoints() {
            all.reverse();
        }
        all.into_iter().for_each(|entity| _ = self.despawn_or_park(entity));
    }

    /// Makes the lists of the `parents` agree with the `children`, in a world that was edited without regard for them.
    /// There must be no cycle. It gives the children whose parent is dead.
    pub(crate) fn relink(
        &mut self,
        children: impl Iterator<Item = Entity>,
        parents: &[Entity],
    ) -> Vec<Entity> {
        let mut listed = FxHashSet::default();
        let mut emptied = Vec::new();
        for &parent in parents {
            let mut kept = self.children_of(parent);
            kept.retain(|child| listed.insert(*child));
            emptied.extend(kept.is_empty().then_some(parent));
            if link::<S, Children>(self.store, parent).is_some_and(|list| list.len() != kept.len()) {
                self.put_link(parent, Children::new(kept))
            }
        }
        let mut orphans = Vec::new();
        for child in children.filter(|child| !listed.contains(child)) {
            match parent_of(self.store, child) {
                Some(parent) if self.contains(parent) => self.list(parent, child),
                Some(_) => orphans.push(child),
                None => {}
            }
        }
        emptied.retain(|parent| self.children_of(*parent).is_empty());
        emptied.into_iter().for_each(|parent| self.strip_link::<Children>(parent));
        orphans
    }

    /// Takes one `ChildOf` out of each cycle that these entities lead to: if it can, one that its parent has not listed.
    pub(super) fn cut_cycles(&mut self, children: &[Entity]) -> Result<(), Error> {
        let (mut walks, mut outcome) = (FxHashMap::default(), Ok(()));
        for (walk, &first) in children.iter().enumerate() {
            let ancestors = |from| std::iter::successors(Some(from), |entity| parent_of(self.store, *entity));
            let met = ancestors(first).find_map(|entity| match walks.entry(entity) {
                Entry::Occupied(earlier) => Some((entity, *earlier.get())),
                Entry::Vacant(new) => {
                    new.insert(walk);
                    None
                }
            });
            let Some((start, _)) = met.filter(|(_, earlier)| *earlier == walk) else { continue };
            let cycle = ancestors(start).skip(1).take_while(|entity| *entity != start).chain([start]);
            let links = cycle.filter_map(|child| Some((child, parent_of(self.store, child)?)));
            let (child, parent) = links
                .min_by_key(|(child, parent)| self.children_of(*parent).contains(child))
                .expect("it has a link");
            self.strip_link::<ChildOf>(child);
            outcome = outcome.and(Err(Error::Cycle { child, parent, system: None }));
        }
        outcome
    }

    /// Lists an entity with the parent that it names, if any. It is false if that cannot be its parent.
    fn attach(&mut self, child: Entity) -> bool {
        let Some(parent) = parent_of(self.store, child) else { return true };
        self.check_link(child, parent).map(|()| self.list(parent, child)).is_ok()
    }

    fn check_link(&self, child: Entity, parent: Entity) -> Result<(), Error> {
        if let Some(dead) = [child, parent].into_iter().find(|entity| !self.contains(*entity)) {
            return Err(Error::NoSuchEntity(dead));
        }
        // An entity without children is nobody's ancestor, which spares a growing chain the walk.
        let may_be_ancestor = link::<S, Children>(self.store, child).is_some();
        if child == parent || may_be_ancestor && self.leads_to_cycle(parent, child) {
            Err(Error::Cycle { child, parent, system: None })
        } else {
            Ok(())
        }
    }

    /// Whether the ancestors of `from` include `child`, or go round already.
    fn leads_to_cycle(&self, from: Entity, child: Entity) -> bool {
        let mut landmark = from;
        let mut ancestors = (1_u64..)
            .zip(std::iter::successors(parent_of(self.store, from), |entity| parent_of(self.store, *entity)));
        ancestors.any(|(step, ancestor)| {
            let is_cycle = ancestor == child || ancestor == landmark;
            if step.is_power_of_two() {
                landmark = ancestor;
            }
            is_cycle
        })
    }

    /// Those in the entity's list that name it as their parent.
    fn children_of(&self, parent: Entity) -> Vec<Entity> {
        let listed = link::<S, Children>(self.store, parent).into_iter().flatten().copied();
        listed.filter(|child| parent_of(self.store, *child) == Some(parent)).collect()
    }

    fn orphan(&mut self, parent: Entity, children: &[Entity]) {
        for &child in children {
            if parent_of(self.store, child) == Some(parent) {
                self.strip_link::<ChildOf>(child);
            }
        }
    }

    fn list(&mut self, parent: Entity, child: Entity) {
        (self.tally.may_have_hierarchy, self.tally.has_made_lists) = (true, true);
        match self.list_mut(parent) {
            Some(children) => children.push(child),
            None => self.put_link(parent, Children::new(vec![child])),
        }
    }

    fn unlist(&mut self, parent: Entity, child: Entity) {
        let Some(children) = self.list_mut(parent) else { return };
        children.remove(child);
        if children.is_empty() {
            self.strip_link::<Children>(parent);
        }
    }

    fn list_mut(&mut self, parent: Entity) -> Option<&mut Children> {
        self.record_write(TypeId::of::<Children>(), parent);
        let find = S::describe::<Children>().find;
        // SAFETY: it is a `Children`, and the store is borrowed exclusively.
        Some(unsafe { find(self.store.exclusive(), parent, Access::Write)?.cast().as_mut() })
    }

    fn put_link<T: NativeComponent>(&mut self, entity: Entity, link: T) {
        match Given::one(link, |link| self.put(entity, link)) {
            // A native hook has despawned the entity, which then needs no link.
            Err(Error::NoSuchEntity(_)) => {}
            outcome => or_panic(outcome),
        }
    }

    pub(crate) fn strip_link<T: NativeComponent>(&mut self, entity: Entity) {
        _ = self.strip(entity, S::describe::<T>());
    }
}
