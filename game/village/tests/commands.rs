//! What the village adds to the harness's commands.

use std::{
    fs,
    process::{Command, Output},
};

fn village(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_village")).args(arguments).output().unwrap()
}

#[test]
fn run_prints_the_census() {
    let output = village(&["run", "--size", "4096", "--warmup", "0", "--ticks", "4", "--json"]);
    let json: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let stats = json["stats"].as_object().unwrap();
    let names: Vec<_> = stats.keys().map(String::as_str).collect();
    assert_eq!(
        names.join(" "),
        "entities trees rocks deposits deer villages buildings smithies villagers starved on_water"
    );
    assert_eq!([&stats["villages"], &stats["buildings"], &stats["villagers"]], [4, 12, 4]);
}

#[test]
fn a_wrong_size_is_refused_with_the_valid_ones() {
    for command in ["run", "compare", "map"] {
        for size in ["0", "1000", "133120", "-2048", "99999999999999999999", "8k"] {
            let output = village(&[command, "--size", size]);
            assert_eq!(output.status.code(), Some(2));
            assert!(
                String::from_utf8_lossy(&output.stderr).contains("a multiple of 2048 from 2048 to 131072")
            );
        }
    }
}

#[test]
fn map_writes_a_png_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let map = |name: &str| {
        village(&[
            "map",
            "--size",
            "2048",
            "--ticks",
            "10",
            "--out",
            folder.path().join(name).to_str().unwrap(),
        ])
    };
    assert!(map("map.png").status.success());
    assert!(fs::read(folder.path().join("map.png")).unwrap().starts_with(b"\x89PNG"));

    let refused = map("missing/map.png");
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("its folder does not exist"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
