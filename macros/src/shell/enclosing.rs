//! Tells a function in an `impl` block from a free one.
//!
//! A macro is given only its item. In an `impl` block the compiler would refuse the system's type, with
//! several errors about code that the user never wrote. So the source file is asked, and if that cannot
//! answer, the function is taken to be free.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

const MARK: &str = "__polyecs_here ";

pub fn is_associated(function: &Ident) -> bool {
    proc_macro::is_available() && marked_source(function.span().unwrap()).and_then(search) == Some(true)
}

/// The file's tokens, with a mark before the name.
fn marked_source(name: proc_macro::Span) -> Option<TokenStream> {
    let mut text = std::fs::read_to_string(name.local_file()?).ok()?;
    let start: usize = text.split_inclusive('\n').take(name.line().checked_sub(1)?).map(str::len).sum();
    let (column, _) = text[start..].char_indices().nth(name.column().checked_sub(1)?)?;
    let may_be_nested =
        text[start..].starts_with(char::is_whitespace) || text[start..][..column].contains('{');
    // An editor may hold other text than the file does.
    if !may_be_nested || !text[start + column..].starts_with(&name.source_text()?) {
        return None;
    }
    text.insert_str(start + column, MARK);
    text.parse().ok()
}

/// Whether the mark is directly inside an `impl` or a `trait`. `None` if it is not among these tokens.
fn search(tokens: TokenStream) -> Option<bool> {
    let mut heading = Vec::new();
    for token in tokens {
        match &token {
            TokenTree::Group(group) => {
                let is_mark =
                    |token: TokenTree| matches!(token, TokenTree::Ident(name) if name == MARK.trim());
                let answer = match group.stream().into_iter().any(is_mark) {
                    true => Some(opens_impl(&heading)),
                    false => search(group.stream()),
                };
                if answer.is_some() {
                    // Another macro may move the function out.
                    return answer
                        .filter(|_| !heading.iter().any(|token| token == "!" || token == "#"))
                        .or(Some(false));
                }
                if group.delimiter() == Delimiter::Brace || heading == ["#", "!"] || is_inert(&heading, group)
                {
                    heading.clear();
                }
            }
            TokenTree::Punct(end) if end.as_char() == ';' => heading.clear(),
            _ => heading.push(token.to_string()),
        }
    }
    None
}

/// Whether the group is the first attribute of its item, and no macro.
fn is_inert(heading: &[String], group: &proc_macro2::Group) -> bool {
    let name = group.stream().into_iter().next().map(|name| name.to_string());
    heading == ["#"]
        && name.is_some_and(|name| ["doc", "cfg", "allow", "expect", "test"].contains(&name.as_str()))
}

fn opens_impl(heading: &[String]) -> bool {
    let keyword = heading
        .iter()
        .find(|word| ["impl", "trait", "fn", "mod", "const", "static", "let"].contains(&word.as_str()));
    keyword.is_some_and(|keyword| keyword == "impl" || keyword == "trait")
}
