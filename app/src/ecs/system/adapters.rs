//! Systems that are made of others.

use super::{ReadOnlySystem, RunSystemError, System, SystemIn, SystemInput, Traits};
use crate::ecs::world::{CommandQueue, World};

#[derive(Clone)]
pub struct MapSystem<S, F>(pub(crate) S, pub(crate) F);

#[derive(Clone)]
pub struct PipeSystem<A, B>(pub(super) A, pub(super) B);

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
