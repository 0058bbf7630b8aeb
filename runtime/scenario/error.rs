use std::{
    fmt,
    sync::{Mutex, PoisonError},
};

/// What is wrong in a scenario, and where. It prints as `file:line: key: reason`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScenarioError {
    /// The name that the file was added under.
    pub file: String,
    /// From 1. `None` if the fault is with the whole file.
    pub line: Option<usize>,
    /// With dots between its parts. Empty if the fault is with no key.
    pub key: String,
    /// In words.
    pub reason: String,
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if !self.key.is_empty() {
            write!(f, ": `{}`", self.key)?;
        }
        write!(f, ": {}", self.reason)
    }
}

impl std::error::Error for ScenarioError {}

/// What is accepted, but may not mean what its writer thought. Reading a scenario finds some, and only borrows it.
#[derive(Debug, Default)]
pub(super) struct Warnings(Mutex<Vec<ScenarioError>>);

impl Warnings {
    /// Nobody reads more, and each costs a search for its line.
    const MOST: usize = 20;

    pub(super) fn add_with(&self, warning: impl FnOnce() -> ScenarioError) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let new = (all.len() < Self::MOST).then(warning).filter(|warning| !all.contains(warning));
        all.extend(new);
    }

    pub(super) fn all(&self) -> Vec<ScenarioError> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Clone for Warnings {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.all()))
    }
}
