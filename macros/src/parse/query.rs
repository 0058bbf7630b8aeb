//! What can be seen of a query's data and of a filter. The types themselves go to the compiler as
//! written, so this serves only to report mistakes well.

use syn::{Type, spanned::Spanned};

use crate::model::{
    Arm, Component, Conditions, Mode, Query,
    types::{Named, bare},
};

pub fn read(data: Type, filter: Option<Type>, mutable: bool) -> Query {
    let mut conditions = Conditions::default();
    filter.iter().for_each(|filter| read_filter(filter, &mut conditions));
    let mut query =
        Query { data: data.clone(), filter, mutable, components: Vec::new(), is_opaque: false, conditions };
    read_data(&data, false, &mut query);
    query
}

fn read_data(ty: &Type, optional: bool, query: &mut Query) {
    let mut add = |component: &Type, mode| {
        let name = proc_macro2::Ident::new("_", ty.span());
        query.components.push(Component { name, ty: bare(component).clone(), mode, optional });
    };
    match bare(ty) {
        Type::Reference(reference) => {
            add(&reference.elem, if reference.mutability.is_some() { Mode::Write } else { Mode::Read })
        }
        Type::Tuple(tuple) if !optional => tuple.elems.iter().for_each(|part| read_data(part, false, query)),
        _ => match Named::of(ty).as_ref().map(|named| (named.name.as_str(), named.types.as_slice())) {
            Some(("Option", [inner])) if !optional => read_data(inner, true, query),
            Some(("Mut", [component])) => add(component, Mode::Track),
            Some(("Has", [component])) => query.conditions.alternatives.push(bare(component).clone()),
            Some(("AnyOf", [parts])) => read_any_of(parts, query),
            Some(("Entity", [])) => {}
            _ => query.is_opaque = true,
        },
    }
}

fn read_any_of(parts: &Type, query: &mut Query) {
    let (Type::Tuple(parts), first) = (bare(parts), query.components.len()) else {
        return query.is_opaque = true;
    };
    parts.elems.iter().for_each(|part| read_data(part, true, query));
    let arm = |component: &Component| Arm { required: vec![component.ty.clone()], excluded: Vec::new() };
    let arms = query.components[first..].iter().map(arm).collect();
    query.conditions.is_opaque |= query.is_opaque;
    add_choice(arms, &mut query.conditions);
}

pub fn read_filter(ty: &Type, conditions: &mut Conditions) {
    if let Type::Tuple(tuple) = bare(ty) {
        return tuple.elems.iter().for_each(|part| read_filter(part, conditions));
    }
    if let Some(changed) = Named::matching(ty, "Changed", 1) {
        conditions.compared.push(bare(changed.types[0]).clone());
    }
    match Named::of(ty).as_ref().map(|named| (named.name.as_str(), named.types.as_slice())) {
        Some(("Or", [parts])) => read_or(parts, conditions),
        Some(("With" | "Added" | "Written" | "Changed", [component])) => {
            conditions.required.push(bare(component).clone())
        }
        Some(("Without", [component])) => conditions.excluded.push(bare(component).clone()),
        _ => conditions.is_opaque = true,
    }
}

fn read_or(parts: &Type, conditions: &mut Conditions) {
    let Type::Tuple(parts) = bare(parts) else { return conditions.is_opaque = true };
    let mut arms = Vec::new();
    for part in &parts.elems {
        let mut inner = Conditions::default();
        read_filter(part, &mut inner);
        arms.extend(inner.ways(std::iter::empty()));
        conditions.alternatives.extend(inner.components().cloned());
        conditions.compared.extend(inner.compared);
        conditions.is_opaque |= inner.is_opaque;
    }
    add_choice(arms, conditions);
}

/// One of the arms has to hold too.
fn add_choice(arms: Vec<Arm>, conditions: &mut Conditions) {
    /// Their number multiplies with each `Or`. More are left to the runtime.
    const MOST_ARMS: usize = 64;

    let earlier = conditions.arms.take().unwrap_or_else(|| vec![Arm::default()]);
    if earlier.len() * arms.len() > MOST_ARMS {
        return conditions.is_opaque = true;
    }
    let join = |(first, second): (&Arm, &Arm)| Arm {
        required: [&*first.required, &second.required].concat(),
        excluded: [&*first.excluded, &second.excluded].concat(),
    };
    let pairs = earlier.iter().flat_map(|first| arms.iter().map(move |second| (first, second)));
    conditions.arms = Some(pairs.map(join).collect());
}
