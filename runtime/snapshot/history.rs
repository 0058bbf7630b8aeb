//! What a schema knows of its earlier versions.

use std::{
    any::{Any, TypeId, type_name},
    panic::AssertUnwindSafe,
};

use serde::de::DeserializeOwned;

use super::{
    SnapshotError,
    decode::{self, Input, Misread, UnknownFields},
};

type Convert = dyn Fn(Input<'_>, UnknownFields) -> Result<Box<dyn Any>, Misread> + Send + Sync;

struct Step {
    name: &'static str,
    /// The last version that has the old type.
    until: u32,
    old: TypeId,
    new: TypeId,
    new_name: &'static str,
    /// Gives a `Vec` of the new type. It cannot change the schema, so a panic in it leaves that whole.
    convert: AssertUnwindSafe<Box<Convert>>,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) since: Option<u32>,
    pub(super) discarded: Vec<&'static str>,
    /// By version, and then as given.
    steps: Vec<Step>,
}

impl History {
    pub(super) fn add_step<Old: DeserializeOwned + 'static, New: 'static>(
        &mut self,
        name: &'static str,
        until: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        let convert = AssertUnwindSafe::<Box<Convert>>(Box::new(move |input, unknown| {
            Ok(Box::new(
                decode::values_by(input, unknown, None)?.into_iter().map(&convert).collect::<Vec<New>>(),
            ))
        }));
        let (old, new, new_name) = (TypeId::of::<Old>(), TypeId::of::<New>(), type_name::<New>());
        self.steps.push(Step { name, until, old, new, new_name, convert });
        self.steps.sort_by_key(|step| step.until);
    }

    /// The steps from `version` to today's type, the last first. A component and a resource may share a name, so the
    /// types decide which steps are whose.
    fn chain(&self, name: &str, mut ty: TypeId, version: u32) -> Vec<&Step> {
        let mut leads_on = |step: &&Step| {
            let leads_on = step.name == name && step.until >= version && step.new == ty;
            ty = if leads_on { step.old } else { ty };
            leads_on
        };
        self.steps.iter().rev().filter(&mut leads_on).collect()
    }

    /// Brings what `version` saved under `name` up to the type `ty`.
    pub(super) fn upgrade<'a>(
        &self,
        (name, ty): (&str, TypeId),
        version: u32,
        input: Input<'a>,
        unknown: UnknownFields,
    ) -> Result<Input<'a>, Misread> {
        let apply = |input, step: &Step| (step.convert.0)(input, unknown).map(Input::Converted);
        self.chain(name, ty, version).into_iter().rev().try_fold(input, apply)
    }

    /// Refuses a step that leads to none of the schema's types, whichever version is being loaded.
    pub(super) fn check(
        &self,
        types: impl Iterator<Item = (&'static str, TypeId)>,
    ) -> Result<(), SnapshotError> {
        let used: Vec<&Step> = types.flat_map(|(name, ty)| self.chain(name, ty, 0)).collect();
        let is_idle = |step: &&Step| {
            !self.discarded.contains(&step.name) && !used.iter().any(|used| std::ptr::eq(*used, *step))
        };
        match self.steps.iter().rev().find(is_idle) {
            Some(step) => Err(SnapshotError::BrokenUpgrade {
                name: step.name,
                version: step.until,
                gives: step.new_name,
            }),
            None => Ok(()),
        }
    }
}
