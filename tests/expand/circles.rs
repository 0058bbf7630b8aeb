//! No files of a layer use each other in a circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use syn::{Item, UseTree};

/// The files that each file imports from, by module path.
type Imports = BTreeMap<Vec<String>, BTreeSet<Vec<String>>>;

struct Module {
    /// Each name that a `use` brings in, with its whole path from the crate's root.
    uses: Vec<(String, Vec<String>)>,
    /// Whether it has anything but `mod` and `use`.
    has_code: bool,
}

fn flatten(tree: &UseTree, mut path: Vec<String>, uses: &mut Vec<(String, Vec<String>)>) {
    match tree {
        UseTree::Path(step) => {
            match &*step.ident.to_string() {
                "crate" => path.clear(),
                "super" => _ = path.pop(),
                "self" => {}
                name => path.push(name.to_owned()),
            }
            flatten(&step.tree, path, uses);
        }
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, path.clone(), uses)),
        UseTree::Name(name) => {
            uses.push((name.ident.to_string(), [path, vec![name.ident.to_string()]].concat()))
        }
        UseTree::Rename(name) => {
            uses.push((name.rename.to_string(), [path, vec![name.ident.to_string()]].concat()))
        }
        UseTree::Glob(_) => uses.push((String::new(), path)),
    }
}

fn module(source: &str, path: &[String]) -> Module {
    let mut module = Module { uses: Vec::new(), has_code: false };
    for item in syn::parse_file(source).unwrap().items {
        match item {
            Item::Use(item) => {
                let is_local = matches!(&item.tree, UseTree::Path(first) if ["crate", "super", "self"].iter().any(|root| first.ident == root));
                if is_local {
                    flatten(&item.tree, path.to_vec(), &mut module.uses);
                }
            }
            Item::Mod(item) if item.content.is_none() => {}
            _ => module.has_code = true,
        }
    }
    module
}

fn read(folder: &Path, path: &[String], modules: &mut BTreeMap<Vec<String>, Module>) {
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let path = if name == "mod" { path.to_vec() } else { [path, &[name]].concat() };
        if file.is_dir() {
            read(&file, &path, modules);
        } else {
            modules.insert(path.clone(), module(&fs::read_to_string(&file).unwrap(), &path));
        }
    }
}

/// The module that defines what a path names, behind any re-exports.
fn origin(path: &[String], modules: &BTreeMap<Vec<String>, Module>) -> Option<Vec<String>> {
    let len = (1..=path.len()).rev().find(|len| modules.contains_key(&path[..*len]))?;
    match modules[&path[..len]]
        .uses
        .iter()
        .find(|(name, further)| Some(name) == path.get(len) && further != path)
    {
        Some((_, further)) => origin(further, modules),
        None => Some(path[..len].to_vec()),
    }
}

fn imports(modules: &BTreeMap<Vec<String>, Module>) -> Imports {
    let of = |module: &Module| module.uses.iter().filter_map(|(_, path)| origin(path, modules)).collect();
    modules
        .iter()
        .filter(|(_, module)| module.has_code)
        .map(|(path, module)| (path.clone(), of(module)))
        .collect()
}

/// Each import that is part of a circle.
fn in_circles(imports: &Imports) -> Vec<String> {
    let leads_to = |from: &Vec<String>, to: &Vec<String>| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![from]);
        while let Some(file) = next.pop() {
            next.extend(imports.get(file).into_iter().flatten().filter(|used| seen.insert(*used)));
        }
        seen.contains(to)
    };
    let all = imports.iter().flat_map(|(file, used)| used.iter().map(move |used| (file, used)));
    let circular = all.filter(|(file, used)| file != used && leads_to(used, file));
    circular.map(|(file, used)| format!("{} uses {}", file.join("::"), used.join("::"))).collect()
}

#[test]
fn no_files_of_the_runtime_use_each_other_in_a_circle() {
    let mut modules = BTreeMap::new();
    read(&PathBuf::from("runtime"), &[], &mut modules);
    let circular = in_circles(&imports(&modules));
    assert!(circular.is_empty(), "{circular:#?}");
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let files = [
        ("a", "pub use self::b::B;"),
        ("a b", "use super::c::C; struct B;"),
        ("a c", "use super::B; struct C;"),
    ];
    let modules = files.map(|(path, source)| {
        let path: Vec<_> = path.split(' ').map(str::to_owned).collect();
        (path.clone(), module(source, &path))
    });
    assert_eq!(in_circles(&imports(&modules.into())), ["a::b uses a::c", "a::c uses a::b"]);
}
