//! A world's entities by the types that they have, which is how a snapshot lists them.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use crate::types::Entity;

/// Entities that have the same component types.
pub struct Layout {
    /// `None` for a component that is no Rust type, or whose type the library does not tell.
    pub(crate) types: Vec<Option<TypeId>>,
    pub(crate) entities: Vec<Entity>,
}

/// A component type, and whether an entity has it.
pub type Membership<'w> = (Option<TypeId>, Box<dyn Fn(Entity) -> bool + 'w>);

/// The layouts of a library that has no tables to read them from.
pub fn layouts_of_sets(entities: impl Iterator<Item = Entity>, sets: &[Membership<'_>]) -> Vec<Layout> {
    layouts_by(entities, |entity, types| {
        types.extend(sets.iter().filter(|(_, has)| has(entity)).map(|(id, _)| *id))
    })
}

/// Groups entities by the types that `list` appends for each.
pub fn layouts_by(
    entities: impl Iterator<Item = Entity>,
    list: impl Fn(Entity, &mut Vec<Option<TypeId>>),
) -> Vec<Layout> {
    let (mut layouts, mut places, mut types) = (Vec::<Layout>::new(), FxHashMap::default(), Vec::new());
    for entity in entities {
        types.clear();
        list(entity, &mut types);
        let place = places.get(&types).copied().unwrap_or_else(|| {
            places.insert(types.clone(), layouts.len());
            layouts.push(Layout { types: types.clone(), entities: Vec::new() });
            layouts.len() - 1
        });
        layouts[place].entities.push(entity);
    }
    layouts
}
