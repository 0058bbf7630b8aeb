//! `#[derive(Bundle)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, parse_quote};

use crate::{
    emit::{MAX_TUPLE, nest},
    model::{generics, types::text},
    parse,
};

pub fn expand(input: TokenStream) -> TokenStream {
    let (mut derive, option_error) = match parse::derive(input) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    // After an error the impl still comes, so that uses of the type add no errors.
    let (fields, field_error) = match fields(&derive.input) {
        Ok(fields) => (fields.clone(), None),
        Err(error) => (Fields::Unit, Some(error.into_compile_error())),
    };

    let (krate, private) = (derive.krate.clone(), derive.krate.private());
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let members = fields.members();
    let concrete = types.iter().filter(|ty| !generics::are_used_by(&derive.input.generics, ty));
    let checks: Vec<_> = concrete.map(|ty| quote!(#private::assert_field::<#ty>();)).collect();
    let tuple = nest(types.iter().map(|ty| quote!(#ty)), MAX_TUPLE);
    let values = nest(members.map(|member| quote!(self.#member)), MAX_TUPLE);
    // Assumed, so that a field that is no bundle gets one error, from its check.
    let clause = derive.input.generics.make_where_clause();
    clause.predicates.push(parse_quote!(for<'__a> #tuple: #krate::Bundle));

    let bundle = derive.implement(
        quote!(#krate::Bundle),
        quote! {
            type __After<__L: #private::Parts> = <#tuple as #krate::Bundle>::__After<__L>;

            #[inline(always)]
            fn __append<__L: #private::Parts>(self, __list: __L) -> Self::__After<__L> {
                #krate::Bundle::__append(#values, __list)
            }
        },
    );
    let allowed = derive.allowances();
    let checks = derive
        .input
        .generics
        .lifetimes()
        .next()
        .is_none()
        .then(|| quote!(#(#allowed)* const _: () = { #(#checks)* };));
    quote!(#option_error #field_error #bundle #checks)
}

fn fields(input: &DeriveInput) -> syn::Result<&Fields> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new(
            input.ident.span(),
            "a bundle is a struct of components; an enum can be one of them",
        ));
    };
    for (place, field) in data.fields.iter().enumerate() {
        let name = text(&field.ty);
        if data.fields.iter().take(place).any(|earlier| text(&earlier.ty) == name) {
            let message =
                format!("`{name}` is in this bundle twice; an entity holds one component of each type");
            return Err(Error::new_spanned(&field.ty, message));
        }
    }
    Ok(&data.fields)
}
