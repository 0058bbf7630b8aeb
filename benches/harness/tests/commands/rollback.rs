//! `compare --rollback`, on games that list all of their state, or too little.

use crate::{Outcome, backends, run};

fn compare(variant: &str) -> Outcome {
    run(&format!("town:{variant}"), "compare --rollback 4 --samples 1 --ordered queue_up,reward,pay_more")
}

pub fn a_game_that_lists_all_its_state_passes() {
    let outcome = compare("wages");
    assert_eq!((outcome.status, outcome.stderr.contains("changes nothing")), (0, true), "{}", outcome.stderr);
}

pub fn state_that_is_not_taken_back_is_found_by_system_and_value() {
    let outcome = compare("transient wages");
    assert_eq!(outcome.status, 1);
    for words in ["in `pay_more`: an entity with", "its \"gold\" is Gold(", "rolled back"] {
        assert_eq!(outcome.stderr.matches(words).count(), backends().len(), "{}", outcome.stderr);
    }
    let unlisted = compare("unlisted wages");
    assert_eq!(
        (unlisted.status, unlisted.stderr.contains(".system(PayMoreSystem")),
        (1, true),
        "{}",
        unlisted.stderr
    );

    let without = run("none", "compare --rollback 4");
    assert_eq!((without.status, without.stderr.contains("implement `rollback`")), (2, true));
}
