//! Walks along a relationship, through a query of one of its two components.

use std::{collections::VecDeque, iter};

use super::{Relationship, RelationshipTarget, SourceIter};
use crate::ecs::{
    entity::Entity,
    query::{Query, QueryData, QueryFilter},
};

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    pub fn related<R: Relationship>(&'w self, entity: Entity) -> Option<Entity>
    where
        D::ReadOnly: QueryData<Item<'w, 's> = &'w R>,
    {
        self.get(entity).ok().map(R::get)
    }

    pub fn iter_ancestors<R: Relationship>(
        &'w self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'w, 's, D, F, R>
    where
        D::ReadOnly: QueryData<Item<'w, 's> = &'w R>,
    {
        iter::successors(self.related(entity), move |entity| self.related(*entity))
    }

    pub fn root_ancestor<R: Relationship>(&'w self, entity: Entity) -> Entity
    where
        D::ReadOnly: QueryData<Item<'w, 's> = &'w R>,
    {
        self.iter_ancestors(entity).last().unwrap_or(entity)
    }

    pub fn relationship_sources<S: RelationshipTarget>(
        &'w self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'w, 's, D, F, S>
    where
        D::ReadOnly: QueryData<Item<'w, 's> = &'w S>,
    {
        self.get(entity).into_iter().flat_map(S::iter)
    }

    /// It goes level by level.
    pub fn iter_descendants<S: RelationshipTarget>(
        &'w self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'w, 's, D, F, S>
    where
        D::ReadOnly: QueryData<Item<'w, 's> = &'w S>,
    {
        // The lists wait, and not their entities, so one level alone needs no memory.
        let (mut current, mut waiting) = (self.get(entity).ok().map(S::iter), VecDeque::new());
        iter::from_fn(move || {
            loop {
                let Some(next) = current.as_mut()?.next() else {
                    current = waiting.pop_front().map(S::iter);
                    continue;
                };
                waiting.extend(self.get(next).ok());
                return Some(next);
            }
        })
    }

    pub fn iter_descendants_depth_first<S: RelationshipTarget>(
        &'w self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'w, 's, D, F, S>
    where
        D::ReadOnly: QueryData<Item<'w, 's> = &'w S>,
    {
        let mut path: Vec<SourceIter<'w, S>> = self.get(entity).ok().map(S::iter).into_iter().collect();
        iter::from_fn(move || {
            loop {
                let Some(next) = path.last_mut()?.next() else {
                    path.pop();
                    continue;
                };
                path.extend(self.get(next).ok().map(S::iter));
                return Some(next);
            }
        })
    }

    pub fn iter_leaves<S: RelationshipTarget>(
        &'w self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'w, 's, D, F, S>
    where
        D::ReadOnly: QueryData<Item<'w, 's> = &'w S>,
    {
        self.iter_descendants_depth_first(entity)
            .filter(move |it| self.relationship_sources(*it).next().is_none())
    }

    pub fn iter_siblings<R: Relationship>(
        &'w self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'w, 's, D, F, R>
    where
        D::ReadOnly: QueryData<Item<'w, 's> = (Option<&'w R>, Option<&'w R::RelationshipTarget>)>,
    {
        let family = self.get(entity).ok().and_then(|(up, _)| self.get(up?.get()).ok()?.1);
        family.into_iter().flat_map(RelationshipTarget::iter).filter(move |other| *other != entity)
    }
}
