//! Merges TOML files, and traces each value back to its file and line.
//!
//! A span counts bytes as if the files were one text, so it also says which file it is in.

use std::{fmt::Display, ops::Range};

use serde::de::DeserializeOwned;
use toml::{
    Spanned,
    de::{DeTable, DeValue, ValueDeserializer},
};

use super::{ScenarioError, error::Warnings};
use crate::{encoding, guard::Guard};

pub(super) type Value = Spanned<DeValue<'static>>;

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    start: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layers {
    files: Vec<File>,
    merged: DeTable<'static>,
    pub(super) warnings: Warnings,
}

impl Layers {
    pub(super) fn merged(&self) -> &DeTable<'static> {
        &self.merged
    }

    pub(super) fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), ScenarioError> {
        let refuse = |line, key: String, reason: &str| ScenarioError {
            file: name.to_owned(),
            line,
            key,
            reason: reason.to_owned(),
        };
        let text =
            encoding::decode(bytes).map_err(|reason| refuse(None, String::new(), reason))?.into_owned();
        let table = DeTable::parse(&text).map_err(|error| {
            let line = error.span().map(|span| encoding::line_at(&text, span.start));
            let assignment = line.and_then(|line| text.lines().nth(line - 1)?.split_once('='));
            let key = assignment.map(|(key, _)| key.trim()).filter(|key| !key.contains(char::is_control));
            refuse(line, key.unwrap_or_default().to_owned(), error.message())
        })?;

        // Offset 0 is left for what no file says.
        let start = self.files.last().map_or(0, |file| file.start + file.text.len()) + 1;
        let table = shift_table(table.into_inner(), start);
        let is_not_finite = |value: &Value| {
            value.get_ref().as_float().is_some_and(|float| !float.as_str().parse().is_ok_and(f64::is_finite))
        };
        if let Some(entry) = entries(&table).into_iter().find(|entry| is_not_finite(entry.value)) {
            let line = encoding::line_at(&text, entry.value.span().start - start);
            return Err(refuse(Some(line), entry.key, "expected a finite number"));
        }
        self.files.push(File { name: name.to_owned(), text, start });
        self.warn_of_empty_tables(&table, &self.merged, "");
        merge(&mut self.merged, table);
        Ok(())
    }

    /// `key = {}` looks as if it emptied a table, but like any table it changes only the keys that it has.
    fn warn_of_empty_tables(&self, over: &DeTable<'_>, under: &DeTable<'_>, prefix: &str) {
        let File { text, start, .. } = self.files.last().expect("`over` is from it");
        for (key, value) in over {
            let earlier = under.get(&**key.get_ref()).and_then(|earlier| earlier.get_ref().as_table());
            let (Some(later), Some(earlier)) = (value.get_ref().as_table(), earlier) else { continue };
            let key = format!("{prefix}{}", key.get_ref());
            self.warn_of_empty_tables(later, earlier, &format!("{key}."));
            let is_inline = text.as_bytes().get(value.span().start - start) == Some(&b'{');
            if is_inline && later.is_empty() && !earlier.is_empty() {
                let kept: Vec<&str> = earlier.keys().map(|key| &**key.get_ref()).collect();
                let reason = format!(
                    "`{{}}` changes nothing, as a table keeps the keys that it leaves out; give a value for each of {}",
                    kept.join(", ")
                );
                self.warnings.add_with(|| self.error(value.span().start, key, &reason));
            }
        }
    }

    pub(super) fn find(&self, path: &[&str]) -> Option<&Value> {
        let (first, rest) = path.split_first()?;
        rest.iter().try_fold(self.merged.get(*first)?, |value, part| match value.get_ref() {
            DeValue::Array(array) => array.get(part.parse::<usize>().ok()?),
            value => value.get(*part),
        })
    }

    /// Deserialises the value at `path`, and refuses any key in it that `T` does not read.
    pub(super) fn read<T: DeserializeOwned>(&self, path: &[&str], value: &Value) -> Result<T, ScenarioError> {
        let mut unknown = None;
        let mut ignore = |ignored: serde_ignored::Path<'_>| {
            let is_element = matches!(ignored, serde_ignored::Path::Seq { .. });
            let ignored = parts(&ignored);
            let path: Vec<&str> = path.iter().copied().chain(ignored.iter().map(String::as_str)).collect();
            if is_element {
                self.warnings.add_with(|| {
                    self.error_at_key(&path, &"this element is one too many, and is ignored; remove it")
                })
            } else {
                _ = unknown.get_or_insert_with(|| self.error_at_key(&path, &"there is no such key"))
            }
        };
        let values = serde_ignored::Deserializer::new(ValueDeserializer::from(value.clone()), &mut ignore);
        let read = T::deserialize(Guard::draining(values));
        // A misspelt key also makes one go missing, and is the better thing to report.
        if let Some(unknown) = unknown {
            return Err(unknown);
        }
        read.map_err(|error| self.error_at_span(error.span().unwrap_or(value.span()), &error.message()))
    }

    /// At the key, or at the nearest table above it that exists.
    pub(super) fn error_at_key(&self, path: &[&str], reason: &dyn Display) -> ScenarioError {
        let nearest = (1..=path.len()).rev().find_map(|len| self.find(&path[..len]));
        self.error(nearest.map_or(0, |value| value.span().start), path.join("."), reason)
    }

    fn error_at_span(&self, span: Range<usize>, reason: &dyn Display) -> ScenarioError {
        let holds = |around: &Range<usize>| around.start <= span.start && span.end <= around.end;
        let width = |entry: &Entry<'_>| {
            [entry.key_span.clone(), entry.value.span()]
                .iter()
                .filter(|around| holds(around))
                .map(Range::len)
                .min()
        };
        let innermost =
            entries(&self.merged).into_iter().filter_map(|entry| Some((width(&entry)?, entry.key))).min();
        self.error(span.start, innermost.map(|(_, key)| key).unwrap_or_default(), reason)
    }

    fn error(&self, offset: usize, key: String, reason: &dyn Display) -> ScenarioError {
        let file = self.files.iter().rfind(|file| file.start <= offset);
        ScenarioError {
            file: file.or(self.files.last()).map_or("the scenario", |file| &file.name).to_owned(),
            line: file.map(|file| encoding::line_at(&file.text, offset - file.start)),
            key,
            reason: reason.to_string(),
        }
    }
}

