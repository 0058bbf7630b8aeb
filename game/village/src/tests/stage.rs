use glam::Vec2;
use polyecs::prelude::*;
use polyecs_bench::{Checksum, Setup, Workload};

use crate::{
    app::workload::VillageGame,
    map::terrain::Terrain,
    model::{
        buildings::{Building, Crafting, Staffing, Workplace},
        identity::NextId,
        items::{Inventory, Trade},
        random::{Purpose, Random},
        scenario::Scenario,
        sources::Source,
        space::{Origin, Position},
    },
    rules::{
        generation::{Placed, populate},
        schedule,
    },
};

pub struct Stage<B: Backend> {
    pub world: World<B>,
    pub schedule: Schedule<B>,
    /// The number of ticks played.
    pub now: u32,
}

/// 1024 by 1024, all plain.
pub fn meadow() -> Terrain {
    Terrain::drawn(&[".".repeat(65).as_str(); 65])
}

impl<B: Backend> Stage<B> {
    pub fn generated(size: u64, seed: u64) -> Self {
        Self::edited(size, seed, "")
    }

    pub fn edited(size: u64, seed: u64, edits: &str) -> Self {
        let game =
            VillageGame { scenario: Scenario::edited("edits", edits).unwrap(), ..VillageGame::default() };
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        game.set_up(&Setup::new(size, seed), &mut world, &mut schedule).unwrap();
        Self { world, schedule, now: 0 }
    }

    pub fn around(world: World<B>) -> Self {
        Self { schedule: schedule::tick(), world, now: 0 }
    }

    pub fn new(terrain: Terrain, sources: &[(Source, [f32; 2])], villages: &[[f32; 2]]) -> Self {
        let random = || Random::new(0, Purpose::Village, 0);
        let sources =
            sources.iter().map(|&(source, at)| Placed { source, position: at.into(), random: random() });
        let villages = villages.iter().map(|&at| (at.into(), random()));
        let (mut world, origin) = (World::new(), Origin { side: 0, seed: 0 });
        populate(&mut world, origin, &Scenario::default(), terrain, sources.collect(), villages.collect());
        Self::around(world)
    }

    fn building(&mut self, building: Building, at: [f32; 2], stock: Inventory) -> Entity {
        let id = self.world.resource_mut::<NextId>().unwrap().take();
        self.world.spawn((id, building, Position(at.into()), stock))
    }

    pub fn stockpile(&mut self, at: [f32; 2], stock: Inventory) -> Entity {
        self.building(Building::Stockpile, at, stock)
    }

    /// Its villager appears in the next tick, gets its behaviour in the second and acts in the third.
    pub fn workplace(&mut self, trade: Trade, at: [f32; 2], stockpile: Entity) -> Entity {
        let entity = self.building(Building::Workplace(trade), at, Inventory::default());
        self.world.insert(entity, Workplace { trade, stockpile }).unwrap();
        self.world.insert(entity, Crafting::default()).unwrap();
        self.world.insert(entity, Staffing::Vacant { arrives_in: 1 }).unwrap();
        entity
    }

    pub fn play(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.schedule.run(&mut self.world).unwrap();
            self.now += 1;
        }
    }

    /// The tick after which the condition first holds.
    #[track_caller]
    pub fn play_until(&mut self, condition: impl Fn(&Self) -> bool) -> u32 {
        while !condition(self) {
            assert!(self.now < 20_000, "it never happened");
            self.play(1);
        }
        self.now
    }

    pub fn villager_of(&self, workplace: Entity) -> Option<Entity> {
        match self.get(workplace) {
            Staffing::Filled(villager) => Some(*villager),
            Staffing::Vacant { .. } => None,
        }
    }

    #[track_caller]
    pub fn get<T: Component>(&self, entity: Entity) -> &T {
        self.world.get(entity).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec2 {
        self.get::<Position>(entity).0
    }

    pub fn items(&self, entity: Entity) -> Inventory {
        *self.get(entity)
    }

    pub fn source_at(&self, at: [f32; 2]) -> Entity {
        let sources = self.world.query::<(Entity, &Position, &Source)>();
        sources.iter().find(|(_, position, _)| position.0 == at.into()).unwrap().0
    }

    pub fn stat(&self, name: &str) -> u64 {
        crate::app::census::take(&self.world).into_iter().find(|(known, _)| *known == name).unwrap().1
    }

    pub fn checksum(&self) -> Checksum {
        let mut checksum = Checksum::new();
        crate::app::checksum::add_world(&self.world, &mut checksum);
        checksum
    }
}
