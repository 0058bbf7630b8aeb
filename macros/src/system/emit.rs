//! The part of a system's loop that is the same on every backend.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Type;

use super::{
    generics,
    model::{Argument, Component, Mode, Shared, SharedKind, System},
};
use crate::{
    backends::{self, Emitter},
    krate::Crate,
};

/// The most parts that a tuple of the runtime's parameters can have.
const MAX_PARAMS: usize = 15;

/// One block per backend, which offers its loop to `slot`.
pub fn loops(system: &System<'_>, slot: &Ident) -> TokenStream {
    let is_wanted = |backend: &&&dyn Emitter| {
        system.options.backends.as_ref().is_none_or(|names| names.contains(&backend.feature()))
    };
    let blocks = backends::ALL.iter().filter(is_wanted).map(|backend| {
        let site = Site::new(system, *backend);
        backends::if_enabled(*backend, site.krate, site.block(slot))
    });
    quote!(#(#blocks)*)
}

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

/// A backend's code for a loop.
pub struct RowLoop {
    /// The query to keep.
    pub query: TokenStream,
    /// Runs over what that lends, which is in the variable [`System::query`].
    pub run: TokenStream,
}

/// One system on one backend.
pub struct Site<'a> {
    pub system: &'a System<'a>,
    pub krate: &'a Crate,
    /// `__private::<backend>`.
    pub support: TokenStream,
    pub terms: Vec<Term<'a>>,
    backend: &'a dyn Emitter,
}

impl<'a> Site<'a> {
    fn new(system: &'a System<'a>, backend: &'a dyn Emitter) -> Self {
        let mut terms: Vec<_> = system.components().map(Term::Component).collect();
        // Without a required column, the handles say how many rows there are.
        let takes_entity = system.leaves().iter().any(|leaf| matches!(leaf, Argument::Entity(_)));
        if takes_entity || system.components().all(|component| component.optional) {
            terms.insert(0, Term::Entity(&system.entity));
        }
        let krate = &system.options.krate;
        Self { system, krate, support: backends::support(backend, krate), terms, backend }
    }

