//! The procedural macros of [polyecs](https://docs.rs/polyecs). Use them through that crate.

// `model` is plain data. `parse` makes it, `check` and `emit` read it, and `shell` calls those three.
mod check;
mod emit;
mod model;
mod parse;
mod shell;

use proc_macro::TokenStream;

/// Makes a function a system: the body of a query loop on every enabled backend.
///
/// The function stays as written, and callable. Beside `fn movement` comes the type
/// `MovementSystem`, with the same visibility, to add to a `Schedule`. A generic system is added as
/// `DecaySystem::<Health>::default()`.
///
/// | Parameter | Meaning |
/// |---|---|
/// | `&T`, `&mut T`, `Mut<T>`, an `Option` of one, `Entity`, or a tuple of these | per entity; the function is the loop body |
/// | `#[resource] &R`, `#[resource] &mut R`, or an `Option` of one | a singleton of the world |
/// | `#[state] &mut S`, `#[state(FIRST)] &mut S` | the system's own value (`Send`), kept between runs on one world; it starts as `FIRST` or its default |
/// | `#[scratch] &mut S` | the same, for a buffer or a cache that is no part of the game |
/// | `#[subscribe] &mut Mailbox<M>`, `#[subscribe(PATTERN)] &mut Mailbox<M>` | the system's own mailbox; with `recent` in the brackets, old messages expire |
/// | `#[removed] &mut Removals<T>` | a clone of each `T` that has been removed, despawned or replaced |
/// | `&mut Commands` | changes to apply when the system ends |
/// | `&Query<Q, F>`, `&mut Query<Q, F>` | other entities; the filter `F` may be left out |
/// | `#[param] P` | a struct of the parameters above, but for those per entity, which derives `SystemParam` |
/// | `#[component] &T`, `#[component] &mut T` | a component whose name is one of the above |
///
/// It returns nothing, or a `Result<(), E>` whose first `Err` ends the run. What it did before that stands.
///
/// A function with nothing per entity runs once. In a build without debug assertions, the function is
/// always inlined into its loops, unless it is marked `#[inline(never)]` or `#[cold]`.
///
/// | Option | Meaning |
/// |---|---|
/// | `with(A, B)`, `without(C)` | only entities that have, or lack, these components |
/// | `filter(F)` | only entities that pass a filter of `polyecs::filter`, such as `Or<(With<A>, With<B>)>` |
/// | `foreign(Point, T)` | these components and resources derive nothing of polyecs's; elsewhere each is a `Foreign` |
/// | `parallel` | the loop may be split over threads; allows per-entity parameters, `#[resource] &R`, `&Query` and `Commands` |
/// | `ordered` | the loop and each query go by `Serial`, the same on every backend; it then runs on one thread |
/// | `backends(bevy)` | for these backends only, and free to take their libraries' own components |
/// | `name = Ident` | the name of the generated type |
/// | `crate = path` | where polyecs is, if another crate re-exports it |
#[proc_macro_attribute]
pub fn system(options: TokenStream, function: TokenStream) -> TokenStream {
    shell::system::expand(options.into(), function.into()).into()
}

/// Makes a type a component of polyecs and of every enabled library.
///
/// `#[require(A, B(7), C { x: 1 }, D::new(), E::Variant, F = value)]` gives an entity these components too whenever it
/// gets this one, unless it has them. A bare type starts as its default.
///
/// `#[polyecs(crate = path)]` says where polyecs is, if another crate re-exports it.
#[proc_macro_derive(Component, attributes(polyecs, require))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    shell::derive::expand(model::Derived::Component, input.into()).into()
}

/// Makes a type a resource of polyecs, and of bevy if that is enabled.
///
/// `#[polyecs(crate = path)]` says where polyecs is, if another crate re-exports it.
#[proc_macro_derive(Resource, attributes(polyecs))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    shell::derive::expand(model::Derived::Resource, input.into()).into()
}

/// Makes a struct of components and bundles a bundle, to spawn, insert or remove.
///
/// `#[polyecs(crate = path)]` says where polyecs is, if another crate re-exports it.
#[proc_macro_derive(Bundle, attributes(polyecs))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    shell::bundle::expand(input.into()).into()
}

/// Makes a struct of a system's parameters one parameter, which a system takes as `#[param] name: Struct`.
///
/// `#[polyecs(crate = path)]` says where polyecs is, if another crate re-exports it.
#[proc_macro_derive(SystemParam, attributes(polyecs, resource, state, scratch, subscribe, removed, param))]
pub fn derive_system_param(input: TokenStream) -> TokenStream {
    shell::fields::expand(input.into()).into()
}

/// Only the libraries' traits of `derive(Component)`, for `Foreign`. Not public API.
#[doc(hidden)]
#[proc_macro_derive(LibraryComponent)]
pub fn derive_library_component(input: TokenStream) -> TokenStream {
    shell::derive::expand_for_libraries(model::Derived::Component, input.into()).into()
}

/// Only the libraries' traits of `derive(Resource)`, for `Post`. Not public API.
#[doc(hidden)]
#[proc_macro_derive(LibraryResource)]
pub fn derive_library_resource(input: TokenStream) -> TokenStream {
    shell::derive::expand_for_libraries(model::Derived::Resource, input.into()).into()
}

/// For `#[system]` on a deprecated function. Not public API.
#[doc(hidden)]
#[proc_macro_derive(DeprecatedSystem, attributes(polyecs_impls))]
pub fn derive_deprecated_system(input: TokenStream) -> TokenStream {
    shell::deprecated::expand(input.into()).into()
}

/// Makes a type a message. It must also be `Clone` and `Debug`.
///
/// Beside `struct Click` comes `ClickPattern`, which `Click::pattern()` gives. That has a method for
/// each field marked `#[key]`, of which there can be eight. A key is `Eq + Hash`.
///
/// `#[polyecs(pattern = Name)]` gives the pattern another name. `#[polyecs(crate = path)]` says where polyecs is, if another crate re-exports it.
#[proc_macro_derive(Message, attributes(key, polyecs))]
pub fn derive_message(input: TokenStream) -> TokenStream {
    shell::message::expand(input.into()).into()
}
