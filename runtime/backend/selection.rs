//! What a loop or a query asks for, as plain data. Matching, the check for aliasing and what bevy is
//! told are all read from it.

use super::{Access, ComponentType, Library};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    /// Optional data, or a filter inside an `Or`.
    Optional,
    Excluded,
}

/// One mention of a component type.
pub struct Term<S: Library> {
    pub(crate) ty: ComponentType<S>,
    /// `None` in a filter, which only asks whether the component is there.
    pub(crate) access: Option<Access>,
    pub(crate) presence: Presence,
    /// Its place in the list of the selection that holds it.
    pub(crate) number: usize,
}

/// A condition on the components that an entity has.
#[derive(Clone)]
pub enum Filter<T> {
    With(T),
    Without(T),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl<T> Filter<T> {
    pub(crate) fn map<U>(self, convert: &mut impl FnMut(T) -> U) -> Filter<U> {
        match self {
            Self::With(leaf) => Filter::With(convert(leaf)),
            Self::Without(leaf) => Filter::Without(convert(leaf)),
            Self::All(parts) => Filter::All(parts.into_iter().map(|part| part.map(convert)).collect()),
            Self::Any(parts) => Filter::Any(parts.into_iter().map(|part| part.map(convert)).collect()),
        }
    }

    /// From the left.
    pub(crate) fn leaves(&self) -> Vec<&T> {
        match self {
            Self::With(leaf) | Self::Without(leaf) => vec![leaf],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// `has` gives a bit for each candidate of which a leaf is true.
    pub(crate) fn evaluate(&self, has: &impl Fn(&T) -> u64) -> u64 {
        match self {
            Self::With(leaf) => has(leaf),
            Self::Without(leaf) => !has(leaf),
            Self::All(parts) => parts.iter().fold(u64::MAX, |bits, part| bits & part.evaluate(has)),
            Self::Any(parts) => parts.iter().fold(0, |bits, part| bits | part.evaluate(has)),
        }
    }
}

/// The terms of one loop or query.
pub struct Selection<S: Library> {
    /// In the order of the query's [`Pointers`](super::Pointers).
    pub(crate) data: Vec<Term<S>>,
    /// Each `With` and `Without` outside any `Or`.
    pub(crate) filters: Vec<Term<S>>,
    /// Each one inside an `Or`.
    pub(crate) alternatives: Vec<Term<S>>,
    /// The `Or`s, by the numbers of their alternatives. All must hold.
    choices: Vec<Filter<usize>>,
}

impl<S: Library> Selection<S> {
    pub(crate) fn new() -> Self {
        Self { data: Vec::new(), filters: Vec::new(), alternatives: Vec::new(), choices: Vec::new() }
    }

    pub(crate) fn add_data(&mut self, ty: ComponentType<S>, access: Access, presence: Presence) {
        push(&mut self.data, ty, Some(access), presence);
    }

    pub(crate) fn add_filter(&mut self, filter: Filter<ComponentType<S>>) {
        match filter {
            Filter::With(ty) => _ = push(&mut self.filters, ty, None, Presence::Required),
            Filter::Without(ty) => _ = push(&mut self.filters, ty, None, Presence::Excluded),
            Filter::All(parts) => parts.into_iter().for_each(|part| self.add_filter(part)),
            Filter::Any(_) => {
                let choice = filter.map(&mut |ty| push(&mut self.alternatives, ty, None, Presence::Optional));
                self.choices.push(choice);
            }
        }
    }

    pub(super) fn map(&self, convert: impl Fn(&ComponentType<S>) -> ComponentType<S>) -> Self {
        let [data, filters, alternatives] = [&self.data, &self.filters, &self.alternatives]
            .map(|terms| terms.iter().map(|term| Term { ty: convert(&term.ty), ..*term }).collect());
        Self { data, filters, alternatives, choices: self.choices.clone() }
    }

    pub(crate) fn written(&self) -> impl Iterator<Item = &ComponentType<S>> {
        self.data.iter().filter(|term| term.access == Some(Access::Write)).map(|term| &term.ty)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term<S>> + Clone {
        self.data.iter().chain(&self.filters).chain(&self.alternatives)
    }

    pub(crate) fn has_choices(&self) -> bool {
        !self.choices.is_empty()
    }

    /// Which of up to 64 candidates pass every `Or`. `has` gives a bit for each candidate that has the
    /// alternative of that number.
    #[inline(never)]
    pub(crate) fn choose(&self, has: impl Fn(usize) -> u64) -> u64 {
        self.choices.iter().fold(u64::MAX, |bits, choice| bits & choice.evaluate(&|number| has(*number)))
    }

    /// Whether entities that have just the components for which `has` is true are selected.
    pub(crate) fn matches(&self, has: impl Fn(&Term<S>) -> bool) -> bool {
        let is_met = |term: &Term<S>| match term.presence {
            Presence::Required => has(term),
            Presence::Optional => true,
            Presence::Excluded => !has(term),
        };
        self.data.iter().chain(&self.filters).all(is_met)
            && self.choose(|number| has(&self.alternatives[number]).into()) & 1 == 1
    }

    /// A type that one row would lend twice, at least once mutably.
    pub(crate) fn alias(&self) -> Option<&ComponentType<S>> {
        let mut terms = self.data.iter();
        terms
            .find(|term| self.data[..term.number].iter().any(|earlier| clash(earlier, term)))
            .map(|term| &term.ty)
    }

    /// A type that both selections could lend of one entity, at least once mutably.
    pub(crate) fn conflict(&self, other: &Self) -> Option<&ComponentType<S>> {
        let shared = self.data.iter().find(|ours| other.data.iter().any(|theirs| clash(ours, theirs)))?;
        (!self.rules_out(other) && !other.rules_out(self)).then_some(&shared.ty)
    }

    /// Whether this one excludes a component that the other requires.
    fn rules_out(&self, other: &Self) -> bool {
        let required = other.terms().filter(|term| term.presence == Presence::Required);
        let mut excluded = self.filters.iter().filter(|term| term.presence == Presence::Excluded);
        excluded.any(|excluded| required.clone().any(|required| required.ty.id == excluded.ty.id))
    }
}

fn push<S: Library>(
    terms: &mut Vec<Term<S>>,
    ty: ComponentType<S>,
    access: Option<Access>,
    presence: Presence,
) -> usize {
    let number = terms.len();
    terms.push(Term { ty, access, presence, number });
    number
}

fn clash<S: Library>(first: &Term<S>, second: &Term<S>) -> bool {
    first.ty.id == second.ty.id && [first.access, second.access].contains(&Some(Access::Write))
}
