//! What a world has for a snapshot.

use std::any::TypeId;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Schema, SnapshotError,
    codec::{ComponentCodec, NEXT_SERIAL, ResourceCodec, is_built_in},
    encode::{Output, Written},
    links::{Links, Numbering},
    memory::SavedSystem,
};
use crate::{
    types::{ChildOf, Children, Entity, Serial, is_serial},
    world::{self, Backend, World},
};

pub(super) struct Contents<'a, B: Backend> {
    pub(super) schema: &'a Schema<B>,
    pub(super) world: &'a World<B>,
    pub(super) resources: Vec<&'a ResourceCodec<B>>,
    /// The entities, in the order of their numbers, by the components that they have.
    pub(super) groups: Vec<(Vec<&'a ComponentCodec<B>>, Vec<Entity>)>,
    has_serials: bool,
    /// The entities that are only there for their transient components, which a game makes again after a load.
    left_out: FxHashSet<Entity>,
}

impl<'a, B: Backend> Contents<'a, B> {
    /// Without `systems`, the schema's are looked at if need be.
    pub(super) fn of(
        schema: &'a Schema<B>,
        world: &'a World<B>,
        systems: Option<&[SavedSystem]>,
    ) -> Result<Self, SnapshotError> {
        let transients = &schema.transients;
        transients.check_resources(world, |id| schema.resources.iter().any(|codec| codec.id == id))?;
        let has_serials = world.own_serials().is_some() && !transients.has(TypeId::of::<Serial>(), None);
        let is_listed =
            |id| schema.component_of(id).is_some() && !(is_built_in(id) && transients.has(id, None));

        // Those without a component of the game's to save, and whether they have a transient one.
        let (mut groups, mut blank) = (Vec::new(), Vec::new());
        for layout in world::layouts(&world.store, world.tally.journal()) {
            let (mut types, mut has_transient) = (Vec::new(), false);
            for stored in layout.types.iter().filter(|stored| has_serials || !stored.is_some_and(is_serial)) {
                match transients.component::<B::__Store>(*stored, is_listed)? {
                    Some(id) => types.push(id),
                    None => has_transient |= !stored.is_some_and(is_built_in),
                }
            }
            if types.iter().copied().all(is_built_in) {
                blank.push((groups.len(), has_transient));
            }
            groups.push((
                schema.components.iter().filter(|codec| types.contains(&codec.id)).collect(),
                layout.entities,
            ));
        }
        let is_saved =
            |codec: &&ResourceCodec<B>| (codec.is_in)(world) && (has_serials || codec.name != NEXT_SERIAL);
        let resources = schema.resources.iter().filter(is_saved).collect();
        let mut contents =
            Self { schema, world, resources, groups, has_serials, left_out: FxHashSet::default() };

        if blank.iter().any(|(_, has_transient)| *has_transient) {
            let named = match systems {
                Some(systems) => contents.named(systems),
                None => contents.named(&schema.saved_systems(world).unwrap_or_default()),
            };
            contents.leave_out(&blank, &named?);
        }
        Ok(contents)
    }

    /// In the order of their numbers.
    pub(super) fn entities(&self) -> impl Iterator<Item = &Entity> {
        self.groups.iter().flat_map(|(_, entities)| entities)
    }

    pub(super) fn serial_of(&self, entity: Entity) -> Option<Serial> {
        self.has_serials.then(|| self.world.get(entity).copied())?
    }

    pub(super) fn write_column(
        &self,
        codec: &ComponentCodec<B>,
        entities: &[Entity],
        output: Output<'_>,
    ) -> Written {
        let demands = self.schema.demands(codec.name);
        if codec.id != TypeId::of::<Children>() || self.left_out.is_empty() {
            return (codec.write)(self.world, entities, output, demands);
        }
        let lists = entities.iter().map(|parent| Children::new(self.saved_children(*parent).collect()));
        (codec.write_list)(&Vec::from_iter(lists), output, demands)
    }

