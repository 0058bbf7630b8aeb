//! Runs systems.

mod groups;
mod run;
mod runner;
mod watch;
mod width;

use std::{
    any::{TypeId, type_name},
    fmt,
};

use self::groups::Member;
pub(crate) use self::runner::{Place, Runner};
pub use self::{
    groups::{Condition, Systems},
    watch::{Call, names, run_watched},
};
use crate::{
    system::{System, outcome::Returned},
    types::{Error, Resources},
    world::{Backend, World},
};

/// Systems that run one after another, each with its kept queries and its `#[state]`.
///
/// A schedule belongs to no world: it can run on several, and outlive them. It is `Send` and not
/// `Sync` on every backend.
///
/// ```
/// # use polyecs::prelude::*;
/// #[derive(Resource)]
/// struct Ticks(u32);
///
/// #[system]
/// fn count(#[resource] ticks: &mut Ticks) {
///     ticks.0 += 1;
/// }
///
/// fn example<B: Backend>() -> Result<u32, polyecs::Error> {
///     let mut world = World::<B>::new();
///     world.insert_resource(Ticks(0));
///     let mut schedule = Schedule::new();
///     schedule.add(CountSystem).add(CountSystem);
///     schedule.run(&mut world)?;
///     Ok(world.resource::<Ticks>()?.0)
/// }
/// polyecs::for_each_backend!(B => assert_eq!(example::<B>(), Ok(2)));
/// ```
pub struct Schedule<B: Backend> {
    steps: Vec<Step<B>>,
    /// Whether some system has something to do before the first one runs.
    prepares: bool,
}

#[allow(clippy::large_enum_variant, reason = "nearly all steps are systems")]
enum Step<B: Backend> {
    System(Entry<B>),
    /// Unless the condition holds, the next `len` steps are skipped. They are systems.
    If {
        condition: Asked<B>,
        len: usize,
    },
    Exclusive {
        name: &'static str,
        call: Exclusive<B>,
    },
}

type Asked<B> = Box<dyn FnMut(&<B as Backend>::__Store, &Resources) -> Result<bool, Error> + Send>;
type Exclusive<B> = Box<dyn FnMut(&mut World<B>) -> Result<(), Error> + Send>;

struct Entry<B: Backend> {
    is_enabled: bool,
    id: TypeId,
    runner: Runner<B::__Store>,
}

impl<B: Backend> Schedule<B> {
    /// A schedule without systems.
    pub fn new() -> Self {
        Self { steps: Vec::new(), prepares: false }
    }

    /// Appends a system, or each system of a tuple.
    pub fn add<S: Systems>(&mut self, _systems: S) -> &mut Self {
        self.add_members(S::__members)
    }

    fn add_members(&mut self, members: fn(&mut dyn FnMut(Member))) -> &mut Self {
        members(&mut |Member { id, name, install }| {
            let runner = Runner::from_install(name, install);
            self.prepares |= runner.access.prepares;
            self.steps.push(Step::System(Entry { is_enabled: true, id, runner }));
        });
        self
    }

    /// Appends systems that run only if the condition holds. That is asked once per run, where they stand,
    /// so one of them that changes the answer does not stop the others.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// #[derive(Resource, PartialEq)]
    /// enum Turn { Player, Monsters }
    ///
    /// #[system]
    /// fn end_turn(#[resource] turn: &mut Turn) {
    ///     *turn = Turn::Player;
    /// }
    /// # #[system] fn chase() {}
    ///
    /// # polyecs::for_each_backend!(B => {
    /// let mut schedule = Schedule::<B>::new();
    /// schedule.add_if(|turn: &Turn| *turn == Turn::Monsters, (ChaseSystem, EndTurnSystem));
    /// # });
    /// ```
    pub fn add_if<R>(&mut self, mut condition: impl Condition<R>, systems: impl Systems) -> &mut Self {
        let place = self.steps.len();
        let len = self.add(systems).steps.len() - place;
        self.steps.insert(
            place,
            Step::If { condition: Box::new(move |store, beside| condition.__ask(store, beside)), len },
        );
        self
    }

    /// Appends a function that has the whole world to itself. It returns `()` or a `Result`, as a system does.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// fn next_level<B: Backend>(world: &mut World<B>) {
    ///     world.clear();
    /// }
    ///
    /// # polyecs::for_each_backend!(B => {
    /// Schedule::<B>::new().add_exclusive(next_level);
    /// # });
    /// ```
    pub fn add_exclusive<F, R: Returned>(&mut self, mut system: F) -> &mut Self
    where
        F: FnMut(&mut World<B>) -> R + Send + 'static,
    {
        let call = Box::new(move |world: &mut World<B>| system(world).into_result());
        self.steps.push(Step::Exclusive { name: function_name(type_name::<F>()), call });
        self
    }

    /// Switches a system off or on, wherever it stands in the schedule. It keeps its state.
    ///
    /// # Errors
    ///
    /// If the schedule does not have it.
    pub fn set_enabled<S: System>(&mut self, _system: S, enabled: bool) -> Result<(), Error> {
        self.for_each_of::<S>(|entry| entry.is_enabled = enabled)
    }

    /// Has a system's loop and queries go by [`Serial`](crate::Serial), as `#[system(ordered)]` does, or in the
    /// library's own order. It keeps its state.
    ///
    /// # Errors
    ///
    /// If the schedule does not have it.
    pub fn set_ordered<S: System>(&mut self, _system: S, ordered: bool) -> Result<(), Error> {
        self.for_each_of::<S>(|entry| entry.runner.is_ordered = ordered)
    }

    /// Puts a system, with fresh state, wherever another stands. It is on if the other was.
    ///
    /// # Errors
    ///
    /// If the schedule does not have the old one.
    pub fn replace<Old: System, New: System>(&mut self, _old: Old, _new: New) -> Result<(), Error> {
        self.for_each_of::<Old>(|entry| {
            (entry.id, entry.runner) = (TypeId::of::<New>(), Runner::new::<New>())
        })?;
        let prepares = self.entries().any(|entry| entry.runner.access.prepares);
        self.prepares = prepares;
        Ok(())
    }

    fn for_each_of<S: System>(&mut self, change: impl FnMut(&mut Entry<B>)) -> Result<(), Error> {
        let mut entries = self.entries().filter(|entry| entry.id == TypeId::of::<S>()).peekable();
        entries.peek().ok_or(Error::NoSuchSystem { system: S::NAME })?;
        entries.for_each(change);
        Ok(())
    }

    fn entries(&mut self) -> impl Iterator<Item = &mut Entry<B>> {
        self.steps.iter_mut().filter_map(|step| match step {
            Step::System(entry) => Some(entry),
            _ => None,
        })
    }
}

/// `next_level` of `game::next_level<polyecs::Hecs>`. A closure is named after the function around it.
fn function_name(type_name: &'static str) -> &'static str {
    let path = type_name.split('<').find(|part| !part.is_empty()).unwrap_or(type_name);
    path.rsplit("::").find(|name| !name.starts_with('{')).unwrap_or(path)
}

impl<B: Backend> Default for Schedule<B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Backend> fmt::Debug for Schedule<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schedule").field("backend", &B::NAME).field("systems", &names(self)).finish()
    }
}
