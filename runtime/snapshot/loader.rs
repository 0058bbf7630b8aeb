//! Loads a snapshot into a world. All is decoded and checked first, so a failure leaves the world as it was.

use std::{any::Any, sync::Arc};

use super::{
    SnapshotError,
    codec::{NEXT_SERIAL, ResourceCodec},
    document::Named,
    handles::Reserved,
    links::{Handles, Links},
    memory, old_mail,
    reading::Reading,
    structure::{self, Numbered},
};
use crate::{
    backend::{Batch, Store},
    journal::{Memory, Watching},
    listing::{Kept, forget_scratch},
    messages::Post,
    types::{ChildOf, Children, Entity, Serial},
    world::{Backend, Serials, World},
};

/// All that a snapshot holds, as values.
struct Decoded<'a, B: Backend> {
    batches: Vec<Batch<B::__Store>>,
    resources: Vec<(&'a ResourceCodec<B>, Box<dyn Any>)>,
    /// For each of the schema's systems. It is empty for one that the snapshot lacks.
    memories: Vec<Vec<Kept>>,
}

pub(super) fn load<B: Backend>(reading: &Reading<'_, B>, world: &mut World<B>) -> Result<(), SnapshotError> {
    let Reading { schema, document } = *reading;
    world.keep_up();
    let memories = schema.systems.iter().map(|codec| codec.listed.memory(world.tally.journal()));
    let (memories, earlier) = (memories.collect::<Result<Vec<_>, _>>()?, world.entities());
    let had_serials = world.tally.serials;

    let reserved = Reserved::new(world, document)?;
    let mut decoded = Links::loading(&reserved, || decode(reading, &reserved))?;
    let next = decoded.resources.iter().find(|(codec, _)| codec.name == NEXT_SERIAL);
    let next = next.and_then(|(_, next)| next.downcast_ref::<Serial>().copied());
    let is_hidden = !schema.adds_serials && had_serials.is_some_and(|serials| serials.is_hidden);
    let numbered = structure::number(document, &mut decoded.batches, next, schema.adds_serials || is_hidden)?;

    let parents: Vec<(Entity, Entity)> = rows(&decoded.batches, &reserved.live)
        .flat_map(|(batch, entities)| {
            entities.iter().copied().zip(batch.column().into_iter().flatten().map(ChildOf::parent))
        })
        .collect();
    if let Some(entity) = structure::in_a_cycle(&parents) {
        let place = reserved.live.iter().position(|live| *live == entity).expect("it has a parent");
        return Err(document.damaged_entity(place, |number| format!("entity {number} is its own ancestor")));
    }
    let with_children =
        rows(&decoded.batches, &reserved.live).filter(|(batch, _)| batch.column::<Children>().is_some());
    let with_children: Vec<_> = with_children.flat_map(|(_, entities)| entities).copied().collect();
    for batch in &mut decoded.batches {
        batch.add_required(&|ty| schema.component_of(ty.id).is_none() && schema.transients.has_type(ty));
        reserved.locate(batch).map_err(SnapshotError::Refused)?;
    }

    let deleted = reserved.deleted();
    let live = reserved.keep();
    world.editor().unobserved(|world| {
        earlier.into_iter().for_each(|entity| _ = world.despawn_one(entity));
        let mut rest = &live[..];
        for batch in decoded.batches.drain(..) {
            let entities = rest.split_off(..batch.len()).expect("each has a handle");
            // SAFETY: each handle has been reserved for this row, and the batch is located.
            unsafe { world.fill(entities, batch) };
        }
        let (orphans, children): (Vec<_>, Vec<_>) =
            parents.iter().partition(|(_, parent)| deleted.contains(parent));
        let parentless = world.relink(children.iter().map(|(child, _)| *child), &with_children);
        parentless.into_iter().for_each(|child| world.strip_link::<ChildOf>(child));
        orphans.into_iter().for_each(|(orphan, _)| _ = world.despawn(orphan));
    });

    world.tally.spawned = None;
    world.tally.serials = None;
    let with_order =
        |serials: Serials| Serials { order: had_serials.map_or(serials.order, |had| had.order), ..serials };
    match numbered {
        Numbered::Already(next) => world.tally.serials = Some(with_order(Serials::starting_at(next))),
        Numbered::Now(next) => {
            world.tally.serials = Some(with_order(Serials { is_hidden, ..Serials::starting_at(next) }))
        }
        Numbered::Not => {
            world.tally.spawned = Some(structure::in_order(document).map(|place| live[place]).collect())
        }
    }
    for codec in &schema.resources {
        let place = decoded.resources.iter().position(|(found, _)| found.name == codec.name);
        (codec.set)(world, place.map(|place| decoded.resources.swap_remove(place).1));
    }
    resume_systems(reading, world, memories, decoded.memories);
    Ok(())
}

/// Each batch with its handles.
fn rows<'a, S: Store>(
    batches: &'a [Batch<S>],
    mut entities: &'a [Entity],
) -> impl Iterator<Item = (&'a Batch<S>, &'a [Entity])> {
    batches.iter().map(move |batch| (batch, entities.split_off(..batch.len()).expect("each has a handle")))
}

fn decode<'a, B: Backend>(
    reading: &Reading<'a, B>,
    reserved: &Reserved<'_, B>,
) -> Result<Decoded<'a, B>, SnapshotError> {
    fn name<'n>(named: &'n Named<'_>) -> &'n str {
        &named.name
    }

    let Reading { schema, document } = *reading;
    let mut decoded = Decoded { batches: Vec::new(), resources: Vec::new(), memories: Vec::new() };
    for group in &document.groups {
        let mut batch = Batch::new(group.len);
        for (column, codec) in
            reading.pair("component", (&group.columns, name), (&schema.components, |codec| codec.name))?
        {
            reading.read((codec.name, codec.listed), column, |input, unknown| {
                (codec.read)(input, unknown, &mut batch)
            })?;
        }
        decoded.batches.push(batch);
    }
    for (value, codec) in
        reading.pair("resource", (&document.resources, name), (&schema.resources, |codec| codec.name))?
    {
        decoded.resources.push((codec, reading.read((codec.name, codec.listed), value, codec.read)?));
    }
    decoded.memories = memory::read(reading, &|| reserved.post())?;
    for (_, value) in &decoded.resources {
        if let Some(mailboxes) = value.downcast_ref::<Vec<old_mail::OldMailbox>>() {
            old_mail::deliver(reading, mailboxes, &reserved.post(), &mut decoded.memories)?;
        }
    }
    Ok(decoded)
}

/// `memories` are the world's, for each of the schema's systems.
fn resume_systems<B: Backend>(
    Reading { schema, .. }: &Reading<'_, B>,
    world: &World<B>,
    memories: Vec<Option<Arc<Memory>>>,
    kept: Vec<Vec<Kept>>,
) {
    let journal = world.tally.journal();
    // The game that was saved has had its start-up.
    journal.start_up.end();
    let is_transient = |watching: &Watching| schema.component_of(watching.ty).is_none();
    for ((codec, memory), kept) in schema.systems.iter().zip(memories).zip(kept) {
        codec.listed.resume(world, memory, kept, is_transient);
    }
    forget_scratch(journal);
    for memory in journal.memories() {
        if !schema.lists_system(memory.system.ty) && !schema.transients.has_system(memory.system) {
            memory.parts.iter().for_each(|part| part.slot().set(None));
        }
        // What is published before the next run must find them open.
        if let (Ok(post), false) = (world.resource::<Post>(), memory.is_waiting()) {
            memory.open_mailboxes(post, None);
        }
    }
}
