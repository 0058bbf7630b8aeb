//! `Component` and `Resource`.

use proc_macro2::TokenStream as Tokens;
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Error, Expr, LitStr, Member, Path, Result, Token, Type,
    parse::{Parse, ParseStream},
    punctuated::Punctuated,
    spanned::Spanned,
    token,
};

use crate::{Derive, has_attribute, options};

const HOOKS: [(&str, &str); 5] = [
    ("on_add", "Add"),
    ("on_insert", "Insert"),
    ("on_discard", "Discard"),
    ("on_remove", "Remove"),
    ("on_despawn", "Despawn"),
];

#[derive(Default)]
struct Rules {
    is_immutable: bool,
    /// Each with its moment.
    hooks: Vec<(&'static str, Tokens)>,
    /// Implementations beside that of `Component`.
    others: Tokens,
}

impl Rules {
    fn mutability(&self, krate: &Tokens) -> Tokens {
        let kind = if self.is_immutable { quote!(Immutable) } else { quote!(Mutable) };
        quote!(type Mutability = #krate::ecs::component::#kind;)
    }
}

pub fn resource(derive: &Derive) -> Result<Tokens> {
    let mut rules = Rules::default();
    options(&derive.input.attrs, "component", |key, _| {
        rules.is_immutable = true;
        Ok(key == "immutable")
    })?;
    Ok(derive.implement(quote!(ecs::resource::Resource), rules.mutability(&derive.krate)))
}

pub fn component(derive: &Derive) -> Result<Tokens> {
    let (krate, attributes, mut rules) = (&derive.krate, &derive.input.attrs, Rules::default());
    options(attributes, "component", |key, option| {
        match (key, HOOKS.iter().find(|(name, _)| *name == key)) {
            ("immutable", _) => rules.is_immutable = true,
            ("storage", _) => {
                let storage: LitStr = option.value()?.parse()?;
                if !["Table", "SparseSet"].contains(&&*storage.value()) {
                    return Err(Error::new(storage.span(), "a storage is \"Table\" or \"SparseSet\""));
                }
            }
            (_, Some((name, moment))) if !option.input.peek(Token![=]) => {
                let name = format_ident!("{name}", span = option.path.span());
                rules.hooks.push((moment, quote!(Self::#name)));
            }
            (_, Some((_, moment))) => rules.hooks.push((
                moment,
                match option.value()?.parse()? {
                    Expr::Call(call) => quote!(|world, context| (#call)(world, context)),
                    function => quote!(#function),
                },
            )),
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    relationship(derive, &mut rules)?;
    relationship_target(derive, &mut rules)?;

    let mut steps = Vec::new();
    for (moment, hook) in &rules.hooks {
        let moment = format_ident!("{moment}");
        steps.push(quote!(description.hooks().add(#krate::ecs::lifecycle::Moment::#moment, #hook);));
    }
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("require")) {
        let required = attribute.parse_args_with(Punctuated::<Requirement, Token![,]>::parse_terminated)?;
        steps.extend(required.into_iter().map(|Requirement(make)| quote!(description.require(#make);)));
    }
    let describe = (!steps.is_empty()).then(
        || quote!(fn describe(description: &mut #krate::ecs::component::Description<'_>) { #(#steps)* }),
    );
    let (mutability, others) = (rules.mutability(krate), &rules.others);
    let component = derive.implement(quote!(ecs::component::Component), quote!(#mutability #describe));
    Ok(quote!(#component #others))
}

/// What makes the first value of a required component.
struct Requirement(Tokens);

impl Parse for Requirement {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let path: Path = input.parse()?;
        let names_variant = path
            .segments
            .iter()
            .nth_back(1)
            .is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase));
        Ok(Self(if input.parse::<Option<Token![=]>>()?.is_some() {
            let value: Expr = input.parse()?;
            quote!(|| -> #path { ::core::convert::Into::into(#value) })
        } else if input.peek(token::Paren) || input.peek(token::Brace) {
            let fields: proc_macro2::Group = input.parse()?;
            quote!(|| #path #fields)
        } else if names_variant {
            quote!(|| #path)
        } else {
            quote_spanned!(path.span()=> <#path as ::core::default::Default>::default)
        }))
    }
}

/// The only field, or the one with `#[relationship]`, and an expression for the type with `value` there.
fn linking_field(derive: &Derive, value: Tokens) -> Result<(Member, &Type, Tokens)> {
    let fields = derive.fields()?;
    let (member, field) = (fields.members().zip(fields))
        .find(|(_, field)| fields.len() == 1 || has_attribute(field, "relationship"))
        .ok_or_else(|| {
            Error::new(
                derive.input.ident.span(),
                "mark the field that has the entities with `#[relationship]`",
            )
        })?;
    let others = fields.members().filter(|other| *other != member);
    let made = quote!(Self { #member: #value, #(#others: ::core::default::Default::default()),* });
    Ok((member, &field.ty, made))
}

/// The type after `partner`, and whether `flag` is there. `None` without the attribute.
fn pairing(derive: &Derive, attribute: &str, partner: &str, flag: &str) -> Result<Option<(Type, bool)>> {
    let (mut found, mut has_flag) = (None, false);
    options(&derive.input.attrs, attribute, |key, option| {
        if key == partner {
            found = Some(option.value()?.parse()?);
        }
        has_flag |= key == flag;
        Ok(key == partner || key == flag)
    })?;
    match (found, derive.input.attrs.iter().find(|it| it.path().is_ident(attribute))) {
        (None, Some(written)) => Err(Error::new_spanned(written, format!("this needs `{partner} = ..`"))),
        (found, _) => Ok(found.map(|found| (found, has_flag))),
    }
}

fn relationship(derive: &Derive, rules: &mut Rules) -> Result<()> {
    let Some((target, allows_self)) =
        pairing(derive, "relationship", "relationship_target", "allow_self_referential")?
    else {
        return Ok(());
    };
    let (krate, path) = (&derive.krate, quote!(ecs::relationship::Relationship));
    let ((member, _, made), entity) =
        (linking_field(derive, quote!(entity))?, quote!(#krate::ecs::entity::Entity));
    rules.is_immutable = true;
    rules.hooks.extend([
        ("Insert", quote!(<Self as #krate::#path>::on_insert)),
        ("Discard", quote!(<Self as #krate::#path>::on_discard)),
    ]);
    rules.others.extend(derive.implement(
        path,
        quote! {
            type RelationshipTarget = #target;
            const ALLOW_SELF_REFERENTIAL: bool = #allows_self;
            #[inline]
            fn get(&self) -> #entity { self.#member }
            #[inline]
            fn from(entity: #entity) -> Self { #made }
            fn set_risky(&mut self, entity: #entity) { self.#member = entity; }
        },
    ));
    Ok(())
}

fn relationship_target(derive: &Derive, rules: &mut Rules) -> Result<()> {
    let Some((source, is_linked)) = pairing(derive, "relationship_target", "relationship", "linked_spawn")?
    else {
        return Ok(());
    };
    let (krate, path) = (&derive.krate, quote!(ecs::relationship::RelationshipTarget));
    let (member, collection, made) = linking_field(derive, quote!(collection))?;
    rules.hooks.push(("Discard", quote!(<Self as #krate::#path>::on_discard)));
    rules.hooks.extend(is_linked.then(|| ("Despawn", quote!(<Self as #krate::#path>::on_despawn))));
    rules.others.extend(derive.implement(
        path,
        quote! {
            type Relationship = #source;
            type Collection = #collection;
            const LINKED_SPAWN: bool = #is_linked;
            #[inline]
            fn collection(&self) -> &#collection { &self.#member }
            #[inline]
            fn collection_mut_risky(&mut self) -> &mut #collection { &mut self.#member }
            fn from_collection_risky(collection: #collection) -> Self { #made }
        },
    ));
    Ok(())
}
