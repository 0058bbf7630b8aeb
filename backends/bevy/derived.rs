//! What polyecs's derive gives bevy beside the storage: requirements, and how a component is cloned.

use std::any::TypeId;

use bevy_ecs::component::{ComponentCloneBehavior, RequiredComponentsRegistrator};

use crate::types::{Children, Component, Plain, Require, Same, Serial};

/// Tells bevy of the type's `#[require]`.
pub fn register_required<T: Component>(required: &mut RequiredComponentsRegistrator<'_, '_>) {
    struct Register<'r, 'a, 'w>(&'r mut RequiredComponentsRegistrator<'a, 'w>);

    impl Require for Register<'_, '_, '_> {
        fn add<T: Component>(&mut self, make: fn() -> T) {
            // Where a foreign type lies can change, so only polyecs can add one.
            if !T::__Plain::IS_FOREIGN {
                self.0.register_required(move || T::__Native::from_user(make()));
            }
        }
    }

    T::__require(&mut Register(required));
}

/// `usual` is what bevy's derive would choose. A clone of an entity gets a serial of its own, and has no children.
pub fn clone_behavior<T: 'static>(usual: ComponentCloneBehavior) -> ComponentCloneBehavior {
    let is_ours = [TypeId::of::<Serial>(), TypeId::of::<Children>()].contains(&TypeId::of::<T>());
    if is_ours { ComponentCloneBehavior::Ignore } else { usual }
}
