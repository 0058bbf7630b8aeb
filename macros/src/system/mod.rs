//! `#[system]`: parse, check, emit.

mod bounds;
mod cfg;
mod check;
pub mod emit;
mod generics;
pub mod model;
mod names;
mod options;
mod parse;
mod shell;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, ItemFn};

use self::{options::Options, shell::Shell};

pub fn expand(option_tokens: TokenStream, item: TokenStream) -> TokenStream {
    let mut function: ItemFn = match syn::parse2(item.clone()) {
        Ok(function) => function,
        Err(error) => return not_a_function(item, &error),
    };
    let (options, options_result) = Options::parse(option_tokens.clone());
    if let Some(both_ways) = cfg::split(&function, &option_tokens, &options.krate) {
        return both_ways;
    }

    let checked = options_result
        .and_then(|()| parse::system(&function, &options))
        .and_then(|system| check::system(&system).map(|()| system));
    let shell = Shell::new(&function, &options);
    let generated = match checked {
        Ok(system) => shell.around(&system),
        // The function and the type still come, so that their uses add no errors.
        Err(error) => shell.after_error(error),
    };
    shell::prepare_function(&mut function);
    quote!(#function #generated)
}

fn not_a_function(item: TokenStream, error: &Error) -> TokenStream {
    // The compiler reports a function that does not parse; anything else is ours to report.
    let error = syn::parse2::<syn::Item>(item.clone()).is_ok().then(|| {
        Error::new(error.span(), "`#[system]` goes on a free function with a body").into_compile_error()
    });
    quote!(#error #item)
}
