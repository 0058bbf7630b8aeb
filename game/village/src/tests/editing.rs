//! Scenarios and orders.

use glam::Vec2;

use super::stage::{Stage, meadow};
use crate::{
    model::{
        health::Health,
        scenario::{BUILT_IN, Scenario},
        sources::Source,
    },
    rules::{construction::next_in_queue, orders::Order},
};

#[test]
fn a_wrong_scenario_is_refused_with_file_line_and_key() {
    for (edits, expected) in [
        ("[hunger]\nstarve = 3", "f:2: `hunger.starve`: unknown field `starve`, expected one of"),
        (
            "[hunger]\n\nstarves = -3",
            "f:3: `hunger.starves`: expected a time in seconds from 0 to 10000000, not -3",
        ),
        (
            "hunger.starves = \"3\"",
            "f:1: `hunger.starves`: invalid type: string \"3\", expected a time in seconds",
        ),
        ("hunger.starves = nan", "f:1: `hunger.starves`: expected a finite number"),
        ("hunger = 3", "f:1: `hunger`: invalid type: integer `3`, expected a table"),
        ("sources.tree.density = 1", "f:1: `sources.tree.density`: expected a density from 0 to 0.0039"),
        ("sources.tree.drop = \"gold\"", "f:1: `sources.tree.drop`: unknown variant `gold`, expected one of"),
        ("world.villages_per_tile = 1.5", "f:1: `world.villages_per_tile`: expected a whole number, not 1.5"),
        ("\ndeer.goal_distance.min = 90", "f:2: `deer.goal_distance`: `min` is above `max`"),
        ("building.cycle_cost.gold = 1", "f:1: `building.cycle_cost.gold`: unknown variant `gold`"),
        ("templates.wolf.health = 1", "f:1: `templates.wolf`: there is no such template"),
        (
            "building.site_distance = [100, 300, 7]",
            "f:1: `building.site_distance.2`: this element is one too many",
        ),
        (
            "templates.tree.speed = 1",
            "f:1: `templates.tree.speed`: there is no such component (there are: health)",
        ),
        ("templates.deer.speed = 0", "f:1: `templates.deer.speed`: expected a speed from 0.01"),
    ] {
        let message = Scenario::edited("f", edits).err().unwrap().to_string();
        assert!(message.starts_with(expected), "{edits:?} gave {message}");
    }

    let dense = Scenario::edited("f", "\nsources.tree.density = 0.003").unwrap();
    assert!(dense.check_fits(32_768).is_ok() && Scenario::default().check_fits(131_072).is_ok());
    assert!(
        dense
            .check_fits(131_072)
            .unwrap_err()
            .to_string()
            .starts_with("f:2: `sources.tree.density`: at side")
    );
}

#[test]
fn the_same_values_are_the_same_scenario_however_written() {
    for edits in ["", BUILT_IN, "templates.tree.health = 3.0\nworld.villages_per_tile = 1.0"] {
        assert_eq!(Scenario::edited("f", edits).unwrap().departure(), None);
    }
    assert!(Scenario::edited("f", "templates.deer.speed = 31").unwrap().departure().is_some());
}

#[test]
fn without_a_cycle_the_queue_ends() {
    let scenario =
        Scenario::edited("f", "building = { queue = [{ trade = \"hunter\" }], cycle = [] }").unwrap();
    assert_eq!([2, 3].map(|built| next_in_queue(built, &scenario.rules.building).is_some()), [true, false]);
}

on_every_backend! {
    fn edits_reach_the_world<B>() {
        let edits = "world.villages_per_tile = 2\nsources.rock.density = 0\ntemplates.tree.health = 8\nhunger.starves = 0";
        let [hungry, fed] = ["hunger.enabled = true", "hunger.enabled = false"].map(|switch| {
            let mut stage = Stage::<B>::edited(2048, 0, &format!("{edits}\n{switch}"));
            let sources = stage.world.query::<(&Source, &Health)>();
            assert!(sources.iter().all(|(source, health)| (*source == Source::Tree) == (*health == Health::points(8))));
            drop(sources);
            stage.play(3610);
            ["villages", "rocks", "starved"].map(|name| stage.stat(name))
        });
        assert_eq!((hungry, fed), ([2, 0, 2], [2, 0, 0]));
    }

    fn orders_are_obeyed_in_the_next_tick_where_the_ground_allows<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[(Source::Rock, [100.0, 100.0]), (Source::Rock, [200.0, 100.0])], &[]);
        let (inside, outside) = (Vec2::splat(500.0), Vec2::splat(-5.0));
        for at in [inside, outside] {
            stage.world.publish(Order::Found(at));
            stage.world.publish(Order::Plant(Source::Tree, at));
            stage.world.publish(Order::Plant(Source::Deer, at));
        }
        stage.world.publish(Order::Clear(Vec2::splat(90.0), 50.0));
        let counts = |stage: &Stage<B>| ["villages", "trees", "deer", "rocks"].map(|name| stage.stat(name));
        assert_eq!(counts(&stage), [0, 0, 0, 2]);
        stage.play(1);
        assert_eq!(counts(&stage), [1, 1, 1, 1]);
        stage.play_until(|stage| stage.stat("trees") == 0);
    }
}
