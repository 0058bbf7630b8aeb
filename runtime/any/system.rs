//! A `#[system]` on an `AnyWorld`.

use std::{
    any::{Any, TypeId},
    fmt,
    marker::PhantomData,
    sync::Arc,
};

use super::{
    params::{Params, QueryKey},
    world::AnyWorld,
};
use crate::{
    backend::{Access, MAX_TERMS, Selection, Store},
    backends::BackendId,
    query::{ReadOnlyQueryData, assert_shape, selection},
    schedule::Schedule,
    system::{System, SystemAccess},
    types::Error,
    world::Backend,
};

/// A system, for the worlds of one backend.
///
/// ```
/// # use polyecs::{any::{AnySystem, AnyWorld, Row}, prelude::*};
/// # #[derive(Component)] struct Age(u32);
/// #[system]
/// fn ageing(age: &mut Age) {
///     age.0 += 1;
/// }
///
/// # polyecs::for_each_backend!(B => {
/// let mut world = AnyWorld::from(World::<B>::new());
/// let oak = world.spawn(Row::new().add(Age(0))).unwrap();
/// AnySystem::new(AgeingSystem, &world).run(&mut world).unwrap();
/// assert_eq!(world.get::<Age>(oak).unwrap().0, 1);
/// # });
/// ```
pub struct AnySystem {
    name: &'static str,
    backend: BackendId,
    /// A `Schedule` of it alone.
    schedule: Box<dyn Any + Send>,
    /// The last that it has run on.
    world: Option<u64>,
}

/// What a system can change, for a framework that keeps records of its own. A foreign type has the id of the type inside.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Writes {
    /// The components that its loop takes as `&mut T`, for every entity that it [matches](Params::add_matches).
    pub swept: Vec<TypeId>,
    /// Whether it can write components otherwise: through a `Query` or a `Mut`, or under a filter for changes.
    pub has_others: bool,
    /// The resources that it takes mutably.
    pub resources: Vec<TypeId>,
    /// Whether it takes `Commands`.
    pub has_commands: bool,
}

impl AnySystem {
    /// The system, for the backend of this world.
    pub fn new<S: System>(system: S, world: &AnyWorld) -> Self {
        let schedule: Box<dyn Any + Send> = dispatch!(world.backend, type B => {
            let mut schedule = Schedule::<B>::new();
            schedule.add(system);
            Box::new(schedule)
        });
        Self { name: S::NAME, backend: world.backend, schedule, world: None }
    }

    /// Runs it once, and applies its commands.
    ///
    /// # Errors
    ///
    /// As [`Schedule::run`], and [`Error::WrongBackend`] on a world of another backend.
    #[inline]
    pub fn run(&mut self, world: &mut AnyWorld) -> Result<(), Error> {
        let is_new = self.world.replace(world.id) != Some(world.id);
        with_typed!(&mut world, typed: B => {
            let schedule = self.schedule.downcast_mut::<Schedule<B>>();
            let schedule = schedule.ok_or(Error::WrongBackend { backend: B::NAME, system: self.name })?;
            // It may make types known to the library.
            if is_new || access(schedule).commands > 0 {
                typed.unbind();
            }
            schedule.run(typed.world_mut())
        })
    }

    /// What it can change.
    #[inline]
    pub fn writes(&self) -> Writes {
        dispatch!(self.backend, type B => writes(access::<B>(self.schedule.downcast_ref().expect("it is of its backend"))))
    }
}

fn access<B: Backend>(schedule: &Schedule<B>) -> &SystemAccess<B::__Store> {
    schedule.first_access().expect("it has one system")
}

fn writes<S: Store>(access: &SystemAccess<S>) -> Writes {
    let swept = access.sweep.iter().flat_map(|place| access.selections[*place].written());
    let swept: Vec<_> = swept.map(|ty| ty.id).collect();
    let resources = access.resources.iter().filter(|resource| resource.access == Access::Write);
    Writes {
        has_others: access.written().count() > swept.len(),
        swept,
        resources: resources.map(|resource| resource.ids[0]).collect(),
        has_commands: access.commands > 0,
    }
}

impl Params {
    /// Adds a query of `Q` over the entities of a system's loop. `None` unless that [sweeps](Writes::swept) some component.
    ///
    /// # Errors
    ///
    /// As [`add_query`](Self::add_query), and if the loop names more than 15 components in all.
    pub fn add_matches<Q: ReadOnlyQueryData>(
        &mut self,
        system: &AnySystem,
        world: &mut AnyWorld,
    ) -> Result<Option<QueryKey<Q>>, Error> {
        assert_shape!(Q::Pointers, ());
        self.check_world(world);
        let place = with_typed!(&mut world, typed: B => {
            let schedule = system.schedule.downcast_ref::<Schedule<B>>();
            let access = access(schedule.ok_or(Error::WrongBackend { backend: B::NAME, system: system.name })?);
            let swept = access.sweep.map(|place| &access.selections[place]).filter(|it| it.written().next().is_some());
            let Some(swept) = swept else { return Ok(None) };
            self.keep(typed, None, narrowed(selection::<_, Q, ()>(), swept)?)?
        });
        Ok(Some(QueryKey { ticket: self.ticket(), place, _query: PhantomData }))
    }
}

fn narrowed<S: Store>(
    mut selection: Arc<Selection<S>>,
    to: &Selection<S>,
) -> Result<Arc<Selection<S>>, Error> {
    Arc::get_mut(&mut selection).expect("it is new").add_matches_of(to);
    match selection.filters.get(MAX_TERMS) {
        Some(extra) => Err(extra.ty.unsupported("it is the sixteenth that the loop names; split the system")),
        None => Ok(selection),
    }
}

impl fmt::Debug for AnySystem {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnySystem").field(&self.name).finish()
    }
}
