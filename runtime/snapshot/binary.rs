//! The binary form. `docs/snapshots.md` gives its layout.

use std::io::Read;

use super::{
    SnapshotError,
    contents::Contents,
    document::{Document, Encoded, Group, Named},
    encode::{Output, Written},
    form::{FIRST_WITH_SYSTEMS, FORMAT},
    memory::SavedSystem,
};
use crate::world::Backend;

/// Its first byte starts no text.
pub(super) const MAGIC: [u8; 8] = *b"\x89polyecs";

/// After the magic: the format, the body's CRC-32 and the body's length.
const HEADER: usize = 4 + 4 + 8;

pub(super) const BODY_START: usize = MAGIC.len() + HEADER;

/// From format 2 on, the first byte of a type's values says how they are encoded.
const CBOR: u8 = 0;
/// Each with its length. It is for the few values that CBOR cannot tell apart, such as `Some(None)` and `None`.
const RON: u8 = 1;

pub(super) fn write<B: Backend>(
    contents: &Contents<'_, B>,
    systems: &[SavedSystem],
) -> Result<Vec<u8>, SnapshotError> {
    let mut out = Writer(vec![0; BODY_START]);
    out.text(contents.schema.game);
    out.number(contents.schema.version as usize);

    out.number(contents.resources.len());
    for codec in &contents.resources {
        out.text(codec.name);
        out.values(codec.name, 1, &|output| contents.write_resource(codec, output))?;
    }
    out.number(systems.len());
    for SavedSystem { name, lists } in systems {
        out.text(name);
        out.number(lists.len());
        for list in lists {
            out.number(list.len);
            out.text(&list.name);
            out.values(name, list.len, &list.write)?;
        }
    }
    out.number(contents.groups.len());
    for (codecs, entities) in &contents.groups {
        out.number(entities.len());
        out.number(codecs.len());
        for codec in codecs {
            out.text(codec.name);
            out.values(codec.name, entities.len(), &|output| contents.write_column(codec, entities, output))?;
        }
    }

    // A byte per entity and component at least, so that a short file cannot claim a large world.
    let weight: usize =
        contents.groups.iter().map(|(codecs, entities)| weight(entities.len(), codecs.len())).sum();
    let Writer(mut bytes) = out;
    bytes.resize(bytes.len().max(BODY_START + weight), 0);

    let (header, body) = bytes.split_at_mut(BODY_START);
    let fields: [&[u8]; 4] = [
        &MAGIC,
        &FORMAT.to_le_bytes(),
        &crc32fast::hash(body).to_le_bytes(),
        &(body.len() as u64).to_le_bytes(),
    ];
    header.copy_from_slice(&fields.concat());
    Ok(bytes)
}

fn weight(entities: usize, components: usize) -> usize {
    entities.saturating_mul(components.max(1))
}

struct Writer(Vec<u8>);

