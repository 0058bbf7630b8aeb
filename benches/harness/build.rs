//! Records the compiler's version, for the results.

use std::{env, process::Command};

fn main() {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output =
        Command::new(rustc).arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    println!("cargo::rustc-env=POLYECS_BENCH_RUSTC={}", String::from_utf8_lossy(&output).trim());
    println!("cargo::rerun-if-changed=build.rs");
}
