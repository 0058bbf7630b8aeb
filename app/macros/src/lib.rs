//! The derives of `polyecs-app`. They take the attributes that bevy's take, and refuse by name those that the app lacks.

mod component;
mod data;
mod event;
mod param;
mod query;

use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote};
use syn::{DeriveInput, Error, Fields, Result, parse_quote};

/// The type that is derived for, and the name by which its crate knows `polyecs-app`.
struct Derive {
    input: DeriveInput,
    krate: Tokens,
}

impl Derive {
    /// An implementation for every form of the type that can be sent and kept.
    fn implement(&self, path: Tokens, items: Tokens) -> Tokens {
        let (Self { input, krate }, mut generics) = (self, self.input.generics.clone());
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
        let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
        quote!(#[automatically_derived] impl #parameters #krate::#path for #name #arguments #bounds { #items })
    }

    fn fields(&self) -> Result<&Fields> {
        match &self.input.data {
            syn::Data::Struct(data) => Ok(&data.fields),
            _ => Err(Error::new(self.input.ident.span(), "this can be derived only for a struct")),
        }
    }
}

/// Calls `read` for each option of each attribute with this name. It is false for one that it does not know.
fn options(
    attributes: &[syn::Attribute],
    name: &str,
    mut read: impl FnMut(&str, &syn::meta::ParseNestedMeta<'_>) -> Result<bool>,
) -> Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident(name)).try_for_each(|attribute| {
        attribute.parse_nested_meta(|option| {
            let key = option.path.require_ident()?.to_string();
            if read(&key, &option)? {
                Ok(())
            } else {
                Err(option.error(format!("`polyecs-app` has no `#[{name}({key})]`")))
            }
        })
    })
}

fn has_attribute(field: &syn::Field, name: &str) -> bool {
    field.attrs.iter().any(|attribute| attribute.path().is_ident(name))
}

/// `(a, (b, ()))`, which has no limit to its length.
fn pairs<T: quote::ToTokens>(parts: impl IntoIterator<Item = T, IntoIter: DoubleEndedIterator>) -> Tokens {
    parts.into_iter().rfold(quote!(()), |rest, part| quote!((#part, #rest)))
}

fn expand(input: TokenStream, write: fn(&Derive) -> Result<Tokens>) -> TokenStream {
    let name = match crate_name("polyecs-app") {
        Ok(FoundCrate::Name(name)) => format_ident!("{name}"),
        Ok(FoundCrate::Itself) => format_ident!("polyecs_app"),
        // A crate that passes it on has to go by this name.
        Err(_) => format_ident!("bevy"),
    };
    let written = syn::parse(input).and_then(|input| write(&Derive { input, krate: quote!(::#name) }));
    written.unwrap_or_else(Error::into_compile_error).into()
}

macro_rules! derives {
    ($($name:ident($($attribute:ident)*) $function:ident: $write:expr;)*) => {$(
        #[doc = concat!("As bevy's `#[derive(", stringify!($name), ")]`.")]
        #[proc_macro_derive($name, attributes($($attribute),*))]
        pub fn $function(input: TokenStream) -> TokenStream {
            expand(input, $write)
        }
    )*};
}

derives! {
    Component(component require relationship relationship_target entities) component: component::component;
    Resource(component) resource: component::resource;
    Bundle(bundle) bundle: data::bundle;
    Message() message: |derive| Ok(derive.implement(quote!(ecs::message::Message), quote!()));
    Event(event) event: event::event;
    EntityEvent(entity_event event_target) entity_event: event::entity_event;
    States() states: data::states;
    SubStates(source) sub_states: data::sub_states;
    SystemSet() system_set: |derive| Ok(data::label(derive, quote!(ecs::schedule::SystemSet)));
    ScheduleLabel() schedule_label: |derive| Ok(data::label(derive, quote!(ecs::schedule::ScheduleLabel)));
    SystemParam(system_param) system_param: param::system_param;
    QueryData(query_data) query_data: query::data;
    QueryFilter() query_filter: query::filter;
}

/// It means nothing, and takes any `#[reflect(..)]`.
#[proc_macro_derive(Reflect, attributes(reflect, type_path, type_name))]
pub fn reflect(_: TokenStream) -> TokenStream {
    TokenStream::new()
}
