//! Lists the entities by their types, in the order of the sets, so that neighbours there stay one stretch.

use std::{any::Any, sync::LazyLock};

use shipyard::{EntitiesView, EntityId, World, all_storages::CustomStorageAccess};

use super::{
    UNBORROWED,
    native::RETIRED,
    sets::{LAYOUT, Set},
};
use crate::{
    backend::{ComponentType, Layout, Layouts},
    types::Entity,
};

pub(super) fn list(world: &World, known: &[ComponentType<World>]) -> Vec<Layout> {
    LazyLock::force(&LAYOUT);
    let all = world.all_storages().expect(UNBORROWED);
    let storages = all.iter_storages();
    let (mut sets, mut unknown) = (Vec::new(), Vec::new());
    for storage in storages.iter().filter(|storage| !storage.is_empty()) {
        match known.iter().find(|ty| ty.key.storage == Any::type_id(storage.any())) {
            // SAFETY: the world is borrowed.
            Some(ty) => sets.push((ty.id, unsafe { (ty.key.read)(world) })),
            None => unknown.extend(storage.sparse_array()),
        }
    }
    let unknown_types = |id: EntityId| unknown.iter().filter(move |set| set.contains(id)).map(|_| None);
    let is_in = |sets: &[(_, Set<'_>)], id| sets.iter().any(|(_, set)| set.row_of(id).is_some());

    let (mut layouts, mut types) = (Layouts::default(), Vec::new());
    if let Some(((_, first), rest)) = sets.split_first()
        && unknown.is_empty()
        && rest.iter().all(|(_, set)| are_equal(set.entities, first.entities))
    {
        types.extend(sets.iter().map(|(ty, _)| Some(*ty)));
        layouts.of(&types).push(first.entities.iter().copied().map(Entity::from), false);
    } else {
        for (place, (_, leader)) in sets.iter().enumerate() {
            let (earlier, later) = sets.split_at(place);
            // In each later set, the row after that of the last entity.
            let mut expected = vec![None; later.len()];
            let mut last_unknown = 0;
            for &id in leader.entities.iter().filter(|id| !is_in(earlier, **id)) {
                types.clear();
                types.extend(unknown_types(id));
                let mut goes_on = std::mem::replace(&mut last_unknown, types.len()) == types.len();
                for ((ty, set), expected) in later.iter().zip(&mut expected) {
                    let row =
                        expected.filter(|row| set.entities.get(*row) == Some(&id)).or_else(|| set.row_of(id));
                    goes_on &= row == *expected;
                    *expected = row.map(|row| row + 1);
                    types.extend(row.map(|_| Some(*ty)));
                }
                layouts.of(&types).push([id.into()], goes_on);
            }
        }
    }

    let entities = world.borrow::<EntitiesView<'_>>().expect(UNBORROWED);
    // shipyard has no count of its entities, so only a look at each finds those without a known type.
    for id in entities.iter().filter(|id| !is_in(&sets, *id) && id.r#gen() < RETIRED) {
        types.clear();
        types.extend(unknown_types(id));
        layouts.of(&types).push([id.into()], false);
    }
    layouts.all
}

/// It looks at many at once, which `==` does not.
fn are_equal(first: &[EntityId], second: &[EntityId]) -> bool {
    let agree = |(first, second): (&[EntityId], &[EntityId])| {
        first.iter().zip(second).fold(true, |agree, (first, second)| agree & (first == second))
    };
    first.len() == second.len() && first.chunks(256).zip(second.chunks(256)).all(agree)
}
