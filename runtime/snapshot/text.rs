//! The text form, in RON. Unlike JSON, that keeps NaN, nested options and maps with any key.

use std::{borrow::Cow, collections::HashMap, fmt, fmt::Write, io::Read, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};

use super::{
    SnapshotError,
    contents::Contents,
    document::{Document, Encoded, Group, Lines, Named},
    encode::Output,
    form::FORMAT,
    memory::SavedSystem,
    raw::Raw,
    ron_text,
};
use crate::{encoding, world::Backend};

/// The first line goes on with the format. Every later format must keep it.
const OPENING: &str = "// polyecs snapshot, format ";

pub(super) fn write<B: Backend>(
    contents: &Contents<'_, B>,
    systems: &[SavedSystem],
) -> Result<Vec<u8>, SnapshotError> {
    let unsavable = |name| move |reason| SnapshotError::Unsavable { name, reason };
    let (game, version) = (quoted(contents.schema.game), contents.schema.version);
    let mut text = format!("{OPENING}{FORMAT}\n(\n  game: {game},\n  version: {version},\n  resources: {{\n");
    for codec in &contents.resources {
        let mut line = [String::new()];
        contents.write_resource(codec, Output::Ron(&mut line)).map_err(unsavable(codec.name))?;
        _ = writeln!(text, "    {}: {},", quoted(codec.name), line[0]);
    }

    if !systems.is_empty() {
        text += "  },\n  systems: {\n";
    }
    for SavedSystem { name, lists } in systems {
        _ = writeln!(text, "    {}: {{", quoted(name));
        for list in lists {
            let mut values = vec![String::new(); list.len];
            (list.write)(Output::Ron(&mut values)).map_err(unsavable(name))?;
            _ = writeln!(text, "      {}: [{}],", quoted(&list.name), values.join(", "));
        }
        text += "    },\n";
    }

    text += "  },\n  entities: {\n";
    let mut numbers = 0..;
    for (codecs, entities) in &contents.groups {
        let mut lines = vec![String::new(); entities.len()];
        for (place, codec) in codecs.iter().enumerate() {
            let label = format!("{}{}: ", if place == 0 { "" } else { ", " }, quoted(codec.name));
            lines.iter_mut().for_each(|line| *line += &label);
            contents.write_column(codec, entities, Output::Ron(&mut lines)).map_err(unsavable(codec.name))?;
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
struct Snapshot<'a> {
    game: String,
    version: u32,
    #[serde(borrow)]
    resources: Pairs<Name<'a>, Raw<'a>>,
    #[serde(borrow, default = "Pairs::empty")]
    systems: Pairs<Name<'a>, Pairs<Name<'a>, Vec<Raw<'a>>>>,
    /// A number stays text until it is parsed, so that its line is known.
    #[serde(borrow)]
    entities: Pairs<Raw<'a>, Pairs<Name<'a>, Raw<'a>>>,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// A map as it was written, so that a repeated key is seen and not lost.
struct Pairs<K, V>(Vec<(K, V)>);

impl<K, V> Pairs<K, V> {
    fn empty() -> Self {
        Self(Vec::new())
    }
}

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

pub(super) fn parse(format: u32, text: &str) -> Result<Document<'_>, SnapshotError> {
    let damaged = |line, error: &ron::Error| {
        SnapshotError::damaged(format_args!("line {line}: {}", ron_text::reason(error)))
    };
    let Snapshot { game, version, resources, systems, entities } =
        ron_text::options().from_str(text).map_err(|error| damaged(error.span.end.line, &error.code))?;
    let named = |Name(name), texts| Named { name, values: Encoded::Ron(texts) };
    let resources = resources.0.into_iter().map(|(name, Raw(text))| named(name, vec![text])).collect();
    let lists = |Pairs(lists): Pairs<_, Vec<_>>| {
        lists
            .into_iter()
            .map(|(name, values)| named(name, values.into_iter().map(|Raw(text)| text).collect()))
            .collect()
    };
    let systems = systems.0.into_iter().map(|(Name(name), of_system)| (name, lists(of_system))).collect();

    // Entities with the same components, in the order of each group's first.
    let (mut members, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for entity @ (_, Pairs(values)) in &entities.0 {
        let names: Vec<&str> = values.iter().map(|(name, _)| &*name.0).collect();
        let place = *places.entry(names).or_insert(members.len());
        members.resize_with(members.len().max(place + 1), Vec::new);
        members[place].push(entity);
    }
    let mut lines = Lines { text, entities: Vec::new() };
    for (Raw(number), _) in members.iter().flatten() {
        let line = || encoding::line_at(text, number.as_ptr().addr() - text.as_ptr().addr());
        lines.entities.push((ron::from_str(number).map_err(|error| damaged(line(), &error.code))?, number));
    }
    let groups = members.iter().map(|members| {
        let names = members[0].1.0.iter().map(|(name, _)| Name(name.0.clone())).enumerate();
        let columns = names.map(|(place, name)| {
            named(name, members.iter().map(|(_, values)| values.0[place].1.0).collect())
        });
        Group { len: members.len(), columns: columns.collect() }
    });
    Ok(Document {
        format,
        game: game.into(),
        version,
        resources,
        systems,
        groups: groups.collect(),
        lines: Some(lines),
    })
}

/// The format, and all the bytes. It looks at the first line before it reads on, as the input may be huge or endless.
pub(super) fn read_bytes(input: &mut dyn Read, limit: u64) -> Result<(u32, Vec<u8>), SnapshotError> {
    const ENOUGH_FOR_THE_OPENING: u64 = 128;

    let mut bytes = Vec::new();
    input.take(ENOUGH_FOR_THE_OPENING).read_to_end(&mut bytes)?;
    // Without its other bytes, ASCII reads the same in every encoding and after every mark.
    let ascii: String =
        bytes.iter().filter(|byte| (1..0x80).contains(*byte)).map(|byte| char::from(*byte)).collect();
    let format =
        ascii.trim_start().strip_prefix(OPENING).and_then(|rest| rest.lines().next()?.trim().parse().ok());
    let format = match format {
        Some(format @ 1..=FORMAT) => format,
        None | Some(0) => return Err(SnapshotError::NotASnapshot),
        Some(format) => return Err(SnapshotError::NewerFormat { format }),
    };

    input.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(SnapshotError::TooLarge { limit });
    }
    Ok((format, bytes))
}
