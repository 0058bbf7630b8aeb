//! The harness's commands on an app.

use std::process::{Command, Output};

fn meadow(command: &str) -> (Output, String) {
    let small = ["--size", "200", "--warmup", "0", "--ticks", "500"];
    let output =
        Command::new(env!("CARGO_BIN_EXE_meadow")).args(command.split(' ')).args(small).output().unwrap();
    let text = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat();
    (output, text)
}

/// `compare` fails if a checksum differs.
#[test]
fn every_backend_plays_the_game_that_bevy_itself_plays() {
    let (output, text) = meadow("compare --samples 1");
    assert!(output.status.success() && text.contains("bevy-itself"), "{text}");
}

#[test]
fn a_profile_names_the_systems() {
    let (output, text) = meadow("run --profile");
    assert!(output.status.success() && text.contains("deliver"), "{text}");
}

#[test]
fn threads_are_refused() {
    let (output, text) = meadow("run --threads 2");
    assert!(!output.status.success() && text.contains("one thread"), "{text}");
}
