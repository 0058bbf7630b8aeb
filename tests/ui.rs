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
    // These name traits, which rustc gives their whole paths once another crate has an item of that name.
    let mut backends = Vec::with_capacity(polyecs::BACKENDS.len());
    polyecs::for_each_backend!(B => backends.push(<B as polyecs::Backend>::NAME));
    if backends == ["hecs"] {
        cases.compile_fail("tests/ui/hecs_alone/*.rs");
    }
}