fn parts(path: &serde_ignored::Path<'_>) -> Vec<String> {
    use serde_ignored::Path;
    match path {
        Path::Root => Vec::new(),
        Path::Seq { parent, index } => [parts(parent), vec![index.to_string()]].concat(),
        Path::Map { parent, key } => [parts(parent), vec![key.clone()]].concat(),
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => {
            parts(parent)
        }
    }
}

fn shifted<T>(span: Range<usize>, by: usize, value: T) -> Spanned<T> {
    Spanned::new(span.start + by..span.end + by, value)
}

fn shift_table(table: DeTable<'_>, by: usize) -> DeTable<'static> {
    let shift = |(key, value): (Spanned<std::borrow::Cow<'_, str>>, _)| {
        (shifted(key.span(), by, key.into_inner().into_owned().into()), shift(value, by))
    };
    table.into_iter().map(shift).collect()
}

fn shift(value: Spanned<DeValue<'_>>, by: usize) -> Value {
    let span = value.span();
    let owned = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(shift_table(table, by)),
        DeValue::Array(array) => {
            DeValue::Array(array.into_iter().map(|element| shift(element, by)).collect())
        }
        scalar => into_static(scalar),
    };
    shifted(span, by, owned)
}

fn into_static(mut value: DeValue<'_>) -> DeValue<'static> {
    value.make_owned();
    // SAFETY: the lifetime is only that of the value's `Cow`s, and `make_owned` has made each owned.
    // toml offers no conversion that says so in the type.
    unsafe { std::mem::transmute::<DeValue<'_>, DeValue<'static>>(value) }
}

fn merge(under: &mut DeTable<'static>, over: DeTable<'static>) {
    for (key, mut value) in over {
        // Removed first, so that the later key's span replaces the earlier one's.
        let earlier = under.remove(&**key.get_ref()).map(Spanned::into_inner);
        if let (Some(DeValue::Table(mut earlier)), DeValue::Table(later)) = (earlier, value.get_mut()) {
            merge(&mut earlier, std::mem::take(later));
            *later = earlier;
        }
        under.insert(key, value);
    }
}

struct Entry<'a> {
    /// The whole path.
    key: String,
    key_span: Range<usize>,
    value: &'a Value,
}

/// Every value, at every depth.
fn entries<'a>(table: &'a DeTable<'static>) -> Vec<Entry<'a>> {
    let of_table = |prefix: &str, table: &'a DeTable<'static>| -> Vec<Entry<'a>> {
        let entry = |(key, value): (&Spanned<_>, _)| Entry {
            key: format!("{prefix}{}", key.get_ref()),
            key_span: key.span(),
            value,
        };
        table.iter().map(entry).collect()
    };
    let (mut all, mut next) = (of_table("", table), 0);
    while let Some(Entry { key, value, .. }) = all.get(next) {
        let children = match value.get_ref() {
            DeValue::Table(table) => of_table(&format!("{key}."), table),
            DeValue::Array(array) => {
                let entry = |(index, value): (usize, &'a Value)| Entry {
                    key: format!("{key}.{index}"),
                    key_span: value.span(),
                    value,
                };
                array.iter().enumerate().map(entry).collect()
            }
            _ => Vec::new(),
        };
        all.extend(children);
        next += 1;
    }
    all
}
