//! A system, as plain data.

use proc_macro2::{Ident, Span};
use syn::{Expr, Generics, Type};

use super::{Crate, types::text};

/// What stands between the brackets of `#[system(..)]`.
pub struct Options {
    pub with: Vec<Type>,
    pub without: Vec<Type>,
    pub filters: Vec<Type>,
    pub foreign: Vec<Type>,
    pub parallel: Option<Span>,
    pub ordered: bool,
    pub backends: Option<Vec<&'static str>>,
    pub name: Option<Ident>,
    pub krate: Crate,
}

pub struct System<'a> {
    pub options: &'a Options,
    pub function: Ident,
    /// The function's type and const parameters.
    pub generics: Generics,
    pub arguments: Vec<Argument>,
    pub with: Vec<Type>,
    pub without: Vec<Type>,
    /// Those of `filter(..)`.
    pub filters: Vec<Type>,
    pub foreign: Vec<Type>,
    /// What the function returns, unless that is written as nothing.
    pub returned: Option<Type>,
    /// Of the loop's `with`, `without` and `filters` together.
    pub conditions: Conditions,
    /// Names for the generated code's own variables, which no argument has.
    pub query: Ident,
    pub stretches: Ident,
    pub detour: Ident,
    pub rows: Ident,
    pub splitter: Ident,
    pub entity: Ident,
    pub flags: Ident,
    pub outcome: Ident,
}

/// What the function takes in one place.
pub enum Argument {
    Entity(Span),
    Component(Component),
    Tuple(Vec<Argument>),
    Shared(Shared),
}

/// In every type of the model, lifetimes have been made `'static`.
pub struct Component {
    pub name: Ident,
    pub ty: Type,
    pub mode: Mode,
    pub optional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    Write,
    /// `Mut<T>`.
    Track,
}

/// An argument that is the same for every entity.
pub struct Shared {
    pub name: Ident,
    /// Of the whole type.
    pub span: Span,
    pub kind: SharedKind,
}

pub enum SharedKind {
    Resource {
        ty: Type,
        mutable: bool,
        optional: bool,
    },
    State {
        ty: Type,
        first: Option<Box<Expr>>,
        is_scratch: bool,
    },
    Subscription {
        message: Type,
        pattern: Option<Box<Expr>>,
        is_recent: bool,
    },
    Removals {
        ty: Type,
    },
    Commands,
    /// A `#[param]`. With `mutable`, it is taken by reference.
    Fields {
        ty: Type,
        mutable: Option<bool>,
    },
    Query(Box<Query>),
}

pub struct Query {
    pub data: Type,
    pub filter: Option<Type>,
    pub mutable: bool,
    /// Those that can be seen in `data`.
    pub components: Vec<Component>,
    /// Whether an alias or a generic may hide more.
    pub is_opaque: bool,
    pub conditions: Conditions,
}

/// The components that can be seen in a filter.
#[derive(Default)]
pub struct Conditions {
    /// Outside any `Or`.
    pub required: Vec<Type>,
    /// Outside any `Or`.
    pub excluded: Vec<Type>,
    /// Inside one, or only tested for by a `Has`.
    pub alternatives: Vec<Type>,
    /// Each way to pass all the `Or`s. `None` without any.
    pub arms: Option<Vec<Arm>>,
    /// Those of each `Changed`, which are also in one of the lists above.
    pub compared: Vec<Type>,
    /// Whether an alias or a generic may require or exclude more.
    pub is_opaque: bool,
}

/// What an entity has and lacks, if it passes a filter in one way.
#[derive(Clone, Default)]
pub struct Arm {
    pub required: Vec<Type>,
    pub excluded: Vec<Type>,
}

impl Query {
    /// The component types that can be seen in its data or its filter.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.components.iter().map(|component| &component.ty).chain(self.conditions.components())
    }
}

impl Conditions {
    /// Each way to pass the whole filter, beside these components of the data.
    pub fn ways<'a>(&self, components: impl Iterator<Item = &'a Component>) -> Vec<Arm> {
        let data: Vec<_> = components.filter(|it| !it.optional).map(|it| it.ty.clone()).collect();
        let complete = |Arm { required, excluded }| Arm {
            required: [&*data, &self.required, &required].concat(),
            excluded: [&*self.excluded, &excluded].concat(),
        };
        self.arms.clone().unwrap_or_else(|| vec![Arm::default()]).into_iter().map(complete).collect()
    }

    pub fn components(&self) -> impl Iterator<Item = &Type> {
        self.required.iter().chain(&self.excluded).chain(&self.alternatives)
    }
}

impl Options {
    pub fn none(krate: Crate) -> Self {
        let [with, without, filters, foreign] = [const { Vec::new() }; 4];
        Self {
            with,
            without,
            filters,
            foreign,
            parallel: None,
            ordered: false,
            backends: None,
            name: None,
            krate,
        }
    }
}

impl System<'_> {
    /// The arguments in order, with tuples flattened.
    pub fn leaves(&self) -> Vec<&Argument> {
        fn collect<'a>(arguments: &'a [Argument], leaves: &mut Vec<&'a Argument>) {
            for argument in arguments {
                match argument {
                    Argument::Tuple(parts) => collect(parts, leaves),
                    leaf => leaves.push(leaf),
                }
            }
        }
        let mut leaves = Vec::new();
        collect(&self.arguments, &mut leaves);
        leaves
    }

    /// The components of the loop.
    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.leaves().into_iter().filter_map(|leaf| match leaf {
            Argument::Component(component) => Some(component),
            _ => None,
        })
    }

    pub fn shared(&self) -> impl Iterator<Item = &Shared> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Shared(shared) => Some(shared),
            _ => None,
        })
    }

    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        self.shared().filter_map(|shared| match &shared.kind {
            SharedKind::Query(query) => Some(&**query),
            _ => None,
        })
    }

    /// The component of each `#[removed]`.
    pub fn removed(&self) -> impl Iterator<Item = &Type> {
        self.shared().filter_map(|shared| match &shared.kind {
            SharedKind::Removals { ty } => Some(ty),
            _ => None,
        })
    }

    pub fn has_loop(&self) -> bool {
        let per_entity = |leaf: &&Argument| !matches!(leaf, Argument::Shared(_));
        self.leaves().iter().any(per_entity)
            || [&self.with, &self.without, &self.filters].iter().any(|types| !types.is_empty())
    }

    /// The component types that are in the loop's data or filter.
    pub fn loop_types(&self) -> impl Iterator<Item = &Type> {
        self.components().map(|component| &component.ty).chain(self.conditions.components())
    }

    /// Whether `foreign(..)` lists the type, spelt in the same way.
    pub fn is_foreign(&self, ty: &Type) -> bool {
        self.foreign.iter().any(|foreign| text(foreign) == text(ty))
    }

    /// Whether it may take types that only its libraries know.
    pub fn is_limited(&self) -> bool {
        self.options.backends.is_some()
    }
}
