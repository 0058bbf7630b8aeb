//! The sets of components that entities have, and what each bundle does to each of them. Both are worked out once.

use std::any::TypeId;

use polyecs::any::ComponentInfo;
use rustc_hash::FxHashMap;

use crate::ecs::component::{ComponentId, Components, Required, add_missing};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ShapeId(u32);

impl ShapeId {
    pub(super) const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BundleId(u32);

pub(super) struct BundleInfo {
    pub(super) explicit: Vec<ComponentId>,
    pub(super) required: Vec<Required>,
}

pub(super) struct Insertion {
    pub(super) shape: ShapeId,
    /// The bundle's own come first, and then the required.
    pub(super) added: Vec<ComponentId>,
    pub(super) replaced: Vec<ComponentId>,
    /// Those among the added.
    pub(super) required: Vec<Required>,
}

pub(super) struct Removal {
    pub(super) shape: ShapeId,
    pub(super) removed: Vec<ComponentId>,
    /// The same, as the backend knows them.
    pub(super) stored: Vec<ComponentInfo>,
}

/// Edits name what they have looked up by its place, as hooks need the whole world meanwhile.
#[derive(Default)]
pub(super) struct Shapes {
    /// Each is sorted.
    shapes: Vec<Vec<ComponentId>>,
    shape_ids: FxHashMap<Vec<ComponentId>, ShapeId>,
    bundles: Vec<BundleInfo>,
    bundle_ids: FxHashMap<TypeId, BundleId>,
    /// For the lists of components that have no type.
    list_ids: FxHashMap<Vec<ComponentId>, BundleId>,
    pub(super) insertions: Vec<Insertion>,
    insertion_places: FxHashMap<(ShapeId, BundleId), usize>,
    pub(super) removals: Vec<Removal>,
    removal_places: FxHashMap<(ShapeId, BundleId), usize>,
}

impl Shapes {
    pub(super) fn new() -> Self {
        let mut shapes = Self::default();
        shapes.shape_id(Vec::new());
        shapes
    }

    #[inline]
    pub(super) fn components(&self, shape: ShapeId) -> &[ComponentId] {
        &self.shapes[shape.0 as usize]
    }

    pub(super) fn bundle(&self, bundle: BundleId) -> &BundleInfo {
        &self.bundles[bundle.0 as usize]
    }

    fn shape_id(&mut self, mut components: Vec<ComponentId>) -> ShapeId {
        components.sort_unstable();
        *self.shape_ids.entry(components).or_insert_with_key(|components| {
            self.shapes.push(components.clone());
            ShapeId(self.shapes.len() as u32 - 1)
        })
    }

    #[inline]
    pub(super) fn bundle_id(&self, ty: TypeId) -> Option<BundleId> {
        self.bundle_ids.get(&ty).copied()
    }

    pub(super) fn add_bundle(
        &mut self,
        ty: TypeId,
        explicit: Vec<ComponentId>,
        components: &Components,
    ) -> BundleId {
        let id = self.list_id(explicit, components);
        self.bundle_ids.insert(ty, id);
        id
    }

    pub(super) fn list_id(&mut self, explicit: Vec<ComponentId>, components: &Components) -> BundleId {
        *self.list_ids.entry(explicit).or_insert_with_key(|explicit| {
            let mut required = Vec::new();
            for (place, id) in explicit.iter().enumerate() {
                assert!(
                    !explicit[..place].contains(id),
                    "`{}` is in this bundle twice",
                    components.known[id.index()].name
                );
                add_missing(&mut required, components.required_by(*id));
            }
            required.retain(|it| !explicit.contains(&it.id));
            self.bundles.push(BundleInfo { explicit: explicit.clone(), required });
            BundleId(self.bundles.len() as u32 - 1)
        })
    }

    /// For when a component has come to require more.
    pub(super) fn forget_bundles(&mut self) {
        self.bundle_ids.clear();
        self.list_ids.clear();
    }

    #[inline]
    pub(super) fn insertion(&mut self, from: ShapeId, bundle: BundleId) -> usize {
        self.insertion_places
            .get(&(from, bundle))
            .copied()
            .unwrap_or_else(|| self.add_insertion(from, bundle))
    }

    #[cold]
    fn add_insertion(&mut self, from: ShapeId, bundle: BundleId) -> usize {
        let (has, BundleInfo { explicit, required }) = (self.components(from), self.bundle(bundle));
        let (replaced, mut added): (Vec<_>, Vec<_>) = explicit.iter().partition(|id| has.contains(id));
        let required: Vec<_> = required.iter().filter(|it| !has.contains(&it.id)).cloned().collect();
        added.extend(required.iter().map(|it| it.id));
        let shape = self.shape_id([has, &added].concat());
        self.insertion_places.insert((from, bundle), self.insertions.len());
        self.insertions.push(Insertion { shape, added, replaced, required });
        self.insertions.len() - 1
    }

    #[inline]
    pub(super) fn removal(&mut self, from: ShapeId, bundle: BundleId, components: &Components) -> usize {
        self.removal_places
            .get(&(from, bundle))
            .copied()
            .unwrap_or_else(|| self.add_removal(from, bundle, components))
    }

    #[cold]
    fn add_removal(&mut self, from: ShapeId, bundle: BundleId, components: &Components) -> usize {
        let (has, explicit) = (self.components(from), &self.bundle(bundle).explicit);
        let removed: Vec<_> = explicit.iter().copied().filter(|id| has.contains(id)).collect();
        let stored = removed.iter().map(|id| components.stored(*id)).collect();
        let shape = self.shape_id(has.iter().copied().filter(|id| !removed.contains(id)).collect());
        self.removal_places.insert((from, bundle), self.removals.len());
        self.removals.push(Removal { shape, removed, stored });
        self.removals.len() - 1
    }
}
