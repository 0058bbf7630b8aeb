use std::{
    any::type_name,
    fmt,
    panic::{RefUnwindSafe, UnwindSafe},
    sync::Arc,
};

use super::{Entity, Resource};

/// Why an operation on a [`World`](crate::World), or a run of a [`Schedule`](crate::Schedule),
/// failed.
///
/// With `{error:#}`, the errors that caused it are printed too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The entity was despawned, or never belonged to this world.
    NoSuchEntity(Entity),
    /// A library's null id was converted to an [`Entity`].
    NullEntity,
    /// The world holds no resource of a type that was asked for.
    #[non_exhaustive]
    MissingResource {
        /// The resource's type.
        resource: &'static str,
        /// The system that takes it, if one does.
        system: Option<&'static str>,
    },
    /// [`Query::single`](crate::Query::single) found no entity.
    #[non_exhaustive]
    NoMatch {
        /// The query's data.
        data: &'static str,
        /// The query's filter, which is `()` if it has none.
        filter: &'static str,
    },
    /// [`Query::single`](crate::Query::single) found more than one entity.
    #[non_exhaustive]
    SeveralMatches {
        /// The query's data.
        data: &'static str,
        /// The query's filter, which is `()` if it has none.
        filter: &'static str,
    },
    /// A system takes a type mutably and also in another way, and no filter keeps the two apart. An
    /// alias or a generic hid this from the compiler.
    #[non_exhaustive]
    Aliasing {
        /// The type taken twice.
        type_name: &'static str,
        /// The system.
        system: &'static str,
    },
    /// A system's `backends(..)` leaves out the backend of its schedule.
    #[non_exhaustive]
    WrongBackend {
        /// The schedule's backend.
        backend: &'static str,
        /// The system.
        system: &'static str,
    },
    /// The schedule has no system of the type that was named.
    #[non_exhaustive]
    NoSuchSystem {
        /// The system.
        system: &'static str,
    },
    /// The library cannot store a component, or cannot lend it in the way asked for.
    #[non_exhaustive]
    UnsupportedComponent {
        /// The component's type.
        component: &'static str,
        /// The backend that refuses it.
        backend: &'static str,
        /// The reason, in words.
        reason: &'static str,
        /// The system that takes it, if one does.
        system: Option<&'static str>,
    },
    /// A world holds a type both in the library's storage for it and as a [`Foreign`](crate::Foreign), or
    /// would after this call.
    #[non_exhaustive]
    TwoStorages {
        /// The type.
        type_name: &'static str,
        /// The system that takes it, if one does.
        system: Option<&'static str>,
    },
    /// An entity would become its own ancestor.
    #[non_exhaustive]
    Cycle {
        /// The entity that was to get a [`ChildOf`](crate::hierarchy::ChildOf).
        child: Entity,
        /// The entity that this named, which is `child` or a descendant of it.
        parent: Entity,
        /// The system whose command it was, if it was one.
        system: Option<&'static str>,
    },
    /// A system returned an error, which is the [`source`](std::error::Error::source) of this one.
    #[non_exhaustive]
    Failed {
        /// The system.
        system: &'static str,
        #[doc(hidden)]
        cause: Cause,
    },
    /// A system had 2²⁰ unread messages or removals, so later ones were left out. The run has gone to its end.
    #[non_exhaustive]
    Overflow {
        /// The system.
        system: &'static str,
        /// The type of the parameter that is full.
        parameter: &'static str,
        /// In words.
        remedy: &'static str,
    },
    /// An exclusive system has put another world in the place of one that the host cannot give up: a flecs world under
    /// `run_native`, or one whose resources are the host's under `run_hosted`.
    WorldReplaced,
    /// Entities were to be visited by [`Serial`](crate::Serial), in a world that has none.
    #[non_exhaustive]
    NoSerials {
        /// The ordered system, if it is one.
        system: Option<&'static str>,
    },
    /// [`World::set_order`](crate::World::set_order) was called on a world without serials that no longer knows the order of its spawns.
    SerialsTooLate,
    /// The world holds a component, a resource or a system's memory that a [`Rollback`](crate::rollback::Rollback) neither
    /// lists nor has as transient.
    #[non_exhaustive]
    LeftOut {
        /// Its type or that of the system, unless only native code has used it.
        type_name: Option<&'static str>,
        /// The system, if it is one.
        system: Option<&'static str>,
    },
    /// A listed system has memory of the world in two places, in one schedule or in several.
    #[non_exhaustive]
    TwoPlaces {
        /// The system.
        system: &'static str,
    },
    /// The checkpoint is of another world.
    OtherWorld,
    /// Native code has despawned this entity of the checkpoint.
    CannotRevive(Entity),
}

/// A user's error. Two are equal if they read the same.
#[derive(Clone)]
pub struct Cause(Arc<dyn std::error::Error + Send + Sync>);

impl fmt::Debug for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for Cause {}

// `Error` has both, and its cause is only ever read.
impl UnwindSafe for Cause {}
impl RefUnwindSafe for Cause {}

impl Error {
    #[cold]
    pub(crate) fn missing_resource<R: Resource>() -> Self {
        Self::missing(type_name::<R::__Plain>())
    }

    #[cold]
    pub(crate) fn missing(resource: &'static str) -> Self {
        Self::MissingResource { resource, system: None }
    }

    /// [`in_system`](Self::in_system) names the system.
    #[cold]
    pub(crate) fn failed(cause: Box<dyn std::error::Error + Send + Sync>) -> Self {
        Self::Failed { system: "", cause: Cause(cause.into()) }
    }

