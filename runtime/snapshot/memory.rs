//! The memory of listed systems. In a snapshot, each is a number of lists, under names such as `state` or `added health`.

use std::{any::Any, sync::Arc};

use super::{
    Schema, SnapshotError,
    codec::ComponentCodec,
    decode::{Input, Misread, UnknownFields},
    document::Named,
    encode::{self, Demands},
    reading::Reading,
    system_codec::{Lists, ReadList, SlotCodec, SystemCodec, Write, one},
};
use crate::{
    journal::{Interest, Memory, Notes, Part, Recalled},
    listing::{Kept, Omission},
    messages::Post,
    world::{Backend, World},
};

/// Values of one type, on their way into a snapshot.
pub(super) struct List {
    pub(super) name: String,
    pub(super) len: usize,
    pub(super) write: Write,
    /// If not, they are polyecs's own notes, whose handles keep no entity in a snapshot.
    pub(super) is_the_games: bool,
}

pub(super) struct SavedSystem {
    pub(super) name: &'static str,
    pub(super) lists: Vec<List>,
}

/// How one part of a memory is saved.
enum PartCodec<'a, B: Backend> {
    Slot(&'a SlotCodec),
    Watcher(&'a ComponentCodec<B>, Interest),
}

impl SystemCodec {
    /// For each part, its codec and the names of its values and its notes. Scratch has none, nor has a watcher of a type
    /// that the schema does not list.
    fn parts<'a, B: Backend>(
        &'a self,
        schema: &'a Schema<B>,
        memory: &Memory,
    ) -> Vec<Option<(PartCodec<'a, B>, [String; 2])>> {
        let (mut slots, mut stems) = (self.slots.0.iter().map(PartCodec::Slot), Vec::new());
        let of_part = |part: &Part| {
            let (codec, stem) = match part {
                Part::Scratch(_) => return None,
                Part::State(_) => (slots.next()?, "state".to_owned()),
                Part::Mail(_) => (slots.next()?, "mail".to_owned()),
                Part::Watcher(watching, _) => {
                    let (codec, interest) = (schema.component_of(watching.ty)?, watching.interest);
                    (PartCodec::Watcher(codec, interest), format!("{} {}", interest.word(), codec.name))
                }
            };
            stems.push(stem.clone());
            let name = match stems.iter().filter(|other| **other == stem).count() {
                1 => stem,
                count => format!("{stem} {count}"),
            };
            Some((codec, [name.clone(), name + " notes"]))
        };
        memory.parts.iter().map(of_part).collect()
    }
}

impl<B: Backend> Schema<B> {
    /// Of the listed systems that remember something of the world.
    pub(super) fn saved_systems(&self, world: &World<B>) -> Result<Vec<SavedSystem>, Omission> {
        let mut systems = Vec::new();
        for system in &self.systems {
            let Some(memory) = system.listed.memory_to_keep(world)? else { continue };
            let mut lists = Vec::new();
            for ((number, part), codec) in memory.parts.iter().enumerate().zip(system.parts(self, &memory)) {
                let (written, [values, notes]) = match (part, codec) {
                    (_, Some((PartCodec::Slot(slot), names))) => {
                        ((slot.write)(&memory, number, self.demands(system.name)), names)
                    }
                    (Part::Watcher(watching, _), Some((PartCodec::Watcher(codec, _), names))) => {
                        let Some(recalled) = watching.watcher.recall(&world.store) else { continue };
                        (write_recalled(recalled, codec, self.demands(codec.name)), names)
                    }
                    (Part::Watcher(watching, _), _) if !self.transients.has_watched(watching) => {
                        return Err(Omission::Type(Some((watching.type_name)())));
                    }
                    _ => continue,
                };
                let notes_are_the_games = matches!(part, Part::Mail(_));
                for (name, list, is_the_games) in
                    [(values, written.values, true), (notes, written.notes, notes_are_the_games)]
                {
                    lists.extend(list.filter(|(len, _)| *len > 0).map(|(len, write)| List {
                        name,
                        len,
                        write,
                        is_the_games,
                    }));
                }
            }
            systems.extend((!lists.is_empty()).then_some(SavedSystem { name: system.name, lists }));
        }
        Ok(systems)
    }
}

