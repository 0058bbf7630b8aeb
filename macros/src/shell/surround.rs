//! What surrounds the loops: the function, the system's type, and its impls.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Attribute, Error, FnArg, Generics, ItemFn, Meta, Visibility, ext::IdentExt, parse_quote};

use super::{
    bounds::{Bounds, without_hidden_lifetimes},
    deprecated,
};
use crate::{
    check::Undecided,
    emit,
    model::{Crate, Options, SharedKind, System, generics, lints, names},
    parse::marker,
};

/// Leaves the function as written, but for our markers and some attributes.
pub fn prepare_function(function: &mut ItemFn) {
    for input in &mut function.sig.inputs {
        if let FnArg::Typed(parameter) = input {
            parameter.attrs.retain(|attribute| marker(attribute).is_none());
        }
    }
    ask_for_inlining(&mut function.attrs);
    // A system has no choice but to take components by reference.
    function.attrs.push(parse_quote!(#[allow(clippy::trivially_copy_pass_by_ref)]));
}

/// Each backend and each vector width is one more call site. Left to itself, the optimiser inlines less the
/// more there are, so that a backend's speed would depend on which others are on. A debug build is spared
/// the copies.
fn ask_for_inlining(attributes: &mut Vec<Attribute>) {
    attributes.retain(|attribute| !matches!(&attribute.meta, Meta::Path(path) if path.is_ident("inline")));
    let has = |name| attributes.iter().any(|attribute| attribute.path().is_ident(name));
    if has("inline") {
        return;
    }
    // The compiler refuses `inline(always)` beside `target_feature`.
    if has("cold") || has("target_feature") {
        return attributes.push(parse_quote!(#[inline]));
    }
    attributes.push(parse_quote!(#[cfg_attr(debug_assertions, inline)]));
    attributes.push(parse_quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
}

/// For each `#[state]` and `#[subscribe]` in order, the trait that takes its type.
fn kept_types(system: &System<'_>) -> Vec<TokenStream> {
    let private = system.options.krate.private();
    let kept = system.shared().filter_map(|shared| match &shared.kind {
        SharedKind::State { ty, is_scratch: false, .. } => Some((quote!(TakesState), ty)),
        SharedKind::Subscription { message, .. } => Some((quote!(TakesMail), message)),
        _ => None,
    });
    let bound = |(takes, ty)| {
        let ty = without_hidden_lifetimes(ty, system);
        quote!(#private::#takes<#ty>)
    };
    kept.map(bound).collect()
}

pub struct Surround {
    krate: Crate,
    function: Ident,
    name: Ident,
    visibility: Visibility,
    generics: Generics,
    /// The function's docs, and whether it is deprecated.
    carried_over: Vec<Attribute>,
    allowances: Vec<Attribute>,
    /// No type can be declared beside a method.
    is_associated: bool,
}

impl Surround {
    pub fn new(function: &ItemFn, options: &Options) -> Self {
        let carried_over = function.attrs.iter().filter(|attribute| {
            let is_outer = matches!(attribute.style, syn::AttrStyle::Outer);
            is_outer && ["doc", "deprecated"].iter().any(|name| attribute.path().is_ident(name))
        });
        Self {
            krate: options.krate.clone(),
            function: function.sig.ident.clone(),
            name: options.name.clone().unwrap_or_else(|| names::type_name(&function.sig.ident)),
            visibility: lints::quiet_visibility(&function.vis),
            generics: generics::of_system(&function.sig.generics),
            carried_over: carried_over.cloned().collect(),
            allowances: lints::allowances(&function.attrs),
            is_associated: function.sig.receiver().is_some(),
        }
    }

    pub fn around(&self, system: &System<'_>, undecided: &[Undecided]) -> TokenStream {
        let private = self.krate.private();
        let (loops, ordered) = (emit::loops(system), system.options.ordered);
        let Bounds { required, assumed, assertions } = Bounds::of(system);

        // One mistake gives one message, however many components the two sides share.
        let apart = self.assert_apart(undecided);

        // Mentioned outside the loops too, or it would count as unused while its backends are off.
        let function = emit::function(system);

        let mut generics = self.static_generics();
        generics.make_where_clause().predicates.extend(required);
        let system_impl = self.system_impl(
            &generics,
            ordered,
            quote! {
                use #private::{Advice as _, Fallback as _};
                #(#assertions)*
                #apart
                _ = #function;
                Self::__loop_on::<__B>()
            },
        );
        generics.make_where_clause().predicates.extend(assumed);
        let loops_impl = self.implement(&generics, None, loops);
        let fusable_impl = self.fusable_impl(system, generics);
        let remembers_impl = self.remembers_impl(&kept_types(system));
        self.declaration(&quote!(#system_impl #loops_impl #fusable_impl #remembers_impl))
    }

    /// Shows the types to whatever can take them all. So only a system that is saved has to be savable.
    fn remembers_impl(&self, bounds: &[TokenStream]) -> TokenStream {
        let (Self { name, allowances, .. }, private) = (self, self.krate.private());
        let mut generics = self.static_generics();
        generics.params.push(parse_quote!(__Taker: #(#bounds)+*));
        let ((parameters, _, where_clause), (_, arguments, _)) =
            (generics.split_for_impl(), self.generics.split_for_impl());
        let show = (!bounds.is_empty())
            .then(|| quote!(fn __show(__taker: &mut __Taker) { #(<__Taker as #bounds>::take(__taker);)* }));
        quote! {
            #[automatically_derived]
            #(#allowances)*
            impl #parameters #private::Remembers<__Taker> for #name #arguments #where_clause { #show }
        }
    }

    fn fusable_impl(&self, system: &System<'_>, mut generics: Generics) -> TokenStream {
        let krate = &self.krate;
        let kernel = emit::kernel(system).unwrap_or_else(|obstacle| {
            generics.make_where_clause().predicates.push(parse_quote!(for<'__a> Self: #obstacle));
            TokenStream::new()
        });
        self.implement(&generics, Some(quote!(#krate::Fusable)), kernel)
    }

    fn assert_apart(&self, undecided: &[Undecided]) -> Option<TokenStream> {
        let private = self.krate.private();
        let assertions = undecided.iter().map(|Undecided { error, pairs }| {
            let pairs = pairs
                .iter()
                .map(|(excluded, required)| quote!(#private::Pair::<#excluded, #required>::IS_ONE_TYPE));
            let message = error.to_string();
            let failure = quote_spanned!(error.span()=> ::core::panic!("{}", #message));
            quote!(if !(#(#pairs)||*) { #failure })
        });
        (!undecided.is_empty()).then(|| quote!(const _: () = { use #private::Differ as _; #(#assertions)* };))
    }

    pub fn after_error(&self, error: Error) -> TokenStream {
        let error = error.into_compile_error();
        if self.is_associated {
            return error;
        }
        let system_impl =
            self.system_impl(&self.static_generics(), false, quote!(::core::option::Option::None));
        let krate = &self.krate;
        let fusable_impl = self.implement(&self.static_generics(), Some(quote!(#krate::Fusable)), quote!());
        let remembers_impl = self.remembers_impl(&[]);
        let declaration = self.declaration(&quote!(#system_impl #fusable_impl #remembers_impl));
        quote!(#error #declaration)
    }

    fn static_generics(&self) -> Generics {
        let mut generics = self.generics.clone();
        for parameter in self.generics.type_params() {
            let name = &parameter.ident;
            generics.make_where_clause().predicates.push(parse_quote!(#name: 'static));
        }
        generics
    }

    /// The system's type, with the usual impls and these.
    fn declaration(&self, own_impls: &TokenStream) -> TokenStream {
        let Self { name, visibility, generics, carried_over, allowances, .. } = self;
        let function = self.function.unraw();
        let summary = format!(" The system that runs `{function}`.");
        let attributes = quote!(#(#allowances)* #(#carried_over)* #[doc = ""] #[doc = #summary]);

        let types: Vec<_> = generics.type_params().map(|parameter| &parameter.ident).collect();
        let where_clause = &generics.where_clause;
        let (fields, value) = if generics.params.is_empty() {
            (quote!(), quote!(Self))
        } else {
            (
                quote!((::core::marker::PhantomData<fn() -> (#(*const #types,)*)>)),
                quote!(Self(::core::marker::PhantomData)),
            )
        };
        let label = name.unraw().to_string();
        // Written out, as the derives would ask the same traits of the type parameters.
        let impls = [
            (quote!(::core::default::Default), quote!(fn default() -> Self { #value })),
            (
                quote!(::core::clone::Clone),
                quote!(
                    fn clone(&self) -> Self {
                        *self
                    }
                ),
            ),
            (quote!(::core::marker::Copy), quote!()),
            (
                quote!(::core::fmt::Debug),
                quote! {
                    fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        __formatter.write_str(#label)
                    }
                },
            ),
        ];
        let impls = impls.map(|(bound, items)| self.implement(generics, Some(bound), items));
        let (impls, declaration) = (
            quote!(#(#impls)* #own_impls),
            quote!(#visibility struct #name #generics #fields #where_clause;),
        );
        if carried_over.iter().any(|attribute| attribute.path().is_ident("deprecated")) {
            let emitting = deprecated::attributes(&self.krate, &self.function, &impls);
            return quote!(#attributes #emitting #declaration);
        }
        quote!(#attributes #declaration #impls)
    }

    fn system_impl(&self, generics: &Generics, is_ordered: bool, body: TokenStream) -> TokenStream {
        let (krate, private) = (&self.krate, self.krate.private());
        let function = self.function.unraw().to_string();
        let ordered = is_ordered.then(|| {
            quote!(
                const __IS_ORDERED: ::core::primitive::bool = true;
            )
        });
        self.implement(
            generics,
            Some(quote!(#krate::System)),
            quote! {
                const NAME: &'static ::core::primitive::str = #function;
                #ordered

                fn __on<__B: #krate::Backend>() -> ::core::option::Option<#private::SystemOn<__B>> { #body }
            },
        )
    }

    fn implement(&self, generics: &Generics, bound: Option<TokenStream>, items: TokenStream) -> TokenStream {
        let name = &self.name;
        let (parameters, arguments, where_clause) = generics.split_for_impl();
        let allowed = &self.allowances;
        let derived = bound.is_some().then(|| quote!(#[automatically_derived]));
        let bound = bound.map(|bound| quote!(#bound for));
        quote! {
            #derived
            #(#allowed)*
            impl #parameters #bound #name #arguments #where_clause { #items }
        }
    }
}