    /// Names the system in an error raised by it or by one of its parameters.
    #[cold]
    pub(crate) fn in_system(mut self, name: &'static str) -> Self {
        match &mut self {
            Self::MissingResource { system, .. }
            | Self::UnsupportedComponent { system, .. }
            | Self::Cycle { system, .. }
            | Self::TwoStorages { system, .. } => *system = Some(name),
            Self::Failed { system, .. } | Self::Overflow { system, .. } => *system = name,
            _ => {}
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchEntity(entity) => write!(f, "{entity:?} is not alive in this world"),
            Self::NullEntity => f.write_str("the null id is no entity"),
            Self::MissingResource { resource, system } => {
                write_system(f, *system)?;
                write!(f, "the world has no resource `{resource}`; add it with `insert_resource`")
            }
            Self::NoMatch { data, filter } => {
                write!(f, "no entity matches `{}`, where one was expected", QueryName(data, filter))
            }
            Self::SeveralMatches { data, filter } => {
                write!(f, "several entities match `{}`, where one was expected", QueryName(data, filter))
            }
            Self::Aliasing { type_name, system } => {
                write_system(f, Some(system))?;
                write!(
                    f,
                    "`{type_name}` is taken mutably and also by another parameter; take it once, or have one \
                     side require a component that the other excludes"
                )
            }
            Self::WrongBackend { backend, system } => {
                write_system(f, Some(system))?;
                write!(f, "its `backends(..)` does not list `{backend}`, the backend of this schedule")
            }
            Self::NoSuchSystem { system } => write!(f, "the schedule has no system `{system}`"),
            Self::UnsupportedComponent { component, backend, reason, system } => {
                write_system(f, *system)?;
                write!(f, "the {backend} backend cannot use `{component}`: {reason}")
            }
            Self::TwoStorages { type_name, system } => {
                write_system(f, *system)?;
                write!(
                    f,
                    "`{type_name}` would have two storages in this world, as it was stored in `Foreign` before \
                     the library knew it; register it with the library, or use it plainly, before that"
                )
            }
            Self::Cycle { child, parent, system } => {
                write_system(f, *system)?;
                write!(f, "{child:?} cannot be a child of {parent:?}, as it would be its own ancestor")
            }
            Self::Failed { system, cause } => {
                write!(f, "system `{system}` failed")?;
                if f.alternate() { write!(f, ": {}", Chain(&*cause.0)) } else { Ok(()) }
            }
            Self::Overflow { system, parameter, remedy } => {
                write_system(f, Some(system))?;
                write!(f, "its `{parameter}` is full, and has left later entries out; {remedy}")
            }
            Self::WorldReplaced => f.write_str(
                "an exclusive system has replaced a world that is the host's; load into it with `Schema::reload`",
            ),
            Self::NoSerials { system } => {
                write_system(f, *system)?;
                f.write_str(
                    "visiting in order needs serials; call `enable_serials` on the world, which for a host's is inside \
                     `World::borrow`, and among bevy's own systems run it through `Bevy::schedule`",
                )
            }
            Self::SerialsTooLate => f.write_str(
                "the world no longer knows the order of its spawns; call `set_order` before the first spawn, or \
                 `enable_serials` first",
            ),
            Self::LeftOut { type_name, system } => write_left_out(f, "rollback", *type_name, *system, ""),
            Self::TwoPlaces { system } => {
                write_system(f, Some(system))?;
                f.write_str(
                    "it has memory of this world in two places, which cannot be told apart; drop the schedule that has ended, \
                     give each place a system of its own, or declare it with `transient_system`",
                )
            }
            Self::OtherWorld => f.write_str("the checkpoint is of another world"),
            Self::CannotRevive(entity) => write!(
                f,
                "native code has despawned {entity:?}, so the checkpoint cannot bring it back; despawn through polyecs"
            ),
        }
    }
}

/// An error and all its sources, on one line.
pub(crate) struct Chain<'a>(pub(crate) &'a dyn std::error::Error);

impl fmt::Display for Chain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        self.0.source().map_or(Ok(()), |source| write!(f, ": {}", Chain(source)))
    }
}

/// The names of a query's data and filter, which display as its type is written.
pub(crate) struct QueryName<'a>(pub(crate) &'a str, pub(crate) &'a str);

impl fmt::Display for QueryName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(data, "()") => write!(f, "Query<{data}>"),
            Self(data, filter) => write!(f, "Query<{data}, {filter}>"),
        }
    }
}

/// `list` is what leaves it out, and `arguments` what its call for a system takes after that system.
pub(crate) fn write_left_out(
    f: &mut fmt::Formatter<'_>,
    list: &str,
    type_name: Option<&str>,
    system: Option<&str>,
    arguments: &str,
) -> fmt::Result {
    write_system(f, system)?;
    match (type_name, system) {
        (Some(path), Some(_)) => {
            let name = path.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(path);
            write!(
                f,
                "it has memory of this world, which the {list} leaves out; add `.system({name}{arguments})`, or \
                 `.transient_system({name})` if the game does not depend on that"
            )
        }
        (Some(name), None) => write!(
            f,
            "the world holds `{name}`, which the {list} leaves out; add it, or declare it `transient`"
        ),
        (None, _) => f.write_str(
            "the world holds a component that only native code has used; remove it, or declare it `transient`",
        ),
    }
}

fn write_system(f: &mut fmt::Formatter<'_>, system: Option<&str>) -> fmt::Result {
    system.map_or(Ok(()), |system| write!(f, "system `{system}`: "))
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Failed { cause, .. } => Some(&*cause.0),
            _ => None,
        }
    }
}
