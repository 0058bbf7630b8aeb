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
        "entities trees rocks deposits deer villages buildings smithies villagers starved on_water trades raids"
    );
    assert_eq!([&stats["villages"], &stats["buildings"], &stats["villagers"]], [4, 12, 4]);
}

#[test]
fn a_feud_is_the_same_with_rollbacks() {
    let feud = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/feud.toml");
    let flags =
        "compare --size 2048 --warmup 5000 --ticks 300 --samples 1 --rollback 70 --backends hecs --scenario";
    let output = village(&Vec::from_iter(flags.split(' ').chain([feud])));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("changes nothing"), "{said}");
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

fn succeed(arguments: &[&str]) -> serde_json::Value {
    let output = village(&[&["run", "--json", "--warmup", "0"], arguments].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(arguments: &[&str], expected: &str) {
    let output = village(arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains(expected), "{message}");
}

#[test]
fn a_saved_game_goes_on_with_its_own_size_seed_and_rules() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (rules, binary, text) = (&path("rules.toml"), &path("game"), &path("game.ron"));
    let printed = String::from_utf8(village(&["scenario"]).stdout).unwrap();
    fs::write(rules, printed.replace("villages_per_tile = 1", "villages_per_tile = 2")).unwrap();

    let world = ["--size", "2048", "--seed", "7", "--scenario", rules];
    let unbroken = succeed(&[&world[..], &["--ticks", "900"]].concat());
    succeed(&[&world[..], &["--ticks", "300", "--save", binary]].concat());
    succeed(&["--load", binary, "--ticks", "300", "--save", text]);
    let resumed = succeed(&["--load", text, "--ticks", "300", "--save", text]);
    for field in ["size", "seed", "checksum", "stats"] {
        assert_eq!(resumed[field], unbroken[field]);
    }
    assert_eq!(resumed["stats"]["villages"], 2);

    let whole = fs::read(binary).unwrap();
    fs::write(path("cut"), &whole[..whole.len() / 2]).unwrap();
    assert_refused(&["run", "--load", &path("cut"), "--save", binary], "cut short");
    assert_refused(&["run", "--load", rules], "not a polyecs snapshot");
    assert_refused(&["run", "--load", binary, "--seed", "1"], "cannot be used with");
    assert_refused(&["run", "--load", binary, "--events", binary], "named twice");
    assert_refused(&["compare", "--scenario", text], "game.ron:1");
    assert_eq!(fs::read(binary).unwrap(), whole);
}

#[test]
fn events_are_the_same_on_every_backend_and_add_up_to_the_census() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("events.jsonl");
    let mut files = Vec::new();
    polyecs::for_each_backend!(B => {
        let flags = ["--size", "4096", "--backend", <B as polyecs::Backend>::NAME, "--ticks"];
        let before = succeed(&[&flags[..], &["0"]].concat())["stats"].clone();
        let after = succeed(&[&flags[..], &["36000", "--events", path.to_str().unwrap()]].concat());
        assert_eq!(after["checksum"], "704f5582d2bddbce", "listening changes nothing");
        files.push((fs::read_to_string(&path).unwrap(), before, after["stats"].clone()));
    });
    assert!(files.iter().all(|file| *file == files[0]));

    let (text, before, after) = &files[0];
    let events: Vec<serde_json::Value> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let count = |kind: &str| events.iter().filter(|event| event["event"] == kind).count() as u64;
    let sources = |stats: &serde_json::Value| {
        ["trees", "rocks", "deposits", "deer"].map(|kind| stats[kind].as_u64().unwrap())
    };
    assert_eq!(count("harvest"), sources(before).iter().sum::<u64>() - sources(after).iter().sum::<u64>());
    assert_eq!(
        [count("building"), count("death"), count("birth") - count("death")],
        ["buildings", "starved", "villagers"].map(|name| after[name].as_u64().unwrap())
    );
    assert!(count("delivery") > 0 && events.is_sorted_by_key(|event| event["tick"].as_u64()));
}

#[test]
fn a_scenario_that_does_not_play_as_it_reads_is_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("edits.toml");
    for (edit, warning) in [
        ("hunger.damage = 0.0001", "`hunger.damage`: 0.0001 plays as 0; write 0, or at least 0.001"),
        ("templates.tree.health = 1e-6", "`templates.tree.health`: 0.000001 plays as 0"),
        ("hunger.damage = 0.001\nbuilding.site_distance = [100, 300]", ""),
    ] {
        fs::write(&path, edit).unwrap();
        let output = village(&[
            "run",
            "--size",
            "2048",
            "--warmup",
            "0",
            "--ticks",
            "1",
            "--scenario",
            path.to_str().unwrap(),
        ]);
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && printed.contains(warning), "{printed}");
        assert_eq!(printed.matches("edits.toml:").count(), usize::from(!warning.is_empty()), "{printed}");
    }
}

#[test]
fn a_misspelt_field_in_a_save_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("typo.ron");
    fs::write(&path, include_str!("samples/village-1.ron").replace("stockpile:Some", "stockpil:Some"))
        .unwrap();
    assert_refused(&["run", "--load", path.to_str().unwrap()], "no field `stockpil`");
}

#[cfg(unix)]
mod outputs {
    use std::{
        fs::OpenOptions,
        os::unix::fs::{PermissionsExt, symlink},
        path::Path,
    };

    use super::*;

    fn run_in(folder: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_village"));
        command
            .current_dir(folder)
            .args(["run", "--size", "2048", "--warmup", "0", "--ticks", "1"])
            .args(arguments);
        command
    }

    #[test]
    fn a_log_that_is_standard_output_is_added_to() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        for name in ["/dev/stdout", "log"] {
            fs::write(&log, "earlier\n").unwrap();
            let open = OpenOptions::new().append(true).open(&log).unwrap();
            assert!(run_in(folder.path(), &["--events", name]).stdout(open).status().unwrap().success());
            let text = fs::read_to_string(&log).unwrap();
            assert!(text.starts_with("earlier\n") && text.contains("checksum"), "{text}");
        }
    }

    #[test]
    fn a_replaced_file_keeps_its_mode_and_its_links() {
        let folder = tempfile::tempdir().unwrap();
        let (save, link) = (folder.path().join("save"), folder.path().join("link"));
        symlink("save", &link).unwrap();
        let save_to_link = || run_in(folder.path(), &["--save", "link"]).output().unwrap();
        assert!(save_to_link().status.success());
        fs::set_permissions(&save, fs::Permissions::from_mode(0o640)).unwrap();
        assert!(save_to_link().status.success() && link.is_symlink());
        assert_eq!(fs::metadata(&save).unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn a_target_that_would_lose_data_is_refused_before_the_run() {
        let folder = tempfile::tempdir().unwrap();
        let inside = |name| folder.path().join(name);
        fs::create_dir(inside("d")).unwrap();
        symlink("q", inside("link")).unwrap();
        fs::write(inside("kept"), "mine").unwrap();
        fs::set_permissions(inside("kept"), fs::Permissions::from_mode(0o400)).unwrap();
        for (arguments, expected) in [
            (&["--save", "kept"][..], "it is read-only"),
            (&["--save", "saves/"], "it names no file"),
            (&["--save", "d/../q", "--events", "q"], "named twice"),
            (&["--save", "link", "--events", "q"], "named twice"),
        ] {
            let output = run_in(folder.path(), arguments).output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(2) && message.contains(expected), "{message}");
        }
        assert_eq!(fs::read_to_string(inside("kept")).unwrap(), "mine");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
