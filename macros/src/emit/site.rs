//! The part of a system's loop that is the same on every backend.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Type;

use super::{foreign, params};
use crate::model::{Argument, Component, Crate, Mode, Shared, SharedKind, System, generics};

/// The most parts that a tuple of the runtime's parameters or filters can have.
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
    /// Whether the library notes changes row by row, so that `Mut<T>` differs from `&mut T`.
    pub marks_rows: bool,
}

impl Library {
    pub const fn plain(feature: &'static str, marker: &'static str) -> Self {
        Self { feature, marker, has_own_traits: false, has_resources: false, marks_rows: false }
    }

    /// The module that the backend offers to generated code.
    pub fn support(&self, krate: &Crate) -> TokenStream {
        let (private, folder) = (krate.private(), format_ident!("{}", self.feature));
        quote!(#private::#folder)
    }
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
    pub library: &'a Library,
    /// Whether the loop is in the library's own types.
    is_native: bool,
    /// Whether the loop may be split over threads.
    pub is_parallel: bool,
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
        let is_parallel = system.options.parallel.is_some();
        Self { system, krate, support: library.support(krate), terms, library, is_native, is_parallel }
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

    /// The loop over a view of plain references.
    pub fn view_loop(&self) -> RowLoop {
        let Self { krate, system, .. } = self;
        let query =
            self.view(system.is_limited(), self.data(&quote!(#krate::Entity), usize::MAX), self.filter());
        self.over_view(query, &self.plain_loop())
    }

    /// Over what a view lends, in the library's order.
    pub fn plain_loop(&self) -> TokenStream {
        if !self.is_row_by_row() {
            return self.for_each_stretch();
        }
        let (query, tracked, (parameters, call)) =
            (&self.system.query, self.tracked(), self.one_row(usize::MAX));
        quote!(#query.for_each(#tracked, #[inline(always)] |#parameters| #call);)
    }

    /// Whether the loop never takes whole columns.
    pub fn is_row_by_row(&self) -> bool {
        self.library.marks_rows && self.tracked() != 0
    }

    /// A bit for each term that counts as written only if it is.
    fn tracked(&self) -> u32 {
        let bit = |(component, term): (&Component, u32)| u32::from(component.mode == Mode::Track) << term;
        self.system.components().zip(0..).map(bit).sum()
    }

    /// The parameters of a closure that is lent a single row, in tuples of up to `max_width`, and its call of the function.
    fn one_row(&self, max_width: usize) -> (TokenStream, TokenStream) {
        let marker = &self.system.marker;
        let call = self.call(|term| match term {
            Term::Component(component @ Component { name, ty, mode: Mode::Track, .. }) => {
                let number = self.system.components().take_while(|other| other.name != *name).count() as u32;
                self.convert(component, |reference| quote!(#marker.track::<#ty, _>(#number, #reference)))
            }
            Term::Component(component) => {
                self.convert(component, |reference| self.lend(component, reference))
            }
            Term::Entity(_) => self.variable(term),
        });
        let (marker, row) =
            (if self.tracked() == 0 { quote!(_) } else { quote!(#marker) }, self.pattern(max_width));
        (quote!(#marker, #row), call)
    }

    /// `run`, or in a run that needs it the loop by single rows. `native` is the pattern for `run`.
    fn either(&self, native: &TokenStream, run: &TokenStream, max_width: usize) -> TokenStream {
        let (System { query, outcome, returned, .. }, private) = (self.system, self.krate.private());
        let (tracked, (parameters, call)) = (self.tracked(), self.one_row(max_width));
        let goes_on = if returned.is_some() { quote!(#outcome.is_ok()) } else { quote!(true) };
        quote! {
            match #query.into_loop(#tracked) {
                #private::Loop::Native(#native) => { #run }
                #private::Loop::ByRow(#query) => #query.for_each(#[inline(always)] |#parameters| { #call; #goes_on }),
            }
        }
    }

    fn over_view(&self, query: TokenStream, run: &TokenStream) -> RowLoop {
        let lent = &self.system.query;
        RowLoop { query, run: self.either(&quote!(#lent), run, usize::MAX) }
    }

    /// The loop over a library's sets. `read` and `write` are its types for a borrowed one.
    pub fn set_loop(&self, read: &TokenStream, write: &TokenStream) -> RowLoop {
        let krate = self.krate;
        let data = self.data_as(&quote!(#krate::Entity), usize::MAX, |mode, ty| {
            if mode == Mode::Read { quote!(#read<'static, #ty>) } else { quote!(#write<'static, #ty>) }
        });
        self.over_view(self.view(true, data, self.filter()), &self.for_each_stretch())
    }

    /// The loop `run` over a query of the library's own, whose data is in tuples of up to `max_width`. With `is_mut`,
    /// what that lends is in a `mut` variable.
    pub fn over_query(
        &self,
        native: &TokenStream,
        max_width: usize,
        is_mut: bool,
        run: &TokenStream,
    ) -> RowLoop {
        let (private, marker, lent) = (self.krate.private(), self.marker(), &self.system.query);
        let pattern = if is_mut { quote!(mut #lent) } else { quote!(#lent) };
        RowLoop {
            query: quote!(#private::query::<#marker, #native>()),
            run: self.either(&pattern, run, max_width),
        }
    }

    fn for_each_stretch(&self) -> TokenStream {
        let (System { query, rows, .. }, columns) = (self.system, self.pattern(usize::MAX));
        let each_row = self.for_each_row(|term| self.variable(term), |entity| quote!(#entity));
        quote!(#query.for_each_stretch(#rows, #[inline(always)] |#rows, #columns| { #each_row });)
    }

    pub fn view(&self, is_native: bool, data: TokenStream, filter: TokenStream) -> TokenStream {
        let (private, marker) = (self.krate.private(), self.marker());
        let function = format_ident!("{}", if is_native { "native_view" } else { "view" });
        quote!(#private::#function::<#marker, #data, #filter, _, _>())
    }

    pub fn marker(&self) -> TokenStream {
        let (krate, marker) = (self.krate, Ident::new(self.library.marker, Span::call_site()));
        quote!(#krate::#marker)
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
    fn restore(&self, value: TokenStream, ty: &Type, mutable: bool) -> TokenStream {
        let private = self.krate.private();
        let function = format_ident!("{}", if mutable { "as_user_mut" } else { "as_user" });
        if self.needs_stand_in(ty) { quote!(#private::Same::<#ty>::#function(#value)) } else { value }
    }

    /// The terms as a tuple type, such as `(Entity, &mut Position, Option<&Velocity>)`.
    pub fn data(&self, entity: &TokenStream, max_width: usize) -> TokenStream {
        self.data_as(
            entity,
            max_width,
            |mode, ty| if mode == Mode::Read { quote!(&#ty) } else { quote!(&mut #ty) },
        )
    }

    fn data_as(
        &self,
        entity: &TokenStream,
        max_width: usize,
        borrow: impl Fn(Mode, TokenStream) -> TokenStream,
    ) -> TokenStream {
        let types = self.terms.iter().map(|term| {
            let Term::Component(component) = term else { return entity.clone() };
            let reference = borrow(component.mode, self.native(&component.ty));
            let term =
                if component.optional { quote!(::core::option::Option<#reference>) } else { reference };
            foreign::term(self.system, &component.ty, term)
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
        let reference = match self.is_native {
            true => self.restore(reference, &component.ty, component.mode != Mode::Read),
            false => reference,
        };
        if component.mode == Mode::Track {
            quote!(<#krate::Mut<'_, _> as ::core::convert::From<_>>::from(#reference))
        } else {
            reference
        }
    }

    /// The row loop over one table, given each term's column, and how a row of the handles becomes an `Entity`.
    pub fn for_each_row(
        &self,
        column: impl Fn(Term<'_>) -> TokenStream,
        entity: impl Fn(&Ident) -> TokenStream,
    ) -> TokenStream {
        let System { rows, crew, outcome, .. } = self.system;
        let columns = nest(self.terms.iter().map(|term| column(*term)), usize::MAX);
        let row = self.pattern(usize::MAX);
        let call = self.call(|term| match term {
            Term::Entity(name) => entity(name),
            Term::Component(component) => {
                self.convert(component, |reference| self.lend(component, reference))
            }
        });
        if !self.is_parallel {
            return quote!(#rows.for_each(#columns, #[inline(always)] |#row| #call););
        }
        let commands = self.system.shared().find(|shared| matches!(shared.kind, SharedKind::Commands));
        let [(outcome, its_outcome), (commands, its_commands)] = [
            self.system.returned.as_ref().map(|_| (quote!(#outcome), quote!(#outcome))),
            commands.map(|Shared { name, .. }| (quote!(&mut #name), quote!(mut #name))),
        ]
        .map(|lent| lent.unwrap_or((quote!(&mut ()), quote!(_))));
        quote! {
            #rows.par_for_each(#columns, (#crew, #outcome, #commands), #[inline(always)] |#its_outcome, #its_commands, #row| #call);
        }
    }

    /// The direct call of the user's function.
    pub fn call(&self, term_argument: impl Fn(Term<'_>) -> TokenStream) -> TokenStream {
        let function = function(self.system);
        let arguments = self.system.arguments.iter().map(|argument| self.pass(argument, &term_argument));
        let (call, outcome) = (quote!(#function(#(#arguments),*)), &self.system.outcome);
        if self.system.returned.is_some() { quote!(#outcome.attempt(|| #call)) } else { call }
    }

    fn pass(&self, argument: &Argument, term_argument: &dyn Fn(Term<'_>) -> TokenStream) -> TokenStream {
        match argument {
            Argument::Entity(_) => term_argument(Term::Entity(&self.system.entity)),
            Argument::Component(component) => term_argument(Term::Component(component)),
            Argument::Tuple(parts) => {
                nest(parts.iter().map(|part| self.pass(part, term_argument)), usize::MAX)
            }
            Argument::Shared(shared) => params::argument(self.system, shared),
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
