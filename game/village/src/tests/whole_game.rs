use std::collections::HashSet;

use polyecs::prelude::*;

use super::stage::Stage;
use crate::{
    app::census,
    map::index::Indexes,
    model::{
        buildings::{Building, Crafting, Staffing, Village, Workplace},
        health::{Attack, Health},
        identity::{Id, NextId},
        items::{Inventory, Item, Trade},
        random::Random,
        scenario::Scenario,
        sources::{Claimed, Source},
        space::{Mover, Path, Position},
        villagers::{Hunger, Starved, Villager},
    },
    rules::{behaviour_tree::Cursor, deer::Deer, orders::Order},
};

const HOUR: u32 = 216_000;

/// Plays on every backend, checks on each tick that nobody is on water, and gives the one checksum
/// and the numbers of smithies and starved.
fn play_everywhere(size: u64, seed: u64, ticks: u32) -> (String, u64, u64) {
    let mut outcomes = HashSet::new();
    polyecs::for_each_backend!(B => {
        let mut stage = Stage::<B>::generated(size, seed);
        for _ in 0..ticks {
            stage.play(1);
            assert_eq!(census::on_water(&stage.world), 0, "{} in tick {}", B::NAME, stage.now);
        }
        outcomes.insert((stage.checksum().to_string(), stage.stat("smithies"), stage.stat("starved")));
    });
    assert_eq!(outcomes.len(), 1, "{outcomes:?}");
    outcomes.into_iter().next().unwrap()
}

#[test]
fn ten_minutes_are_the_same_everywhere_and_as_ever() {
    assert_eq!(play_everywhere(4096, 0, HOUR / 6), ("704f5582d2bddbce".to_owned(), 4, 6));
}

#[test]
#[ignore = "takes a minute even with --release"]
fn an_hour_and_twenty_other_seeds_are_the_same_everywhere() {
    let (_, smithies, starved) = play_everywhere(4096, 0, HOUR);
    assert!(smithies > 0 && starved > 0);
    let checksums: HashSet<_> = (1..=20).map(|seed| play_everywhere(8192, seed, 5400).0).collect();
    assert_eq!(checksums.len(), 20);
}

#[test]
fn the_census_at_90_seconds_is_near_that_of_the_original() {
    const SEEDS: u64 = 6;
    let expected = [
        ("entities", 9790.0, 0.1),
        ("trees", 5310.0, 0.1),
        ("rocks", 2549.0, 0.1),
        ("deposits", 970.0, 0.4),
        ("deer", 835.0, 0.1),
        ("villages", 16.0, 0.0),
        ("buildings", 73.0, 0.1),
        ("villagers", 41.0, 0.1),
        ("smithies", 0.0, 0.0),
    ];
    let mut totals = None;
    polyecs::for_each_backend!(B => _ = totals.get_or_insert_with(|| {
        (0..SEEDS).fold(expected.map(|_| 0), |totals, seed| {
            let mut stage = Stage::<B>::generated(8192, seed);
            stage.play(5400);
            std::array::from_fn(|place| totals[place] + stage.stat(expected[place].0))
        })
    }));
    for ((name, original, tolerance), total) in expected.into_iter().zip(totals.unwrap()) {
        let mean = total as f64 / SEEDS as f64;
        assert!((mean - original).abs() <= tolerance * original, "{name}: {mean}");
    }
}

fn change<B: Backend, T: Component>(stage: &mut Stage<B>, edit: impl FnOnce(&mut T)) {
    let before = stage.checksum();
    edit(stage.world.query_mut::<&mut T>().iter_mut().next().unwrap());
    assert_ne!(stage.checksum(), before, "{}", std::any::type_name::<T>());
}

fn change_resource<B: Backend, R: Resource>(stage: &mut Stage<B>, edit: impl FnOnce(&mut R)) {
    let before = stage.checksum();
    edit(stage.world.resource_mut().unwrap());
    assert_ne!(stage.checksum(), before, "{}", std::any::type_name::<R>());
}

on_every_backend! {
    fn one_changed_value_of_any_kind_changes_the_checksum<B>() {
        let stage = &mut Stage::<B>::generated(2048, 0);
        stage.play(20);
        let (other, &id, &Position(at), _) = stage.world.query::<(Entity, &Id, &Position, &Deer)>().iter().next().unwrap();

        change(stage, |position: &mut Position| position.0.x = position.0.x.next_up());
        change(stage, |mover: &mut Mover| mover.remaining = mover.remaining.next_up());
        change(stage, |path: &mut Path| path.0.push(at));
        change(stage, |health: &mut Health| health.0 -= 1);
        change(stage, |hunger: &mut Hunger| hunger.0 += 1);
        change(stage, |inventory: &mut Inventory| inventory[Item::Food] += 1);
        change(stage, |random: &mut Random| _ = random.next());
        change(stage, |deer: &mut Deer| deer.refresh_in += 1);
        change(stage, |source: &mut Source| *source = Source::ALL[(*source as usize + 1) % 4]);
        change(stage, |cursor: &mut Cursor| *cursor = Cursor::default());
        change(stage, |building: &mut Building| *building = Building::Workplace(Trade::IronMiner));
        change(stage, |crafting: &mut Crafting| crafting.0 += 1);
        change(stage, |claimed: &mut Claimed| claimed.by = other);
        change(stage, |attack: &mut Attack| attack.target = Some(other));
        change(stage, |villager: &mut Villager| villager.workplace = other);
        change(stage, |village: &mut Village| village.stockpile = Some(other));
        change(stage, |workplace: &mut Workplace| workplace.stockpile = other);
        change(stage, |staffing: &mut Staffing| *staffing = Staffing::Filled(other));
        change(stage, |id: &mut Id| id.0 += 100_000);
        change_resource(stage, |next_id: &mut NextId| _ = next_id.take());
        change_resource(stage, |scenario: &mut Scenario| scenario.rules.hunger.starves.0 += 1);
        let before = stage.checksum();
        stage.world.publish(Order::Found(at));
        assert_ne!(stage.checksum(), before);
        change_resource(stage, |starved: &mut Starved| starved.0 += 1);
        change_resource(stage, |indexes: &mut Indexes| indexes[Source::Deer].relocate(id, at));
    }

    fn one_entity_skipped_for_one_tick_changes_the_checksum<B>() {
        let outcomes = [false, true].map(|skip| {
            let mut stage = Stage::<B>::generated(2048, 0);
            let deer = stage.world.query::<(Entity, &Deer)>().iter().next().unwrap().0;
            // Every system about deer leaves a claimed one alone.
            stage.world.insert(deer, Claimed { by: deer }).unwrap();
            stage.play(u32::from(skip));
            stage.world.remove::<Claimed>(deer).unwrap();
            stage.play(300 - stage.now);
            stage.checksum()
        });
        assert_ne!(outcomes[0], outcomes[1]);

        let mut untouched = Stage::<B>::generated(2048, 0);
        untouched.play(300);
        assert_eq!(outcomes[0], untouched.checksum());
    }
}
