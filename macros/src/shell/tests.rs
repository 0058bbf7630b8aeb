//! Generated signatures, good and bad: the macro must not panic, and must emit the function and
//! either code that parses or exactly one error.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};
use syn::Item;

fn types() -> impl Strategy<Value = String> {
    let leaves = vec![
        "A",
        "b::B",
        "T",
        "Wrap<T>",
        "Entity",
        "polyecs::Entity",
        "Commands",
        "Commands<'a>",
        "Query",
        "Option",
        "Mut",
        "()",
        "!",
        "_",
        "[u8; N]",
        "[u8]",
        "m!(x)",
        "dyn Tr + Send",
        "impl Tr",
        "fn(&u8) -> &u8",
        "for<'x> fn(&'x u8)",
        "<T as Tr>::Out",
        "*const A",
        "r#type",
        "Self",
        "Query<>",
        "Option<3>",
        "Option<Item = A>",
    ];
    let wrappers = vec![
        "&#",
        "&#",
        "&mut #",
        "&mut #",
        "&'a #",
        "&'static #",
        "&'_ mut #",
        "Option<#>",
        "Option<&#>",
        "Mut<#>",
        "Mut<'a, #>",
        "Query<#>",
        "&Query<'_, #>",
        "&mut Query<&mut #>",
        "&Query<&A, #>",
        "With<#>",
        "Changed<#>",
        "&mut Mailbox<#>",
        "Or<(Without<#>,)>",
        "(#)",
        "(#,)",
    ];
    select(leaves).prop_map(String::from).prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            4 => (select(wrappers.clone()), inner.clone()).prop_map(|(wrapper, ty)| wrapper.replace('#', &ty)),
            1 => prop::collection::vec(inner, 2..4).prop_map(|parts| format!("({})", parts.join(", "))),
        ]
    })
}

fn parameter() -> impl Strategy<Value = String> {
    let attributes = vec![
        "",
        "",
        "",
        "",
        "",
        "",
        "#[resource]",
        "#[state]",
        "#[state(1 + 1)]",
        "#[subscribe]",
        "#[subscribe()]",
        "#[component]",
        "#[resource(x)]",
        "#[state] #[resource]",
        "#[allow(x)]",
    ];
    let patterns = vec![
        "a", "a", "mut b", "_", "__", "r#fn", "r#gen", "query", "Self_", "SELF", "É", "İ", "(a, b)",
        "(a, ..)", "A(x)", "&x", "x @ _",
    ];
    let plausible = select(vec![
        "&A",
        "&mut b::B",
        "Option<&T>",
        "Entity",
        "&mut Commands",
        "&Query<&A>",
        "(Entity, &C)",
        "Mut<D>",
    ]);
    let ty = prop_oneof![2 => plausible.prop_map(String::from), 1 => types()];
    (select(attributes), select(patterns), ty)
        .prop_map(|(attribute, pattern, ty)| format!("{attribute} {pattern}: {ty}"))
}

fn function() -> impl Strategy<Value = String> {
    let heads = vec![
        "fn f",
        "pub fn movement_system",
        "const fn _2d",
        "pub(crate) fn r#loop",
        "fn __",
        "fn ßé",
        "fn system",
        "async fn f",
        "extern \"C\" fn f",
    ];
    let generics =
        vec!["", "", "<T>", "<'a, T: 'a + ?Sized, const N: usize>", "<'a, 'b: 'a>", "<T: Fn(&u8)>"];
    let tails = vec!["", "", "", "", "-> ()", "where T: Copy, 'a: 'a", "where for<'x> &'x T: Copy,", "-> u8"];
    (select(heads), select(generics), prop::collection::vec(parameter(), 0..5), select(tails)).prop_map(
        |(head, generics, parameters, tail)| {
            format!("{head}{generics}({}) {tail} {{}}", parameters.join(", "))
        },
    )
}

