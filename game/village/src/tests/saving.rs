use glam::Vec2;
use polyecs::{prelude::*, snapshot::Form};
use polyecs_bench::Checksum;
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use super::stage::Stage;
use crate::{
    app::save,
    model::{
        random::{Purpose, Random},
        sources::Source,
    },
    rules::orders::Order,
};

/// Saved by `village run --size 2048 --warmup 0 --ticks 5000 --scenario sparse.toml`, in version 1 of the
/// schema: two in format 1 of snapshots, and two in format 2.
const SAMPLES: [&[u8]; 4] = [
    include_bytes!("../../tests/samples/village-1.save"),
    include_bytes!("../../tests/samples/village-1.ron"),
    include_bytes!("../../tests/samples/village-1-format-2.save"),
    include_bytes!("../../tests/samples/village-1-format-2.ron"),
];

/// Saved in the middle of two raids by `village run --size 2048 --warmup 0 --ticks 5200 --scenario feud.toml`, in
/// version 2 of the schema.
const FEUDS: [&[u8]; 2] = [
    include_bytes!("../../tests/samples/village-2.save"),
    include_bytes!("../../tests/samples/village-2.ron"),
];

/// The same moment, in version 3 of the schema and format 3 of snapshots.
const FEUDS_3: [&[u8]; 2] = [
    include_bytes!("../../tests/samples/village-3.save"),
    include_bytes!("../../tests/samples/village-3.ron"),
];

/// Short lives and quick work, so that every rule is at play within a few thousand ticks.
const HECTIC: &str = "
    world.villages_per_tile = 3
    hunger = { wants_to_eat = 5, starves = 10, damage = 6 }
    villagers = { damage = 5, replacement_delay = 2 }
    templates.villager.speed = 600
";

/// Publishes orders that are still unread when the world is saved.
fn play<B: Backend>(stage: &mut Stage<B>, ticks: u32) {
    stage.play(ticks);
    let spot = Vec2::splat((ticks * 7 % 2048) as f32);
    for order in [Order::Clear(spot, 100.0), Order::Plant(Source::Deer, spot), Order::Found(spot)] {
        stage.world.publish(order);
    }
}

#[test]
fn a_game_passed_through_every_backend_ends_as_an_unbroken_one() {
    let (mut random, mut legs, mut saved) = (Random::new(5, Purpose::Index, 0), Vec::new(), None::<Vec<u8>>);
    let mut last = Checksum::new();
    for form in [Form::Binary, Form::Text, Form::Binary] {
        polyecs::for_each_backend!(B => {
            let mut stage = match &saved {
                Some(bytes) => Stage::<B>::around(save::restore(&bytes[..]).unwrap()),
                None => Stage::edited(2048, 1, HECTIC),
            };
            assert!(saved.is_none() || stage.checksum() == last);
            legs.push(random.below(900));
            play(&mut stage, *legs.last().unwrap());
            (last, saved) = (stage.checksum(), Some(save::snapshot(&stage.world, form).unwrap()));
        });
    }

    polyecs::for_each_backend!(B => {
        let mut unbroken = Stage::<B>::edited(2048, 1, HECTIC);
        legs.iter().for_each(|ticks| play(&mut unbroken, *ticks));
        assert_eq!(unbroken.checksum(), last);
        assert!(unbroken.stat("starved") > 0 && unbroken.stat("villages") > 3);
    });
}

on_every_backend! {
    fn an_old_scenario_keeps_its_mistakes_and_loses_its_folders<B>() {
        let old = str::from_utf8(FEUDS[1]).unwrap();
        let (before, after) = old.rsplit_once("feud.toml\",text:\"").unwrap();
        let old = format!(r#"{before}C:\\Ada/mods\\feud.toml",text:"building.cost_growth = {{}}\n{after}"#);
        let mut saved = old.into_bytes();
        for _ in 0..2 {
            let world = save::restore::<B>(&saved[..]).unwrap();
            assert_eq!(Stage::around(world).checksum(), Stage::<B>::around(save::restore(FEUDS[1]).unwrap()).checksum());
            saved = save::snapshot(&save::restore::<B>(&saved[..]).unwrap(), Form::Text).unwrap();
            assert!(str::from_utf8(&saved).unwrap().contains("(name:\"feud.toml\","));
        }
    }

    fn the_samples_of_version_1_play_on_as_ever<B>() {
        for sample in SAMPLES {
            let mut stage = Stage::<B>::around(save::restore(sample).unwrap());
            stage.play(3000);
            let mut unbroken = Stage::<B>::edited(2048, 0, include_str!("../../tests/samples/sparse.toml"));
            unbroken.play(8000);
            assert_eq!(stage.checksum(), unbroken.checksum());
            assert_eq!(["entities", "buildings"].map(|name| stage.stat(name)), [22, 4]);
        }
    }

    fn the_samples_of_versions_2_and_3_play_on_as_ever<B>() {
        for sample in FEUDS.into_iter().chain(FEUDS_3) {
            let mut stage = Stage::<B>::around(save::restore(sample).unwrap());
            stage.play(6800);
            assert_eq!(stage.checksum().to_string(), "655a426f244c2f93");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    /// Any number in the text is replaced, which gets past the parser more often than random bytes do.
    #[test]
    fn an_edited_save_is_refused_or_plays(
        is_feud in any::<bool>(),
        place in any::<Index>(),
        number in select(&["0", "1", "7", "255", "-5", "4294967295", "18446744073709551615", "-2147483648", "1e30", "NaN", "inf"][..]),
    ) {
        let text = str::from_utf8(if is_feud { FEUDS[1] } else { SAMPLES[1] }).unwrap();
        let is_numeric = |symbol: char| symbol.is_ascii_digit() || ".-".contains(symbol);
        let starts = (1..text.len()).filter(|at| b"( ,:[".contains(&text.as_bytes()[at - 1]) && text.as_bytes()[*at].is_ascii_digit());
        let start = *place.get(&starts.collect::<Vec<_>>());
        let edited = [&text[..start], number, text[start..].trim_start_matches(is_numeric)].concat();

        let mut is_done = false;
        polyecs::for_each_backend!(B => if !std::mem::replace(&mut is_done, true) {
            match save::restore::<B>(edited.as_bytes()) {
                Ok(world) => Stage::around(world).play(400),
                Err(reason) => prop_assert!(reason.contains("snapshot") || reason.contains("no state"), "{reason}"),
            }
        });
    }
}
