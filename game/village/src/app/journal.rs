//! `--events`: the village's messages as JSON Lines.

use polyecs::{messages::AnyMessage, prelude::*};
use serde_json::{Map, Value, json};

use crate::model::{
    buildings::Building,
    events::{Born, Built, Delivered, Died, Fell, Harvested, Plundered, RaidBegan, Traded},
    identity::Id,
    items::Inventory,
    time::Clock,
};

#[derive(Resource, Default)]
pub struct Journal {
    pub lines: String,
}

/// Adds the journal, and the system that keeps it, last.
pub fn open<B: Backend>(world: &mut World<B>, schedule: &mut Schedule<B>) {
    world.insert_resource(Journal::default());
    schedule.add(KeepJournalSystem);
}

#[system]
pub fn keep_journal(
    #[subscribe] messages: &mut Mailbox<AnyMessage>,
    #[resource] journal: &mut Journal,
    #[resource] clock: &Clock,
) {
    let mut entries: Vec<_> = messages.read().filter_map(|message| entry(&message, clock.0)).collect();
    // A system publishes in visit order, and the file should be the same on every backend.
    entries.sort_by_key(|(order, _)| *order);
    journal.lines.extend(entries.iter().map(|(_, line)| format!("{line}\n")));
}

fn counts(items: &Inventory) -> Map<String, Value> {
    items.held().map(|(item, count)| (item.name().to_owned(), count.into())).collect()
}

/// The message's place in its tick, and its line.
fn entry(message: &AnyMessage, tick: u64) -> Option<((u8, Id), Value)> {
    Some(if let Some(Delivered { villager, stockpile, items }) = message.downcast_ref() {
        let line = json!({"tick": tick, "event": "delivery", "villager": villager, "stockpile": stockpile, "items": counts(items)});
        ((0, *villager), line)
    } else if let Some(Harvested { villager, source, kind, item }) = message.downcast_ref() {
        let line = json!({"tick": tick, "event": "harvest", "villager": villager, "source": source, "kind": kind, "item": item});
        ((1, *source), line)
    } else if let Some(Died { villager, workplace, trade, .. }) = message.downcast_ref() {
        let line = json!({"tick": tick, "event": "death", "villager": villager, "workplace": workplace, "trade": trade});
        ((2, *villager), line)
    } else if let Some(Born { villager, workplace, trade }) = message.downcast_ref() {
        let line = json!({"tick": tick, "event": "birth", "villager": villager, "workplace": workplace, "trade": trade});
        ((3, *villager), line)
    } else if let Some(Traded { carrier, host, gave, got, count }) = message.downcast_ref() {
        let line = json!({"tick": tick, "event": "trade", "carrier": carrier, "host": host, "gave": gave, "got": got, "count": count});
        ((4, *carrier), line)
    } else if let Some(Plundered { raider, host, item, count }) = message.downcast_ref() {
        let line = json!({"tick": tick, "event": "plunder", "raider": raider, "host": host, "item": item, "count": count});
        ((4, *raider), line)
    } else if let Some(Fell { who, role, items }) = message.downcast_ref() {
        (
            (4, *who),
            json!({"tick": tick, "event": "fall", "who": who, "role": role.name(), "items": counts(items)}),
        )
    } else if let Some(RaidBegan { village, host, raiders, guards, .. }) = message.downcast_ref() {
        let line = json!({"tick": tick, "event": "raid", "village": village, "host": host, "raiders": raiders, "guards": guards});
        ((5, *village), line)
    } else {
        let Built { building, village, kind, position } = message.downcast_ref()?;
        let (kind, trade) = match kind {
            Building::Main => ("main", None),
            Building::Stockpile => ("stockpile", None),
            Building::Workplace(trade) => ("workplace", Some(trade)),
        };
        let line = json!({
            "tick": tick, "event": "building", "building": building, "village": village, "kind": kind, "trade": trade,
            "x": position.x, "y": position.y,
        });
        ((3, *building), line)
    })
}
