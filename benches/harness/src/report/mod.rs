//! The `report` command, and the files that `compare --out` writes beside its JSON.

mod charts;
mod marks;
mod page;
mod spreadsheet;

use std::path::{Path, PathBuf};

pub use self::{page::html, spreadsheet::csv};
use crate::{Failure, files, results::Results};

pub const FILE: &str = "report.html";

pub fn execute(inputs: &[PathBuf], folder: &Path) -> Result<(), Failure> {
    let runs = inputs.iter().map(|path| Results::read(path)).collect::<Result<Vec<_>, _>>()?;
    files::prepare_folder(folder, &[FILE])?;
    let path = folder.join(FILE);
    files::write_whole(&path, html(&runs.iter().collect::<Vec<_>>()).as_bytes())?;
    files::print(&format!("wrote {}\n", path.display()))
}
