//! `#[derive(SystemParam)]`. The fields are read and checked as the parameters of a system would be.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{
    Data, Error, Field, Fields, GenericParam, Generics, ItemFn, Lifetime, Type, parse_quote, visit::Visit,
};

use super::{bounds::Bounds, remembers};
use crate::{
    check, emit,
    model::{
        Argument, Derive, Options, generics,
        types::{Named, bare},
    },
    parse,
};

pub fn expand(input: TokenStream) -> TokenStream {
    let (derive, option_error) = match parse::derive(input) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let impls = implement(&derive).unwrap_or_else(|error| after_error(&derive, error));
    quote!(#option_error #impls)
}

fn implement(derive: &Derive) -> syn::Result<TokenStream> {
    let Data::Struct(syn::DataStruct { fields, .. }) = &derive.input.data else {
        return Err(Error::new(derive.input.ident.span(), "a `SystemParam` is a struct of parameters"));
    };
    let (function, options) = (as_function(derive, fields)?, Options::none(derive.krate.clone()));
    let system = parse::system(&function, &options)?;
    if let Some((_, field)) =
        system.arguments.iter().zip(fields).find(|(it, _)| !matches!(it, Argument::Shared(_)))
    {
        let message = "a field is the same for every entity; mark it as `#[resource]`, `#[state]` or the like, or write a `Query`";
        return Err(Error::new_spanned(&field.ty, message));
    }
    check::system(&system)?;

    let are_by_value: Vec<_> =
        fields.iter().map(|field| !matches!(bare(&field.ty), Type::Reference(_))).collect();
    let (kept, kinds): (Vec<_>, Vec<_>) = emit::fields(&system, &are_by_value).into_iter().unzip();
    let names: Vec<_> = system.shared().map(|shared| shared.name.to_token_stream()).collect();
    let (kept, kinds, pattern) = (pairs(&kept), pairs(&kinds), pairs(&names));

    let (krate, private, name) = (&derive.krate, derive.krate.private(), &derive.input.ident);
    let mut generics = generics::of_static(&system.generics);
    generics.make_where_clause().predicates.extend(Bounds::of(&system).required);
    let (members, expressions) = (fields.members(), emit::expressions(&system));
    let impls = [
        (quote!(), expressions),
        (
            quote!(#private::HasFields<#kinds> for),
            quote! {
                #[inline(always)]
                fn assemble<'__a>(#pattern: <#kinds as #private::Kind>::Item<'__a>) -> <Self as #private::Kind>::Item<'__a> {
                    #name { #(#members: #names),* }
                }
            },
        ),
        (
            quote!(#krate::SystemParam for),
            quote! {
                fn __keep<__B: #krate::Backend>() -> impl #private::Lends<__B::__Store, #private::Whole<Self>> {
                    #private::fields::<Self, #kinds, _>(#kept)
                }
            },
        ),
    ];
    let remembers =
        remembers::implement(krate, Some(&system), &with_lifetime(derive, "'static"), generics.clone());
    Ok(surround(derive, &generics, impls.into(), &remembers))
}

/// The impls still come, so that uses of the type add no errors.
fn after_error(derive: &Derive, error: Error) -> TokenStream {
    let (krate, private) = (&derive.krate, derive.krate.private());
    let generics = generics::of_static(&generics::of_system(&derive.input.generics));
    let impls = vec![
        (
            quote!(#private::HasFields<()> for),
            quote!(fn assemble<'__a>(_: <() as #private::Kind>::Item<'__a>) -> <Self as #private::Kind>::Item<'__a> { loop {} }),
        ),
        (
            quote!(#krate::SystemParam for),
            quote! {
                fn __keep<__B: #krate::Backend>() -> impl #private::Lends<__B::__Store, #private::Whole<Self>> {
                    #private::fields::<Self, (), _>(())
                }
            },
        ),
    ];
    let remembers = remembers::implement(krate, None, &with_lifetime(derive, "'static"), generics.clone());
    let (error, impls) = (error.into_compile_error(), surround(derive, &generics, impls, &remembers));
    quote!(#error #impls)
}

/// Each impl is given as what stands before the type, and its items. They are for the struct with `'static` lifetimes.
fn surround(
    derive: &Derive,
    generics: &Generics,
    mut impls: Vec<(TokenStream, TokenStream)>,
    remembers: &TokenStream,
) -> TokenStream {
    let (private, allowed) = (derive.krate.private(), derive.allowances());
    let (ty, item, allowed) =
        (with_lifetime(derive, "'static"), with_lifetime(derive, "'__a"), quote!(#(#allowed)*));
    impls.push((quote!(#private::Kind for), quote!(type Item<'__a> = #item;)));
    let (parameters, _, where_clause) = generics.split_for_impl();
    let impls = impls
        .iter()
        .map(|(head, items)| quote!(#allowed impl #parameters #head #ty #where_clause { #items }));
    quote!(#(#impls)* #allowed #remembers)
}

/// The struct's type, with one lifetime for all of its own.
fn with_lifetime(derive: &Derive, lifetime: &str) -> TokenStream {
    let arguments = derive.input.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(_) => Lifetime::new(lifetime, Span::call_site()).into_token_stream(),
        GenericParam::Type(parameter) => parameter.ident.to_token_stream(),
        GenericParam::Const(parameter) => parameter.ident.to_token_stream(),
    });
    let name = &derive.input.ident;
    quote!(#name<#(#arguments),*>)
}

/// `(a, (b, ()))`.
fn pairs(parts: &[TokenStream]) -> TokenStream {
    parts.iter().rfold(quote!(()), |rest, part| quote!((#part, #rest)))
}

fn as_function(derive: &Derive, fields: &Fields) -> syn::Result<ItemFn> {
    let generics = &derive.input.generics;
    let parameter = |(place, Field { attrs, ident, ty, .. }): (usize, &Field)| {
        let markers: Vec<_> = attrs.iter().filter(|attribute| parse::marker(attribute).is_some()).collect();
        let name = ident.clone().unwrap_or_else(|| format_ident!("field_{place}"));
        let is_lent = |ty| {
            Named::of(ty).filter(|named| markers.is_empty() && matches!(&*named.name, "Query" | "Commands"))
        };
        let target = if let Type::Reference(reference) = bare(ty) { &reference.elem } else { ty };
        is_lent(target)
            .iter()
            .flat_map(|named| &named.types)
            .try_for_each(|ty| reject_lifetimes(ty, generics))?;
        let borrow = is_lent(ty).map(|_| quote!(&mut));
        Ok(quote!(#(#markers)* #name: #borrow #ty))
    };
    let parameters = fields.iter().enumerate().map(parameter).collect::<syn::Result<Vec<_>>>()?;
    let (generics, _, where_clause) = generics.split_for_impl();
    Ok(parse_quote!(fn __fields #generics (#(#parameters),*) #where_clause {}))
}

/// A query's type has to be the same in every call.
fn reject_lifetimes(ty: &Type, generics: &Generics) -> syn::Result<()> {
    struct Find<'a>(&'a Generics, Option<&'a Lifetime>);

    impl<'a> Visit<'a> for Find<'a> {
        fn visit_lifetime(&mut self, found: &'a Lifetime) {
            if self.0.lifetimes().any(|declared| declared.lifetime == *found) {
                self.1.get_or_insert(found);
            }
        }
    }

    let mut search = Find(generics, None);
    search.visit_type(ty);
    search.1.map_or(Ok(()), |found| Err(Error::new_spanned(found, "in a query's data, write `'static`")))
}
