//! What surrounds the loops: the function, the system's type, and its impls.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, Error, Generics, ItemFn, Meta, Visibility, ext::IdentExt, parse_quote};

use super::{bounds::Bounds, deprecated, remembers};
use crate::{
    check::Undecided,
    emit,
    model::{Crate, Options, System, generics, lints, names},
};

/// The first paragraph of a function's docs. The rest may hold examples, which would be run twice.
fn summary(attributes: &[&Attribute]) -> Vec<Attribute> {
    let texts = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => {
            Some(syn::parse2::<syn::LitStr>(doc.value.to_token_stream()))
        }
        _ => None,
    });
    let text = texts.map_while(Result::ok).map(|text| text.value()).collect::<Vec<_>>().join("\n");
    let is_prose = |line: &&str| !line.is_empty() && !line.starts_with("```") && !line.starts_with("~~~");
    let lines = text.lines().map(str::trim).skip_while(|line| line.is_empty()).take_while(is_prose);
    lines.map(|line| format!(" {line}")).map(|line| parse_quote!(#[doc = #line])).collect()
}

pub struct Surround {
    krate: Crate,
    function: Ident,
    name: Ident,
    visibility: Visibility,
    generics: Generics,
    /// The start of the function's docs, and whether it is hidden or deprecated.
    carried_over: Vec<Attribute>,
    allowances: Vec<Attribute>,
    /// No type can be declared beside a method.
    is_associated: bool,
}

impl Surround {
    pub fn new(function: &ItemFn, options: &Options) -> Self {
        let outer: Vec<_> =
            function.attrs.iter().filter(|it| matches!(it.style, syn::AttrStyle::Outer)).collect();
        let is_kept = |attribute: &&Attribute| {
            attribute.path().is_ident("deprecated")
                || matches!(&attribute.meta, Meta::List(list) if list.path.is_ident("doc"))
        };
        Self {
            krate: options.krate.clone(),
            function: function.sig.ident.clone(),
            name: options.name.clone().unwrap_or_else(|| names::type_name(&function.sig.ident)),
            visibility: lints::quiet_visibility(&function.vis),
            generics: generics::of_system(&function.sig.generics),
            carried_over: summary(&outer)
                .into_iter()
                .chain(outer.into_iter().filter(is_kept).cloned())
                .collect(),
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
        let remembers_impl = self.remembers_impl(Some(system));
        self.declaration(&quote!(#system_impl #loops_impl #fusable_impl #remembers_impl))
    }

    fn remembers_impl(&self, system: Option<&System<'_>>) -> TokenStream {
        let (Self { name, allowances, .. }, (_, arguments, _)) = (self, self.generics.split_for_impl());
        let remembers =
            remembers::implement(&self.krate, system, &quote!(#name #arguments), self.static_generics());
        quote!(#[automatically_derived] #(#allowances)* #remembers)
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
        let remembers_impl = self.remembers_impl(None);
        let declaration = self.declaration(&quote!(#system_impl #fusable_impl #remembers_impl));
        quote!(#error #declaration)
    }

    fn static_generics(&self) -> Generics {
        generics::of_static(&self.generics)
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
