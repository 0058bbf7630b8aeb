//! The mistakes that can be seen in a system's tokens. Those behind an alias or a generic are left
//! to the type checker and to the runtime.

mod aliasing;

use syn::{Error, Type};

pub use self::aliasing::Undecided;
use crate::model::{
    Argument, Component, Conditions, Query, Shared, SharedKind, System,
    types::{bare, text},
};

const MAX_COMPONENTS: usize = 15;

/// Gives the questions that only the compiler can answer.
pub fn system(system: &System<'_>) -> syn::Result<Vec<Undecided>> {
    let undecided = aliasing::check(system)?;
    row_loop(system)?;
    filters(system, system.components(), &system.conditions)?;
    shared(system)?;
    parallel(system)?;
    foreign(system)?;
    Ok(undecided)
}

/// The types that every match has, as far as they can be seen.
fn required<'a>(
    components: impl Iterator<Item = &'a Component>,
    conditions: &'a Conditions,
) -> Vec<&'a Type> {
    components
        .filter(|component| !component.optional)
        .map(|component| &component.ty)
        .chain(&conditions.required)
        .collect()
}

/// It is true unless an entity without components can be seen to match.
fn requires_component<'a>(components: impl Iterator<Item = &'a Component>, conditions: &Conditions) -> bool {
    conditions.is_opaque || conditions.ways(components).iter().all(|arm| !arm.required.is_empty())
}

fn too_many<'a>(mut types: impl Iterator<Item = &'a Type>, holder: &str, remedy: &str) -> syn::Result<()> {
    types.nth(MAX_COMPONENTS).map_or(Ok(()), |extra| {
        Err(Error::new_spanned(
            extra,
            format!("{holder} can have at most {MAX_COMPONENTS} components; {remedy}"),
        ))
    })
}

fn row_loop(system: &System<'_>) -> syn::Result<()> {
    too_many(
        system.components().map(|component| &component.ty),
        "a system's loop",
        "split the system, or merge components",
    )?;

    if requires_component(system.components(), &system.conditions) || !system.has_loop() {
        return Ok(());
    }
    let message =
        "a loop needs a component that is not optional; add a `&T` parameter, or `with(T)` to `#[system]`";
    Err(match system.leaves().into_iter().find(|leaf| !matches!(leaf, Argument::Shared(_))) {
        Some(Argument::Component(component)) => Error::new_spanned(&component.ty, message),
        Some(Argument::Entity(span)) => Error::new(*span, message),
        _ => Error::new_spanned(system.without.iter().chain(&system.filters).next(), message),
    })
}

fn filters<'a>(
    system: &System<'_>,
    components: impl Iterator<Item = &'a Component>,
    conditions: &'a Conditions,
) -> syn::Result<()> {
    too_many(
        conditions.required.iter().chain(&conditions.excluded),
        "`with` and `without` together",
        "merge some into one tag",
    )?;

    if let Some(ty) = conditions
        .components()
        .find(|ty| matches!(bare(ty), Type::Reference(_) | Type::Tuple(_)) && !system.is_foreign(ty))
    {
        return Err(Error::new_spanned(
            ty,
            "a filter lists plain component types, as in `without(Frozen, Asleep)` or `(With<Wolf>, With<Hungry>)`",
        ));
    }
    let required: Vec<String> = required(components, conditions).into_iter().map(text).collect();
    conditions.excluded.iter().find(|ty| required.contains(&text(ty))).map_or(Ok(()), |ty| {
        Err(Error::new_spanned(
            ty,
            format!("no entity can match, as `{}` is also required; remove one of the two", text(ty)),
        ))
    })
}

fn shared(system: &System<'_>) -> syn::Result<()> {
    if let Some(second) = system.shared().filter(|shared| matches!(shared.kind, SharedKind::Commands)).nth(1)
    {
        return Err(Error::new(second.span, "a system takes `Commands` once; remove this one"));
    }
    for query in system.queries() {
        too_many(query.components.iter().map(|component| &component.ty), "a query", "split it in two")?;
        filters(system, query.components.iter(), &query.conditions)?;
        if !query.is_opaque && !requires_component(query.components.iter(), &query.conditions) {
            let message = "a query needs a component that is not optional; add a `&T` or a `With<T>` that its entities all have";
            return Err(Error::new_spanned(&query.data, message));
        }
    }
    Ok(())
}

fn parallel(system: &System<'_>) -> syn::Result<()> {
    let Some(option) = system.options.parallel else { return Ok(()) };
    let suits_threads = |shared: &&Shared| match &shared.kind {
        SharedKind::Resource { mutable, .. } => !mutable,
        SharedKind::Query(query) => !query.mutable,
        SharedKind::Commands => true,
        SharedKind::State { .. }
        | SharedKind::Subscription { .. }
        | SharedKind::Removals { .. }
        | SharedKind::Fields { .. } => false,
    };
    if let Some(shared) = system.shared().find(|shared| !suits_threads(shared)) {
        let message = "a `parallel` system takes only per-entity parameters, `#[resource] &R`, `&Query` and `Commands`; move this to another system, or remove `parallel`";
        return Err(Error::new(shared.span, message));
    }
    if !system.has_loop() {
        return Err(Error::new(
            option,
            "this system runs once, so there is no loop to split; remove `parallel`",
        ));
    }
    Ok(())
}

/// A type that is listed in vain is most likely spelt in two ways.
fn foreign(system: &System<'_>) -> syn::Result<()> {
    let resources = system.shared().filter_map(|shared| match &shared.kind {
        SharedKind::Resource { ty, .. } => Some(ty),
        _ => None,
    });
    let taken: Vec<_> = system
        .loop_types()
        .chain(system.queries().flat_map(Query::types))
        .chain(resources)
        .chain(system.removed())
        .map(text)
        .collect();
    system.foreign.iter().find(|ty| !taken.contains(&text(ty))).map_or(Ok(()), |ty| {
        let message = format!(
            "the system takes no component or resource `{}`; write it here as in the parameters, and not behind an alias there",
            text(ty)
        );
        Err(Error::new_spanned(ty, message))
    })
}