impl Writer {
    fn number(&mut self, number: usize) {
        self.0.extend((number as u64).to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.0.extend(text.as_bytes());
    }

    /// `name` is for an error.
    fn values(
        &mut self,
        name: &'static str,
        count: usize,
        write: &dyn Fn(Output<'_>) -> Written,
    ) -> Result<(), SnapshotError> {
        self.number(0);
        let start = self.0.len();
        self.0.push(CBOR);
        if let Err(reason) = write(Output::Cbor(&mut self.0)) {
            let mut texts = vec![String::new(); count];
            write(Output::Ron(&mut texts)).map_err(|_| SnapshotError::Unsavable { name, reason })?;
            self.0.truncate(start);
            self.0.push(RON);
            texts.iter().for_each(|text| self.text(text));
        }
        let len = (self.0.len() - start) as u64;
        self.0[start - size_of::<u64>()..start].copy_from_slice(&len.to_le_bytes());
        Ok(())
    }
}

pub(super) fn parse(format: u32, body: &[u8]) -> Result<Document<'_>, SnapshotError> {
    let mut reader = Reader(body);
    let (game, version) = (reader.text()?.into(), reader.number()?.try_into().unwrap_or(u32::MAX));
    let resources = reader.each(|reader| reader.named(format, 1))?;
    let systems = match format {
        ..FIRST_WITH_SYSTEMS => Vec::new(),
        _ => reader.each(|reader| {
            Ok((
                reader.text()?.into(),
                reader.each(|reader| reader.number().and_then(|len| reader.named(format, len)))?,
            ))
        })?,
    };
    let groups = reader.each(|reader| {
        let len = reader.number()?;
        Ok(Group { len, columns: reader.each(|reader| reader.named(format, len))? })
    })?;
    let total =
        groups.iter().map(|group| weight(group.len, group.columns.len())).fold(0, usize::saturating_add);
    if total > body.len() || reader.0.iter().any(|padding| *padding != 0) {
        return Err(SnapshotError::damaged("its counts do not fit its length"));
    }
    Ok(Document { format, game, version, resources, systems, groups, lines: None })
}

/// The format, and the body. `input` stands after the magic.
pub(super) fn read_body(input: &mut dyn Read, limit: u64) -> Result<(u32, Vec<u8>), SnapshotError> {
    /// The room that the header can claim before bytes have come to fill it.
    const TRUSTED_BYTES: u64 = 1 << 20;

    let mut header = Vec::with_capacity(HEADER);
    input.take(HEADER as u64).read_to_end(&mut header)?;
    let mut fields = Reader(&header);
    let format = match u32::from_le_bytes(fields.array()?) {
        format @ 1..=FORMAT => format,
        0 => return Err(SnapshotError::damaged("it has format 0")),
        format => return Err(SnapshotError::NewerFormat { format }),
    };
    let (crc, len) = (u32::from_le_bytes(fields.array()?), u64::from_le_bytes(fields.array()?));
    if len > limit {
        return Err(SnapshotError::TooLarge { limit });
    }

    let mut body = Vec::with_capacity(len.min(TRUSTED_BYTES) as usize + 1);
    match input.take(len.saturating_add(1)).read_to_end(&mut body)? as u64 {
        read if read < len => Err(cut_short()),
        read if read > len => Err(SnapshotError::damaged("something follows its end")),
        _ if crc32fast::hash(&body) != crc => Err(SnapshotError::damaged("its integrity check fails")),
        _ => Ok((format, body)),
    }
}

fn cut_short() -> SnapshotError {
    SnapshotError::damaged("it is cut short")
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N], SnapshotError> {
        let (array, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*array)
    }

    fn number(&mut self) -> Result<usize, SnapshotError> {
        Ok(u64::from_le_bytes(self.array()?).try_into().unwrap_or(usize::MAX))
    }

    fn bytes(&mut self) -> Result<&'a [u8], SnapshotError> {
        let len = self.number()?;
        self.0.split_off(..len).ok_or_else(cut_short)
    }

    fn text(&mut self) -> Result<&'a str, SnapshotError> {
        str::from_utf8(self.bytes()?).map_err(|_| SnapshotError::damaged("a text in it is not UTF-8"))
    }

    /// A count, and so many items. Each takes bytes, so the count cannot claim more room than those.
    fn each<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, SnapshotError>,
    ) -> Result<Vec<T>, SnapshotError> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn named(&mut self, format: u32, count: usize) -> Result<Named<'a>, SnapshotError> {
        let name = self.text()?;
        let values = match (format, self.bytes()?) {
            (1, values) => Encoded::Postcard(values, count),
            (_, [CBOR, values @ ..]) => Encoded::Cbor(values, count),
            (_, [RON, values @ ..]) => {
                let mut reader = Reader(values);
                Encoded::Ron((0..count).map(|_| reader.text()).collect::<Result<_, _>>()?)
            }
            _ => return Err(SnapshotError::damaged(format_args!("{name:?} is in no known encoding"))),
        };
        Ok(Named { name: name.into(), values })
    }
}
