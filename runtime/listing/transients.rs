//! What is left out on purpose, and the search for anything else that is.

use std::any::{TypeId, type_name};

use crate::{
    backend::{ComponentType, Store, known_types},
    journal::{Journal, Part, SystemId, Watching},
    messages::Post,
    system::{System, system_id},
    types::{Error, wrapped_name},
    world::{Backend, World},
};

/// Why a world cannot be saved or captured.
pub(crate) enum Omission {
    /// A component or a resource, with its name unless only native code has used it.
    Type(Option<&'static str>),
    System(SystemId),
    TwoPlaces(SystemId),
}

impl From<Omission> for Error {
    fn from(omission: Omission) -> Self {
        match omission {
            Omission::Type(type_name) => Self::LeftOut { type_name, system: None },
            Omission::System(system) => {
                Self::LeftOut { type_name: Some(system.type_name), system: Some(system.name) }
            }
            Omission::TwoPlaces(system) => Self::TwoPlaces { system: system.name },
        }
    }
}

pub(crate) struct Transients {
    types: Vec<(TypeId, &'static str)>,
    systems: Vec<SystemId>,
}

impl Transients {
    pub(crate) fn new() -> Self {
        Self { types: vec![(TypeId::of::<Post>(), type_name::<Post>())], systems: Vec::new() }
    }

    pub(crate) fn add<T: 'static>(&mut self) {
        self.types.push((TypeId::of::<T>(), type_name::<T>()));
    }

    pub(crate) fn add_system<S: System>(&mut self) {
        self.systems.push(system_id::<S>());
    }

    /// `add` cannot look inside its type, so a `Foreign` is known by its name.
    pub(crate) fn has(&self, id: TypeId, name: Option<&str>) -> bool {
        let is_wrapper = |wrapper| name.is_some_and(|name| wrapped_name(wrapper) == Some(name));
        self.types.iter().any(|(transient, wrapper)| *transient == id || is_wrapper(wrapper))
    }

    pub(crate) fn has_type<S: Store>(&self, ty: &ComponentType<S>) -> bool {
        self.has(ty.id, Some((ty.name)()))
    }

    pub(crate) fn has_watched(&self, watching: &Watching) -> bool {
        self.has(watching.ty, Some((watching.type_name)()))
    }

    pub(crate) fn has_system(&self, system: SystemId) -> bool {
        self.systems.iter().any(|transient| transient.ty == system.ty)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn has_function(&self, name: &str) -> bool {
        self.systems.iter().any(|transient| transient.name == name)
    }

    /// The id under which a component of a layout is listed, or `None` if it is transient.
    pub(crate) fn component<S: Store>(
        &self,
        stored: Option<TypeId>,
        is_listed: impl Fn(TypeId) -> bool,
    ) -> Result<Option<TypeId>, Omission> {
        let stored = stored.ok_or(Omission::Type(None))?;
        let (plain, name) =
            (known_types::plain::<S>(stored), |id| known_types::get::<S>(id).map(|ty| (ty.name)()));
        if is_listed(plain) {
            Ok(Some(plain))
        } else if [stored, plain].into_iter().any(|id| self.has(id, name(id))) {
            Ok(None)
        } else {
            Err(Omission::Type(name(stored)))
        }
    }

    pub(crate) fn check_resources<B: Backend>(
        &self,
        world: &World<B>,
        is_listed: impl Fn(TypeId) -> bool,
    ) -> Result<(), Omission> {
        let noted = world.tally.journal().resources();
        let mut all = world.resources.types().chain(noted.iter().copied());
        let left_out = all.find(|(id, name)| !is_listed(*id) && !self.has(*id, Some(name)));
        left_out.map_or(Ok(()), |(_, name)| Err(Omission::Type(Some(name))))
    }

    /// It goes by which systems have met the world, and not by what they hold.
    pub(crate) fn check_systems(
        &self,
        journal: &Journal,
        is_listed: impl Fn(TypeId) -> bool,
    ) -> Result<(), Omission> {
        let left_out = journal.memories().into_iter().find(|memory| {
            !is_listed(memory.system.ty)
                && !self.has_system(memory.system)
                && memory.parts.iter().any(|part| !matches!(part, Part::Scratch(_)))
        });
        left_out.map_or(Ok(()), |memory| Err(Omission::System(memory.system)))
    }
}
