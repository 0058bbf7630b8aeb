//! A `#[system]` of polyecs's in an app's schedule.

use bevy_platform::cell::SyncCell;
use polyecs::any::{AnySystem, Params, QueryKey, Writes};

use crate::ecs::{
    error::BevyError,
    schedule::FunctionSet,
    system::{RunSystemError, System, Traits},
    world::{Record, World, or_panic},
};

/// Makes a system of the app of a [`#[system]`](macro@polyecs::system), whose loop is faster than one over a `Query`.
///
/// It lists the app's components and resources in `foreign(..)`. What it takes as `&mut T` counts as changed, for every
/// entity that it visits. To order another system against it, put it in a set.
///
/// ```
/// use polyecs_app::prelude::*;
///
/// #[derive(Component)]
/// struct Velocity(Vec3);
///
/// #[polyecs::system(foreign(Transform, Velocity, Time))]
/// fn movement(transform: &mut Transform, velocity: &Velocity, #[resource] time: &Time) {
///     transform.translation += velocity.0 * time.delta_secs();
/// }
///
/// App::new().add_plugins(MinimalPlugins).add_systems(Update, polyecs_app::system(MovementSystem)).update();
/// ```
///
/// # Panics
///
/// When its schedule first runs, if it could change the world unknown to the app's hooks, observers and ticks: if it takes
/// `Commands`, writes an immutable component, or writes in any way but as a plain `&mut T` of its loop.
pub fn system<S: polyecs::System + Send + 'static>(system: S) -> impl System<In = (), Out = ()> {
    Native { system: SyncCell::new(Some(system)), kept: None }
}

struct Native<S> {
    system: SyncCell<Option<S>>,
    kept: Option<Kept>,
}

struct Kept {
    name: &'static str,
    system: SyncCell<AnySystem>,
    writes: Writes,
    params: Params,
    /// The entities of its loop, if that writes.
    visited: Option<QueryKey<&'static Record>>,
}

impl<S: polyecs::System + Send + 'static> System for Native<S> {
    type In = ();
    type Out = ();

    fn name(&self) -> &'static str {
        S::NAME
    }

    fn initialize(&mut self, world: &mut World) -> Traits {
        if let Some(system) = self.system.get().take() {
            self.kept = Some(Kept::new(S::NAME, AnySystem::new(system, &world.store), world));
        }
        Traits { functions: vec![FunctionSet::of::<S>()], ..Traits::default() }
    }

    fn run_without_applying_deferred(&mut self, (): (), world: &mut World) -> Result<(), RunSystemError> {
        self.kept.as_mut().expect("a system is initialised before it is run").run(world)
    }
}

impl Kept {
    fn new(name: &'static str, system: AnySystem, world: &mut World) -> Self {
        let writes = system.writes();
        assert!(
            !writes.has_commands,
            "`{name}` takes polyecs's `Commands`, of which the app's hooks and observers would not hear; make those edits in a system of the app"
        );
        assert!(
            !writes.has_others,
            "`{name}` writes through a `Query` or a `Mut`, or under a filter for changes, which the app's `Changed` would miss; take the component as `&mut T` in a plain loop"
        );
        let mut params = Params::new(name, &world.store);
        let visited = or_panic(params.add_matches(&system, &mut world.store));
        Self { name, system: SyncCell::new(system), writes, params, visited }
    }

    fn run(&mut self, world: &mut World) -> Result<(), RunSystemError> {
        // A component that the app does not know is on none of its entities.
        let written = || self.writes.swept.iter().filter_map(|ty| world.records.components.get_id(*ty));
        for known in written().map(|id| &world.records.components.known[id.index()]) {
            assert!(known.is_mutable, "`{}` writes `{}`, which is immutable", self.name, known.name);
        }
        let (window, written) = (world.window(), smallvec::SmallVec::<[_; 8]>::from_iter(written()));
        world.increment_change_tick();
        let outcome = self.system.get().run(&mut world.store);

        for slot in self.writes.resources.iter().filter_map(|ty| world.records.resource_slot(*ty)) {
            world.records.resources.changed.set(slot, window.this_run);
        }
        if let Some(visited) = &self.visited {
            let visited = world.store.lend_shared(&self.params).query(visited);
            for stamps in written.into_iter().map(|id| world.records.history(id).stamps(window)) {
                visited.for_each(|record| stamps.touch(record.slot()));
            }
        }
        outcome.map_err(|error| RunSystemError::Failed(BevyError::from(error)))
    }
}
