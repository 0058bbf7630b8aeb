//! Systems that are made of others.

use super::{IntoSystem, ReadOnlySystem, RunSystemError, System, SystemIn, SystemInput, Traits};
use crate::ecs::world::{CommandQueue, World};

#[derive(Clone)]
pub struct MapSystem<S, F>(pub(crate) S, pub(crate) F);

#[derive(Clone)]
pub struct PipeSystem<A, B>(pub(super) A, pub(super) B);

#[derive(Clone)]
pub struct WithInput<S, T>(pub(super) S, pub(super) T);

/// These two hold the functions themselves, so that they have no size either, and can be cached by their types.
#[derive(Clone)]
pub struct IntoMapSystem<S, F>(pub(super) S, pub(super) F);

#[derive(Clone)]
pub struct IntoPipeSystem<A, B>(pub(super) A, pub(super) B);

#[doc(hidden)]
pub struct Adapted;

impl<S, F, In: SystemInput, Between, Out, M> IntoSystem<In, Out, (Adapted, Between, M)>
    for IntoMapSystem<S, F>
where
    S: IntoSystem<In, Between, M>,
    F: FnMut(Between) -> Out + Send + Sync + 'static,
{
    type System = MapSystem<S::System, F>;

    fn into_system(Self(system, convert): Self) -> Self::System {
        MapSystem(S::into_system(system), convert)
    }
}

impl<A, B, In: SystemInput, Between, Next, Out, M, N> IntoSystem<In, Out, (Adapted, Between, Next, M, N)>
    for IntoPipeSystem<A, B>
where
    A: IntoSystem<In, Between, M>,
    B: IntoSystem<Next, Out, N>,
    for<'a> Next: SystemInput<Inner<'a> = Between>,
{
    type System = PipeSystem<A::System, B::System>;

    fn into_system(Self(first, second): Self) -> Self::System {
        PipeSystem(A::into_system(first), B::into_system(second))
    }
}

/// Two conditions, and what makes one answer of theirs.
#[derive(Clone)]
pub struct CombinatorSystem<A, B>(pub(crate) A, pub(crate) B, pub(crate) Combine);

/// Is given the first answer, and a way to ask for the second.
pub type Combine = fn(bool, &mut dyn FnMut() -> bool) -> bool;

/// All but the run, for a system whose fields at these places are systems.
macro_rules! delegate {
    ($($place:tt)*) => {
        fn name(&self) -> &'static str {
            self.0.name()
        }

        fn initialize(&mut self, world: &mut World) -> Traits {
            let mut all = Traits::default();
            $(
                let part = self.$place.initialize(world);
                all.has_deferred |= part.has_deferred;
                all.is_exclusive |= part.is_exclusive;
                all.functions.extend(part.functions);
            )*
            all
        }

        fn queues(&mut self, visit: &mut dyn FnMut(&mut CommandQueue)) {
            $(self.$place.queues(visit);)*
        }
    };
}

impl<S: System, T, F: FnMut(S::Out) -> T + Send + Sync + 'static> System for MapSystem<S, F> {
    type In = S::In;
    type Out = T;

    delegate!(0);

    fn run_without_applying_deferred(
        &mut self,
        input: SystemIn<'_, S>,
        world: &mut World,
    ) -> Result<T, RunSystemError> {
        self.0.run_without_applying_deferred(input, world).map(&mut self.1)
    }
}

impl<A: System, B: System> System for PipeSystem<A, B>
where
    for<'a> B::In: SystemInput<Inner<'a> = A::Out>,
{
    type In = A::In;
    type Out = B::Out;

    delegate!(0 1);

    fn run_without_applying_deferred(
        &mut self,
        input: SystemIn<'_, A>,
        world: &mut World,
    ) -> Result<B::Out, RunSystemError> {
        let between = self.0.run_without_applying_deferred(input, world)?;
        self.1.run_without_applying_deferred(between, world)
    }
}

impl<S: System, T: Send + Sync + 'static> System for WithInput<S, T>
where
    for<'a> S::In: SystemInput<Inner<'a> = &'a mut T>,
{
    type In = ();
    type Out = S::Out;

    delegate!(0);

    fn run_without_applying_deferred(&mut self, (): (), world: &mut World) -> Result<S::Out, RunSystemError> {
        self.0.run_without_applying_deferred(&mut self.1, world)
    }
}

impl<A: System<In = (), Out = bool>, B: System<In = (), Out = bool>> System for CombinatorSystem<A, B> {
    type In = ();
    type Out = bool;

    delegate!(0 1);

    /// A part that cannot run says no, and its error goes to the handler.
    fn run_without_applying_deferred(&mut self, (): (), world: &mut World) -> Result<bool, RunSystemError> {
        let first = world.ask(&mut self.0, None);
        Ok((self.2)(first, &mut || world.ask(&mut self.1, None)))
    }
}

impl<S: ReadOnlySystem, F> ReadOnlySystem for MapSystem<S, F> where Self: System {}
impl<A: ReadOnlySystem, B: ReadOnlySystem> ReadOnlySystem for PipeSystem<A, B> where Self: System {}
impl<A: ReadOnlySystem, B: ReadOnlySystem> ReadOnlySystem for CombinatorSystem<A, B> where Self: System {}
