//! What `cargo expand` shows, by its own steps: the compiler's expansion, then prettyplease.
//! `SNAPSHOTS=overwrite` renews the snapshots.

mod circles;
mod layers;

use std::{env, fs, process::Command};

const EXAMPLES: [&str; 2] = ["movement", "combat"];

fn expand(example: &str, feature: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .args([
            "rustc",
            "--profile=check",
            "--example",
            example,
            "--no-default-features",
            "--features",
            feature,
        ])
        .args(["--", "-Zunpretty=expanded"])
        // The same for both, as some build scripts run again when it changes.
        .env("RUSTC_BOOTSTRAP", EXAMPLES.join(","))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The impl that holds the loop, without the bounds that keep error messages short.
fn loops(expansion: &str) -> String {
    let mut file = syn::parse_file(expansion).unwrap();
    file.attrs.clear();
    file.items.retain(|item| matches!(item, syn::Item::Impl(block) if block.trait_.is_none()));
    for item in &mut file.items {
        if let syn::Item::Impl(block) = item {
            block.generics.where_clause = None;
        }
    }
    prettyplease::unparse(&file)
}

#[test]
#[ignore = "builds polyecs once per backend; `.ci/run` runs it"]
fn each_feature_expands_to_its_own_library_alone() {
    let features: Vec<_> = polyecs::BACKENDS.iter().map(|backend| backend.name).collect();
    let examples = |feature| EXAMPLES.map(|example| (example, feature));
    for (example, feature) in features.iter().flat_map(examples) {
        let expansion = expand(example, feature);
        for other in features.iter().filter(|other| *other != feature) {
            let mut code = expansion.lines().filter(|line| !line.starts_with("//"));
            assert_eq!(code.find(|line| line.to_lowercase().contains(other)), None, "with {feature} alone");
        }
        // A library's type stands there only if that library's code runs. flecs's cached query is a C type.
        let has_own_query = ["hecs", "bevy", "legion"].contains(feature);
        assert_eq!(loops(&expansion).contains("::native::"), has_own_query, "{example} on {feature}");
        let path = format!("tests/expand/{example}/{feature}.expanded");
        if env::var("SNAPSHOTS").is_ok_and(|mode| mode == "overwrite") {
            fs::write(&path, loops(&expansion)).unwrap();
        }
        assert_eq!(loops(&expansion), fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn the_docs_show_the_current_snapshot_and_example() {
    let example = include_str!("../../benches/harness/examples/particles.rs").split_once("\n\n").unwrap().1;
    assert!(include_str!("../../docs/benchmark-your-game.md").contains(example));
    assert!(include_str!("../../docs/guide.md").contains(include_str!("movement/bevy.expanded")));
}

#[test]
fn the_snippets_of_the_tutorial_are_the_dungeon() {
    let blocks = include_str!("../../docs/tutorial.md").split("```rust\n").skip(1);
    let snippets: Vec<_> = blocks.map(|block| block.split_once("```").unwrap().0).collect();
    let (_, program) = include_str!("../../game/dungeon/src/main.rs").split_once(")]\n\n").unwrap();
    assert_eq!(snippets.join("\n"), program.split_once("\n#[test]").unwrap().0);
}
