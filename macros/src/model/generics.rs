//! A system's type lives for ever, while its function's lifetimes last one call. These functions
//! carry types and generics from the one to the other.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    GenericParam, Generics, Lifetime, Type, WherePredicate, parse_quote,
    visit_mut::{self, VisitMut},
};

/// Replaces the function's lifetimes, and elided ones, with `'static`.
struct MakeStatic<'a> {
    function: &'a Generics,
    /// In `fn(&T)` and `Fn(&T)`, an elided lifetime is not the function's.
    in_signature: bool,
}

impl MakeStatic<'_> {
    fn within_signature(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.in_signature, true);
        visit(self);
        self.in_signature = outer;
    }
}

impl VisitMut for MakeStatic<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        let is_elided = lifetime.ident == "_" && !self.in_signature;
        if is_elided || self.function.lifetimes().any(|declared| declared.lifetime == *lifetime) {
            *lifetime = parse_quote!('static);
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        if reference.lifetime.is_none() && !self.in_signature {
            reference.lifetime = Some(parse_quote!('static));
        }
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_type_fn_ptr_mut(&mut self, function: &mut syn::TypeFnPtr) {
        self.within_signature(|this| visit_mut::visit_type_fn_ptr_mut(this, function));
    }

    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        arguments: &mut syn::ParenthesizedGenericArguments,
    ) {
        self.within_signature(|this| visit_mut::visit_parenthesized_generic_arguments_mut(this, arguments));
    }
}

pub fn static_type(ty: &Type, function: &Generics) -> Type {
    let mut ty = ty.clone();
    MakeStatic { function, in_signature: false }.visit_type_mut(&mut ty);
    // It may end up behind a `&`.
    if matches!(ty, Type::TraitObject(_)) { parse_quote!((#ty)) } else { ty }
}

/// The generics of the system's type: the function's, without its lifetimes.
pub fn of_system(function: &Generics) -> Generics {
    let mut generics = function.clone();
    let is_lifetime = |parameter: &GenericParam| matches!(parameter, GenericParam::Lifetime(_));
    generics.params = generics.params.into_iter().filter(|parameter| !is_lifetime(parameter)).collect();
    if let Some(clause) = &mut generics.where_clause {
        let kept =
            clause.predicates.iter().filter(|predicate| !matches!(predicate, WherePredicate::Lifetime(_)));
        clause.predicates = kept.cloned().collect();
    }
    MakeStatic { function, in_signature: false }.visit_generics_mut(&mut generics);
    generics
}

/// The same generics, with each type parameter bound by `'static`.
pub fn of_static(generics: &Generics) -> Generics {
    let mut bound = generics.clone();
    for name in generics.type_params().map(|parameter| &parameter.ident) {
        bound.make_where_clause().predicates.push(parse_quote!(#name: 'static));
    }
    bound
}

/// The names of the type and const parameters.
pub fn names(generics: &Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(parameter) => Some(&parameter.ident),
        GenericParam::Const(parameter) => Some(&parameter.ident),
        GenericParam::Lifetime(_) => None,
    });
    names.collect()
}

/// Whether a type may depend on a parameter. A macro in it may too, so tokens are searched.
pub fn are_used_by(generics: &Generics, ty: &Type) -> bool {
    fn search(tokens: TokenStream, names: &[&Ident]) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => names.contains(&&ident),
            TokenTree::Group(group) => search(group.stream(), names),
            _ => false,
        })
    }
    search(ty.to_token_stream(), &names(generics))
}
