//! `#[system]`: parse, check, emit.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Error;

use super::{cfg, function, surround::Surround};
use crate::{check, emit, parse};

pub fn expand(option_tokens: TokenStream, item: TokenStream) -> TokenStream {
    let function = match function::parse(item.clone()) {
        Ok(function) => function,
        Err(error) => return not_a_function(item, &error),
    };
    let (options, options_result) = parse::options(option_tokens.clone(), &emit::features());
    if let Some(both_ways) = cfg::split(&function, &option_tokens, &options.krate) {
        return both_ways;
    }

    let surround = Surround::new(&function, &options);
    let checked = options_result
        .and_then(|()| parse::system(&function, &options))
        .and_then(|system| check::system(&system).map(|undecided| (system, undecided)));
    let generated = match checked {
        Ok((system, undecided)) => surround.around(&system, &undecided),
        // The function and the type still come, so that their uses add no errors.
        Err(error) => surround.after_error(error),
    };
    let function = function::finish(function);
    quote!(#function #generated)
}

fn not_a_function(item: TokenStream, error: &Error) -> TokenStream {
    // The compiler reports a function that does not parse; anything else is ours to report.
    let error = syn::parse2::<syn::Item>(item.clone()).is_ok().then(|| {
        Error::new(error.span(), "`#[system]` goes on a free function with a body").into_compile_error()
    });
    quote!(#error #item)
}
