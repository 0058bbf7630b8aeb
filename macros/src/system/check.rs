//! The mistakes that can be seen in a system's tokens. Those behind an alias or a generic are left
//! to the type checker and to the runtime.

use quote::ToTokens;
use syn::{Error, Type};

use super::{
    model::{Argument, Component, Mode, SharedKind, System},
    parse::bare,
};

const MAX_COMPONENTS: usize = 15;

pub fn system(system: &System<'_>) -> syn::Result<()> {
    aliasing(system)?;
    row_loop(system)?;
    filters(system)?;
    shared(system)?;
    parallel(system)
}

/// A type as text, for comparing and for messages.
pub fn text(ty: &Type) -> String {
    let spaced = bare(ty).to_token_stream().to_string();
    [" :: ", ":: ", " <", "< ", " >", " ,"].iter().fold(spaced, |text, gap| text.replace(gap, gap.trim()))
}

struct Use<'a> {
    ty: &'a Type,
    writes: bool,
    in_query: bool,
}

fn aliasing(system: &System<'_>) -> syn::Result<()> {
    fn of_component(component: &Component, in_query: bool) -> Use<'_> {
        Use { ty: &component.ty, writes: component.mode != Mode::Read, in_query }
    }

    let mut uses = Vec::new();
    for leaf in system.leaves() {
        match leaf {
            Argument::Component(component) => uses.push(of_component(component, false)),
            Argument::Shared(shared) => match &shared.kind {
                SharedKind::Resource { ty, mutable } => {
                    uses.push(Use { ty, writes: *mutable, in_query: false })
                }
                SharedKind::Query(query) => {
                    uses.extend(query.components.iter().map(|component| of_component(component, true)))
                }
                SharedKind::State(_) | SharedKind::Commands => {}
            },
            Argument::Entity(_) | Argument::Tuple(_) => {}
        }
    }

    for (index, second) in uses.iter().enumerate() {
        let name = text(second.ty);
        let Some(first) =
            uses[..index].iter().find(|first| (first.writes || second.writes) && text(first.ty) == name)
        else {
            continue;
        };
        let remedy = match first.in_query == second.in_query {
            true => "take it once".to_owned(),
            false => format!(
                "to reach both this entity's and another's, take `Entity` and one `Query<&mut {name}>`"
            ),
        };
        return Err(Error::new_spanned(
            second.ty,
            format!("`{name}` is taken twice, at least once mutably; {remedy}"),
        ));
    }
    Ok(())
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

    let has_required = system.components().any(|component| !component.optional) || !system.with.is_empty();
    if has_required || !system.has_loop() {
        return Ok(());
    }
    let message =
        "a loop needs a component that is not optional; add a `&T` parameter, or `with(T)` to `#[system]`";
    Err(match system.leaves().into_iter().find(|leaf| !matches!(leaf, Argument::Shared(_))) {
        Some(Argument::Component(component)) => Error::new_spanned(&component.ty, message),
        Some(Argument::Entity(span)) => Error::new(*span, message),
        _ => Error::new_spanned(system.without.first(), message),
    })
}

fn filters(system: &System<'_>) -> syn::Result<()> {
    too_many(
        system.with.iter().chain(&system.without),
        "`with` and `without` together",
        "merge some into one tag",
    )?;

    if let Some(ty) = system
        .with
        .iter()
        .chain(&system.without)
        .find(|ty| matches!(bare(ty), Type::Reference(_) | Type::Tuple(_)))
    {
        return Err(Error::new_spanned(
            ty,
            "a filter lists plain component types, as in `without(Frozen, Asleep)`",
        ));
    }
    let required = system.components().filter(|component| !component.optional).map(|component| &component.ty);
    let required: Vec<String> = required.chain(&system.with).map(text).collect();
    system.without.iter().find(|ty| required.contains(&text(ty))).map_or(Ok(()), |ty| {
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
    for shared in system.shared() {
        let SharedKind::Query(query) = &shared.kind else { continue };
        too_many(query.components.iter().map(|component| &component.ty), "a query", "split it in two")?;
        if !query.is_opaque && query.components.iter().all(|component| component.optional) {
            let message =
                "a query needs a component that is not optional; add a `&T` that its entities all have";
            return Err(Error::new_spanned(&query.data, message));
        }
    }
    Ok(())
}

fn parallel(system: &System<'_>) -> syn::Result<()> {
    let Some(option) = system.options.parallel else { return Ok(()) };
    if let Some(shared) =
        system.shared().find(|shared| !matches!(shared.kind, SharedKind::Resource { mutable: false, .. }))
    {
        let message = "a `parallel` system takes only per-entity parameters and `#[resource] &R`; move this to another system, or remove `parallel`";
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
