//! Slow ground, trade, war, and the player's part in them.

use std::collections::HashSet;

use glam::Vec2;
use polyecs::{prelude::*, snapshot::Form};

use super::stage::{Stage, meadow};
use crate::{
    app::{census, save},
    map::{index::Indexes, terrain::Terrain},
    model::{
        buildings::{Building, Village},
        events::Fell,
        health::Health,
        identity::Id,
        items::{Inventory, Item, Trade},
        neighbours::{Errand, Leg, Role, Stance},
        scenario::{NEIGHBOURS, Scenario},
        sources::{Claimed, Source},
        space::Position,
        villagers::{Hunger, Villager},
    },
    rules::{
        behaviour::ThinkSystem, construction::ConstructSystem, harvest::DropLootSystem, hunger::HungerSystem,
        orders::Order, workplaces::CraftSystem,
    },
};

impl<B: Backend> Stage<B> {
    /// Two villages with one villager each, in which nothing grows. Each wants five planks for its next building.
    fn pair(stocks: [&[(Item, u64)]; 2], edits: &str) -> (Self, [Id; 2]) {
        let mut stage = Self::new(meadow(), &[], &[[200.0, 200.0], [800.0, 800.0]]);
        stage.world.insert_resource(Scenario::edited("", edits).unwrap());
        stage.play(10);
        for (id, stock) in (0..).zip(stocks) {
            let stockpile = stage.stockpile_of(Id(id));
            stage.world.insert(stockpile, Inventory::of(stock)).unwrap();
        }
        (stage, [Id(0), Id(1)])
    }

    fn entity(&self, id: Id) -> Entity {
        self.world.query::<(Entity, &Id)>().iter().find(|(_, found)| **found == id).unwrap().0
    }

    fn stockpile_of(&self, village: Id) -> Entity {
        self.get::<Village>(self.entity(village)).stockpile.unwrap()
    }

    fn stock(&self, village: Id) -> Inventory {
        self.items(self.stockpile_of(village))
    }

    fn envoys(&self, is_wanted: impl Fn(&Errand) -> bool) -> usize {
        self.world.query::<&Errand>().iter().filter(|errand| is_wanted(errand)).count()
    }

    fn order(&mut self, order: Order) {
        self.world.publish(order);
        self.play(1);
    }

    fn starve(&mut self) {
        self.world.query_mut::<&mut Hunger>().for_each_mut(|hunger| hunger.0 = 90 * 60);
    }

    fn goods(&self) -> Inventory {
        self.world.query::<&Inventory>().iter().fold(Inventory::default(), |sum, items| sum.plus(items, 1))
    }
}

const TRADE: &str = "trade.enabled = true\nbuilding.queue = [{ trade = 'woodcutter' }, { trade = 'hunter', cost = { plank = 5, iron = 9 } }]";

