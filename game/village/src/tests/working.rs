//! A villager covers 2 a tick. A walk of 2n that starts in tick t ends in tick t + n, and the next
//! action starts in the tick after.

use glam::Vec2;

use super::stage::{Stage, meadow};
use crate::{
    app::census,
    map::terrain::Terrain,
    model::{
        items::{Inventory, Item, Trade},
        sources::{Claimed, Source},
        space::Mover,
    },
};

on_every_backend! {
    fn each_trade_takes_a_source_all_the_way_to_the_stockpile<B>() {
        let chains = [
            (Trade::Woodcutter, Source::Tree, 180, Item::Wood, 60, Item::Plank),
            (Trade::StoneMiner, Source::Rock, 300, Item::Stone, 180, Item::Brick),
            (Trade::IronMiner, Source::Deposit, 420, Item::Ore, 300, Item::Iron),
            (Trade::Hunter, Source::Deer, 540, Item::Meat, 420, Item::Food),
        ];
        for (trade, kind, harvest_time, raw, recipe_time, product) in chains {
            let mut stage = Stage::<B>::new(meadow(), &[(kind, [501.0, 300.0])], &[]);
            let source = stage.source_at([501.0, 300.0]);
            if let Some(deer) = stage.world.get_mut::<Mover>(source) {
                deer.step = 0.0;
            }
            let stockpile = stage.stockpile([300.0, 461.0], Inventory::default());
            let workplace = stage.workplace(trade, [300.0, 300.0], stockpile);

            stage.play(1);
            let villager = stage.villager_of(workplace).unwrap();
            assert_eq!(stage.position(villager), Vec2::new(300.0, 301.0));
            assert_eq!(stage.play_until(|stage| stage.world.get::<Claimed>(source).is_some()), 3);
            assert_eq!(stage.play_until(|stage| stage.position(villager) == Vec2::new(501.0, 301.0)), 103);

            // Health has to fall below zero, which takes one blow more.
            let felled = 104 + harvest_time;
            assert_eq!(stage.play_until(|stage| !stage.world.contains(source)), felled);
            assert_eq!(stage.items(villager), raw.into());

            let handed_in = felled + 1 + 101;
            assert_eq!(stage.play_until(|stage| stage.items(villager) == Inventory::default()), handed_in);
            assert_eq!(stage.items(workplace), Inventory::default(), "the recipe starts at once");

            let made = handed_in + recipe_time;
            assert_eq!(stage.play_until(|stage| stage.items(workplace) == product.into()), made);
            assert_eq!(stage.play_until(|stage| stage.items(stockpile) == product.into()), made + 1 + 81);
            assert_eq!([stage.items(villager), stage.items(workplace)], [Inventory::default(); 2]);

            stage.play(100);
            assert_eq!(stage.position(villager), Vec2::new(300.0, 462.0), "with nothing left, it waits");
        }
    }

    fn the_lower_id_gets_a_contested_source<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[(Source::Tree, [500.0, 300.0]), (Source::Tree, [900.0, 900.0])], &[]);
        let stockpile = stage.stockpile([100.0, 100.0], Inventory::default());
        let huts = [[300.0, 300.0], [490.0, 300.0]].map(|at| stage.workplace(Trade::Woodcutter, at, stockpile));
        stage.play(3);
        let claimants = [[500.0, 300.0], [900.0, 900.0]].map(|at| stage.get::<Claimed>(stage.source_at(at)).by);
        assert_eq!(claimants, huts.map(|hut| stage.villager_of(hut).unwrap()));
    }

    fn a_villager_walks_round_a_lake_and_ignores_its_island<B>() {
        let terrain = Terrain::drawn(&[
            ".........",
            "...~~~...",
            "...~.~...",
            "...~~~...",
            "...~~~...",
            "...~~~...",
            ".........",
        ]);
        let mut stage = Stage::<B>::new(terrain, &[(Source::Tree, [64.0, 32.0]), (Source::Tree, [127.0, 30.0])], &[]);
        let stockpile = stage.stockpile([1.0, 90.0], Inventory::default());
        let hut = stage.workplace(Trade::Woodcutter, [1.0, 32.0], stockpile);
        stage.play(1);
        let villager = stage.villager_of(hut).unwrap();

        let corners = [[48.0, 0.0], [96.0, 0.0], [127.0, 31.0]].map(|corner| {
            stage.play_until(|stage| {
                assert_eq!(census::on_water(&stage.world), 0);
                stage.position(villager) == corner.into()
            })
        });
        // The three legs are 57.4, 48 and 43.8 long.
        assert_eq!(corners, [3 + 28, 3 + 28 + 24, 3 + 28 + 24 + 21]);
        stage.play(2000);
        assert_eq!((stage.items(stockpile), stage.stat("trees")), (Item::Plank.into(), 1));
    }
}
