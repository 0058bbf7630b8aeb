use std::fmt;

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
