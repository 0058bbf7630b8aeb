//! Games that depend on visit order, or on something else.

use std::fs;

use serde_json::{Value, json};

use crate::{backends, run, run_in};

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a Value> {
    let mut values: Vec<_> = list.as_array().unwrap().iter().map(|item| &item[field]).collect();
    values.dedup();
    values
}

pub fn a_divergence_names_the_system_the_entity_and_both_values() {
    for (flags, system, component) in [("", "queue_up", "Ticket"), (" --ordered queue_up", "reward", "Gold")]
    {
        let outcome = run("town:", &format!("compare --json{flags}"));
        let json = outcome.json();
        assert_eq!(
            (outcome.status, &json["verified"], &json["results"][0]["rank"]),
            (1, &json!(false), &Value::Null)
        );
        assert_eq!(each(&json["divergences"], "system"), [system]);

        let difference = json["divergences"][0]["difference"].as_str().unwrap();
        let values = format!("{:?} is {component}(", component.to_lowercase());
        assert!(difference.contains("\"name\": Name(") && difference.contains(&values), "{difference}");
        assert!(difference.contains(&format!("and {component}(")), "{difference}");
        assert!(outcome.stderr.contains(&format!("in `{system}`: {difference}")), "{}", outcome.stderr);
        assert!(outcome.stderr.contains("`--fix-order`"));
    }
}

pub fn fix_order_orders_just_the_dependent_systems_and_gives_one_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = run_in(folder.path(), "town:", "compare --fix-order --samples 2 --out .");
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let json: Value = serde_json::from_slice(&fs::read(folder.path().join("results.json")).unwrap()).unwrap();
    assert_eq!((&json["ordered"], &json["verified"]), (&json!(["queue_up", "reward"]), &json!(true)));
    assert_eq!(each(&json["results"], "backend"), backends());

    let by_hand = run("town:", "run --json --ordered reward,queue_up").json();
    assert_eq!(each(&json["results"], "checksum"), [&by_hand["checksum"]]);
    assert_ne!(run("town:", "run --json").json()["checksum"], by_hand["checksum"]);

    assert!(
        outcome.stdout.contains("write `#[system(ordered)]` on `queue_up` and `reward`."),
        "{}",
        outcome.stdout
    );
    let shares = outcome.stdout.lines().find(|line| line.starts_with("reward ")).unwrap();
    assert_eq!(shares.matches('%').count(), backends().len());
}

pub fn fix_order_covers_code_outside_systems_and_new_worlds() {
    let ordered = |workload| {
        let outcome = run(workload, "compare --fix-order --samples 1 --json");
        assert_eq!(outcome.status, 0, "{}", outcome.stderr);
        outcome.json()["ordered"].clone()
    };
    assert_eq!(ordered("none"), json!([]));
    assert_eq!(ordered("favour"), json!(["outside-systems"]));
    assert_eq!(ordered("town:levels"), json!(["reward", "rebuild"]));
    let text = run("town:levels", "compare --fix-order --samples 1").stdout;
    assert!(text.contains("on `reward`; iterate with `iter_ordered` in `rebuild`."), "{text}");
}

pub fn fix_order_says_when_order_is_not_the_cause() {
    for (workload, cause, system, words) in [
        ("town:bits", "handles", "by_bits", "handle's bits"),
        ("town:chance", "chance", "by_chance", "`HashMap`"),
    ] {
        let outcome = run(workload, "compare --fix-order --json");
        let divergences = &outcome.json()["divergences"];
        assert_eq!((outcome.status, &outcome.json()["ordered"]), (1, &json!([])));
        assert!(
            each(divergences, "cause") == [cause] && each(divergences, "system").contains(&&json!(system)),
            "{divergences}"
        );
        assert!(outcome.stderr.contains("visit order is not the cause") && outcome.stderr.contains(words));
    }
}

pub fn unverified_results_say_so_on_every_table_and_chart() {
    let folder = tempfile::tempdir().unwrap();
    let outcome =
        run_in(folder.path(), "town:", "compare --unverified --samples 2 --size 12,40 --profile --out .");
    assert!(
        outcome.status == 0 && outcome.stderr.contains("warning: checksums differ"),
        "{}",
        outcome.stderr
    );
    // At each size: the checksums, the ranks, the details and the systems.
    assert_eq!(outcome.stdout.matches("Unverified: the checksums").count(), 2 * 4);

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let json: Value = serde_json::from_str(&read("results.json")).unwrap();
    assert!(json["verified"] == false && each(&json["results"], "rank").contains(&&json!(1)));
    let csv = read("results.csv");
    assert!(
        csv.contains(",verified,threads\n") && csv.lines().skip(1).all(|line| line.ends_with(",false,1"))
    );

    assert_eq!(run_in(folder.path(), "none", "report results.json --out .").status, 0);
    let page = read("report.html");
    assert!(page.contains("<p class=\"verdict\">Unverified: on town at size 40"));
    for (tag, count) in [("table", 2 * 4), ("svg", 2 * 3 + 1)] {
        let parts = page
            .split(&format!("<{tag}"))
            .skip(1)
            .map(|rest| rest.split_once(&format!("</{tag}>")).unwrap().0.contains("Unverified"))
            .collect::<Vec<_>>();
        assert_eq!(parts, vec![true; count], "{tag}");
    }
    assert!(!run("none", "compare --unverified --samples 1").stdout.contains("Unverified"));
}

pub fn a_workload_without_a_whole_state_is_told_so() {
    for (workload, words) in
        [("town:no schema", "implement its `schema` or its `checksum`"), ("town:half a schema", "Asleep")]
    {
        for command in ["run", "compare"] {
            let outcome = run(workload, command);
            assert!(outcome.status == 1 && outcome.stderr.contains(words), "{}", outcome.stderr);
            assert!(!outcome.stderr.contains("panicked"));
        }
    }
}
