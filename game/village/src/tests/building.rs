use glam::Vec2;
use polyecs::prelude::*;

use super::stage::{Stage, meadow};
use crate::{
    map::terrain::Terrain,
    model::{
        buildings::{Building, Village},
        identity::Id,
        items::{Inventory, Item, Trade},
        scenario::Scenario,
        space::Position,
    },
    rules::construction::next_in_queue,
};

fn materials([planks, bricks, iron]: [u64; 3]) -> Inventory {
    Inventory::of(&[(Item::Plank, planks), (Item::Brick, bricks), (Item::Iron, iron)])
}

/// In the order built.
fn buildings<B: Backend>(stage: &Stage<B>) -> Vec<(Building, Vec2)> {
    let mut all: Vec<_> = stage
        .world
        .query::<(&Id, &Building, &Position)>()
        .iter()
        .map(|(id, building, at)| (*id, *building, at.0))
        .collect();
    all.sort_by_key(|(id, ..)| *id);
    all.into_iter().map(|(_, building, at)| (building, at)).collect()
}

fn stock<B: Backend>(stage: &mut Stage<B>, amounts: [u64; 3]) -> Entity {
    let stockpile = stage.world.query::<&Village>().iter().next().unwrap().stockpile.unwrap();
    stage.world.insert(stockpile, materials(amounts)).unwrap();
    stockpile
}

#[test]
fn the_queue_cycles_through_the_trades_at_rising_cost() {
    use {Building::*, Trade::*};
    let expected = [
        (Main, [0, 0, 0]),
        (Stockpile, [0, 0, 0]),
        (Workplace(Woodcutter), [0, 0, 0]),
        (Workplace(Hunter), [5, 0, 0]),
        (Workplace(StoneMiner), [5, 0, 0]),
        (Workplace(IronMiner), [10, 5, 0]),
        (Workplace(Woodcutter), [15, 10, 5]),
        (Workplace(Hunter), [20, 15, 10]),
        (Workplace(StoneMiner), [25, 20, 15]),
        (Workplace(IronMiner), [30, 25, 20]),
        (Workplace(Woodcutter), [35, 30, 25]),
    ];
    for (built, (building, cost)) in expected.into_iter().enumerate() {
        assert_eq!(
            next_in_queue(built, &Scenario::default().rules.building),
            Some((building, materials(cost)))
        );
    }
}

on_every_backend! {
    fn a_village_builds_once_a_tick_while_it_can_pay<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[], &[[500.0, 500.0]]);
        let counts = |stage: &mut Stage<B>| {
            stage.play(1);
            (stage.stat("buildings"), stage.stat("villagers"))
        };
        assert_eq!([(); 5].map(|()| counts(&mut stage)), [(1, 0), (2, 0), (3, 0), (3, 1), (3, 1)]);
        assert_eq!(buildings(&stage)[0], (Building::Main, Vec2::splat(500.0)));

        let stockpile = stock(&mut stage, [36, 14, 5]);
        assert_eq!([(); 5].map(|()| counts(&mut stage)), [(4, 1), (5, 2), (6, 3), (6, 4), (6, 4)]);
        assert_eq!((stage.items(stockpile), stage.stat("smithies")), (materials([16, 9, 5]), 1));
    }

    fn sites_are_150_to_200_from_the_nearest_earlier_one_on_the_villages_own_land<B>() {
        // A river at x = 1600, and peaks from y = 2400.
        let row = |ground: &str| format!("{}~{}", ground.repeat(100), ground.repeat(60));
        let (plain, peaks) = (row("."), row("^"));
        let rows: Vec<&str> = (0..161).map(|y| if y < 150 { plain.as_str() } else { peaks.as_str() }).collect();
        let mut stage = Stage::<B>::new(Terrain::drawn(&rows), &[], &[[1580.0, 2380.0]]);
        stage.play(5);
        stock(&mut stage, [1_000_000; 3]);
        stage.play_until(|stage| stage.stat("buildings") == 80);

        let sites: Vec<Vec2> = buildings(&stage).into_iter().map(|(_, at)| at).collect();
        for (built, site) in sites.iter().enumerate().skip(1) {
            let nearest = sites[..built].iter().map(|earlier| earlier.distance(*site)).fold(f32::MAX, f32::min);
            assert!((150.0..=200.0).contains(&nearest), "{nearest}");
            assert!(site.x < 1592.0 && site.y < 2392.0, "{site}");
        }
    }

    fn a_village_on_a_tiny_island_stops_at_its_main_building<B>() {
        let mut stage = Stage::<B>::new(Terrain::drawn(&["~~~", "~.~", "~~~"]), &[], &[[16.0, 16.0]]);
        stage.play(100);
        assert_eq!(stage.stat("buildings"), 1);
    }
}
