//! The commands, run as a user runs them. With `FAULT` set, this program is the workload under test.

mod globals;
mod order;
mod rollback;
mod threads;
mod town;

use std::{
    env, fs,
    path::Path,
    process::{self, Command, ExitCode, Stdio},
    thread,
    time::Duration,
};

use libtest_mimic::{Arguments, Trial};
use polyecs::prelude::*;
use polyecs_bench::{Checksum, Failure, Setup, Workload};
use serde_json::{Value, json};

#[derive(Component)]
struct Age(u64);

#[system]
fn ageing(age: &mut Age) {
    age.0 += 1;
}

/// Goes wrong in the named way on the last backend, in tick 7.
struct Faulty(String);

fn backends() -> Vec<&'static str> {
    let mut names = Vec::with_capacity(4);
    polyecs::for_each_backend!(B => names.push(B::NAME));
    names
}

impl Workload for Faulty {
    const NAME: &str = "=faulty<b>";
    const SIZE: u64 = 10;
    const WARMUP: u64 = 5;
    const TICKS: u64 = 20;

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        world.spawn_batch((0..setup.size).map(|_| Age(setup.seed)));
        schedule.add(AgeingSystem);
        Ok(())
    }

    fn tick<B: Backend>(
        &self,
        world: &mut World<B>,
        systems: &mut polyecs_bench::Systems<B>,
    ) -> Result<(), Failure> {
        systems.run(world)?;
        let mut ages = world.query_mut::<&mut Age>();
        let age = ages.iter_mut().next().unwrap();
        match self.0.as_str() {
            // On every backend, the first in visit order gains; unshuffled, that is always the same one.
            "favour" => age.0 += 1,
            _ if age.0 != 7 || backends().last() != Some(&B::NAME) => {}
            "drift" => age.0 += 100,
            "panic" => panic!("the game's own words"),
            "abort" => process::abort(),
            "chatter" => print!("no newline"),
            _ => {}
        }
        Ok(())
    }

    fn checksum<B: Backend>(&self, world: &World<B>, checksum: &mut Checksum) {
        world.query::<&Age>().for_each(|age| checksum.add(age.0));
    }
}

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

fn run_in(folder: &Path, fault: &str, arguments: &str) -> Outcome {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.current_dir(folder).env("FAULT", fault).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn run(fault: &str, arguments: &str) -> Outcome {
    run_in(tempfile::tempdir().unwrap().path(), fault, arguments)
}

fn run_reports_the_plan_the_state_and_a_profile_on_request() {
    let plain = run("none", "run --json --size 3 --seed 1 --warmup 2 --ticks 4").json();
    let mut expected = Checksum::new();
    (0..3).for_each(|_| expected.add(7_u64));
    assert_eq!(plain["checksum"], expected.to_string());
    assert_eq!(
        [&plain["format"], &plain["size"], &plain["seed"], &plain["warmup"], &plain["ticks"]],
        [1, 3, 1, 2, 4]
    );
    assert_eq!((&plain["backend"], &plain["stats"]), (&json!(backends()[0]), &json!({"entities": 3})));
    assert_eq!(plain.get("systems"), None);
    assert_eq!(run("none", "run --json --profile").json()["systems"][0]["name"], "ageing");
}

fn a_profile_accounts_for_the_time_outside_systems() {
    let json = run("town:idle", "run --json --profile").json();
    let seconds = |value: &Value| value.as_f64().unwrap();
    let in_systems: f64 =
        json["systems"].as_array().unwrap().iter().map(|system| seconds(&system["seconds"])).sum();
    assert!((in_systems + seconds(&json["outside_seconds"]) - seconds(&json["seconds"])).abs() < 1e-6);
    assert!(seconds(&json["outside_seconds"]) >= 18.0 * 0.002, "it sleeps that long");
    for command in ["run --profile", "compare --profile --samples 1"] {
        assert!(run("none", command).stdout.contains("\n(outside systems) "));
    }
}

/// The worker holds a lock on a file for as long as it lives.
fn a_worker_ends_when_compare_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let eventually = |holds: &dyn Fn() -> bool| {
        (0..1200).any(|_| {
            holds() || {
                thread::sleep(Duration::from_millis(50));
                false
            }
        })
    };
    let mut command = Command::new(env::current_exe().unwrap());
    command.current_dir(folder.path()).env("FAULT", "town:endless").arg("compare").stderr(Stdio::null());
    let mut compare = command.spawn().unwrap();
    assert!(eventually(&|| folder.path().join("locked").exists()));
    let lock = fs::File::open(folder.path().join("playing")).unwrap();
    assert!(lock.try_lock().is_err());

    compare.kill().unwrap();
    compare.wait().unwrap();
    assert!(eventually(&|| lock.try_lock().is_ok()));
}

