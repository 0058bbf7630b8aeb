use bevy_derive::{Deref, DerefMut};

use crate::ecs::{component::Component, resource::Resource};

/// A type of another crate, such as a sprite or a plugin's component, as a component or a resource of the app.
///
/// ```
/// use polyecs_app::{Foreign, prelude::*};
///
/// let mut world = World::new();
/// let label = world.spawn(Foreign(String::from("oak"))).id();
/// assert_eq!(world.get::<Foreign<String>>(label).unwrap().len(), 3);
/// ```
#[derive(Component, Resource, Deref, DerefMut, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Foreign<T>(pub T);
