//! What a schedule of bevy's own can be given: one system, a chain of them, or a whole schedule.

use std::{
    fmt,
    marker::PhantomData,
    sync::{Mutex, PoisonError},
};

use bevy_ecs::{
    error::BevyError,
    schedule::{IntoScheduleConfigs, ScheduleConfigs},
    system::{ScheduleSystem, SystemParamFunction, SystemParamItem},
    world::World,
};

use super::{
    Bevy,
    errors::for_bevy,
    scheduled::{self, Scheduled},
};
use crate::{schedule::Schedule, system::System};

impl Bevy {
    /// Makes a bevy system of a polyecs system, and a chain of them of a tuple.
    ///
    /// Each declares what it reads and writes, with its filters, so bevy can run it beside others, and
    /// it can be named in `before` and `after`. Its commands are applied when bevy applies its own,
    /// also after a one-shot run, and polyecs [catches up](crate::World::catch_up) then. An [`Error`](crate::Error) goes to
    /// bevy's error handler. An `ordered` system needs [`schedule`](Self::schedule).
    ///
    /// A foreign type that bevy does not know when the system is initialised may turn up anywhere later. The
    /// system then declares access to everything, and runs beside fewer others.
    ///
    /// ```
    /// use polyecs::native::bevy_ecs::{schedule::Schedule, world::World};
    /// use polyecs::{Bevy, Commands, Component, system};
    ///
    /// #[derive(Component)]
    /// struct Age(u32);
    ///
    /// #[system]
    /// fn sow(commands: &mut Commands) {
    ///     commands.spawn(Age(0));
    /// }
    ///
    /// #[system]
    /// fn ageing(age: &mut Age) {
    ///     age.0 += 1;
    /// }
    ///
    /// let mut world = World::new();
    /// Schedule::default().add_systems(Bevy::system((SowSystem, AgeingSystem))).run(&mut world);
    /// assert_eq!(world.query::<&Age>().single(&world).unwrap().0, 1);
    /// ```
    pub fn system<S: Chain>(_systems: S) -> S::InBevy {
        S::in_bevy()
    }

    /// Makes one exclusive system of bevy's that runs a whole schedule, as [`Schedule::run_native`] does. All that a
    /// polyecs `World` has works there, such as order, conditions, fusion and exclusive systems.
    ///
    /// ```
    /// use polyecs::{native::bevy_ecs, prelude::*};
    /// # #[derive(Component)] struct Age(u32);
    /// # #[system(ordered)] fn ageing(age: &mut Age) { age.0 += 1 }
    ///
    /// let (mut host, mut ours) = (bevy_ecs::world::World::new(), Schedule::new());
    /// let oak = host.spawn(Age(0)).id();
    /// World::<Bevy>::borrow(&mut host, World::enable_serials).unwrap();
    /// ours.add(AgeingSystem);
    ///
    /// bevy_ecs::schedule::Schedule::default().add_systems(Bevy::schedule(ours)).run(&mut host);
    /// assert_eq!(host.get::<Age>(oak).unwrap().0, 1);
    /// ```
    pub fn schedule(
        schedule: Schedule<Self>,
    ) -> impl FnMut(&mut World) -> Result<(), BevyError> + Send + Sync + 'static {
        // Never locked: bevy wants its systems `Sync`, and this is reached through `&mut` alone.
        let mut schedule = Mutex::new(schedule);
        move |world| for_bevy(schedule.get_mut().unwrap_or_else(PoisonError::into_inner).run_native(world))
    }
}

/// A system, or a tuple of up to 15 of these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    label = "not a system, or a tuple of systems",
    note = "`#[system] fn movement` defines `MovementSystem`; pass that, not the function"
)]
pub trait Chain {
    type InBevy;

    fn in_bevy() -> Self::InBevy;
    fn configs() -> ScheduleConfigs<ScheduleSystem>;
}

#[diagnostic::do_not_recommend]
impl<S: System> Chain for S {
    type InBevy = InBevy<S>;

    fn in_bevy() -> InBevy<S> {
        InBevy(PhantomData)
    }

    fn configs() -> ScheduleConfigs<ScheduleSystem> {
        Self::in_bevy().into_configs()
    }
}

macro_rules! impl_chain {
    () => {};
    ($($type:ident $value:ident,)+) => {
        #[diagnostic::do_not_recommend]
        impl<$($type: Chain),+> Chain for ($($type,)+) {
            type InBevy = ScheduleConfigs<ScheduleSystem>;

            fn in_bevy() -> Self::InBevy {
                Self::configs()
            }

            fn configs() -> Self::InBevy {
                ($($type::configs(),)+).chain()
            }
        }
    };
}

for_tuples_to_15!(impl_chain);

/// To bevy, it is a function with one parameter.
pub struct InBevy<S>(PhantomData<fn() -> S>);

impl<S: System> SystemParamFunction<()> for InBevy<S> {
    type In = ();
    type Out = Result<(), BevyError>;
    type Param = Scheduled<'static, 'static, S>;

    fn run(&mut self, (): (), param: SystemParamItem<'_, '_, Self::Param>) -> Self::Out {
        scheduled::run(param)
    }
}

impl<S> Clone for InBevy<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for InBevy<S> {}

impl<S: System> fmt::Debug for InBevy<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(S::NAME)
    }
}
