//! A wrong system gets a message that names its parameter. `TRYBUILD=overwrite` renews the snapshots.

#[test]
#[ignore = "it checks bevy's crates once more; `.ci/thorough` runs it"]
fn a_wrong_system_has_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
