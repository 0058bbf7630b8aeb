//! From a function's signature to the model.

mod derive;
mod options;
mod query;
mod requirements;

use quote::ToTokens;
use syn::{
    Attribute, Error, Expr, FnArg, Generics, ItemFn, Lifetime, Meta, Pat, PatType, ReturnType, Safety,
    Signature, Token, Type, TypeReference, WherePredicate, ext::IdentExt, punctuated::Punctuated,
    spanned::Spanned, visit::Visit,
};

pub use self::{derive::derive, options::options, requirements::requirements};
use crate::model::{
    Argument, Component, Conditions, Mode, Options, Shared, SharedKind, System,
    generics::{self, static_type},
    names::Variables,
    types::{Named, bare},
};

const MARKERS: [&str; 7] = ["resource", "state", "scratch", "subscribe", "removed", "param", "component"];

pub fn marker(attribute: &Attribute) -> Option<&'static str> {
    MARKERS.into_iter().find(|marker| attribute.path().is_ident(marker))
}

pub fn system<'a>(function: &ItemFn, options: &'a Options) -> syn::Result<System<'a>> {
    let signature = &function.sig;
    check_shape(signature)?;

    let mut parser = Parser { generics: &signature.generics, variables: Variables::new(&signature.ident) };
    let mut arguments = Vec::new();
    for input in &signature.inputs {
        match input {
            FnArg::Typed(parameter) => arguments.push(parser.parameter(parameter)?),
            FnArg::Receiver(receiver) => {
                return fail(
                    receiver,
                    "a system is a free function and takes no `self`; keep its data in a `#[state]` parameter",
                );
            }
        }
    }
    let [with, without, filters, foreign] =
        [&options.with, &options.without, &options.filters, &options.foreign]
            .map(|types| types.iter().map(|ty| static_type(ty, &signature.generics)).collect::<Vec<_>>());
    let mut conditions =
        Conditions { required: with.clone(), excluded: without.clone(), ..Conditions::default() };
    filters.iter().for_each(|filter| query::read_filter(filter, &mut conditions));
    Ok(System {
        options,
        function: signature.ident.clone(),
        generics: generics::of_system(&signature.generics),
        arguments,
        with,
        without,
        filters,
        foreign,
        returned: match &signature.output {
            ReturnType::Type(_, ty) if !matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty()) => {
                Some(static_type(ty, &signature.generics))
            }
            _ => None,
        },
        conditions,
        outcome: parser.variables.fresh("outcome"),
        query: parser.variables.fresh("query"),
        stretches: parser.variables.fresh("stretches"),
        detour: parser.variables.fresh("detour"),
        rows: parser.variables.fresh("rows"),
        splitter: parser.variables.fresh("splitter"),
        entity: parser.variables.fresh("entity"),
        flags: parser.variables.fresh("flags"),
    })
}

fn fail<T>(at: impl ToTokens, message: &str) -> syn::Result<T> {
    Err(Error::new_spanned(at, message))
}

fn check_shape(signature: &Signature) -> syn::Result<()> {
    struct FindImplTrait<'a>(Option<&'a syn::TypeImplTrait>);

    impl<'a> Visit<'a> for FindImplTrait<'a> {
        fn visit_type_impl_trait(&mut self, found: &'a syn::TypeImplTrait) {
            self.0.get_or_insert(found);
        }
    }

    if let Some(keyword) = &signature.asyncness {
        return fail(
            keyword,
            "a system cannot be `async`; remove it, and keep unfinished work in a `#[state]` parameter",
        );
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        return fail(keyword, "a system cannot be `unsafe`; use an `unsafe` block in its body");
    }
    if let Some(variadic) = &signature.variadic {
        return fail(variadic, "a system cannot be variadic; remove `...`");
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && matches!(bare(ty), Type::Never(_) | Type::Infer(_))
    {
        return fail(ty, "a system returns nothing or a `Result<(), E>`");
    }
    let declared = signature.generics.lifetimes().flat_map(|parameter| &parameter.bounds);
    let predicates = signature.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_clause = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Lifetime(predicate) => Some(&predicate.bounds),
        _ => None,
    });
    declared.chain(in_clause.flatten()).try_for_each(reject_static)?;

    let mut search = FindImplTrait(None);
    search.visit_signature(signature);
    search.0.map_or(Ok(()), |found| {
        fail(found, "a system cannot take `impl Trait`; name the type, as in `fn decay<T: Trait>`")
    })
}

fn reject_static(lifetime: &Lifetime) -> syn::Result<()> {
    if lifetime.ident == "static" {
        return fail(
            lifetime,
            "a parameter is lent for one call and cannot be `'static`; leave the lifetime out",
        );
    }
    Ok(())
}

fn reject_static_in(named: &Named<'_>) -> syn::Result<()> {
    named.lifetimes.iter().try_for_each(|lifetime| reject_static(lifetime))
}

