//! One system on one backend, and the types of its loop there.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Type;

use super::foreign;
use crate::model::{Argument, Component, Crate, Mode, System, generics};

/// The most parts that a tuple of the runtime's parameters, filters or bundles can have.
pub const MAX_TUPLE: usize = 15;

/// What the shared code has to know of a backend.
pub struct Library {
    /// The cargo feature, which is also the backend's folder.
    pub feature: &'static str,
    /// The backend's type in polyecs.
    pub marker: &'static str,
    /// Whether the library has traits that its components must implement.
    pub has_own_traits: bool,
    /// Whether the library stores resources, so that a limited system can take its own.
    pub has_resources: bool,
    /// Whether the library notes changes row by row, which its query cannot do for a loop with a `Mut<T>`.
    pub marks_rows: bool,
}

impl Library {
    pub const fn plain(feature: &'static str, marker: &'static str) -> Self {
        Self { feature, marker, has_own_traits: false, has_resources: false, marks_rows: false }
    }

    /// The backend's type. A library without a feature stands for any, and its type is a parameter.
    pub fn marker(&self, krate: &Crate) -> TokenStream {
        let marker = Ident::new(self.marker, Span::call_site());
        if self.feature.is_empty() { quote!(#marker) } else { quote!(#krate::#marker) }
    }

    /// The module that the backend offers to generated code.
    pub fn support(&self, krate: &Crate) -> TokenStream {
        let (private, folder) = (krate.private(), format_ident!("{}", self.marker.to_lowercase()));
        quote!(#private::#folder)
    }
}

/// For code that is generic over its backend.
pub const ANY_LIBRARY: Library = Library::plain("", "__B");

/// The user's function, with the system's generic arguments.
pub fn function(system: &System<'_>) -> TokenStream {
    let (name, parameters) = (&system.function, generics::names(&system.generics));
    if parameters.is_empty() { quote!(#name) } else { quote!(#name::<#(#parameters),*>) }
}

/// A column of the loop.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    Entity(&'a Ident),
    Component(&'a Component),
}

impl Term<'_> {
    pub fn name(&self) -> &Ident {
        match self {
            Self::Entity(name) => name,
            Self::Component(component) => &component.name,
        }
    }
}

/// One system on one backend.
pub struct Site<'a> {
    pub system: &'a System<'a>,
    pub krate: &'a Crate,
    /// `__private::<backend>`.
    pub support: TokenStream,
    pub terms: Vec<Term<'a>>,
    pub library: &'a Library,
    /// Whether the loop is in the library's own types.
    is_native: bool,
}

impl<'a> Site<'a> {
    pub fn new(system: &'a System<'a>, library: &'a Library, is_native: bool) -> Self {
        let mut terms: Vec<_> = system.components().map(Term::Component).collect();
        // Without a required column, the handles say how many rows there are.
        let takes_entity = system.leaves().iter().any(|leaf| matches!(leaf, Argument::Entity(_)));
        if takes_entity || system.components().all(|component| component.optional) {
            terms.insert(0, Term::Entity(&system.entity));
        }
        let krate = &system.options.krate;
        Self { system, krate, support: library.support(krate), terms, library, is_native }
    }

    /// The system's `with`, `without` and `filter` as one filter of polyecs's.
    pub fn filter(&self) -> TokenStream {
        let Self { krate, system, .. } = self;
        let having = |filter: TokenStream, ty| {
            let native = self.native(ty);
            foreign::term(system, ty, quote!(#krate::filter::#filter<#native>))
        };
        let with = system.with.iter().map(|ty| having(quote!(With), ty));
        let without = system.without.iter().map(|ty| having(quote!(Without), ty));
        nest(with.chain(without).chain(system.filters.iter().map(|ty| foreign::terms(system, ty))), MAX_TUPLE)
    }

    /// The parameter for a loop over a view.
    pub fn view_loop(&self) -> TokenStream {
        let (Self { krate, .. }, private, tracked) = (self, self.krate.private(), tracked(self.system));
        let query = self.query(self.data(&quote!(#krate::Entity), usize::MAX), self.filter());
        quote!(#private::view_loop(#query, #tracked))
    }

    /// The parameter for a loop over a query of the library's own.
    pub fn library_loop(&self, query: &TokenStream) -> TokenStream {
        let (private, marker, tracked) = (self.krate.private(), self.marker(), tracked(self.system));
        quote!(#private::library_loop::<#marker, #query>(#tracked))
    }

    /// The parameter for a `Query`.
    pub fn query(&self, data: TokenStream, filter: TokenStream) -> TokenStream {
        let (private, marker) = (self.krate.private(), self.marker());
        let function = format_ident!("{}", if self.system.is_limited() { "limited_query" } else { "query" });
        quote!(#private::#function::<#marker, #data, #filter, _, _>())
    }

    pub fn marker(&self) -> TokenStream {
        self.library.marker(self.krate)
    }

    /// Whether `ty` is only known to implement polyecs's trait, while the library asks for its own.
    fn needs_stand_in(&self, ty: &Type) -> bool {
        self.library.has_own_traits
            && !self.system.is_limited()
            && generics::are_used_by(&self.system.generics, ty)
    }

    /// A component's type, under the name by which the library knows it.
    pub fn native(&self, ty: &Type) -> TokenStream {
        let krate = self.krate;
        if self.is_native && self.needs_stand_in(ty) {
            quote!(<#ty as #krate::Component>::__Native)
        } else {
            quote!(#ty)
        }
    }

    /// Undoes [`Self::native`] for a reference.
    pub fn restore(&self, value: TokenStream, ty: &Type, mutable: bool) -> TokenStream {
        let private = self.krate.private();
        let function = format_ident!("{}", if mutable { "as_user_mut" } else { "as_user" });
        if self.is_native && self.needs_stand_in(ty) {
            quote!(#private::Same::<#ty>::#function(#value))
        } else {
            value
        }
    }

    /// The terms as a tuple type, such as `(Entity, &mut Position, Option<&Velocity>)`.
    pub fn data(&self, entity: &TokenStream, max_width: usize) -> TokenStream {
        let types = self.terms.iter().map(|term| {
            let Term::Component(component) = term else { return entity.clone() };
            let ty = self.native(&component.ty);
            let reference = if component.mode == Mode::Read { quote!(&#ty) } else { quote!(&mut #ty) };
            let term =
                if component.optional { quote!(::core::option::Option<#reference>) } else { reference };
            foreign::term(self.system, &component.ty, term)
        });
        nest(types, max_width)
    }

    /// The pattern that takes [`Self::data`] apart.
    pub fn pattern(&self, max_width: usize) -> TokenStream {
        nest(self.terms.iter().map(|term| term.name().to_token_stream()), max_width)
    }
}

/// A bit for each term that counts as written only if it is.
pub fn tracked(system: &System<'_>) -> u32 {
    let bit = |(component, term): (&Component, u32)| u32::from(component.mode == Mode::Track) << term;
    system.components().zip(0..).map(bit).sum()
}

/// Puts parts in a tuple, or in tuples of tuples if there are more than `max_width`.
pub fn nest(parts: impl IntoIterator<Item = TokenStream>, max_width: usize) -> TokenStream {
    nest_with(parts.into_iter().collect(), max_width, &|tuple| tuple)
}

/// As [`nest`], and passes each tuple through `wrap`.
pub fn nest_with(
    parts: Vec<TokenStream>,
    max_width: usize,
    wrap: &dyn Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    match parts.as_slice() {
        [only] => wrap(quote!((#only,))),
        parts if parts.len() <= max_width => wrap(quote!((#(#parts),*))),
        parts => {
            let groups = parts.chunks(max_width).map(|group| nest_with(group.to_vec(), max_width, wrap));
            nest_with(groups.collect(), max_width, wrap)
        }
    }
}
