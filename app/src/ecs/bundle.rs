use polyecs::{Foreign, any::Row};
pub use polyecs_app_macros::Bundle;

use super::{
    component::{Component, ComponentId, Components},
    entity::Entity,
    world::{EntityWorldMut, World},
};

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a bundle",
    note = "add `#[derive(Component)]` or `#[derive(Bundle)]` to it, or wrap another crate's type in `Foreign`"
)]
pub trait Bundle: Sized + Send + Sync + 'static {
    #[doc(hidden)]
    fn register(components: &mut Components, ids: &mut Vec<ComponentId>);

    #[doc(hidden)]
    fn pack(self, parcel: &mut Parcel);

    /// Takes the values out of the backend, and leaves the records to the caller. The entity has them all.
    #[doc(hidden)]
    fn unpack(world: &mut World, entity: Entity) -> Self;
}

pub(crate) type Effect = Box<dyn FnOnce(&mut EntityWorldMut<'_>) + Send>;

/// A bundle on its way into an entity. The edits take this, so that they are compiled once and not for each bundle.
#[doc(hidden)]
#[derive(Default)]
pub struct Parcel {
    pub(crate) row: Row,
    /// What is done to the entity afterwards, such as to spawn its children.
    pub(crate) effects: Vec<Effect>,
}

impl<T: Component> Bundle for T {
    fn register(components: &mut Components, ids: &mut Vec<ComponentId>) {
        ids.push(components.register_stored::<T>());
    }

    #[inline]
    fn pack(self, parcel: &mut Parcel) {
        parcel.row.add(Foreign(self));
    }

    fn unpack(world: &mut World, entity: Entity) -> Self {
        world.store.take::<Foreign<T>>(entity).expect("the entity has it").0
    }
}

macro_rules! impl_bundle {
    ($($type:ident $_other:ident $value:ident,)*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($type: Bundle),*> Bundle for ($($type,)*) {
            fn register(components: &mut Components, ids: &mut Vec<ComponentId>) {
                $($type::register(components, ids);)*
            }

            #[inline]
            fn pack(self, parcel: &mut Parcel) {
                let ($($value,)*) = self;
                $($value.pack(parcel);)*
            }

            fn unpack(world: &mut World, entity: Entity) -> Self {
                ($($type::unpack(world, entity),)*)
            }
        }
    };
}

for_tuples!(impl_bundle);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertMode {
    Replace,
    Keep,
}
