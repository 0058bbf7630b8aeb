//! The text form, in RON. Unlike JSON, that keeps NaN, nested options and maps with any key.

use std::{borrow::Cow, collections::HashMap, fmt, fmt::Write, io::Read, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};

use super::{
    Schema, SnapshotError,
    decode::{Input, Misread, ron_options, ron_reason},
    encode::Output,
    form::FORMAT,
    loader::Loader,
    raw::Raw,
    reading::Reading,
    schema::Contents,
};
use crate::{
    backend::Batch,
    encoding,
    world::{Backend, World},
};

/// The first line goes on with the format. Every later format must keep it.
const OPENING: &str = "// polyecs snapshot, format ";

pub(super) fn write<B: Backend>(
    schema: &Schema<B>,
    contents: &Contents<'_, B>,
) -> Result<Vec<u8>, SnapshotError> {
    let unsavable = |name| move |reason| SnapshotError::Unsavable { name, reason };
    let (game, version) = (quoted(schema.game), schema.version);
    let mut text = format!("{OPENING}{FORMAT}\n(\n  game: {game},\n  version: {version},\n  resources: {{\n");
    for codec in &contents.resources {
        let mut line = [String::new()];
        (codec.write)(contents.world, Output::Ron(&mut line), schema.demands(codec.name))
            .map_err(unsavable(codec.name))?;
        _ = writeln!(text, "    {}: {},", quoted(codec.name), line[0]);
    }

    text += "  },\n  entities: {\n";
    let mut numbers = 0..;
    for (codecs, entities) in &contents.groups {
        let mut lines = vec![String::new(); entities.len()];
        for (place, codec) in codecs.iter().enumerate() {
            let label = format!("{}{}: ", if place == 0 { "" } else { ", " }, quoted(codec.name));
            lines.iter_mut().for_each(|line| *line += &label);
            (codec.write)(contents.world, entities, Output::Ron(&mut lines), schema.demands(codec.name))
                .map_err(unsavable(codec.name))?;
        }
        for (line, number) in lines.into_iter().zip(numbers.by_ref()) {
            _ = writeln!(text, "    {number}: {{{line}}},");
        }
    }
    Ok((text + "  },\n)\n").into_bytes())
}

fn quoted(name: &str) -> String {
    ron::to_string(name).expect("any string is RON")
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<'a> {
    game: String,
    version: u32,
    #[serde(borrow)]
    resources: Values<'a>,
    #[serde(borrow)]
    entities: Pairs<u64, Values<'a>>,
}

type Values<'a> = Pairs<Name<'a>, Raw<'a>>;

#[derive(Deserialize)]
#[serde(transparent)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// A map as it was written, so that a repeated key is seen and not lost.
struct Pairs<K, V>(Vec<(K, V)>);

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Pairs<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<K, V>(PhantomData<(K, V)>);

        impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Collect<K, V> {
            type Value = Pairs<K, V>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
            }
        }

        deserializer.deserialize_map(Collect(PhantomData))
    }
}

pub(super) fn read<B: Backend>(schema: &Schema<B>, input: &mut dyn Read) -> Result<World<B>, SnapshotError> {
    let bytes = read_bytes(input, schema.max_bytes)?;
    let text = encoding::decode(&bytes).map_err(SnapshotError::damaged)?;
    let document: Document<'_> = ron_options().from_str(&text).map_err(|error| {
        SnapshotError::damaged(format_args!("line {}: {}", error.span.end.line, ron_reason(&error.code)))
    })?;
    let reading = Reading::new(schema, &document.game, document.version)?;

    // Entities with the same components, in the order of each group's first.
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for entity @ (_, Pairs(values)) in &document.entities.0 {
        let names: Vec<&str> = values.iter().map(|(name, _)| &*name.0).collect();
        let place = *places.entry(names).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(entity);
    }

    let misfit = |name, texts: &[&str], Misread { place, lines, reason }| {
        let offset = texts[place].as_ptr().addr() - text.as_ptr().addr();
        SnapshotError::Misfit { name, line: Some(encoding::line_at(&text, offset) + lines), reason }
    };
    Loader::run(schema, 0, |loader| {
        for group in &groups {
            let mut batch = Batch::new(group.len());
            for (place, codec) in reading.components(group[0].1.0.iter().map(|(name, _)| &*name.0))? {
                let texts: Vec<_> = group.iter().map(|(_, Pairs(values))| values[place].1.0).collect();
                reading
                    .read_column(codec, Input::Ron(&texts), &mut batch)
                    .map_err(|error| misfit(codec.name, &texts, error))?;
            }
            let twice = |number| SnapshotError::damaged(format_args!("it has entity {number} twice"));
            loader.spawn_others(group.iter().map(|(number, _)| *number), batch).map_err(twice)?;
        }
        let Pairs(resources) = &document.resources;
        for (place, codec) in reading.resources(resources.iter().map(|(name, _)| &*name.0))? {
            let texts = [resources[place].1.0];
            let read = reading.read_resource(codec, Input::Ron(&texts));
            loader.insert(read.map_err(|error| misfit(codec.name, &texts, error))?);
        }
        Ok(())
    })
}

/// Looks at the first line before it reads on, as the input may be huge or endless.
fn read_bytes(input: &mut dyn Read, limit: u64) -> Result<Vec<u8>, SnapshotError> {
    const ENOUGH_FOR_THE_OPENING: u64 = 128;

    let mut bytes = Vec::new();
    input.take(ENOUGH_FOR_THE_OPENING).read_to_end(&mut bytes)?;
    // Without its other bytes, ASCII reads the same in every encoding and after every mark.
    let ascii: String =
        bytes.iter().filter(|byte| (1..0x80).contains(*byte)).map(|byte| char::from(*byte)).collect();
    let format =
        ascii.trim_start().strip_prefix(OPENING).and_then(|rest| rest.lines().next()?.trim().parse().ok());
    match format {
        Some(1..=FORMAT) => {}
        None | Some(0) => return Err(SnapshotError::NotASnapshot),
        Some(format) => return Err(SnapshotError::NewerFormat { format }),
    }

    input.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(SnapshotError::TooLarge { limit });
    }
    Ok(bytes)
}
