//! A polyecs system as a member of a schedule of bevy's own.

use std::{
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, PoisonError},
};

use bevy_ecs::{
    change_detection::Tick,
    error::BevyError,
    query::{FilteredAccess, FilteredAccessSet},
    system::{SystemMeta, SystemParam, SystemParamValidationError},
    world::{DeferredWorld, World, unsafe_world_cell::UnsafeWorldCell},
};

use super::Bevy;
use crate::{
    backend::{Access, Presence},
    schedule::Runner,
    system::{System, SystemAccess},
    types::{Error, Resources},
    world::{Editor, Queue, Tally},
};

impl Bevy {
    /// Makes a bevy system of a polyecs system.
    ///
    /// It declares what it reads and writes, with its filters, so bevy can run it beside others, and
    /// it can be named in `before` and `after`. Its commands are applied when bevy applies its own,
    /// also after a one-shot run. An [`Error`] goes to bevy's error handler.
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
        runner.queue().cancel();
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
    runner: Mutex<Runner<World>>,
    bound: Result<(), Error>,
    access: FilteredAccessSet,
    has_commands: bool,
}

impl State {
    fn runner(&mut self) -> &mut Runner<World> {
        self.runner.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

/// In bevy's terms. An `Or` is left out, which only makes the access look wider than it is.
fn translate(ours: &SystemAccess<World>, world: &World) -> FilteredAccessSet {
    let mut all = FilteredAccessSet::new();
    for selection in &ours.selections {
        let mut one = FilteredAccess::matches_everything();
        for (term, id) in
            selection.terms().filter_map(|term| Some((term, world.components().get_id(term.ty.id)?)))
        {
            match term.access {
                Some(Access::Read) => one.access_mut().add_read(id),
                Some(Access::Write) => one.access_mut().add_write(id),
                None => {}
            }
            match term.presence {
                Presence::Required => one.and_with(id),
                Presence::Excluded => one.and_without(id),
                Presence::Optional => {}
            }
        }
        all.add(one);
    }
    for resource in &ours.resources {
        match (world.components().get_id(resource.id), resource.access) {
            (Some(id), Access::Read) => all.add_resource_read(id),
            (Some(id), Access::Write) => all.add_resource_write(id),
            (None, _) => {}
        }
    }
    all
}

fn apply(queue: &mut Queue<World>, store: &mut World) {
    // SAFETY: on bevy, spawning at a handle of another world fails or spawns, and does no harm.
    unsafe {
        queue.apply(&mut Editor { store, resources: &mut Resources::new(), tally: &mut Tally::default() })
    };
}

// SAFETY: a successful `bind` registers each component and resource of the system, and without one the
// world is not touched. `init_access` declares them all, and panics at a conflict.
unsafe impl<S: System> SystemParam for Scheduled<'_, '_, S> {
    type State = State;
    type Item<'w, 's> = Scheduled<'w, 's, S>;

    fn init_state(world: &mut World) -> State {
        let mut runner = Runner::new::<S>();
        let bound = runner.bind(world, world.id());
        let (access, has_commands) = (translate(&runner.access, world), runner.access.commands > 0);
        State { runner: Mutex::new(runner), bound, access, has_commands }
    }

    fn init_access(
        state: &State,
        meta: &mut SystemMeta,
        access: &mut bevy_ecs::system::SystemAccess,
        _: &mut World,
    ) {
        // Generic code can put this parameter beside others, although it cannot name it.
        let declared = access.require_shared_access::<Self>(meta);
        assert!(
            declared.is_compatible(&state.access),
            "the polyecs system `{}` conflicts with another parameter of the bevy system that holds it; \
             keep them apart with `Without` or a `ParamSet`",
            S::NAME,
        );
        declared.extend(state.access.clone());
        meta.set_name(S::NAME);
        if state.has_commands {
            meta.set_has_deferred();
        }
    }

    fn apply(state: &mut State, _: &SystemMeta, world: &mut World) {
        apply(state.runner().queue(), world);
    }

    /// This is how the commands of a one-shot system or an observer reach the world.
    fn queue(state: &mut State, _: &SystemMeta, mut world: DeferredWorld<'_>) {
        if !state.runner().queue().is_empty() {
            let mut queue = std::mem::take(state.runner().queue());
            world.commands().queue(move |world: &mut World| apply(&mut queue, world));
        }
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
