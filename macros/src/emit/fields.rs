//! The parameters and the kinds of the fields of a `SystemParam`.

use proc_macro2::TokenStream;
use quote::quote;

use super::{
    params,
    site::{ANY_LIBRARY, Site},
};
use crate::model::{Shared, SharedKind, System};

/// For each field, its parameter on the backend `__B` and its kind. `are_by_value` tells of each whether it is no reference.
pub fn fields(system: &System<'_>, are_by_value: &[bool]) -> Vec<(TokenStream, TokenStream)> {
    let (site, krate) = (Site::new(system, &ANY_LIBRARY, false), &system.options.krate);
    let private = krate.private();
    let field = |(shared, is_by_value): (&Shared, &bool)| {
        let behind =
            |kind, mutable: bool| if *is_by_value { kind } else { quote!(#private::RefTo<#kind, #mutable>) };
        let kind = match &shared.kind {
            SharedKind::Resource { ty, mutable, optional } => {
                let reference = if *mutable { quote!(&'static mut #ty) } else { quote!(&'static #ty) };
                if *optional { quote!(::core::option::Option<#reference>) } else { reference }
            }
            SharedKind::State { ty, .. } => quote!(&'static mut #ty),
            SharedKind::Subscription { message, .. } => quote!(&'static mut #krate::Mailbox<#message>),
            SharedKind::Removals { ty } => quote!(&'static mut #krate::Removals<#ty>),
            SharedKind::Commands => behind(quote!(#krate::Commands<'static>), true),
            SharedKind::Query(query) => {
                let (data, filter) = (&query.data, query.filter.iter());
                behind(quote!(#krate::Query<'static, #data #(, #filter)*>), query.mutable)
            }
            SharedKind::Fields { ty, mutable } => {
                let whole = quote!(#private::Whole<#private::Static<fn(&'static ()) -> #ty>>);
                let keep = quote!(<#ty as #krate::SystemParam>::__keep::<__B>());
                return (keep, behind(whole, *mutable == Some(true)));
            }
        };
        (params::keep(&site, shared), kind)
    };
    system.shared().zip(are_by_value).map(field).collect()
}