fn write_recalled<B: Backend>(
    Recalled { notes, values }: Recalled,
    codec: &ComponentCodec<B>,
    demands: Demands,
) -> Lists<(usize, Write)> {
    let (len, write_list) = (notes.holders.len(), codec.write_list);
    Lists {
        values: values.map(|values| -> (_, Write) {
            (len, Box::new(move |output| write_list(&*values, output, demands)))
        }),
        notes: Some((
            1,
            Box::new(move |output| {
                encode::values::<Notes, Notes>(&mut [&notes].into_iter(), output, demands)
            }),
        )),
    }
}

/// For each of the schema's systems, what its parts are to hold. That is empty for one that the snapshot lacks.
pub(super) fn read<B: Backend>(
    reading: &Reading<'_, B>,
    post: &dyn Fn() -> Post,
) -> Result<Vec<Vec<Kept>>, SnapshotError> {
    let Reading { schema, document } = *reading;
    let saved = reading.pair(
        "system",
        (&document.systems, |(name, _)| name),
        (&schema.systems, |codec| codec.name),
    )?;
    let of_system = |system: &SystemCodec| match saved.iter().find(|(_, codec)| codec.name == system.name) {
        Some(((_, lists), _)) => read_system(reading, system, lists, post),
        None => Ok(Vec::new()),
    };
    schema.systems.iter().map(of_system).collect()
}

fn read_system<B: Backend>(
    reading: &Reading<'_, B>,
    system: &SystemCodec,
    lists: &[Named<'_>],
    post: &dyn Fn() -> Post,
) -> Result<Vec<Kept>, SnapshotError> {
    let (blank, mut left) = (system.listed.blank(), Vec::from_iter(lists));
    let mut kept = Vec::new();
    for (part, codec) in blank.parts.iter().zip(system.parts(reading.schema, &blank)) {
        let Some((codec, names)) = codec else {
            kept.push(Kept::Nothing);
            continue;
        };
        let [values, notes] =
            names.map(|name| left.iter().position(|list| list.name == name).map(|place| left.remove(place)));
        // A removed or an earlier value is upgraded as its component is.
        let upgraded_as = if let PartCodec::Watcher(codec, _) = codec { codec.name } else { system.name };
        let [read_values, read_notes] = [(values, upgraded_as), (notes, system.name)].map(|(list, name)| {
            list.map(|list| {
                move |ty, read: &mut dyn FnMut(Input<'_>, UnknownFields) -> Result<(), Misread>| {
                    reading.read((name, ty), list, read)
                }
            })
        });
        let lists = Lists {
            values: read_values.as_ref().map(|read| read as _),
            notes: read_notes.as_ref().map(|read| read as _),
        };
        kept.push(match codec {
            PartCodec::Slot(slot) => (slot.read)(part.slot(), lists, post)?,
            PartCodec::Watcher(codec, interest) => {
                read_recalled(codec, interest, lists)?.ok_or_else(|| {
                    let name = &*values.or(notes).expect("it has one of the two").name;
                    reading.document.damaged_at(
                        name,
                        format_args!("{:?} lacks a value for each of its holders in {name:?}", system.name),
                    )
                })?
            }
        });
    }
    for Named { name, .. } in left {
        let whole = format!("{}: {name}", system.name);
        if !reading.is_discarded(&whole) {
            return Err(reading.document.unknown("part of a system's memory", &whole, name));
        }
    }
    Ok(kept)
}

/// `None` if the values and the notes do not agree.
fn read_recalled<B: Backend>(
    codec: &ComponentCodec<B>,
    interest: Interest,
    lists: Lists<ReadList<'_>>,
) -> Result<Option<Kept>, SnapshotError> {
    let (notes, mut values): (_, Option<(usize, Box<dyn Any + Send + Sync>)>) =
        (one::<Notes>(lists.notes)?, None);
    if let Some(read) = lists.values {
        read(codec.listed, &mut |input, unknown| {
            (codec.read_list)(input, unknown).map(|read| values = Some(read))
        })?;
    }
    let (len, values) = values.unzip();
    let holders = notes.as_ref().map_or(0, |notes| notes.holders.len());
    let agree = len.unwrap_or(0) == holders
        && (holders == 0 || matches!(interest, Interest::Changed | Interest::Removed));
    Ok(agree
        .then(|| notes.map_or(Kept::Nothing, |notes| Kept::Recalled(Arc::new(Recalled { notes, values })))))
}
