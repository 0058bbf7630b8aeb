//! [`Schedule`] itself, and how it is filled.

use std::{
    any::{TypeId, type_name},
    fmt, mem, slice,
};

use super::{Condition, Fusable, Runner, Systems, entry::Entry, fusion::Fusion, groups::Member, team::Team};
use crate::{
    system::{System, SystemAccess, outcome::Returned},
    types::{Error, Resources},
    world::{Backend, World},
};

/// Systems that run one after another, each with its kept queries and its `#[state]`.
///
/// A schedule belongs to no world: it can run on several, and outlive them. What a system remembers is kept apart
/// for each, and goes with it. A schedule is `Send` and not `Sync` on every backend.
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
    pub(super) steps: Vec<Step<B>>,
    /// Whether some system has something to do before and after each run.
    pub(super) prepares: bool,
    /// Whether some system has memory.
    pub(super) remembers: bool,
    /// The revision of a world's journal when all of those had met it.
    pub(super) met: Option<u64>,
    /// For `run_parallel`, until the steps change.
    pub(super) teams: Option<Vec<Team>>,
}

#[allow(clippy::large_enum_variant, reason = "nearly all steps are systems")]
pub(super) enum Step<B: Backend> {
    System(Entry<B>),
    Fused(Box<Fusion<B>>),
    /// Unless the condition holds, the next `len` steps are skipped. They are systems.
    If {
        condition: Asked<B>,
        len: usize,
    },
    Exclusive {
        id: TypeId,
        name: &'static str,
        call: Exclusive<B>,
    },
}

impl<B: Backend> Schedule<B> {
    /// What its first step reads and writes, if that is a system.
    pub(crate) fn first_access(&self) -> Option<&SystemAccess<B::__Store>> {
        Some(&self.steps.first()?.enabled()?.runner.access)
    }
}

impl<B: Backend> Step<B> {
    /// If it is a single system, and on.
    pub(super) fn enabled(&self) -> Option<&Entry<B>> {
        if let Self::System(entry @ Entry { is_enabled: true, .. }) = self { Some(entry) } else { None }
    }

    pub(super) fn enabled_mut(&mut self) -> Option<&mut Entry<B>> {
        if let Self::System(entry @ Entry { is_enabled: true, .. }) = self { Some(entry) } else { None }
    }
}

type Asked<B> = Box<dyn FnMut(&<B as Backend>::__Store, &Resources) -> Result<bool, Error> + Send>;
type Exclusive<B> = Box<dyn FnMut(&mut World<B>) -> Result<(), Error> + Send>;

impl<B: Backend> Schedule<B> {
    /// A schedule without systems.
    pub fn new() -> Self {
        Self { steps: Vec::new(), prepares: false, remembers: false, met: None, teams: None }
    }

    /// Appends a system, or each system of a tuple.
    pub fn add<S: Systems>(&mut self, _systems: S) -> &mut Self {
        self.add_members(S::__members)
    }

    fn add_members(&mut self, members: fn(&mut dyn FnMut(Member<B>))) -> &mut Self {
        let entries = Entry::all_of(members);
        self.admit(&entries);
        self.steps.extend(entries.into_iter().map(Step::System));
        self
    }

    fn admit(&mut self, entries: &[Entry<B>]) {
        self.prepares |= entries.iter().any(|entry| entry.runner.access.prepares);
        self.remembers |= entries.iter().any(|entry| entry.runner.remembers());
        (self.met, self.teams) = (None, None);
    }

    /// Appends systems that share one pass over the data, on one thread. That is faster where the data does not fit
    /// the processor's cache. Their filters may differ, and components end bit for bit as after [`add`](Self::add).
    ///
    /// They run one after another where a pass would not pay, as on scattered entities, and while one of them is off,
    /// ordered, takes the `Post`, or filters by or writes a type that is watched for changes. They are timed as one, under a name such as `fall+grow`.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// # #[derive(Component)] struct Position(f32);
    /// # #[derive(Component)] struct Velocity(f32);
    /// # #[derive(Component)] struct Flying;
    /// #[system(without(Flying))]
    /// fn gravity(velocity: &mut Velocity) {
    ///     velocity.0 -= 0.1;
    /// }
    ///
    /// #[system]
    /// fn movement(position: &mut Position, velocity: &Velocity) {
    ///     position.0 += velocity.0;
    /// }
    ///
    /// # polyecs::for_each_backend!(B => {
    /// Schedule::<B>::new().add_fused((GravitySystem, MovementSystem));
    /// # });
    /// ```
    pub fn add_fused<S: Fusable>(&mut self, _systems: S) -> &mut Self {
        let entries = Entry::all_of(S::__members);
        self.admit(&entries);
        self.steps.push(Step::Fused(Box::new(Fusion::new::<S>(entries))));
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
    pub fn add_exclusive<F, R: Returned<KIND>, const KIND: u8>(&mut self, mut system: F) -> &mut Self
    where
        F: FnMut(&mut World<B>) -> R + Send + 'static,
    {
        let call = Box::new(move |world: &mut World<B>| system(world).into_result());
        self.teams = None;
        self.steps.push(Step::Exclusive {
            id: TypeId::of::<F>(),
            name: function_name(type_name::<F>()),
            call,
        });
        self
    }

    /// Switches a system off or on, wherever it stands in the schedule. It keeps its state.
    ///
    /// # Errors
    ///
    /// If the schedule does not have it.
    pub fn set_enabled<S: System>(&mut self, _system: S, enabled: bool) -> Result<(), Error> {
        let mut has_changed = false;
        self.for_each_of::<S>(|entry| {
            has_changed |= mem::replace(&mut entry.is_enabled, enabled) != enabled
        })?;
        self.teams.take_if(|_| has_changed);
        Ok(())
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
        self.for_each_of::<Old>(|entry| entry.runner = Runner::new::<B, New>())?;
        for step in &mut self.steps {
            match step {
                Step::Fused(fusion) if fusion.members.iter().any(Entry::is::<Old>) => fusion.dissolve(),
                _ => {}
            }
        }
        self.for_each_of::<Old>(|entry| entry.id = TypeId::of::<New>())?;
        let prepares = self.entries().any(|entry| entry.runner.access.prepares);
        let remembers = self.entries().any(|entry| entry.runner.remembers());
        (self.prepares, self.remembers, self.met, self.teams) = (prepares, remembers, None, None);
        Ok(())
    }

    /// The name of each system's function, in order, whether it is on or off. Fused systems have one, such as `fall+grow`.
    pub fn names(&self) -> Vec<&'static str> {
        let name = |step: &Step<B>| match step {
            Step::System(entry) => Some(entry.runner.name()),
            Step::Exclusive { name, .. } => Some(*name),
            Step::Fused(fusion) => Some(fusion.name),
            Step::If { .. } => None,
        };
        self.steps.iter().filter_map(name).collect()
    }

    fn for_each_of<S: System>(&mut self, change: impl FnMut(&mut Entry<B>)) -> Result<(), Error> {
        let mut entries = self.entries().filter(|entry| entry.is::<S>()).peekable();
        entries.peek().ok_or(Error::NoSuchSystem { system: S::NAME })?;
        entries.for_each(change);
        Ok(())
    }

    pub(super) fn entries(&mut self) -> impl Iterator<Item = &mut Entry<B>> {
        self.steps.iter_mut().flat_map(|step| match step {
            Step::System(entry) => slice::from_mut(entry),
            Step::Fused(fusion) => &mut fusion.members,
            _ => &mut [],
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
        f.debug_struct("Schedule").field("backend", &B::NAME).field("systems", &self.names()).finish()
    }
}
