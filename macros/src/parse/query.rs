//! What can be seen of a query's data and of a filter. The types themselves go to the compiler as
//! written, so this serves only to report mistakes well.

use syn::{Type, spanned::Spanned};

use crate::model::{
    Component, Conditions, Mode, Query,
    types::{Named, bare},
};

pub fn read(data: Type, filter: Option<Type>, mutable: bool) -> Query {
    let mut conditions = Conditions::default();
    filter.iter().for_each(|filter| read_filter(filter, false, &mut conditions));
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
        _ => match (Named::matching(ty, "Option", 1), Named::matching(ty, "Mut", 1)) {
            (Some(option), _) if !optional => read_data(option.types[0], true, query),
            (_, Some(tracked)) => add(tracked.types[0], Mode::Track),
            _ => query.is_opaque |= Named::matching(ty, "Entity", 0).is_none(),
        },
    }
}

pub fn read_filter(ty: &Type, in_or: bool, conditions: &mut Conditions) {
    if let Type::Tuple(tuple) = bare(ty) {
        return tuple.elems.iter().for_each(|part| read_filter(part, in_or, conditions));
    }
    let named = Named::of(ty);
    if let Some(changed) = Named::matching(ty, "Changed", 1) {
        conditions.compared.push(bare(changed.types[0]).clone());
    }
    match named.as_ref().map(|named| (named.name.as_str(), named.types.as_slice())) {
        Some(("Or", [parts])) => read_filter(parts, true, conditions),
        Some(("With" | "Without" | "Added" | "Written" | "Changed", [component])) if in_or => {
            conditions.alternatives.push(bare(component).clone())
        }
        Some(("With" | "Added" | "Written" | "Changed", [component])) => {
            conditions.required.push(bare(component).clone())
        }
        Some(("Without", [component])) => conditions.excluded.push(bare(component).clone()),
        _ => conditions.is_opaque |= !in_or,
    }
}
