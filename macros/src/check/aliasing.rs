//! `&mut T` beside another use of `T`, which is allowed only where no entity can be on both sides.

use syn::{Error, Type};

use crate::model::{
    Argument, Arm, Component, Mode, SharedKind, System, generics,
    types::{is_spelt_foreign, text},
};

/// A conflict, unless one of these pairs is two names for one type.
pub struct Undecided {
    pub error: Error,
    pub pairs: Vec<(Type, Type)>,
}

/// The loop, or one query.
struct Side {
    ways: Vec<Arm>,
    has_opaque_filter: bool,
    has_opaque_data: bool,
    is_loop: bool,
}

struct Use<'a> {
    ty: &'a Type,
    writes: bool,
    /// `None` for a resource.
    side: Option<usize>,
}

pub fn check(system: &System<'_>) -> syn::Result<Vec<Undecided>> {
    let (sides, uses) = sides_and_uses(system);
    let mut undecided = Vec::new();
    for (index, second) in uses.iter().enumerate() {
        let name = text(second.ty);
        let clashing =
            uses[..index].iter().filter(|first| (first.writes || second.writes) && text(first.ty) == name);
        // A foreign type can be a component and a resource, which are two values.
        let is_both = system.is_foreign(second.ty) || is_spelt_foreign(second.ty);
        for first in clashing.filter(|first| !is_both || first.side.is_some() == second.side.is_some()) {
            let error = |remedy: &str| {
                Error::new_spanned(
                    second.ty,
                    format!("`{name}` is taken twice, at least once mutably; {remedy}"),
                )
            };
            let Some(both) = first.side.zip(second.side).filter(|(first, second)| first != second) else {
                return Err(error("take it once"));
            };
            let (first, second) = (&sides[both.0], &sides[both.1]);
            let apart =
                "have one side require a component that the other excludes, as `With<A>` and `Without<A>` do";
            let error = if first.is_loop || second.is_loop {
                error(&format!(
                    "{apart}; or, to reach both this entity's and another's, take `Entity` and one `Query<&mut {name}>`"
                ))
            } else {
                error(&format!("take it once, or {apart}"))
            };
            for arms in
                first.ways.iter().flat_map(|ours| second.ways.iter().map(move |theirs| (ours, theirs)))
            {
                match separating_pairs(system, [(first, arms.0), (second, arms.1)]) {
                    None => {}
                    Some(pairs) if pairs.is_empty() => return Err(error),
                    Some(pairs) => undecided.push(Undecided { error: error.clone(), pairs }),
                }
            }
        }
    }
    Ok(undecided)
}

fn sides_and_uses<'a>(system: &'a System<'_>) -> (Vec<Side>, Vec<Use<'a>>) {
    let of_component = |component: &'a Component, side| Use {
        ty: &component.ty,
        writes: component.mode != Mode::Read,
        side,
    };
    let conditions = &system.conditions;
    let of_loop = Side {
        ways: conditions.ways(system.components()),
        has_opaque_filter: conditions.is_opaque,
        has_opaque_data: false,
        is_loop: true,
    };
    let (mut sides, mut uses) = (vec![of_loop], Vec::new());
    for leaf in system.leaves() {
        match leaf {
            Argument::Component(component) => uses.push(of_component(component, Some(0))),
            Argument::Shared(shared) => match &shared.kind {
                SharedKind::Resource { ty, mutable, .. } => {
                    uses.push(Use { ty, writes: *mutable, side: None })
                }
                SharedKind::Query(query) => {
                    uses.extend(
                        query.components.iter().map(|component| of_component(component, Some(sides.len()))),
                    );
                    sides.push(Side {
                        ways: query.conditions.ways(query.components.iter()),
                        has_opaque_filter: query.conditions.is_opaque,
                        has_opaque_data: query.is_opaque,
                        is_loop: false,
                    });
                }
                SharedKind::State { .. }
                | SharedKind::Subscription { .. }
                | SharedKind::Removals { .. }
                | SharedKind::Fields { .. }
                | SharedKind::Commands => {}
            },
            Argument::Entity(_) | Argument::Tuple(_) => {}
        }
    }
    (sides, uses)
}

/// Each type that one arm excludes, with each that the other requires. `None` if the arms are plainly
/// apart, or if only the runtime can tell.
fn separating_pairs(system: &System<'_>, [first, second]: [(&Side, &Arm); 2]) -> Option<Vec<(Type, Type)>> {
    let mut pairs = Vec::new();
    for ((excluding, Arm { excluded, .. }), (requiring, Arm { required, .. })) in
        [(first, second), (second, first)]
    {
        if excluding.has_opaque_filter || requiring.has_opaque_data && !excluded.is_empty() {
            return None;
        }
        for (excluded, required) in
            excluded.iter().flat_map(|ty| required.iter().map(move |other| (ty, other)))
        {
            let is_generic =
                [excluded, required].iter().any(|ty| generics::are_used_by(&system.generics, ty));
            if is_generic || text(excluded) == text(required) {
                return None;
            }
            pairs.push((excluded.clone(), required.clone()));
        }
    }
    Some(pairs)
}
