//! Each layer of a crate names only itself and the layers below it, as `docs/architecture.md` says.

use std::{
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::{TokenStream, TokenTree};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The first name of each path that starts at `crate`.
fn roots(code: TokenStream) -> Vec<String> {
    let tokens: Vec<_> = code.into_iter().collect();
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            (TokenTree::Group(group), _) => found.extend(roots(group.stream())),
            (TokenTree::Ident(name), [TokenTree::Punct(colon), _, next, ..])
                if name == "crate" && colon.as_char() == ':' =>
            {
                let list: Vec<_> = match next {
                    TokenTree::Group(list) => list.stream().into_iter().collect(),
                    _ => vec![next.clone()],
                };
                let paths = list.split(|token| token.to_string() == ",");
                found.extend(paths.filter_map(|path| path.first()).map(ToString::to_string));
            }
            _ => {}
        }
    }
    found
}

/// `layers` run from the lowest up, and `anywhere` is what all of them may name.
fn assert_layered(folder: &str, layers: &[&str], anywhere: &[&str]) {
    let mut upward = Vec::new();
    for (height, layer) in layers.iter().enumerate() {
        for file in sources(&Path::new(folder).join(layer)) {
            for root in roots(fs::read_to_string(&file).unwrap().parse().unwrap()) {
                if !layers[..=height].contains(&&*root) && !anywhere.contains(&&*root) {
                    upward.push(format!("{} names crate::{root}", file.display()));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_runtime_has_no_import_circle() {
    let core = ["types", "journal", "backend", "query", "world", "system", "schedule"];
    let services =
        ["encoding", "stack", "messages", "listing", "rollback", "scenario", "snapshot", "setup", "any"];
    assert_layered("runtime", &[&core[..], &services].concat(), &["backends"]);
}

#[test]
fn the_macros_have_no_import_circle() {
    assert_layered("macros/src", &["model", "parse", "check", "emit", "shell"], &[]);
}

#[test]
fn the_village_has_no_import_circle() {
    assert_layered("game/village/src", &["model", "map", "rules", "app"], &[]);
}