on_every_backend! {
    fn a_high_mountain_takes_twice_as_long<B>() {
        let ticks = [".", "^"].map(|ground| {
            let terrain = Terrain::drawn(&[ground.repeat(65).as_str(); 65]);
            let mut stage = Stage::<B>::new(terrain, &[(Source::Tree, [700.0, 100.0])], &[]);
            stage.world.insert_resource(Scenario::edited("", NEIGHBOURS).unwrap());
            let stockpile = stage.stockpile([100.0, 300.0], Inventory::default());
            let workplace = stage.workplace(Trade::Woodcutter, [100.0, 100.0], stockpile);
            stage.play(3);
            let villager = stage.villager_of(workplace).unwrap();
            stage.play_until(|stage| stage.position(villager).x >= 600.0) - 3
        });
        assert_eq!(ticks, [250, 500]);
    }

    fn a_carrier_gives_a_surplus_for_what_is_lacking<B>() {
        let stocks: [&[_]; 2] = [&[(Item::Brick, 9), (Item::Plank, 2)], &[(Item::Plank, 7)]];
        let (mut stage, [west, east]) = Stage::<B>::pair(stocks, TRADE);
        stage.play_until(|stage| stage.stat("trades") == 1);
        stage.play_until(|stage| stage.stock(west)[Item::Plank] > 2);
        // The host keeps the five planks of its next building.
        assert_eq!(stage.stock(west), Inventory::of(&[(Item::Brick, 7), (Item::Plank, 4)]));
        assert_eq!(stage.stock(east), Inventory::of(&[(Item::Brick, 2), (Item::Plank, 5)]));
    }

    fn a_hungry_village_raids_and_is_fought<B>() {
        for (edits, carried_off, fallen) in [
            ("templates.guard.health = 3", 2, Role::Guard),
            ("templates.guard.health = 30", 0, Role::Raider),
        ] {
            let edits = format!("war = {{ enabled = true, villagers_per_guard = 1 }}\nhunger.enabled = false\n{edits}");
            let (mut stage, [_, east]) = Stage::<B>::pair([&[], &[(Item::Food, 9)]], &edits);
            let mut falls = stage.world.subscribe(Fell::pattern());
            stage.play(1200);
            assert_eq!(stage.stat("raids"), 0);
            stage.starve();
            stage.play_until(|stage| stage.stat("raids") == 1);
            stage.play_until(|stage| stage.envoys(|_| true) == 0);
            // Its own villager has had a meal.
            assert_eq!(stage.stock(east)[Item::Food], 8 - carried_off);
            assert_eq!(falls.read().map(|fall| fall.role).collect::<Vec<_>>(), [fallen]);
        }
    }

    fn a_decree_sends_people_out_and_another_calls_them_back<B>() {
        for (stance, sent) in [(Stance::Trade, 1), (Stance::War, 2)] {
            let stocks: [&[_]; 2] = [&[(Item::Brick, 3)], &[(Item::Iron, 3)]];
            let (mut stage, both) = Stage::<B>::pair(stocks, "war.rest = 0");
            stage.play(1200);
            assert_eq!(stage.envoys(|_| true), 0);

            stage.order(Order::Decree(both, Some(stance)));
            stage.play_until(|stage| stage.envoys(|errand| errand.leg == Leg::Out) == sent);
            stage.play(100);
            stage.order(Order::Decree(both, Some(Stance::Apart)));
            assert_eq!(stage.envoys(|errand| errand.leg == Leg::Back), sent);
            stage.play(1200);
            assert_eq!((stage.envoys(|_| true), both.map(|id| stage.stock(id))), (0, stocks.map(Inventory::of)));

            stage.order(Order::Decree(both, Some(stance)));
            stage.play_until(|stage| stage.stock(both[0])[Item::Iron] > 0);
        }
    }

    fn a_removed_villager_frees_its_claim_and_is_replaced<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[(Source::Tree, [900.0, 900.0])], &[[200.0, 200.0]]);
        stage.play(10);
        let id = *stage.world.query::<(&Id, &Villager)>().single().unwrap().0;
        let claims = |stage: &Stage<B>| {
            let free = stage.world.resource::<Indexes>().unwrap()[Source::Tree].entries().count();
            (stage.world.query::<&Claimed>().len(), free)
        };
        assert_eq!(claims(&stage), (1, 0));
        stage.world.publish(Order::Remove(id));
        stage.order(Order::Remove(id));
        assert_eq!((claims(&stage), stage.stat("villagers"), stage.stat("starved")), ((0, 1), 0, 0));
        assert_eq!(stage.play_until(|stage| stage.stat("villagers") == 1), 10 + 3600);
    }

    fn a_removed_stockpile_is_built_again_and_used<B>() {
        let mut stage = Stage::<B>::new(meadow(), &[(Source::Tree, [300.0, 300.0])], &[[200.0, 200.0]]);
        stage.play(10);
        let (village, old) = (Id(1), stage.stockpile_of(Id(1)));
        stage.order(Order::Remove(*stage.get(old)));
        assert!(stage.stockpile_of(village) != old && stage.stat("buildings") == 3);
        stage.play_until(|stage| stage.stock(village)[Item::Plank] == 1);
    }

    fn a_removed_village_takes_all_its_own_and_its_guests_go_home<B>() {
        let (mut stage, both) = Stage::<B>::pair([&[(Item::Brick, 3)], &[(Item::Iron, 3)]], "");
        stage.order(Order::Decree(both, Some(Stance::Trade)));
        stage.play_until(|stage| stage.envoys(|_| true) == 1);
        let east = stage.entity(both[1]);
        let buildings = stage.world.query::<(&Id, &Building, &ChildOf)>();
        let main = buildings.iter().find(|(_, kind, home)| **kind == Building::Main && home.parent() == east);
        let main = *main.unwrap().0;
        drop(buildings);

        stage.order(Order::Remove(main));
        assert_eq!(["villages", "buildings", "villagers", "entities"].map(|name| stage.stat(name)), [1, 3, 1, 6]);
        stage.play_until(|stage| stage.envoys(|_| true) == 0);
        assert_eq!(stage.stock(both[0]), Inventory::of(&[(Item::Brick, 3)]));
    }

    fn goods_are_lost_on_the_way_only_with_a_death<B>() {
        let mut stage = Stage::<B>::edited(4096, 0, &format!("{NEIGHBOURS}\n[villagers]\ndamage = 3"));
        stage.play(9000);
        // Without all that makes goods or uses them up.
        let schedule = &mut stage.schedule;
        schedule.set_enabled(ThinkSystem, false).and(schedule.set_enabled(CraftSystem, false)).unwrap();
        schedule.set_enabled(DropLootSystem, false).and(schedule.set_enabled(HungerSystem, false)).unwrap();
        schedule.set_enabled(ConstructSystem, false).unwrap();
        let mut ids: Vec<_> = stage.world.query::<(&Id, &Village)>().iter().map(|(id, _)| *id).collect();
        ids.sort();
        for (pair, stance) in [([0, 1], Stance::Trade), ([2, 3], Stance::Trade), ([0, 2], Stance::War), ([1, 3], Stance::War)] {
            stage.world.publish(Order::Decree(pair.map(|place| ids[place]), Some(stance)));
        }

        let (before, mut falls) = ([stage.stat("trades"), stage.stat("raids")], stage.world.subscribe(Fell::pattern()));
        let (all, mut lost) = (stage.goods(), Inventory::default());
        for tick in 1..=12_000 {
            if tick % 5000 == 0 {
                stage.world.query_mut::<(&Errand, &mut Health)>().for_each_mut(|(_, health)| health.0 = -1);
            }
            stage.play(1);
            falls.read().for_each(|fall| lost.add(&fall.items));
            assert_eq!(stage.goods().plus(&lost, 1), all, "in tick {tick}");
        }
        assert!(lost != Inventory::default() && stage.stat("trades") > before[0] && stage.stat("raids") > before[1]);
    }

    fn the_buildings_and_villagers_of_an_old_save_get_their_parents<B>() {
        let mut stage = Stage::<B>::around(save::restore(&include_bytes!("../../tests/samples/village-1.save")[..]).unwrap());
        let village = *stage.world.query::<(&Id, &Village)>().single().unwrap().0;
        stage.order(Order::Remove(village));
        assert_eq!(stage.world.query::<&Position>().len(), stage.world.query::<&Source>().len());
        assert!(stage.world.query::<&Claimed>().is_empty());
    }
}