    pub(super) fn write_resource(&self, codec: &ResourceCodec<B>, output: Output<'_>) -> Written {
        (codec.write)(self.world, output, self.schema.demands(codec.name))
    }

    /// Each child with its parent.
    pub(super) fn parents(&self) -> Vec<(Entity, Entity)> {
        self.world.query::<(Entity, &ChildOf)>().iter().map(|(child, link)| (child, link.parent())).collect()
    }

    fn saved_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.world
            .get::<Children>(parent)
            .into_iter()
            .flatten()
            .copied()
            .filter(|child| !self.left_out.contains(child))
    }

    /// The entities whose handles lie in values of the game's.
    fn named(&self, systems: &[SavedSystem]) -> Result<FxHashSet<Entity>, SnapshotError> {
        let numbering = Numbering::shared(Vec::new());
        let pass = |name, write: &dyn Fn(Output<'_>) -> Written| {
            write(Output::Hashes(&mut |_| {})).map_err(|reason| SnapshotError::Unsavable { name, reason })
        };
        Links::saving(numbering.clone()).during(|| {
            for (codecs, entities) in &self.groups {
                let mut codecs = codecs.iter().filter(|codec| !is_built_in(codec.id));
                codecs.try_for_each(|codec| {
                    pass(codec.name, &|output| self.write_column(codec, entities, output))
                })?;
            }
            for SavedSystem { name, lists } in systems {
                lists.iter().filter(|list| list.is_the_games).try_for_each(|list| pass(name, &list.write))?;
            }
            self.resources
                .iter()
                .try_for_each(|codec| pass(codec.name, &|output| self.write_resource(codec, output)))
        })?;
        Ok(numbering.borrow().met().collect())
    }

    /// `blank` has the groups with nothing to save, and whether their entities have a transient component.
    fn leave_out(&mut self, blank: &[(usize, bool)], named: &FxHashSet<Entity>) {
        let entities = blank
            .iter()
            .flat_map(|(group, has)| self.groups[*group].1.iter().map(move |entity| (*entity, *has)));
        let mut unneeded: FxHashMap<_, _> = entities.filter(|(entity, _)| !named.contains(entity)).collect();
        let links = self.parents();
        let parents: FxHashMap<_, _> = links.iter().copied().collect();
        let needed: Vec<_> = links.iter().filter(|(child, _)| !unneeded.contains_key(child)).collect();
        for (_, parent) in needed {
            let mut above = Some(parent);
            while let Some(ancestor) = above.filter(|ancestor| unneeded.remove(ancestor).is_some()) {
                above = parents.get(ancestor);
            }
        }

        // One that is left out takes its descendants along, none of which is needed.
        let mut children = FxHashMap::<Entity, Vec<Entity>>::default();
        for (child, parent) in links.iter().filter(|(_, parent)| unneeded.contains_key(parent)) {
            children.entry(*parent).or_default().push(*child);
        }
        let mut waiting: Vec<_> = unneeded
            .into_iter()
            .filter(|(_, has_transient)| *has_transient)
            .map(|(entity, _)| entity)
            .collect();
        while let Some(entity) = waiting.pop() {
            self.left_out.insert(entity);
            waiting.extend(children.remove(&entity).unwrap_or_default());
        }

        let is_list = |codec: &&ComponentCodec<B>| codec.id == TypeId::of::<Children>();
        for (codecs, mut entities) in std::mem::take(&mut self.groups) {
            entities.retain(|entity| !self.left_out.contains(entity));
            let has_list = codecs.iter().any(is_list);
            let childless: Vec<_> = entities
                .extract_if(.., |parent| has_list && self.saved_children(*parent).next().is_none())
                .collect();
            let without_list = codecs.iter().copied().filter(|codec| !is_list(codec)).collect();
            let groups = [(codecs, entities), (without_list, childless)];
            self.groups.extend(groups.into_iter().filter(|(_, entities)| !entities.is_empty()));
        }
    }
}
