use glam::Vec2;

use super::stage::{Stage, meadow};
use crate::{
    map::{
        index::Indexes,
        terrain::{Biome, Terrain},
    },
    model::{
        health::Health,
        items::{Inventory, Item, Trade},
        sources::{Claimed, Source},
        space::Mover,
        villagers::Hunger,
    },
};

on_every_backend! {
    fn after_a_minute_the_lower_id_gets_the_last_food<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[], &[]);
        let stockpile = stage.stockpile([300.0, 300.0], Item::Food.into());
        let huts = [[501.0, 300.0], [99.0, 300.0]].map(|at| stage.workplace(Trade::Woodcutter, at, stockpile));
        stage.play(3600);
        let villagers = huts.map(|hut| stage.villager_of(hut).unwrap());
        assert_eq!(stage.position(villagers[0]), Vec2::new(501.0, 301.0));

        // Both set out in tick 3601, and arrive 100 ticks later.
        assert_eq!(stage.play_until(|stage| stage.items(stockpile) == Inventory::default()), 3702);
        assert_eq!(villagers.map(|villager| stage.position(villager)), [Vec2::new(300.0, 301.0); 2]);
        assert_eq!(villagers.map(|villager| stage.get::<Hunger>(villager).0), [1, 3702]);
        assert_eq!(stage.items(villagers[0]), Inventory::default());
    }

    fn hunger_waits_until_the_job_is_done<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[(Source::Tree, [501.0, 300.0])], &[]);
        let stockpile = stage.stockpile([300.0, 461.0], Item::Food.into());
        let hut = stage.workplace(Trade::Woodcutter, [300.0, 300.0], stockpile);
        stage.play(10);
        let villager = stage.villager_of(hut).unwrap();
        stage.world.insert(villager, Hunger(3600)).unwrap();

        assert_eq!(stage.play_until(|stage| stage.items(stockpile)[Item::Plank] == 1), 528);
        assert_eq!(stage.play_until(|stage| stage.items(stockpile)[Item::Food] == 0), 529);
    }

    fn an_unfed_villager_dies_at_180_seconds_and_is_replaced_60_later<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[], &[]);
        let stockpile = stage.stockpile([300.0, 461.0], Inventory::default());
        let hut = stage.workplace(Trade::Hunter, [300.0, 300.0], stockpile);
        stage.play(1);
        let first = stage.villager_of(hut).unwrap();

        assert_eq!(stage.play_until(|stage| *stage.get::<Health>(first) != Health::points(60)), 120 * 60);
        assert_eq!(stage.play_until(|stage| !stage.world.contains(first)), 1 + 180 * 60);
        assert_eq!((stage.stat("starved"), stage.stat("villagers")), (1, 0));

        assert_eq!(stage.play_until(|stage| stage.villager_of(hut).is_some()), 1 + 240 * 60);
        let second = stage.villager_of(hut).unwrap();
        assert_eq!((stage.position(second), *stage.get::<Health>(second)), (Vec2::new(300.0, 301.0), Health::points(60)));
    }

    fn a_claimed_deer_stands_still_until_its_hunter_dies<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[(Source::Deer, [800.0, 800.0])], &[]);
        let deer = stage.source_at([800.0, 800.0]);
        let stockpile = stage.stockpile([300.0, 461.0], Inventory::default());
        let hut = stage.workplace(Trade::Hunter, [300.0, 300.0], stockpile);
        let indexed = |stage: &Stage<B>| stage.world.resource::<Indexes>().unwrap()[Source::Deer].entries().count();

        stage.play(3);
        let claimed_at = stage.position(deer);
        assert!((claimed_at.distance(Vec2::splat(800.0)) - 1.5).abs() < 1e-3, "three steps at 30 a second");
        stage.play(50);
        assert_eq!((stage.position(deer), indexed(&stage)), (claimed_at, 0));

        stage.world.insert(stage.villager_of(hut).unwrap(), Health(-1)).unwrap();
        stage.play(2);
        assert!(stage.world.get::<Claimed>(deer).is_none() && stage.position(deer) != claimed_at);
        assert_eq!(indexed(&stage), 1);
    }

    fn a_source_that_dies_with_its_claimant_stays_out_of_the_index<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[(Source::Tree, [501.0, 300.0])], &[]);
        let stockpile = stage.stockpile([300.0, 461.0], Inventory::default());
        let hut = stage.workplace(Trade::Woodcutter, [300.0, 300.0], stockpile);
        stage.play(283);
        stage.world.insert(stage.villager_of(hut).unwrap(), Health(-1)).unwrap();
        stage.play(1);
        assert_eq!((stage.stat("trees"), stage.stat("villagers")), (0, 0));
        assert_eq!(stage.world.resource::<Indexes>().unwrap()[Source::Tree].entries().count(), 0);
    }

    fn a_deer_heads_for_plain_and_its_index_entry_follows<B>() {
        let terrain = Terrain::drawn(&["..^^~...", "..^^~...", "...^~...", "....~...", "....~..."]);
        let mut stage = Stage::<B>::new(terrain, &[(Source::Deer, [16.0, 16.0])], &[]);
        let deer = stage.source_at([16.0, 16.0]);
        let mut refreshes = vec![(0, Vec2::splat(16.0))];
        for _ in 0..3000 {
            stage.play(1);
            let goal = stage.get::<Mover>(deer).destination;
            assert_eq!(stage.world.resource::<Terrain>().unwrap().biome(goal), Biome::Plain);
            assert!(stage.position(deer).x < 56.0, "it stays on its side of the river");
            let filed = stage.world.resource::<Indexes>().unwrap()[Source::Deer].entries().next().unwrap().position;
            if filed != refreshes.last().unwrap().1 {
                refreshes.push((stage.now, filed));
            }
        }
        assert!(refreshes.len() > 25 && refreshes.array_windows().all(|[a, b]| (60..=120).contains(&(b.0 - a.0))));
    }
}
