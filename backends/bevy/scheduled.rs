//! A polyecs system as a member of a schedule of bevy's own.

use std::{
    any::TypeId,
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex, PoisonError},
};

use bevy_ecs::{
    change_detection::Tick,
    error::BevyError,
    query::{FilteredAccess, FilteredAccessSet},
    system::{SystemMeta, SystemParam, SystemParamValidationError},
    world::{DeferredWorld, World, unsafe_world_cell::UnsafeWorldCell},
};

use super::{Bevy, errors::for_bevy, resources};
use crate::{
    backend::{Access, Epoch, Origin, Presence},
    journal::Journal,
    schedule::{Beside, Runner},
    system::{System, SystemAccess, param::Reach},
    types::{Error, Resources},
    world::Queue,
};

pub(super) fn run<S: System>(Scheduled { state, world, .. }: Scheduled<'_, '_, S>) -> Result<(), BevyError> {
    state.bound.clone()?;
    std::mem::replace(&mut state.applied, Ok(()))?;
    let runner = state.runner.get_mut().unwrap_or_else(PoisonError::into_inner);
    let order = runner.order(None)?;
    // SAFETY: a storage is found from metadata alone.
    if state.is_unbound || !runner.storages.still_hold(unsafe { world.world_metadata() }) {
        state.is_unbound = true;
        if !state.reads_all {
            let ty = runner.access.components().find(|ty| ty.is_foreign()).expect("its storage has changed");
            return Err(Error::TwoStorages { type_name: (ty.name)(), system: Some(S::NAME) }.into());
        }
        // SAFETY: the system has declared that it reads everything.
        runner.bind(Reach::Shared(unsafe { world.world() }), &state.journal, Epoch::next())?;
        // This binding cannot register a type, and how an unregistered one will be stored is still open.
        let is_registered = |id| world.components().get_valid_id(id).is_some();
        state.is_unbound =
            !runner.access.components().all(|ty| is_registered(runner.storages.storage(ty).id));
    }
    let beside = Beside { resources: &Resources::new(), journal: &state.journal, threads: usize::MAX };
    state.journal.start_up.note_run(TypeId::of::<S>());
    // SAFETY: bevy runs a system only on the world that it was set up for, and grants it the access
    // that `init_access` declared.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| unsafe { runner.call(world, beside, order) }));
    let outcome = outcome.unwrap_or_else(|payload| {
        runner.queue().cancel();
        panic::resume_unwind(payload)
    });
    let concluded = runner.conclude(beside.journal, outcome.is_err());
    for_bevy(outcome.and(concluded))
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
    journal: Arc<Journal>,
    bound: Result<(), Error>,
    /// Whether the storage of a foreign type has changed, or still may, since the last binding that succeeded.
    is_unbound: bool,
    /// Of the last commands. Applying them cannot report an error, so the next run does.
    applied: Result<(), Error>,
    access: FilteredAccessSet,
    reads_all: bool,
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
    for selection in ours.selections.iter().chain(&ours.watched) {
        let mut one = FilteredAccess::matches_everything();
        for (term, id) in
            selection.terms().filter_map(|term| Some((term, world.components().get_id(term.ty.id)?)))
        {
            match term.access.filter(|_| term.is_lent) {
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
        for id in resource.ids.iter().filter_map(|ty| resources::id_of(world.components(), *ty)) {
            match resource.access {
                Access::Read => all.add_resource_read(id),
                Access::Write => all.add_resource_write(id),
            }
        }
    }
    all
}

/// The strongest access to a foreign type that bevy does not know yet, if the system has one.
fn unsettled(runner: &Runner<World>, world: &World) -> Option<Access> {
    let terms =
        runner.access.selections.iter().chain(&runner.access.watched).flat_map(|selection| selection.terms());
    let components = terms
        .filter(|term| matches!(runner.storages.storage(&term.ty).origin, Origin::Wrapper(_)))
        .map(|term| term.access.unwrap_or(Access::Read));
    let resources = (runner.access.resources.iter())
        .filter(|resource| resources::id_of(world.components(), resource.ids[0]).is_none())
        .map(|resource| resource.access);
    components.chain(resources).max_by_key(|access| *access == Access::Write)
}

fn apply(queue: &mut Queue<World>, store: &mut World) -> Result<(), Error> {
    if queue.is_empty() {
        return Ok(());
    }
    crate::World::<Bevy>::borrow(store, |world| {
        // SAFETY: on bevy, spawning at a handle of another world fails or spawns, and does no harm.
        let applied = unsafe { queue.apply(&mut world.editor()) };
        applied.and(world.catch_up())
    })
}

// SAFETY: a successful `bind` registers each component and resource of the system, and without one the
// world is not touched. `init_access` declares them all, and panics at a conflict.
unsafe impl<S: System> SystemParam for Scheduled<'_, '_, S> {
    type State = State;
    type Item<'w, 's> = Scheduled<'w, 's, S>;

    fn init_state(world: &mut World) -> State {
        let mut runner = Runner::new::<Bevy, S>();
        let journal = crate::World::<Bevy>::borrow(world, |world| world.tally.journal().clone());
        let bound = runner.bind(Reach::Exclusive(world), &journal, Epoch::next());
        runner.prepare(world, &Resources::new(), &journal);
        let (mut access, mut reads_all) = (FilteredAccessSet::new(), false);
        if bound.is_ok() {
            access = translate(&runner.access.located(&runner.storages), world);
            if let Some(widest) = unsettled(&runner, world) {
                reads_all = true;
                match widest {
                    Access::Read => access.add_unfiltered_read_all_components(),
                    Access::Write => access.add_unfiltered_write_all_components(),
                }
            }
        }
        let has_commands = runner.access.commands > 0;
        State {
            runner: Mutex::new(runner),
            journal,
            bound,
            is_unbound: false,
            applied: Ok(()),
            access,
            reads_all,
            has_commands,
        }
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
        if let Err(error) = apply(state.runner().queue(), world) {
            state.applied = Err(error.in_system(S::NAME));
        }
    }

    /// This is how the commands of a one-shot system or an observer reach the world.
    fn queue(state: &mut State, _: &SystemMeta, mut world: DeferredWorld<'_>) {
        if !state.runner().queue().is_empty() {
            let mut queue = std::mem::take(state.runner().queue());
            world.commands().queue(move |world: &mut World| Ok::<_, BevyError>(apply(&mut queue, world)?));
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
