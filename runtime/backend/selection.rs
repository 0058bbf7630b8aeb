//! What a loop or a query asks for, as plain data. Matching, the check for aliasing and what bevy is
//! told are all read from it.

use std::any::TypeId;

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
    /// Whether its values are handed out. Those of a `Has` are not, although its column is opened.
    pub(crate) is_lent: bool,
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

    /// Leaves of which whatever passes has one at least. `None` if it can pass without any.
    fn cover(&self) -> Option<Vec<&T>> {
        match self {
            Self::With(leaf) => Some(vec![leaf]),
            Self::Without(_) => None,
            Self::All(parts) => parts.iter().find_map(Self::cover),
            Self::Any(parts) => Some(parts.iter().map(Self::cover).collect::<Option<Vec<_>>>()?.concat()),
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

    /// A data term that only tells whether the component is there.
    pub(crate) fn add_test(&mut self, ty: ComponentType<S>) {
        let number = push(&mut self.data, ty, Some(Access::Read), Presence::Optional);
        self.data[number].is_lent = false;
    }

    /// Makes the data terms that `add` adds optional, and asks for one of them at least.
    pub(crate) fn add_any_of(&mut self, add: impl FnOnce(&mut Self)) {
        let first = self.data.len();
        add(self);
        self.data[first..].iter_mut().for_each(|term| term.presence = Presence::Optional);
        self.add_filter(Filter::Any(self.data[first..].iter().map(|term| Filter::With(term.ty)).collect()));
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

    /// Narrows it to the entities that `other` matches too.
    pub(crate) fn add_matches_of(&mut self, other: &Self) {
        for term in other.data.iter().chain(&other.filters).filter(|term| term.presence != Presence::Optional)
        {
            push(&mut self.filters, term.ty, None, term.presence);
        }
        for choice in &other.choices {
            self.add_filter(choice.clone().map(&mut |number| other.alternatives[number].ty));
        }
    }

    pub(crate) fn written(&self) -> impl Iterator<Item = &ComponentType<S>> {
        self.data.iter().filter(|term| term.access == Some(Access::Write)).map(|term| &term.ty)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term<S>> + Clone {
        self.data.iter().chain(&self.filters).chain(&self.alternatives)
    }

    /// If no single component is required: the numbers of alternatives of which every match has one at least.
    pub(crate) fn cover(&self) -> Option<Vec<usize>> {
        if self.terms().any(|term| term.presence == Presence::Required) {
            return None;
        }
        Some(self.choices.iter().find_map(Filter::cover)?.into_iter().copied().collect())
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
        let both = [self.condition(), other.condition()];
        can_hold(both.iter().collect(), Vec::new()).then_some(&shared.ty)
    }

    /// All that it asks of an entity's types.
    fn condition(&self) -> Filter<TypeId> {
        let plain = self.terms().filter_map(|term| match term.presence {
            Presence::Required => Some(Filter::With(term.ty.id)),
            Presence::Excluded => Some(Filter::Without(term.ty.id)),
            Presence::Optional => None,
        });
        let choices =
            self.choices.iter().map(|it| it.clone().map(&mut |number| self.alternatives[number].ty.id));
        Filter::All(plain.chain(choices).collect())
    }
}

/// Whether some entity could pass all the filters. `settled` says which types it has, and which it lacks.
fn can_hold(mut open: Vec<&Filter<TypeId>>, mut settled: Vec<(TypeId, bool)>) -> bool {
    let mut choices = Vec::new();
    while let Some(filter) = open.pop() {
        match filter {
            Filter::With(ty) | Filter::Without(ty) => {
                let has = matches!(filter, Filter::With(_));
                if settled.contains(&(*ty, !has)) {
                    return false;
                }
                settled.push((*ty, has));
            }
            Filter::All(parts) => open.extend(parts),
            Filter::Any(arms) => choices.push((filter, arms)),
        }
    }
    // The choice with the fewest arms left goes first, so one that has none ends the search at once.
    let left = choices.iter().enumerate().map(|(place, (_, arms))| {
        (place, Vec::from_iter(arms.iter().filter(|arm| can_hold(vec![arm], settled.clone()))))
    });
    let Some((place, arms)) = left.min_by_key(|(_, arms)| arms.len()) else { return true };
    choices.swap_remove(place);
    let others = || choices.iter().map(|(filter, _)| *filter);
    arms.into_iter().any(|arm| can_hold(others().chain([arm]).collect(), settled.clone()))
}

fn push<S: Library>(
    terms: &mut Vec<Term<S>>,
    ty: ComponentType<S>,
    access: Option<Access>,
    presence: Presence,
) -> usize {
    let number = terms.len();
    terms.push(Term { ty, access, is_lent: access.is_some(), presence, number });
    number
}

fn clash<S: Library>(first: &Term<S>, second: &Term<S>) -> bool {
    first.ty.id == second.ty.id
        && first.is_lent
        && second.is_lent
        && [first.access, second.access].contains(&Some(Access::Write))
}