    fn block(&self, slot: &Ident) -> TokenStream {
        let mut kept = Vec::new();
        let run = if self.system.has_loop() {
            let RowLoop { query, run } = self.backend.row_loop(self);
            kept.push((&self.system.query, query, self.backend.query_is_mut()));
            let private = self.krate.private();
            kept.push((&self.system.rows, quote!(#private::row_loop()), false));
            run
        } else {
            let call = self.call(|term| self.argument(term));
            quote!(#call;)
        };
        for shared in self.system.shared() {
            let is_mut = matches!(shared.kind, SharedKind::Commands | SharedKind::Query(_));
            kept.push((&shared.name, self.keep(shared), is_mut));
        }

        let definitions = kept.iter().map(|(name, value, _)| quote!(let #name = #value;));
        let values = nest(kept.iter().map(|(name, ..)| quote!(#name)), MAX_PARAMS);
        let lent = nest(
            kept.iter().map(|(name, _, is_mut)| if *is_mut { quote!(mut #name) } else { quote!(#name) }),
            MAX_PARAMS,
        );
        let marker = self.marker();
        quote!({
            #(#definitions)*
            #slot.install(#marker, #values, |#lent| { #run });
        })
    }

    /// The system's filters, as `.with::<A>().without::<B>()`.
    pub fn filter_calls(&self) -> TokenStream {
        let with = self.system.with.iter().map(|ty| self.native(ty));
        let without = self.system.without.iter().map(|ty| self.native(ty));
        quote!(#(.with::<#with>())* #(.without::<#without>())*)
    }

    pub fn marker(&self) -> TokenStream {
        let (krate, marker) = (self.krate, Ident::new(self.backend.marker(), Span::call_site()));
        quote!(#krate::#marker)
    }

    fn keep(&self, shared: &Shared) -> TokenStream {
        let private = self.krate.private();
        match &shared.kind {
            SharedKind::Resource { ty, mutable } => {
                let function = format_ident!("{}", if *mutable { "resource_mut" } else { "resource" });
                match self.backend.has_resources() {
                    true => {
                        let (support, ty) = (&self.support, self.native_as(ty, quote!(Resource)));
                        quote!(#support::#function::<#ty>())
                    }
                    false => quote!(#private::#function::<#ty>()),
                }
            }
            SharedKind::State(ty) => quote!(#private::state::<#ty>()),
            SharedKind::Commands => quote!(#private::commands()),
            SharedKind::Query(query) => {
                let function =
                    format_ident!("{}", if self.system.is_limited() { "native_view" } else { "view" });
                let (marker, data) = (self.marker(), &query.data);
                quote!(#private::#function::<#marker, #data, _>())
            }
        }
    }

    /// Whether `ty` is only known to implement polyecs's trait, while the library asks for its own.
    fn needs_stand_in(&self, ty: &Type) -> bool {
        self.backend.has_own_traits()
            && !self.system.is_limited()
            && generics::are_used_by(&self.system.generics, ty)
    }

    fn native_as(&self, ty: &Type, kind: TokenStream) -> TokenStream {
        let krate = self.krate;
        if self.needs_stand_in(ty) { quote!(<#ty as #krate::#kind>::__Native) } else { quote!(#ty) }
    }

    /// A component's type, under the name by which the library knows it.
    pub fn native(&self, ty: &Type) -> TokenStream {
        self.native_as(ty, quote!(Component))
    }

    /// Undoes [`Self::native`] for a reference.
    pub fn restore(&self, value: TokenStream, ty: &Type, mutable: bool) -> TokenStream {
        let private = self.krate.private();
        let function = format_ident!("{}", if mutable { "as_user_mut" } else { "as_user" });
        if self.needs_stand_in(ty) { quote!(#private::Same::<#ty>::#function(#value)) } else { value }
    }

    /// The terms as a tuple type, such as `(Entity, &mut Position, Option<&Velocity>)`.
    pub fn data(&self, entity: &TokenStream, max_width: usize) -> TokenStream {
        let types = self.terms.iter().map(|term| {
            let Term::Component(component) = term else { return entity.clone() };
            let ty = self.native(&component.ty);
            let reference = if component.mode == Mode::Read { quote!(&#ty) } else { quote!(&mut #ty) };
            if component.optional { quote!(::core::option::Option<#reference>) } else { reference }
        });
        nest(types, max_width)
    }

    /// The pattern that takes [`Self::data`] apart.
    pub fn pattern(&self, max_width: usize) -> TokenStream {
        nest(self.terms.iter().map(|term| self.variable(*term)), max_width)
    }

    pub fn variable(&self, term: Term<'_>) -> TokenStream {
        let name = term.name();
        quote!(#name)
    }

    /// Applies `convert` to a component's variable, inside its `Option` if it has one.
    pub fn convert(
        &self,
        component: &Component,
        convert: impl Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let name = &component.name;
        let converted = convert(quote!(#name));
        let is_unchanged = *name == converted.to_string();
        if component.optional && !is_unchanged { quote!(#name.map(|#name| #converted)) } else { converted }
    }

    /// From a plain reference to what the function takes.
    pub fn lend(&self, component: &Component, reference: TokenStream) -> TokenStream {
        let krate = self.krate;
        let reference = self.restore(reference, &component.ty, component.mode != Mode::Read);
        if component.mode == Mode::Track {
            quote!(<#krate::Mut<'_, _> as ::core::convert::From<_>>::from(#reference))
        } else {
            reference
        }
    }

    /// The argument for a term whose variable holds one row of a plain column.
    fn argument(&self, term: Term<'_>) -> TokenStream {
        match term {
            Term::Entity(name) => self.backend.entity_in_row(name),
            Term::Component(component) => {
                self.convert(component, |reference| self.lend(component, reference))
            }
        }
    }

    /// The row loop over one table, given each term's column.
    pub fn for_each_row(&self, column: impl Fn(Term<'_>) -> TokenStream) -> TokenStream {
        let rows = &self.system.rows;
        let method = format_ident!(
            "{}",
            if self.system.options.parallel.is_some() { "par_for_each" } else { "for_each" }
        );
        let columns = nest(self.terms.iter().map(|term| column(*term)), usize::MAX);
        let row = self.pattern(usize::MAX);
        let call = self.call(|term| self.argument(term));
        quote!(#rows.#method(#columns, #[inline(always)] |#row| #call);)
    }

    /// The direct call of the user's function.
    pub fn call(&self, term_argument: impl Fn(Term<'_>) -> TokenStream) -> TokenStream {
        let function = function(self.system);
        let arguments = self.system.arguments.iter().map(|argument| self.pass(argument, &term_argument));
        quote!(#function(#(#arguments),*))
    }

    fn pass(&self, argument: &Argument, term_argument: &dyn Fn(Term<'_>) -> TokenStream) -> TokenStream {
        match argument {
            Argument::Entity(_) => term_argument(Term::Entity(&self.system.entity)),
            Argument::Component(component) => term_argument(Term::Component(component)),
            Argument::Tuple(parts) => {
                nest(parts.iter().map(|part| self.pass(part, term_argument)), usize::MAX)
            }
            Argument::Shared(Shared { name, kind, .. }) => match kind {
                SharedKind::Resource { ty, mutable } if self.backend.has_resources() => {
                    self.restore(quote!(#name), ty, *mutable)
                }
                SharedKind::Resource { .. } | SharedKind::State(_) => quote!(#name),
                SharedKind::Commands => quote!(&mut #name),
                SharedKind::Query(query) if query.mutable => quote!(&mut #name.lend()),
                SharedKind::Query(_) => quote!(&#name.lend()),
            },
        }
    }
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
