//! TOML's values, each with the place where it was written.

use std::collections::BTreeMap;

use toml::{Spanned, de::DeValue, value::Datetime};

use crate::stack::{MAX_DEPTH, too_deep};

/// A file by its number, and a byte in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) file: usize,
    pub(super) offset: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// Of its key, if it has one. A table has that of the last file which names it.
    pub(super) place: Place,
    pub(super) value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Text(String),
    Integer(i128),
    /// One that only a `u128` holds.
    Huge(u128),
    Float(f64),
    Boolean(bool),
    Datetime(Datetime),
    Array(Vec<Node>),
    /// With whether it is written as `{}`, which empties an earlier table.
    Table(BTreeMap<String, Node>, bool),
}

/// A key, or the index of an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub(super) fn dotted(path: &[Step<'_>]) -> String {
    let part = |step: &Step<'_>| match step {
        Step::Key(key) => (*key).to_owned(),
        Step::Index(index) => index.to_string(),
    };
    path.iter().map(part).collect::<Vec<_>>().join(".")
}

/// Turns what toml has parsed into nodes.
pub(super) struct Builder<'a> {
    pub(super) text: &'a str,
    pub(super) file: usize,
    pub(super) empties_tables: bool,
    /// After an error, it leads to the value at fault.
    pub(super) path: Vec<Step<'a>>,
}

impl<'a> Builder<'a> {
    /// The error has an offset and a reason.
    pub(super) fn node(
        &mut self,
        offset: usize,
        parsed: &'a Spanned<DeValue<'a>>,
    ) -> Result<Node, (usize, String)> {
        let refuse = |reason: &str| (parsed.span().start, reason.to_owned());
        if self.path.len() > MAX_DEPTH {
            self.path.truncate(1);
            return Err(refuse(&too_deep(MAX_DEPTH)));
        }
        let value = match parsed.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(number) => (i128::from_str_radix(number.as_str(), number.radix())
                .map(Value::Integer))
            .or_else(|_| u128::from_str_radix(number.as_str(), number.radix()).map(Value::Huge))
            .map_err(|_| refuse("the number is too large"))?,
            DeValue::Float(number) => {
                let number = number.as_str().parse().ok().filter(|number: &f64| number.is_finite());
                Value::Float(number.ok_or_else(|| refuse("expected a finite number"))?)
            }
            DeValue::Boolean(truth) => Value::Boolean(*truth),
            DeValue::Datetime(moment) => Value::Datetime(*moment),
            DeValue::Array(array) => {
                let element = |(index, value): (_, &'a Spanned<_>)| {
                    self.child(Step::Index(index), value.span().start, value)
                };
                Value::Array(array.iter().enumerate().map(element).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => {
                let is_inline = self.text.as_bytes().get(parsed.span().start) == Some(&b'{');
                let empties = self.empties_tables && is_inline && table.is_empty();
                let members = table.iter().map(|(key, value)| {
                    Ok((
                        key.get_ref().to_string(),
                        self.child(Step::Key(key.get_ref()), key.span().start, value)?,
                    ))
                });
                Value::Table(members.collect::<Result<_, _>>()?, empties)
            }
        };
        Ok(Node { place: Place { file: self.file, offset }, value })
    }

    fn child(
        &mut self,
        step: Step<'a>,
        offset: usize,
        parsed: &'a Spanned<DeValue<'a>>,
    ) -> Result<Node, (usize, String)> {
        self.path.push(step);
        self.node(offset, parsed).inspect(|_| _ = self.path.pop())
    }
}

impl Node {
    pub(super) fn members(&self) -> Option<&BTreeMap<String, Node>> {
        if let Value::Table(members, _) = &self.value { Some(members) } else { None }
    }

    pub(super) fn get(&self, step: Step<'_>) -> Option<&Self> {
        match (&self.value, step) {
            (Value::Table(members, _), Step::Key(key)) => members.get(key),
            (Value::Array(elements), Step::Key(index)) => elements.get(index.parse::<usize>().ok()?),
            (Value::Array(elements), Step::Index(index)) => elements.get(index),
            _ => None,
        }
    }

    pub(super) fn find(&self, path: &[Step<'_>]) -> Option<&Self> {
        path.iter().try_fold(self, |node, step| node.get(*step))
    }

    pub(super) fn children(&self) -> impl Iterator<Item = (Step<'_>, &Self)> {
        let elements = if let Value::Array(elements) = &self.value { &elements[..] } else { &[] };
        let members = self.members().into_iter().flatten().map(|(key, member)| (Step::Key(key), member));
        members.chain(elements.iter().enumerate().map(|(index, element)| (Step::Index(index), element)))
    }

    /// The first answer of `visit`, which is given each node below this with its path. A parent comes before its children.
    pub(super) fn search<'a, T>(
        &'a self,
        path: &mut Vec<Step<'a>>,
        visit: &mut impl FnMut(&[Step<'a>], &'a Self) -> Option<T>,
    ) -> Option<T> {
        self.children().find_map(|(step, child)| {
            path.push(step);
            let found = visit(path, child).or_else(|| child.search(path, visit));
            path.pop();
            found
        })
    }

    /// A table keeps the keys that the later one leaves out. Anything else is replaced.
    pub(super) fn lay_over(&mut self, later: &Self) {
        let (Value::Table(members, _), Value::Table(changes, false)) = (&mut self.value, &later.value) else {
            return *self = later.clone();
        };
        self.place = later.place;
        for (key, change) in changes {
            match members.get_mut(key) {
                Some(member) => member.lay_over(change),
                None => _ = members.insert(key.clone(), change.clone()),
            }
        }
    }

    pub(super) fn kind(&self) -> &'static str {
        match self.value {
            Value::Text(_) => "string",
            Value::Integer(_) | Value::Huge(_) => "integer",
            Value::Float(_) => "float",
            Value::Boolean(_) => "boolean",
            Value::Datetime(_) => "datetime",
            Value::Array(_) => "array",
            Value::Table(..) => "table",
        }
    }
}
