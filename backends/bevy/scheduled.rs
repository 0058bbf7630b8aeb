//! A polyecs system as a member of a schedule of bevy's own.

use std::{
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, PoisonError},
};

use bevy_ecs::{
    change_detection::Tick,
    error::BevyError,
    system::{SystemAccess, SystemMeta, SystemParam, SystemParamValidationError},
    world::{World, unsafe_world_cell::UnsafeWorldCell},
};

use super::Bevy;
use crate::{Error, Resources, System, query::Access, system::Runner};

impl Bevy {
    /// Makes a bevy system of a polyecs system.
    ///
    /// It declares what it reads and writes, so bevy can run it beside others, and it can be named
    /// in `before` and `after`. Its commands are applied when bevy applies its own. An [`Error`]
    /// goes to bevy's error handler.
    ///
    /// ```
    /// use polyecs::native::bevy_ecs::{schedule::Schedule, world::World};
    /// use polyecs::{Bevy, Component, system};
    ///
    /// #[derive(Component)]
    /// struct Age(u32);
    ///
    /// #[system]
    /// fn ageing(age: &mut Age) {
    ///     age.0 += 1;
    /// }
    ///
    /// let mut world = World::new();
    /// let oak = world.spawn(Age(0)).id();
    /// Schedule::default().add_systems(Bevy::system(AgeingSystem)).run(&mut world);
    /// assert_eq!(world.get::<Age>(oak).unwrap().0, 1);
    /// ```
    pub fn system<S: System>(
        _system: S,
    ) -> impl Fn(Scheduled<'_, '_, S>) -> Result<(), BevyError> + Copy + Send + Sync + 'static {
        run::<S>
    }
}

fn run<S>(Scheduled { state, world, .. }: Scheduled<'_, '_, S>) -> Result<(), BevyError> {
    state.bound.clone()?;
    let runner = state.runner();
    // SAFETY: bevy runs a system only on the world that it was set up for, and grants it the access
    // that `init_access` declared.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| unsafe { runner.call(world, &Resources::new()) }));
    let result = outcome.unwrap_or_else(|payload| {
        runner.drop_commands();
        panic::resume_unwind(payload)
    });
    Ok(result?)
}

/// The one parameter of the bevy system, standing for all those of `S`.
pub struct Scheduled<'w, 's, S> {
    state: &'s mut State,
    world: UnsafeWorldCell<'w>,
    _system: PhantomData<fn() -> S>,
}

pub struct State {
    /// Never locked: bevy wants its states `Sync`, and this is reached through `&mut` alone.
    runner: Mutex<Runner<Bevy>>,
    bound: Result<(), Error>,
    access: Vec<(bevy_ecs::component::ComponentId, Access)>,
    has_commands: bool,
}

impl State {
    fn runner(&mut self) -> &mut Runner<Bevy> {
        self.runner.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

// SAFETY: `bind` registers each component and resource of the terms, and `init_access` declares all
// of them. Without a successful `bind`, the world is not touched.
unsafe impl<S: System> SystemParam for Scheduled<'_, '_, S> {
    type State = State;
    type Item<'w, 's> = Scheduled<'w, 's, S>;

    fn init_state(world: &mut World) -> State {
        let mut runner = Runner::new::<S>();
        let bound = runner.bind(world, world.id());
        let terms = runner.terms().iter();
        let access =
            terms.filter_map(|term| Some((world.components().get_id(term.id)?, term.access))).collect();
        State { has_commands: runner.has_commands(), runner: Mutex::new(runner), bound, access }
    }

    fn init_access(state: &State, meta: &mut SystemMeta, access: &mut SystemAccess, _: &mut World) {
        // The type cannot be named, so no other parameter shares this system and could conflict.
        let declared = access.require_shared_access::<Self>(meta);
        for &(id, access) in &state.access {
            match access {
                Access::Read => declared.add_unfiltered_component_read(id),
                Access::Write => declared.add_unfiltered_component_write(id),
                Access::Filter => {}
            }
        }
        meta.set_name(S::NAME);
        if state.has_commands {
            meta.set_has_deferred();
        }
    }

    fn apply(state: &mut State, _: &SystemMeta, world: &mut World) {
        state.runner().apply_commands(world, &Resources::new());
    }

    unsafe fn get_param<'w, 's>(
        state: &'s mut State,
        _: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        _: Tick,
    ) -> Result<Self::Item<'w, 's>, SystemParamValidationError> {
        Ok(Scheduled { state, world, _system: PhantomData })
    }
}
