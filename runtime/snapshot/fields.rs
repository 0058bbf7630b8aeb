//! Finds the fields in a snapshot that their type does not read.
//!
//! serde says so only where it reads a struct directly. It first buffers a flattened struct or a tagged or untagged enum,
//! and then drops what is left without a word. So a buffered key that the type does not write either is given a value
//! that no type takes. If the result is the same, nothing reads it.

use std::{cell::RefCell, collections::BTreeSet, rc::Rc};

use serde::Serialize;

use super::{
    fingerprint::Fingerprint,
    links::{Links, Numbering},
};

/// What a [`Guard`](super::guard::Guard) notes of the fields that pass it, and what it does about them.
#[derive(Default)]
pub(super) struct Fields {
    /// The latest string. When a value is asked for, that is the name of its field.
    pub(super) latest: String,
    /// Those that may be ignored, as the type itself writes them.
    pub(super) written: BTreeSet<String>,
    /// If so, each that is ignored joins those.
    pub(super) is_learning: bool,
    pub(super) has_refused: bool,
    /// Only these are looked for in text, which people edit.
    pub(super) buffered: Option<BTreeSet<String>>,
    pub(super) spoilt: Option<String>,
    pub(super) has_infinity: bool,
}

pub(super) fn no_such_field(name: &str) -> String {
    format!("the type has no field `{name}`; correct it, or have the schema `ignore_unknown_fields`")
}

/// What the search needs of a type that can be written too.
pub(super) struct Mirror<T> {
    text: fn(&T) -> Option<String>,
    fingerprint: fn(&T) -> Option<Fingerprint>,
}

impl<T: Serialize> Mirror<T> {
    pub(super) fn new() -> Self {
        Self {
            text: |value| super::ron_text::options().to_string(value).ok(),
            fingerprint: |value| Fingerprint::of(value).ok(),
        }
    }
}

/// Reads a text, with a guard that has these fields.
pub(super) type Parse<'a, T> = &'a dyn Fn(&str, &RefCell<Fields>) -> Option<T>;

impl<T> Mirror<T> {
    /// What a guard notes of the value as its type writes it.
    pub(super) fn written(&self, value: &T, parse: Parse<'_, T>) -> Fields {
        let fields =
            RefCell::new(Fields { is_learning: true, buffered: Some(BTreeSet::new()), ..Fields::default() });
        Links::saving(Numbering::shared(Vec::new()))
            .during(|| (self.text)(value).and_then(|text| parse(&text, &fields)));
        fields.into_inner()
    }

    /// One of the `buffered` keys of the text that nothing reads. `value` is what it has given.
    pub(super) fn unread(
        &self,
        (text, value): (&str, &T),
        buffered: &BTreeSet<String>,
        parse: Parse<'_, T>,
    ) -> Option<String> {
        /// An alias is read and not written. So many are the keys of a map that tidies them.
        const MOST_TRIES: usize = 64;

        let (written, numbering) = (self.written(value, parse).buffered?, Numbering::shared(Vec::new()));
        let fingerprint =
            |value: &T| Links::saving(Rc::clone(&numbering)).during(|| (self.fingerprint)(value));
        let is_unread = |key: &&String| {
            let fields = Fields { is_learning: true, spoilt: Some(String::clone(key)), ..Fields::default() };
            parse(text, &RefCell::new(fields)).is_some_and(|other| fingerprint(&other) == fingerprint(value))
        };
        buffered.difference(&written).take(MOST_TRIES).find(is_unread).cloned()
    }
}