fn options() -> impl Strategy<Value = String> {
    let good = vec![
        "with(W)",
        "without(X, Wrap<T>)",
        "filter(Or<(With<W>, Without<T>)>, Alias)",
        "backends(bevy, hecs)",
        "name = N",
        "crate = a::b",
        "parallel",
    ];
    let bad = vec![
        "with",
        "with()",
        "with(&A)",
        "filter(With<&A>)",
        "name = 3",
        "crate",
        "parallel = true",
        "backends(x)",
        "a::b",
        "7",
        "name(N)",
    ];
    prop::collection::vec(prop_oneof![5 => select(good), 1 => select(bad)], 0..3)
        .prop_map(|options| options.join(", "))
}

#[test]
fn any_signature_gives_code_or_one_error() {
    let config =
        Config { cases: 1500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() };
    let outcomes = std::cell::RefCell::new([0; 2]);
    let check = |(options, function): (String, String)| {
        let Ok(input) = syn::parse_str::<syn::ItemFn>(&function) else { return Ok(()) };
        let output = super::system::expand(options.parse().unwrap(), function.parse().unwrap());
        let file: syn::File = syn::parse2(output).map_err(|error| TestCaseError::fail(error.to_string()))?;

        prop_assert!(matches!(&file.items[0], Item::Fn(emitted) if emitted.sig.ident == input.sig.ident));
        let errors = file.items.iter().filter(|item| matches!(item, Item::Macro(_))).count();
        prop_assert!(errors <= 1);
        outcomes.borrow_mut()[errors] += 1;

        // The loops are inside macro calls, which the parser has passed over.
        let blocks = file.items.iter().filter_map(|item| match item {
            Item::Impl(block) if block.trait_.is_none() => block.items.first(),
            _ => None,
        });
        for item in blocks {
            let syn::ImplItem::Fn(loops) = item else { continue };
            for statement in &loops.block.stmts {
                let syn::Stmt::Macro(call) = statement else { continue };
                prop_assert!(call.mac.parse_body::<syn::Expr>().is_ok());
            }
        }
        Ok(())
    };
    TestRunner::new(config).run(&(options(), function()), check).unwrap();
    assert!(outcomes.borrow().iter().all(|count| *count > 150), "too few of one outcome: {outcomes:?}");
}

#[test]
fn type_names() {
    let names = ["movement", "movement_system", "ecosystem", "r#loop", "_2d", "move_2d"];
    let types = names.map(|name| crate::model::names::type_name(&syn::parse_str(name).unwrap()).to_string());
    assert_eq!(
        types,
        ["MovementSystem", "MovementSystem", "EcosystemSystem", "LoopSystem", "_2dSystem", "Move2dSystem"]
    );
}

#[test]
fn a_function_is_always_inlined_unless_it_says_otherwise() {
    let inlining = |attributes: &str| {
        let output = super::system::expand(
            Default::default(),
            format!("{attributes} fn f(a: &A) {{}}").parse().unwrap(),
        );
        let Item::Fn(function) = syn::parse2::<syn::File>(output).unwrap().items.remove(0) else { panic!() };
        let texts = function
            .attrs
            .iter()
            .map(|attribute| quote::ToTokens::to_token_stream(&attribute.meta).to_string().replace(' ', ""));
        texts.filter(|text| text.contains("inline")).collect::<Vec<_>>()
    };
    let always = ["cfg_attr(debug_assertions,inline)", "cfg_attr(not(debug_assertions),inline(always))"];
    assert_eq!(inlining(""), always);
    assert_eq!(inlining("#[inline]"), always);
    assert_eq!(inlining("#[inline(never)]"), ["inline(never)"]);
    assert_eq!(inlining("#[inline(always)]"), ["inline(always)"]);
    assert_eq!(inlining("#[cold]"), ["inline"]);
}

#[test]
fn an_example_in_the_docs_is_not_copied() {
    let function = quote::quote! {
        /// Warms.
        ///
        /// ```
        /// assert!(is_warm());
        /// ```
        pub fn warm(heat: &mut Heat) {}
    };
    let expanded = super::system::expand(Default::default(), function).to_string();
    assert_eq!((expanded.matches("Warms.").count(), expanded.matches("is_warm").count()), (2, 1));
}
