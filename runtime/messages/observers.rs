//! The messages that polyecs itself publishes, and the changes to a world that publish them.

use std::{
    any::{Any, type_name},
    fmt,
    marker::PhantomData,
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{Message, Pattern, Post, keys::Key};
use crate::{Backend, Bundle, Component, Entity, Resources, backends::Kind, component::Same};

/// The observed message types of all posts together. While there are none, a change to a world costs
/// one load more, and does not look for the world's post.
static WATCHES: AtomicUsize = AtomicUsize::new(0);

/// Announces the removal of one component type, if the entity of this native world has it.
pub type Probe = fn(Kind, &dyn Any, Entity, &Post);

/// What a subscription to a message type asks of the world.
#[derive(Clone, Copy)]
pub enum Watch {
    Nothing,
    Changes,
    Removals(Probe),
}

impl Watch {
    pub(super) fn begin(self) {
        WATCHES.fetch_add(usize::from(!matches!(self, Self::Nothing)), Ordering::Relaxed);
    }

    pub(super) fn end(self) {
        WATCHES.fetch_sub(usize::from(!matches!(self, Self::Nothing)), Ordering::Relaxed);
    }
}

/// The pattern of [`Spawned`], [`Despawned`], [`Added`] and [`Removed`].
#[derive(Clone, Debug)]
#[must_use = "a pattern does nothing until it is subscribed to"]
pub struct EntityPattern<M>(Option<Entity>, PhantomData<M>);

impl<M> EntityPattern<M> {
    /// Only messages about this entity.
    pub fn entity(self, entity: Entity) -> Self {
        Self(Some(entity), PhantomData)
    }
}

impl<M: Message<__Keys = (Option<Entity>,)>> Pattern for EntityPattern<M> {
    type Message = M;

    fn __into_keys(self) -> (Option<Entity>,) {
        (self.0,)
    }
}

macro_rules! observed {
    ($(#[$doc:meta])* $name:ident $(<$type:ident>)?, $watch:expr) => {
        $(#[$doc])*
        ///
        /// It is published for changes made through polyecs, while a mailbox of this type exists.
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(bound = ""))]
        pub struct $name $(<$type>)? {
            /// The entity, which may have changed again by the time this is read.
            pub entity: Entity,
            #[cfg_attr(feature = "serde", serde(skip))]
            _component: PhantomData<fn() $(-> $type)?>,
        }

        impl $(<$type>)? $name $(<$type>)? {
            fn new(entity: Entity) -> Self {
                Self { entity, _component: PhantomData }
            }
        }

        impl $(<$type>)? Clone for $name $(<$type>)? {
            fn clone(&self) -> Self {
                Self::new(self.entity)
            }
        }

        impl $(<$type>)? fmt::Debug for $name $(<$type>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($name))?;
                $(write!(f, "<{}>", type_name::<$type>())?;)?
                write!(f, "({:?})", self.entity)
            }
        }

        impl $(<$type: Component>)? Message for $name $(<$type>)? {
            type Pattern = EntityPattern<Self>;
            type __Keys = (Option<Entity>,);

            const __WATCH: Watch = $watch;

            fn pattern() -> Self::Pattern {
                EntityPattern(None, PhantomData)
            }

            fn __key(&self, place: usize) -> Option<&dyn Key> {
                (place == 0).then_some(&self.entity)
            }
        }
    };
}

observed!(
    /// An entity was spawned. An [`Added`] follows for each of its components.
    Spawned,
    Watch::Changes
);
observed!(
    /// An entity was despawned, after a [`Removed`] for each of its components.
    Despawned,
    Watch::Changes
);
observed!(
    /// An entity gained a `T`. Overwriting one does not count.
    Added<T>,
    Watch::Changes
);
observed!(
    /// An entity lost its `T`, or was despawned with it.
    Removed<T>,
    Watch::Removals(probe::<T>)
);

fn probe<T: Component>(kind: Kind, world: &dyn Any, entity: Entity, post: &Post) {
    if dispatch!(kind, B => world.downcast_ref().is_some_and(|world| has::<B, T>(world, entity))) {
        post.announce(Removed::<T>::new(entity));
    }
}

fn has<B: Backend, T: Component>(world: &B::NativeWorld, entity: Entity) -> bool {
    B::get::<T::__Native>(world, entity).is_some()
}

pub(crate) fn announce_added<T: Component>(post: &Post, entity: Entity) {
    post.announce(Added::<T>::new(entity));
}

pub(crate) fn announce_spawned(post: &Post, entity: Entity) {
    post.announce(Spawned::new(entity));
}

/// Calls `announce` if the world's post may have observers.
#[inline(always)]
pub(crate) fn if_watched<B: Backend>(
    world: &B::NativeWorld,
    resources: &Resources,
    announce: impl FnOnce(&Post),
) {
    #[cold]
    #[inline(never)]
    fn with_post<B: Backend>(world: &B::NativeWorld, resources: &Resources, announce: impl FnOnce(&Post)) {
        if let Some(post) = B::resource::<Post>(world, resources) {
            announce(post);
        }
    }

    if WATCHES.load(Ordering::Relaxed) > 0 {
        with_post::<B>(world, resources, announce);
    }
}

#[inline]
pub(crate) fn spawned<B: Backend, T: Bundle>(
    world: &B::NativeWorld,
    resources: &Resources,
    entities: &[Entity],
) {
    if_watched::<B>(world, resources, |post| {
        for &entity in entities {
            announce_spawned(post, entity);
            T::__announce(post, entity);
        }
    });
}

// Each of these three says whether the entity was alive. A message holds only the handle, so it can
// go out just before the change, while the world still shows whether there is one.

#[inline]
pub(crate) fn despawn<B: Backend>(world: &mut B::NativeWorld, resources: &Resources, entity: Entity) -> bool {
    let before = &*world;
    if_watched::<B>(before, resources, move |post| {
        if B::contains(before, entity) {
            post.probes().iter().for_each(|(_, probe)| probe(B::KIND, before, entity, post));
            post.announce(Despawned::new(entity));
        }
    });
    B::despawn(world, entity)
}

#[inline]
pub(crate) fn insert<B: Backend, T: Component>(
    world: &mut B::NativeWorld,
    resources: &Resources,
    entity: Entity,
    component: T,
) -> bool {
    let before = &*world;
    if_watched::<B>(before, resources, move |post| {
        if B::contains(before, entity) && !has::<B, T>(before, entity) {
            announce_added::<T>(post, entity);
        }
    });
    B::insert(world, entity, T::__Native::from_user(component))
}

#[inline]
pub(crate) fn remove<B: Backend, T: Component>(
    world: &mut B::NativeWorld,
    resources: &Resources,
    entity: Entity,
) -> bool {
    let before = &*world;
    if_watched::<B>(before, resources, move |post| {
        if has::<B, T>(before, entity) {
            post.announce(Removed::<T>::new(entity));
        }
    });
    B::remove::<T::__Native>(world, entity)
}
