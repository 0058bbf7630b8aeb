//! What a system's types must implement, stated so that each failure is reported once.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Type, WherePredicate, parse_quote};

use crate::model::{
    Query, SharedKind, System, generics,
    types::{bare, text},
};

#[derive(Default)]
pub struct Bounds {
    /// Of types that depend on the system's generics: whoever adds the system must meet these.
    pub required: Vec<WherePredicate>,
    /// Of the other types: the loops take these for granted.
    pub assumed: Vec<WherePredicate>,
    /// Statements that check what is assumed.
    pub assertions: Vec<TokenStream>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Component,
    Resource,
    Foreign,
    Compared,
    Reported,
    DefaultState,
    GivenState,
    Message,
    Fields,
    Returned,
}

impl Bounds {
    pub fn of(system: &System<'_>) -> Self {
        let (krate, private) = (&system.options.krate, system.options.krate.private());
        let (mut bounds, mut seen) = (Self::default(), Vec::new());
        for (ty, role) in roles(system) {
            if seen.contains(&(text(ty), role)) {
                continue;
            }
            seen.push((text(ty), role));
            let is_generic = generics::are_used_by(&system.generics, ty);
            let (bound, check) = match role {
                Role::Component if is_generic => (quote!(#krate::Component), quote!()),
                Role::Component => (quote!(#private::SystemComponent), quote!(Taken::<#ty>::CHECK.component)),
                Role::Resource => (quote!(#krate::Resource), quote!(assert_resource)),
                Role::Foreign => {
                    (quote!(::core::marker::Send + ::core::marker::Sync), quote!(assert_thread_safe))
                }
                Role::Compared => {
                    (quote!(::core::clone::Clone + ::core::cmp::PartialEq), quote!(assert_comparable))
                }
                Role::Reported => (quote!(::core::clone::Clone), quote!(assert_reportable)),
                Role::DefaultState => {
                    (quote!(::core::default::Default + ::core::marker::Send), quote!(assert_state))
                }
                Role::GivenState => (quote!(::core::marker::Send), quote!(assert_send)),
                // The function's own signature checks this one.
                Role::Message => (quote!(#krate::Message), quote!()),
                Role::Fields => (quote!(#krate::SystemParam), quote!(assert_param)),
                Role::Returned if is_generic => (quote!(#private::Returned<0>), quote!()),
                Role::Returned => {
                    let kind = quote!({ use #private::UsualKind as _; #private::KindOf::<#ty>::KIND });
                    bounds.assertions.push(quote!(#private::assert_returned::<#ty, #kind>();));
                    (quote!(#private::Returned<#kind>), quote!())
                }
            };
            let bounded = without_hidden_lifetimes(ty, system);
            if is_generic {
                bounds.required.push(parse_quote!(#bounded: #bound));
            } else {
                bounds.assumed.push(parse_quote!(for<'__a> #bounded: #bound));
                bounds.assertions.extend((!check.is_empty()).then(|| quote!(#private::#check::<#ty>();)));
            }
        }
        bounds
    }
}

fn roles<'a>(system: &'a System<'_>) -> Vec<(&'a Type, Role)> {
    // A limited system may take its libraries' own types, and they say what is missing.
    let stored = |ty: &'a Type, role| {
        if system.is_foreign(ty) {
            Some((ty, Role::Foreign))
        } else {
            (!system.is_limited()).then_some((ty, role))
        }
    };
    let components = system.loop_types().chain(system.queries().flat_map(Query::types));
    let mut roles: Vec<_> = components.filter_map(|ty| stored(ty, Role::Component)).collect();
    let conditions = system.queries().map(|query| &query.conditions).chain([&system.conditions]);
    roles.extend(conditions.flat_map(|conditions| &conditions.compared).map(|ty| (ty, Role::Compared)));
    roles.extend(system.shared().filter_map(|shared| match &shared.kind {
        SharedKind::Resource { ty, .. } => stored(ty, Role::Resource),
        SharedKind::State { ty, first: None, .. } => Some((ty, Role::DefaultState)),
        SharedKind::State { ty, first: Some(_), .. } => Some((ty, Role::GivenState)),
        SharedKind::Subscription { message, .. } => Some((message, Role::Message)),
        SharedKind::Removals { ty } => Some((ty, Role::Reported)),
        SharedKind::Fields { ty, .. } => Some((ty, Role::Fields)),
        SharedKind::Query(_) | SharedKind::Commands => None,
    }));
    // `#[removed]` takes a component of polyecs's or a foreign one, also in a limited system.
    roles.extend(system.removed().map(|ty| stored(ty, Role::Component).unwrap_or((ty, Role::Component))));
    roles.extend(system.returned.iter().map(|ty| (ty, Role::Returned)));
    roles
}

/// The type in a form that a `where` clause takes. Any name but a type parameter's may hide a lifetime.
pub(super) fn without_hidden_lifetimes(ty: &Type, system: &System<'_>) -> TokenStream {
    let private = system.options.krate.private();
    match bare(ty) {
        Type::Path(path)
            if system.generics.type_params().any(|parameter| path.path.is_ident(&parameter.ident)) =>
        {
            quote!(#ty)
        }
        Type::TraitObject(_) => quote!(#private::Static<fn(&'static ()) -> (#ty)>),
        _ => quote!(#private::Static<fn(&'static ()) -> #ty>),
    }
}