fn reference(ty: &Type) -> syn::Result<Option<&TypeReference>> {
    let Type::Reference(reference) = bare(ty) else { return Ok(None) };
    reference.lifetime.iter().try_for_each(reject_static)?;
    Ok(Some(reference))
}

/// What stands between the brackets of a marker, if it has any.
fn expression(marker: &Attribute, form: &str) -> syn::Result<Option<Box<Expr>>> {
    match &marker.meta {
        Meta::Path(_) => Ok(None),
        _ => marker
            .parse_args()
            .map(Some)
            .or_else(|_| fail(marker, &format!("write it alone, or as `#[{form}]`"))),
    }
}

/// The options of `#[subscribe]`, in either order.
fn pattern_and_recent(marker: &Attribute) -> syn::Result<(Option<Box<Expr>>, bool)> {
    if let Meta::Path(_) = marker.meta {
        return Ok((None, false));
    }
    let options = marker.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated).unwrap_or_default();
    let is_recent = |option: &Expr| matches!(option, Expr::Path(name) if name.path.is_ident("recent"));
    let (recent, mut patterns): (Vec<_>, Vec<_>) = options.into_iter().partition(is_recent);
    match (patterns.len(), recent.len()) {
        (1, 0 | 1) | (0, 1) => Ok((patterns.pop().map(Box::new), !recent.is_empty())),
        _ => fail(
            marker,
            "write it alone, or with a pattern, `recent` or both, as in `#[subscribe(PATTERN, recent)]`",
        ),
    }
}

struct Parser<'a> {
    generics: &'a Generics,
    variables: Variables,
}