#[test]
fn villages_on_two_lands_never_meet() {
    polyecs::for_each_backend!(B => {
        let river = Terrain::drawn(&[[".".repeat(32), ".".repeat(32)].join("~").as_str(); 65]);
        let mut stage = Stage::<B>::new(river, &[], &[[200.0, 500.0], [800.0, 500.0]]);
        stage.order(Order::Decree([Id(0), Id(1)], Some(Stance::War)));
        stage.play(2000);
        assert_eq!((stage.stat("raids"), stage.stat("villagers")), (0, 2));
        stage.order(Order::Found(Vec2::new(200.0, 900.0)));
        let newest = stage.world.query::<(&Id, &Village)>().iter().map(|(id, _)| *id).max().unwrap();
        stage.order(Order::Decree([Id(0), newest], Some(Stance::War)));
        stage.play_until(|stage| stage.stat("raids") == 2);
    });
}

/// Plays on every backend with a save in the middle, and once without. It gives the one checksum, the trades and the raids.
fn play_everywhere(size: u64, seed: u64, ticks: u32) -> (String, u64, u64) {
    let mut outcomes = HashSet::new();
    polyecs::for_each_backend!(B => for is_saved in [true, false].into_iter().take(1 + usize::from(outcomes.is_empty())) {
        let mut stage = Stage::<B>::edited(size, seed, NEIGHBOURS);
        for tick in 0..ticks {
            if is_saved && tick == ticks / 2 {
                stage = Stage::around(save::restore(&save::snapshot(&stage.world, Form::Binary).unwrap()[..]).unwrap());
            }
            stage.play(1);
            assert_eq!(census::on_water(&stage.world), 0, "{} in tick {tick}", B::NAME);
        }
        outcomes.insert((stage.checksum().to_string(), stage.stat("trades"), stage.stat("raids")));
    });
    assert_eq!(outcomes.len(), 1, "{outcomes:?}");
    outcomes.into_iter().next().unwrap()
}

#[test]
fn neighbours_are_the_same_everywhere_and_as_ever() {
    assert_eq!(play_everywhere(4096, 0, 30_000), ("48360af6268630f1".to_owned(), 1, 6));
}

#[test]
#[ignore = "takes minutes even with --release"]
fn an_hour_and_more_over_five_seeds_has_trades_and_raids_on_each() {
    for seed in 0..5 {
        let (checksum, trades, raids) = play_everywhere(8192, seed, 60_000);
        println!("seed {seed}: {checksum}, {trades} trades, {raids} raids");
        assert!(trades > 0 && raids > 0);
    }
}
