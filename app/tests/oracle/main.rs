//! bevy is the oracle. The cases are compiled once against it and once against us, and must say the same.

extern crate polyecs_app as bevy;

mod cases;
mod native;

use bevy::prelude::App;

fn assert_same(name: &str, expected: &[String], play: impl Fn(App) -> Vec<String>) {
    assert!(!expected.is_empty(), "{name} says nothing");
    polyecs::for_each_backend!(B => {
        let (said, backend) = (play(App::on::<B>()), <B as polyecs::Backend>::NAME);
        let line = expected.iter().zip(&said).take_while(|(theirs, ours)| theirs == ours).count();
        let around = |lines: &[String]| lines[line.saturating_sub(6)..lines.len().min(line + 4)].join("\n");
        assert!(said == expected, "{name} on {backend}, line {line}\n--- bevy:\n{}\n--- ours:\n{}", around(expected), around(&said));
    });
}

macro_rules! cases {
    ($($module:ident: $($case:ident)*;)*) => {$($(
        #[test]
        fn $case() {
            let expected = test_oracle::on_first_backend(test_oracle::$module::$case);
            assert_same(stringify!($case), &expected, |app| cases::record(app, cases::$module::$case));
        }
    )*)*};
}

cases! {
    data: requirements hooks_and_observers removals relationships family_edits propagating_events observers_come_and_go;
    queries: data_forms lookups_and_sorts change_ticks param_sets missing_parameters;
    frames: fixed_time message_expiry state_trees conditions transforms buttons one_shot_systems plugins_and_exit;
    helpers: adapted_systems batches_and_names messages_that_go_with_a_state a_new_error_handler weak_orders
        handled_commands batched_loops attempts_on_a_group;
}

/// `SEEDS=1000` tries more. In seed 721, a parent dies before it hears of its child.
#[test]
fn random_apps() {
    for seed in (0..std::env::var("SEEDS").map_or(12, |seeds| seeds.parse().unwrap())).chain([721]) {
        let expected = test_oracle::on_first_backend(|app| test_oracle::random::play(app, seed));
        assert_same(&format!("seed {seed}"), &expected, |app| {
            cases::record(app, |app| cases::random::play(app, seed))
        });
    }
}

#[test]
fn a_new_app_has_a_backend() {
    assert_eq!(
        cases::on_first_backend(cases::data::removals),
        test_oracle::on_first_backend(test_oracle::data::removals)
    );
}

#[test]
#[should_panic = "error[B0001]"]
fn a_conflict_has_the_code_that_bevy_gives_it() {
    use bevy::prelude::*;
    bevy::ecs::system::assert_is_system(|_: Query<&mut cases::Id>, _: Query<&cases::Id>| {});
}

/// The oracle lacks these calls, as it is built without threads.
#[test]
fn a_parallel_reader_takes_each_message_once() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use bevy::prelude::*;

    #[derive(Message)]
    struct Blow(u32);
    #[derive(Resource, Default)]
    struct Total(AtomicU32);

    let double = |mut blows: MessageMutator<Blow>| blows.par_read().for_each(|blow| blow.0 *= 2);
    let add_up = |mut blows: MessageReader<Blow>, total: Res<Total>| {
        blows.par_read().for_each(|blow| _ = total.0.fetch_add(blow.0, Relaxed));
        assert!(blows.par_read().is_empty());
    };
    let mut app = App::new();
    app.add_message::<Blow>().init_resource::<Total>().add_systems(Update, (double, add_up).chain());
    app.world_mut().write_message_batch([Blow(1), Blow(20)]);
    (0..2).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Total>().0.load(Relaxed), 42);
}
