//! `#[derive(Message)]`.

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{
    Attribute, Data, DeriveInput, Error, Field, Fields, Meta,
    ext::IdentExt,
    parse_quote,
    visit_mut::{self, VisitMut},
};

use crate::{
    model::{Derive, lints},
    parse,
};

/// Each subset of the keys that is subscribed to costs a publisher one lookup.
const MAX_KEYS: usize = 8;

pub fn expand(input: TokenStream) -> TokenStream {
    let (mut derive, option_error) = match parse::derive(input) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let (name, (_, arguments, _)) = (&derive.input.ident, derive.input.generics.split_for_impl());
    NameSelf(parse_quote!(#name #arguments)).visit_derive_input_mut(&mut derive.input);
    // After an error the impls still come, so that uses of the type add no errors.
    let (keys, key_error) = match keys(&derive.input) {
        Ok(keys) => (keys, None),
        Err(error) => (Vec::new(), Some(error.into_compile_error())),
    };
    let generated = emit(&derive, &keys);
    quote!(#option_error #key_error #generated)
}

/// Spells `Self` out, as it would mean the pattern there.
struct NameSelf(syn::Type);

impl VisitMut for NameSelf {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        visit_mut::visit_type_mut(self, ty);
        if matches!(ty, syn::Type::Path(path) if path.qself.is_none() && path.path.is_ident("Self")) {
            *ty = self.0.clone();
        }
    }

    /// As in `[u8; Self::LEN]`.
    fn visit_expr_path_mut(&mut self, path: &mut syn::ExprPath) {
        visit_mut::visit_expr_path_mut(self, path);
        if path.qself.is_none() && path.path.segments.len() > 1 && path.path.segments[0].ident == "Self" {
            let (ty, rest) = (&self.0, path.path.segments.iter().skip(1));
            *path = parse_quote!(<#ty>#(::#rest)*);
        }
    }
}

fn is_packed(attributes: &[Attribute]) -> bool {
    let is_word = |token| matches!(token, TokenTree::Ident(word) if word == "packed");
    attributes.iter().any(|attribute| {
        matches!(&attribute.meta, Meta::List(list) if list.path.is_ident("repr") && list.tokens.clone().into_iter().any(is_word))
    })
}

fn key_attribute(attributes: &[Attribute]) -> Option<&Attribute> {
    attributes.iter().find(|attribute| attribute.path().is_ident("key"))
}

fn keys(input: &DeriveInput) -> syn::Result<Vec<&Field>> {
    let (mut misplaced, mut named) = (vec![&input.attrs], Vec::new());
    match &input.data {
        Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. }) => named.extend(&fields.named),
        Data::Struct(data) => misplaced.extend(data.fields.iter().map(|field| &field.attrs)),
        Data::Enum(data) => {
            for variant in &data.variants {
                misplaced.push(&variant.attrs);
                misplaced.extend(variant.fields.iter().map(|field| &field.attrs));
            }
        }
        Data::Union(data) => misplaced.extend(data.fields.named.iter().map(|field| &field.attrs)),
    }
    if let Some(attribute) = misplaced.into_iter().find_map(|attributes| key_attribute(attributes)) {
        let message = "`#[key]` goes on a named field of a struct, as the pattern has a method of that name";
        return Err(Error::new_spanned(attribute, message));
    }

    let mut keys = Vec::new();
    for field in named {
        let Some(attribute) = key_attribute(&field.attrs) else { continue };
        if attribute.meta.require_path_only().is_err() {
            return Err(Error::new_spanned(attribute, "`#[key]` takes no options; write it alone"));
        }
        if keys.len() == MAX_KEYS {
            let message = format!("a message can have at most {MAX_KEYS} keys; remove this `#[key]`");
            return Err(Error::new_spanned(attribute, message));
        }
        keys.push(field);
    }
    Ok(keys)
}

fn emit(derive: &Derive, keys: &[&Field]) -> TokenStream {
    let (krate, private) = (&derive.krate, derive.krate.private());
    let DeriveInput { vis, ident: name, generics, .. } = &derive.input;
    let pattern = derive
        .pattern
        .as_ref()
        .map_or_else(|| format_ident!("{}Pattern", name.unraw(), span = name.span()), lints::quiet);
    let (vis, allowed) = (lints::quiet_visibility(vis), derive.allowances());
    let allowed = quote!(#(#allowed)*);
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    let message = quote!(#name #arguments);

    let option = quote!(::core::option::Option);
    let types: Vec<_> = keys.iter().map(|field| &field.ty).collect();
    let fields: Vec<_> = keys.iter().filter_map(|field| field.ident.as_ref()).map(lints::quiet).collect();
    // A packed field cannot be borrowed where it is.
    let is_packed = is_packed(&derive.input.attrs);
    let borrowed =
        fields.iter().map(|field| if is_packed { quote!(&{ self.#field }) } else { quote!(&self.#field) });
    let copied = is_packed.then(|| quote!(+ ::core::marker::Copy));
    let places: Vec<_> = (0..keys.len()).map(syn::Index::from).collect();
    let visibilities = keys.iter().map(|field| lints::quiet_visibility(&field.vis));
    let unfixed = keys.iter().map(|_| quote!(#option::None));
    let tuple = quote!((#(#option<#types>,)*));

    let summary = format!(" Says which [`{}`] messages a mailbox wants.", name.unraw());
    let docs = fields.iter().map(|field| format!(" Only messages with this `{}`.", field.unraw()));

    // Assumed, so that a type that fails a bound gets one error, from the check below.
    let predicates: Vec<_> = where_clause.iter().flat_map(|clause| &clause.predicates).collect();
    let bounds = quote! {
        where
            #(#predicates,)*
            for<'__a> #message: ::core::clone::Clone + ::core::fmt::Debug
                + ::core::marker::Send + ::core::marker::Sync + 'static,
            #(for<'__a> #types: #private::MessageKey #copied,)*
    };
    let check = (!derive.is_generic()).then(|| {
        quote! {
            #allowed
            const _: () = {
                #private::assert_message::<#name>();
                #(#private::assert_key::<#types>();)*
            };
        }
    });

    quote! {
        #[doc = #summary]
        #[must_use = "a pattern does nothing until it is subscribed to"]
        #allowed
        #vis struct #pattern #generics (#tuple, ::core::marker::PhantomData<fn() -> #message>) #where_clause;

        #allowed
        impl #parameters #pattern #arguments #where_clause {
            #(
                #[doc = #docs]
                #visibilities fn #fields(mut self, __key: #types) -> Self {
                    self.0.#places = #option::Some(__key);
                    self
                }
            )*
        }

        #[automatically_derived]
        #allowed
        impl #parameters #krate::messages::Pattern for #pattern #arguments #bounds {
            type Message = #message;

            fn __into_keys(self) -> <#message as #krate::Message>::__Keys {
                self.0
            }
        }

        #[automatically_derived]
        #allowed
        impl #parameters #krate::Message for #message #bounds {
            type Pattern = #pattern #arguments;
            type __Keys = #tuple;

            fn pattern() -> Self::Pattern {
                #pattern((#(#unfixed,)*), ::core::marker::PhantomData)
            }

            #[inline]
            fn __with_keys<__R>(&self, __visit: impl ::core::ops::FnOnce(&[&dyn #private::MessageKey]) -> __R) -> __R {
                __visit(&[#(#borrowed),*])
            }
        }

        #check
    }
}