fn compare_ranks_every_backend_and_writes_three_files() {
    let folder = tempfile::tempdir().unwrap();
    let outcome = run_in(folder.path(), "chatter", "compare --json --size 10,100 --samples 2 --out new/out");
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(outcome.stderr.contains("debug build"), cfg!(debug_assertions));
    let rows = outcome.json()["results"].as_array().unwrap().clone();
    assert_eq!(rows.len(), 2 * backends().len());
    assert!(rows.iter().all(|row| row["sample_seconds"].as_array().unwrap().len() == 2 && row["entities"] == row["size"]));
    let ratios = |row: &Value| ["ratio_low", "ratio", "ratio_high"].map(|field| row[field].as_f64().unwrap());
    assert!(
        rows.iter().all(|row| ratios(row).is_sorted() && row["rank"].as_u64() <= row["worst_rank"].as_u64())
    );
    assert_eq!(rows.iter().filter(|row| row["rank"] == 1 && ratios(row) == [1.0; 3]).count(), 2);
    assert_eq!((&outcome.json()["verified"], &outcome.json()["ordered"]), (&json!(true), &json!([])));

    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("new/out/results.json"), outcome.stdout);
    let csv = read("new/out/results.csv");
    assert_eq!(csv.lines().count(), 1 + rows.len());
    assert!(csv.lines().nth(1).unwrap().starts_with("'=faulty<b>,"));
    assert!(read("new/out/report.html").contains("Time against the number of entities"));

    assert_eq!(run_in(folder.path(), "none", "report new/out/results.json --out again").status, 0);
    assert_eq!(read("again/report.html"), read("new/out/report.html"));
}

fn differing_checksums_name_the_tick_and_give_no_ranking() {
    let outcome = run("drift", "compare --samples 1");
    assert_eq!(outcome.status, 1);
    let pair = format!(
        "{} and {} part at tick 7, in the code outside systems",
        backends()[0],
        backends().last().unwrap()
    );
    assert!(outcome.stderr.contains(&pair), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("no ranking") && !outcome.stdout.contains("ratio"));
}

fn shuffling_exposes_a_dependence_on_visit_order() {
    let shuffled = |fault| run(fault, "compare --samples 1 --shuffle 3");
    if !backends().contains(&"naive") {
        assert!(shuffled("none").status == 2 && shuffled("none").stderr.contains("--features naive"));
        return;
    }
    assert_eq!(
        [run("favour", "compare --samples 1").status, shuffled("none").status, shuffled("favour").status],
        [0, 0, 1]
    );
    assert!(shuffled("favour").stderr.contains("and naive part at tick"));
    assert!(shuffled("none").stdout.contains("(reference design)"));
}

fn a_crash_is_reported_while_the_others_finish() {
    for (fault, words) in [("panic", "the game's own words"), ("abort", "crashed")] {
        let outcome = run(fault, "compare --samples 2 --json");
        assert_eq!(outcome.status, 1);
        assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
        assert_eq!(outcome.json()["failures"][0]["backend"], *backends().last().unwrap());
        assert_eq!(outcome.json()["results"].as_array().unwrap().len(), backends().len() - 1);
    }
}

