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

impl ScenarioError {
    pub(super) fn new(file: &str, line: Option<usize>, key: &str, reason: &str) -> Self {
        /// A key can be as long as its file.
        const SHOWN: usize = 200;

        let key =
            key.char_indices().nth(SHOWN).map_or(key.to_owned(), |(end, _)| format!("{}...", &key[..end]));
        Self { file: file.to_owned(), line, key, reason: reason.to_owned() }
    }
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
