//! One mistake, one message, whichever backends are on. `TRYBUILD=overwrite` renews the snapshots.

#[test]
fn each_mistake_has_its_message() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/*.rs");
    // The one exception: bevy's resources are its components too, and rustc reports that clash as well.
    cases.compile_fail(if cfg!(feature = "bevy") {
        "tests/ui/with_bevy/*.rs"
    } else {
        "tests/ui/without_bevy/*.rs"
    });
}
