//! What a system's types must implement, stated so that each failure is reported once.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Type, WherePredicate, parse_quote};

use crate::model::{SharedKind, System, generics, types::text};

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
    State,
}

impl Bounds {
    pub fn of(system: &System<'_>) -> Self {
        let (krate, private) = (&system.options.krate, system.options.krate.private());
        let state = quote!(::core::default::Default + ::core::marker::Send);

        let (mut bounds, mut seen) = (Self::default(), Vec::new());
        for (ty, role) in roles(system) {
            // A limited system may take its libraries' own types, and they say what is missing.
            if seen.contains(&(text(ty), role)) || system.is_limited() && role != Role::State {
                continue;
            }
            seen.push((text(ty), role));
            let (required, assumed, assertion) = match role {
                Role::Component => {
                    (quote!(#krate::Component), quote!(#private::SystemComponent), quote!(assert_component))
                }
                Role::Resource => {
                    (quote!(#krate::Resource), quote!(#private::SystemResource), quote!(assert_resource))
                }
                Role::State => (state.clone(), state.clone(), quote!(assert_state)),
            };
            if generics::are_used_by(&system.generics, ty) {
                bounds.required.push(about(ty, parse_quote!(T: #required)));
            } else {
                bounds.assumed.push(about(ty, parse_quote!(for<'__a> T: #assumed)));
                bounds.assertions.push(quote!(#private::#assertion::<#ty>();));
            }
        }
        bounds
    }
}

fn roles<'a>(system: &'a System<'_>) -> Vec<(&'a Type, Role)> {
    let in_loop = system.components().map(|component| &component.ty).chain(system.conditions.components());
    let mut roles: Vec<_> = in_loop.map(|ty| (ty, Role::Component)).collect();
    for shared in system.shared() {
        match &shared.kind {
            SharedKind::Resource { ty, .. } => roles.push((ty, Role::Resource)),
            SharedKind::State(ty) => roles.push((ty, Role::State)),
            SharedKind::Query(query) => {
                let named = query.components.iter().map(|part| &part.ty).chain(query.conditions.components());
                roles.extend(named.map(|ty| (ty, Role::Component)))
            }
            SharedKind::Commands => {}
        }
    }
    roles
}

/// The type is put in afterwards, because not every type that parses alone does so before a colon.
fn about(ty: &Type, mut predicate: WherePredicate) -> WherePredicate {
    if let WherePredicate::Type(predicate) = &mut predicate {
        predicate.bounded_ty = ty.clone();
    }
    predicate
}
