use std::{
    any::{TypeId, type_name},
    mem,
    num::NonZeroU64,
    ptr::NonNull,
};

use polyecs_macros::Resource;
use specs::{World, storage::MaskedStorage, world::EntitiesRes};

use super::Specs;
use crate::{
    backend::{Access, ComponentType, known_types, unsupported},
    schedule::Schedule,
    types::{Entity, Error, Foreign, Resources},
};

native_access!(
    Specs,
    "specs",
    specs::World,
    specs::Entity,
    "It has no resources yet. It must come from `WorldExt::new`."
);

impl Specs {
    /// Makes `Foreign<T>` and `foreign(T)` mean a host's own storage for `T`, in every specs world from now on.
    /// Call it before they are first used.
    pub fn share<T: specs::Component<Storage = specs::VecStorage<T>> + Send + Sync>() {
        known_types::meet(&ComponentType::<specs::World>::of::<T>());
    }
}

impl Schedule<Specs> {
    /// As [`run_native`](Self::run_native), with the resources of the specs world itself, so that ported and
    /// native systems share them. A `Foreign<T>` is the `T` there.
    ///
    /// # Errors
    ///
    /// As [`run`](Self::run), and [`Error::WorldReplaced`].
    pub fn run_hosted(&mut self, world: &mut World) -> Result<(), Error> {
        let mut beside = Resources::new();
        beside.insert_hidden(Hosted);
        self.run_native(world, &mut beside)?;
        beside.get::<Hosted>().map(drop).ok_or(Error::WorldReplaced)
    }
}

/// The one resource beside the world during `run_hosted`, which says that the others are in it.
#[derive(Resource)]
pub(super) struct Hosted;

/// specs's guard can go at once, as no native code runs while the pointer is in use.
pub(super) fn host_resource<T: Send + Sync + 'static>(
    world: &World,
    access: Access,
) -> Result<NonNull<T>, Error> {
    // specs keeps its entities and its storages as resources too, and a loop is reading those.
    let storages = type_name::<MaskedStorage<Foreign<()>>>().split_inclusive('<').next().unwrap_or_default();
    let writes_entities = access == Access::Write && TypeId::of::<T>() == TypeId::of::<EntitiesRes>();
    if writes_entities || type_name::<T>().starts_with(storages) {
        return Err(unsupported::<World>(
            type_name::<T>(),
            "it is part of the world; use `Query` and `Commands`",
        ));
    }
    let found = match access {
        Access::Read => world.try_fetch::<T>().map(|found| NonNull::from(&*found)),
        Access::Write => world.try_fetch_mut::<T>().map(|mut found| NonNull::from(&mut *found)),
    };
    found.ok_or_else(|| Error::missing(type_name::<T>()))
}

/// specs's bit sets hold no more, and panic for a higher id.
const IDS: u32 = 1 << (4 * usize::BITS.ilog2());

/// specs makes a handle only from a world, so this makes one from its two fields.
#[inline(always)]
pub(super) fn to_native(entity: Entity) -> Option<specs::Entity> {
    let (id, generation) = (entity.0.get() as u32, (entity.0.get() >> 32) as u32);
    // SAFETY: a handle is a `u32` and a `NonZeroI32`. Their order is found with two values that suit
    // either, and a live generation is positive.
    unsafe {
        let is_id_first = mem::transmute::<[u32; 2], specs::Entity>([1, 2]).id() == 1;
        let fields = if is_id_first { [id, generation] } else { [generation, id] };
        (id < IDS && generation.cast_signed() > 0).then(|| mem::transmute::<[u32; 2], specs::Entity>(fields))
    }
}

impl From<specs::Entity> for Entity {
    #[inline(always)]
    fn from(entity: specs::Entity) -> Self {
        let bits = u64::from(entity.r#gen().id().cast_unsigned()) << 32 | u64::from(entity.id());
        Self(NonZeroU64::new(bits).expect("a generation is not zero"))
    }
}
