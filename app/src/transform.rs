//! bevy's own transforms, and their propagation.

pub use bevy_transform::{components, traits};

use self::components::{GlobalTransform, Transform};
use crate::{
    app::{App, Plugin, PostStartup, PostUpdate},
    ecs::{
        component::{Description, Mutable},
        entity::EntityHashSet,
        prelude::*,
    },
};

pub mod prelude {
    pub use super::{
        BuildChildrenTransformExt, TransformPlugin, TransformSystems,
        components::{GlobalTransform, Transform},
        traits::TransformPoint,
    };
}

plain_components!(GlobalTransform);

impl Component for Transform {
    type Mutability = Mutable;

    fn describe(description: &mut Description<'_>) {
        description.require(GlobalTransform::default);
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub enum TransformSystems {
    Propagate,
}

#[derive(Default)]
pub struct TransformPlugin;

impl Plugin for TransformPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(PostStartup, propagate_transforms.in_set(TransformSystems::Propagate))
            .add_systems(PostUpdate, propagate_transforms.in_set(TransformSystems::Propagate));
    }
}

type Node = (Ref<'static, Transform>, &'static mut GlobalTransform, Option<&'static Children>);

/// A global transform is written only if something above it, or its own, has changed.
fn propagate_transforms(
    mut roots: Query<'_, '_, (Entity, Node), Without<ChildOf>>,
    mut others: Query<'_, '_, (Node, Ref<'_, ChildOf>)>,
    mut orphaned: RemovedComponents<'_, '_, ChildOf>,
    mut waiting: Local<'_, Vec<(Entity, GlobalTransform, bool)>>,
) {
    let orphans = EntityHashSet::from_iter(orphaned.read());
    for (root, (local, mut global, children)) in &mut roots {
        let has_moved =
            local.is_changed() || global.is_added() || (!orphans.is_empty() && orphans.contains(&root));
        if has_moved {
            *global = GlobalTransform::from(*local);
        }
        let Some(children) = children else { continue };
        waiting.extend(children.iter().map(|child| (child, *global, has_moved)));
        while let Some((entity, above, is_carried)) = waiting.pop() {
            let Ok(((local, mut global, children), link)) = others.get_mut(entity) else { continue };
            let has_moved = is_carried || link.is_changed() || local.is_changed() || global.is_added();
            if has_moved {
                *global = above.mul_transform(*local);
            }
            waiting.extend(children.into_iter().flatten().map(|child| (*child, *global, has_moved)));
        }
    }
}

pub trait BuildChildrenTransformExt {
    fn set_parent_in_place(&mut self, parent: Entity) -> &mut Self;
    fn remove_parent_in_place(&mut self) -> &mut Self;
}

/// Gives the entity the transform that `local` finds from its global one.
fn keep_in_place(entity: &mut EntityWorldMut<'_>, local: impl FnOnce(&GlobalTransform) -> Option<Transform>) {
    if let Some((value, mut transform)) = entity.get().and_then(local).zip(entity.get_mut()) {
        *transform = value;
    }
}

impl BuildChildrenTransformExt for EntityWorldMut<'_> {
    fn set_parent_in_place(&mut self, parent: Entity) -> &mut Self {
        let child = self.id();
        let above = self
            .world_scope(|world| world.entity_mut(parent).add_child(child).get::<GlobalTransform>().copied());
        keep_in_place(self, |global| Some(global.reparented_to(&above?)));
        self
    }

    fn remove_parent_in_place(&mut self) -> &mut Self {
        keep_in_place(self.remove::<ChildOf>(), |global| Some(global.compute_transform()));
        self
    }
}

impl BuildChildrenTransformExt for EntityCommands<'_> {
    fn set_parent_in_place(&mut self, parent: Entity) -> &mut Self {
        self.edit(move |entity| entity.set_parent_in_place(parent))
    }

    fn remove_parent_in_place(&mut self) -> &mut Self {
        self.edit(|entity| entity.remove_parent_in_place())
    }
}
