//! A workload with a schema and no checksum. Two of its six systems depend on visit order.

use std::{collections::HashSet, thread, time::Duration};

use polyecs::{prelude::*, rollback::Rollback, snapshot::Schema};
use polyecs_bench::{Failure, Setup, Systems, Workload};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Name(u64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Age(u64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Ticket(u64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Gold(u64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Asleep;
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Hall {
    born: u64,
    tickets: u64,
    wealth: u64,
    patron: Option<Entity>,
}

fn newcomer(hall: &mut Hall) -> impl Bundle + use<> {
    hall.born += 1;
    (Name(hall.born), Age(hall.born % 5), Ticket(0), Gold(0))
}

#[system]
fn ageing(age: &mut Age) {
    age.0 += 1;
}

#[system]
fn sleep_or_leave(entity: Entity, name: &Name, age: &Age, commands: &mut Commands) {
    match (name.0 + 2 * age.0) % 3 {
        _ if age.0 > 9 => commands.despawn(entity),
        0 => commands.insert(entity, Asleep),
        _ => commands.remove::<Asleep>(entity),
    }
}

#[system]
fn arrive(#[resource] hall: &mut Hall, commands: &mut Commands) {
    commands.spawn(newcomer(hall));
}

#[system]
fn queue_up(ticket: &mut Ticket, #[resource] hall: &mut Hall) {
    hall.tickets += 1;
    ticket.0 = hall.tickets;
}

#[system]
fn reward(purses: &mut Query<(Entity, &mut Gold)>, #[resource] hall: &mut Hall) {
    if let Some((entity, gold)) = purses.iter_mut().nth(2) {
        gold.0 += 1;
        hall.patron = Some(entity);
    }
}

#[system]
fn census(gold: &Gold, #[resource] hall: &mut Hall) {
    hall.wealth += gold.0;
}

#[system]
fn by_bits(entity: Entity, gold: &mut Gold) {
    gold.0 += entity.to_bits() % 1009;
}

#[system]
fn by_chance(gold: &mut Gold) {
    gold.0 += HashSet::<u64>::from_iter(0..1000).into_iter().next().unwrap();
}

#[system]
fn pay_more(gold: &mut Gold, #[state] wage: &mut u64) {
    *wage += 1;
    gold.0 += *wage / 100;
}

fn rebuild<B: Backend>(world: &mut World<B>) {
    let mut hall = world.remove_resource::<Hall>().unwrap();
    let names: Vec<_> = world
        .query_filtered::<(&Name, &Gold), Without<Asleep>>()
        .iter()
        .map(|(name, gold)| (name.0, gold.0))
        .collect();
    *world = World::new();
    hall.patron = None;
    world.insert_resource(hall);
    world.spawn_batch(names.into_iter().map(|(name, gold)| (Name(name), Age(0), Ticket(0), Gold(gold))));
}

/// With the name of a variant.
pub struct Town(pub String);

impl Workload for Town {
    const NAME: &str = "town";
    const SIZE: u64 = 12;
    const WARMUP: u64 = 2;
    const TICKS: u64 = 18;

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        let mut hall = Hall::default();
        world.spawn_batch((0..setup.size).map(|_| newcomer(&mut hall)));
        world.insert_resource(hall);
        schedule.add((
            AgeingSystem,
            SleepOrLeaveSystem,
            ArriveSystem,
            QueueUpSystem,
            RewardSystem,
            CensusSystem,
        ));
        match self.0.as_str() {
            "bits" => _ = schedule.add(ByBitsSystem),
            "chance" => _ = schedule.add(ByChanceSystem),
            "wages" | "transient wages" | "unlisted wages" => _ = schedule.add(PayMoreSystem),
            "levels" => _ = schedule.add_exclusive(rebuild),
            _ => {}
        }
        Ok(())
    }

    fn tick<B: Backend>(&self, world: &mut World<B>, systems: &mut Systems<B>) -> Result<(), Failure> {
        match self.0.as_str() {
            "endless" => {
                std::fs::File::create("playing")
                    .and_then(|file| file.lock().map(|()| std::mem::forget(file)))
                    .unwrap();
                std::fs::write("locked", "").unwrap();
                thread::sleep(Duration::from_secs(120));
            }
            "idle" => thread::sleep(Duration::from_millis(2)),
            _ => {}
        }
        Ok(systems.run(world)?)
    }

    fn rollback<B: Backend>(&self) -> Option<Rollback<B>> {
        let rollback = (Rollback::new().component::<Name>().component::<Age>().component::<Ticket>())
            .component::<Gold>()
            .component::<Asleep>()
            .resource::<Hall>();
        Some(match self.0.as_str() {
            "wages" => rollback.system(PayMoreSystem),
            "transient wages" => rollback.transient_system(PayMoreSystem),
            _ => rollback,
        })
    }

    fn schema<B: Backend>(&self) -> Option<Schema<B>> {
        let schema = (Schema::new("town", 1).component::<Name>("name").component::<Age>("age"))
            .component::<Ticket>("ticket")
            .component::<Gold>("gold")
            .resource::<Hall>("hall");
        match self.0.as_str() {
            "no schema" => None,
            "half a schema" => Some(schema),
            _ => Some(schema.component::<Asleep>("asleep")),
        }
    }
}
