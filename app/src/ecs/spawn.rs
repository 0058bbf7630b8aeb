//! Bundles that spawn related entities, once their own entity is there.

use std::marker::PhantomData;

use super::{
    bundle::{Bundle, Parcel},
    component::{ComponentId, Components},
    entity::Entity,
    relationship::{RelatedSpawner, Relationship, RelationshipTarget},
    world::World,
};

pub trait SpawnableList<R>: Send + Sync + 'static {
    #[doc(hidden)]
    fn spawn(self, world: &mut World, target: Entity);
}

pub struct Spawn<B: Bundle>(pub B);
pub struct SpawnIter<I>(pub I);
pub struct SpawnWith<F>(pub F);
pub struct WithRelated<I>(pub I);
pub struct WithOneRelated(pub Entity);

impl<I> WithRelated<I> {
    pub fn new(sources: impl IntoIterator<IntoIter = I>) -> Self {
        Self(sources.into_iter())
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty: |$this:ident, $world:ident, $target:ident| $spawn:expr;)*) => {$(
        impl<R: Relationship, $($generics)*> SpawnableList<R> for $list {
            fn spawn($this, $world: &mut World, $target: Entity) {
                $spawn;
            }
        }
    )*};
}

lists! {
    // In two steps as in bevy, so that the bundle's hooks find the entity in its target's list.
    [B: Bundle] Spawn<B>: |self, world, target| world.spawn(R::from(target)).insert(self.0);
    [B: Bundle] Vec<B>: |self, world, target| world.spawn_batch(self.into_iter().map(|bundle| (R::from(target), bundle)));
    [I: Iterator<Item: Bundle> + Send + Sync + 'static] SpawnIter<I>:
        |self, world, target| self.0.for_each(|bundle| _ = world.spawn((R::from(target), bundle)));
    [F: FnOnce(&mut RelatedSpawner<'_, R>) + Send + Sync + 'static] SpawnWith<F>:
        |self, world, target| world.entity_mut(target).with_related_entities(self.0);
    [I: Iterator<Item = Entity> + Send + Sync + 'static] WithRelated<I>:
        |self, world, target| world.entity_mut(target).add_related::<R>(&Vec::from_iter(self.0));
    [] WithOneRelated: |self, world, target| world.entity_mut(target).add_one_related::<R>(self.0);
}

macro_rules! impl_tuple {
    ($($type:ident $_other:ident $value:ident,)*) => {
        #[allow(unused_variables)]
        impl<R: Relationship, $($type: SpawnableList<R>),*> SpawnableList<R> for ($($type,)*) {
            fn spawn(self, world: &mut World, target: Entity) {
                let ($($value,)*) = self;
                $($value.spawn(world, target);)*
            }
        }
    };
}

for_tuples!(impl_tuple);

pub struct SpawnRelatedBundle<R: Relationship, L: SpawnableList<R>>(L, PhantomData<R>);

impl<R: Relationship, L: SpawnableList<R>> Bundle for SpawnRelatedBundle<R, L> {
    fn register(components: &mut Components, ids: &mut Vec<ComponentId>) {
        R::RelationshipTarget::register(components, ids);
    }

    fn pack(self, parcel: &mut Parcel) {
        R::RelationshipTarget::with_capacity(0).pack(parcel);
        parcel.effects.push(Box::new(|entity| {
            let target = entity.id();
            entity.world_scope(|world| self.0.spawn(world, target));
        }));
    }

    fn unpack(_: &mut World, _: Entity) -> Self {
        const { panic!("a bundle that spawns others cannot be taken out of an entity") }
    }
}

/// The list of `spawn_one`.
#[doc(hidden)]
pub struct One<B>(B);

lists! {
    [B: Bundle] One<B>: |self, world, target| world.entity_mut(target).with_related::<R>(self.0);
}

pub type SpawnOneRelated<R, B> = SpawnRelatedBundle<R, One<B>>;

pub trait SpawnRelated: RelationshipTarget {
    fn spawn<L: SpawnableList<Self::Relationship>>(list: L) -> SpawnRelatedBundle<Self::Relationship, L> {
        SpawnRelatedBundle(list, PhantomData)
    }

    fn spawn_one<B: Bundle>(bundle: B) -> SpawnOneRelated<Self::Relationship, B> {
        Self::spawn(One(bundle))
    }
}

impl<T: RelationshipTarget> SpawnRelated for T {}

#[macro_export]
macro_rules! related {
    (@) => { () };
    (@ $first:expr $(, $rest:expr)*) => { ($crate::ecs::spawn::Spawn($first), $crate::related!(@ $($rest),*)) };
    ($target:ty [$($source:expr),* $(,)?]) => {
        <$target as $crate::ecs::spawn::SpawnRelated>::spawn($crate::related!(@ $($source),*))
    };
}