impl Parser<'_> {
    fn parameter(&mut self, parameter: &PatType) -> syn::Result<Argument> {
        let PatType { attrs, pat, ty, .. } = parameter;
        let mut markers = attrs.iter().filter_map(|attribute| Some((marker(attribute)?, attribute)));
        let first = markers.next();
        if let Some((_, second)) = markers.next() {
            return fail(
                second,
                "a parameter takes one of `#[resource]`, `#[state]`, `#[scratch]`, `#[subscribe]`, `#[removed]`, `#[param]` and `#[component]`; keep one",
            );
        }
        if let Some((name @ ("resource" | "removed" | "param" | "component"), attribute)) = first
            && attribute.meta.require_path_only().is_err()
        {
            return fail(attribute, &format!("`#[{name}]` takes no options; write it alone"));
        }

        let kind = match first {
            Some(("resource", _)) => self.resource(ty)?,
            Some((name @ ("state" | "scratch"), attribute)) => {
                self.state(ty, expression(attribute, &format!("{name}(FIRST_VALUE)"))?, name == "scratch")?
            }
            Some(("subscribe", attribute)) => self.subscription(ty, attribute)?,
            Some(("removed", _)) => self.removals(ty)?,
            Some(("param", _)) => self.fields(ty)?,
            Some(_) => return self.per_entity(Some(pat), ty),
            None => match self.commands_or_query(ty)? {
                Some(kind) => kind,
                None => return self.per_entity(Some(pat), ty),
            },
        };
        Ok(Argument::Shared(Shared { name: self.variable(Some(pat)), span: ty.span(), kind }))
    }

    fn variable(&mut self, pattern: Option<&Pat>) -> proc_macro2::Ident {
        match pattern {
            Some(Pat::Ident(binding)) => {
                self.variables.fresh(&binding.ident.unraw().to_string().to_lowercase())
            }
            _ => self.variables.fresh("value"),
        }
    }

    fn resource(&self, ty: &Type) -> syn::Result<SharedKind> {
        let option = Named::matching(ty, "Option", 1);
        let Some(reference) = reference(option.as_ref().map_or(ty, |option| option.types[0]))? else {
            return fail(
                ty,
                "a resource is taken by reference; write `&R` or `&mut R`, or an `Option` of one",
            );
        };
        Ok(SharedKind::Resource {
            ty: static_type(bare(&reference.elem), self.generics),
            mutable: reference.mutability.is_some(),
            optional: option.is_some(),
        })
    }

    fn state(&self, ty: &Type, first: Option<Box<Expr>>, is_scratch: bool) -> syn::Result<SharedKind> {
        match reference(ty)?.filter(|reference| reference.mutability.is_some()) {
            Some(reference) => {
                Ok(SharedKind::State { ty: static_type(&reference.elem, self.generics), first, is_scratch })
            }
            None => fail(ty, "state is taken by mutable reference; write `&mut S`"),
        }
    }

    fn subscription(&self, ty: &Type, marker: &Attribute) -> syn::Result<SharedKind> {
        let (pattern, is_recent) = pattern_and_recent(marker)?;
        match self.inside_mutable(ty, "Mailbox")? {
            Some(message) => Ok(SharedKind::Subscription { message, pattern, is_recent }),
            None => fail(ty, "a subscription is written `#[subscribe] name: &mut Mailbox<M>`"),
        }
    }

    fn removals(&self, ty: &Type) -> syn::Result<SharedKind> {
        match self.inside_mutable(ty, "Removals")? {
            Some(ty) => Ok(SharedKind::Removals { ty }),
            None => fail(ty, "removed values are read through `#[removed] name: &mut Removals<T>`"),
        }
    }

    fn fields(&self, ty: &Type) -> syn::Result<SharedKind> {
        let reference = reference(ty)?;
        let target = reference.map_or(ty, |reference| &reference.elem);
        Named::of(target).iter().try_for_each(reject_static_in)?;
        let mutable = reference.map(|reference| reference.mutability.is_some());
        Ok(SharedKind::Fields { ty: static_type(bare(target), self.generics), mutable })
    }

    /// The `T` of a `&mut Name<T>`.
    fn inside_mutable(&self, ty: &Type, name: &str) -> syn::Result<Option<Type>> {
        let mutable = reference(ty)?.filter(|reference| reference.mutability.is_some());
        let named = mutable.and_then(|reference| Named::matching(&reference.elem, name, 1));
        Ok(named.map(|named| static_type(bare(named.types[0]), self.generics)))
    }

    fn commands_or_query(&self, ty: &Type) -> syn::Result<Option<SharedKind>> {
        let reference = reference(ty)?;
        let target = reference.map_or(ty, |reference| &reference.elem);
        let mutable = reference.is_some_and(|reference| reference.mutability.is_some());

        if let Some(commands) = Named::matching(target, "Commands", 0) {
            reject_static_in(&commands)?;
            if !mutable {
                return fail(
                    ty,
                    "write `&mut Commands`; if this is a component of your own, mark the parameter `#[component]`",
                );
            }
            return Ok(Some(SharedKind::Commands));
        }
        let Some(query) = Named::matching(target, "Query", 1).or_else(|| Named::matching(target, "Query", 2))
        else {
            return Ok(None);
        };
        reject_static_in(&query)?;
        if reference.is_none() {
            return fail(ty, "a query is taken by reference; write `&Query<..>` or `&mut Query<..>`");
        }
        let mut types = query.types.iter().map(|ty| static_type(ty, self.generics));
        Ok(types.next().map(|data| SharedKind::Query(Box::new(query::read(data, types.next(), mutable)))))
    }

    fn per_entity(&mut self, pattern: Option<&Pat>, ty: &Type) -> syn::Result<Argument> {
        if let Type::Tuple(tuple) = bare(ty) {
            let patterns = match pattern {
                Some(Pat::Tuple(patterns)) if patterns.elems.len() == tuple.elems.len() => {
                    Some(&patterns.elems)
                }
                _ => None,
            };
            let mut parts = Vec::new();
            for (index, part) in tuple.elems.iter().enumerate() {
                if let Ok(Some(_)) = self.commands_or_query(part) {
                    return fail(
                        part,
                        "a tuple holds only per-entity values; make this a parameter of its own",
                    );
                }
                parts.push(self.per_entity(patterns.map(|patterns| &patterns[index]), part)?);
            }
            return Ok(Argument::Tuple(parts));
        }
        if Named::matching(ty, "Entity", 0).is_some() {
            return Ok(Argument::Entity(ty.span()));
        }

        let option = Named::matching(ty, "Option", 1);
        let taken = option.as_ref().map_or(ty, |option| option.types[0]);
        let (component, mode) = if let Some(reference) = reference(taken)? {
            (&*reference.elem, if reference.mutability.is_some() { Mode::Write } else { Mode::Read })
        } else if let Some(tracked) = Named::matching(taken, "Mut", 1) {
            reject_static_in(&tracked)?;
            (tracked.types[0], Mode::Track)
        } else {
            return fail(taken, by_value_message(taken));
        };
        let ty = static_type(bare(component), self.generics);
        Ok(Argument::Component(Component {
            name: self.variable(pattern),
            ty,
            mode,
            optional: option.is_some(),
        }))
    }
}

fn by_value_message(ty: &Type) -> &'static str {
    match Named::of(ty).as_ref().map(|named| named.name.as_str()) {
        Some("Res" | "ResMut") => {
            "a resource is written `#[resource] name: &R` or `#[resource] name: &mut R`"
        }
        Some("MessageReader" | "EventReader") => "a reader is written `#[subscribe] name: &mut Mailbox<M>`",
        Some("MessageWriter" | "EventWriter") => "messages are published through `#[resource] post: &Post`",
        Some("RemovedComponents") => "removed values are read through `#[removed] name: &mut Removals<T>`",
        Some("Has" | "AnyOf") => "in a loop, take `Option<&T>`; `Has` and `AnyOf` are for a `Query`",
        Some("Local") => "a system's own value is written `#[state] name: &mut S`",
        _ => "a component is taken by reference; write `&T` or `&mut T`, or an `Option` of one",
    }
}