fn wrong_input_has_status_2_and_is_named() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cut.json"), &include_str!("../samples/results-1.json")[..300]).unwrap();
    let cases = [
        ("run --backend entt", "compiled in: "),
        ("run --size 0", "from 1 to 100000000"),
        ("run --size big", "from 1 to 100000000"),
        ("run --ticks -1", "from 0 to 10000000"),
        ("run --threads 0", "from 1 to 256"),
        ("run --sede 1", "--seed"),
        ("compare --samples 0", "from 1 to 1000"),
        ("run --ordered aging", "no system `aging`; it has ageing, outside-systems"),
        ("compare --ordered aging", "no system `aging`"),
        ("compare --ordered ageing --fix-order", "--fix-order"),
        ("compare --ticks 0", "--ticks"),
        ("compare --out cut.json", "cut.json"),
        ("report cut.json --out out", "cut.json"),
        ("report missing.json --out out", "missing.json"),
    ];
    for (arguments, words) in cases {
        let outcome = run_in(folder.path(), "none", arguments);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""), "{arguments}");
        assert!(outcome.stderr.contains(words), "{arguments}: {}", outcome.stderr);
    }
    assert!(!folder.path().join("out").exists());
}

fn a_report_keeps_machines_apart_and_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let sample = include_str!("../samples/results-1.json");
    let mut hostile: Value =
        serde_json::from_str(&sample.replace("hecs", "<script>").replace("death", "</svg><script>")).unwrap();
    hostile["machine"]["cpu"] = json!("<script>");
    fs::write(folder.path().join("a.json"), sample).unwrap();
    fs::write(folder.path().join("b.json"), hostile.to_string()).unwrap();
    fs::write(folder.path().join("c.json"), sample).unwrap();

    assert_eq!(run_in(folder.path(), "none", "report a.json b.json c.json --out .").status, 0);
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    let sections: Vec<_> =
        page.split("<h2>").skip(1).map(|machine| machine.matches("<section>").count()).collect();
    assert_eq!(sections, [2, 1]);
    assert!(page.contains("</h1>\n<p class=\"verdict\">On village at size "));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
}

fn main() -> ExitCode {
    if let Ok(fault) = env::var("FAULT") {
        return match fault.strip_prefix("town:") {
            Some(variant) => polyecs_bench::main(town::Town(variant.to_owned())),
            None if fault == "crowd" => polyecs_bench::main(threads::Crowd),
            None if fault == "fair" => polyecs_bench::main(globals::Fair),
            None => polyecs_bench::main(Faulty(fault)),
        };
    }
    macro_rules! trials {
        ($($test:path $(where $can_run:expr)?),* $(,)?) => {
            vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })$(.with_ignored_flag(!$can_run))?),*]
        };
    }
    let (has_two, has_four) = (backends().len() >= 2, backends().len() >= 4);
    // On a small game, the libraries of tables all visit in one order.
    let orders_differ = ["hecs", "shipyard"].iter().all(|name| backends().contains(name));
    let trials = trials![
        run_reports_the_plan_the_state_and_a_profile_on_request,
        compare_ranks_every_backend_and_writes_three_files,
        differing_checksums_name_the_tick_and_give_no_ranking where has_two,
        shuffling_exposes_a_dependence_on_visit_order where has_two,
        a_crash_is_reported_while_the_others_finish,
        wrong_input_has_status_2_and_is_named,
        a_report_keeps_machines_apart_and_text_as_text,
        a_profile_accounts_for_the_time_outside_systems,
        a_worker_ends_when_compare_is_killed,
        globals::a_global_generator_does_not_get_an_innocent_system_blamed where has_two,
        threads::a_game_gets_as_many_threads_as_are_asked_for where has_four,
        rollback::a_game_that_lists_all_its_state_passes,
        rollback::state_that_is_not_taken_back_is_found_by_system_and_value,
        order::a_divergence_names_the_system_the_entity_and_both_values where orders_differ,
        order::fix_order_orders_just_the_dependent_systems_and_gives_one_checksum,
        order::fix_order_covers_code_outside_systems_and_new_worlds,
        order::fix_order_says_when_order_is_not_the_cause where has_four,
        order::unverified_results_say_so_on_every_table_and_chart where orders_differ,
        order::a_workload_without_a_whole_state_is_told_so,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
