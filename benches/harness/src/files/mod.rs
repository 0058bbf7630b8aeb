//! Reads and writes files as the harness does, for a workload's own commands.

mod target;

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use self::target::Target;
use crate::Failure;

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Reads a text file in UTF-8, or in UTF-16 with a byte-order mark.
///
/// # Errors
///
/// An input failure that names the file, if it cannot be read, is no text or is over 64 MiB.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let refuse =
        |reason: &dyn std::fmt::Display| Failure::input(format!("cannot read {}: {reason}", path.display()));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| refuse(&error))? as u64 > MAX_TEXT_BYTES {
        return Err(refuse(&"it is larger than 64 MiB"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        // Half the bytes of UTF-16 are zeros, which UTF-8 allows.
        (text, ..) if text.chars().take(2).any(|c| c == '\0') => {
            Err(refuse(&"it may be UTF-16 without a byte-order mark; save it as UTF-8"))
        }
        (_, _, true) => Err(refuse(&"it is not text in UTF-8 or UTF-16")),
        (text, ..) => Ok(text.into_owned()),
    }
}

/// Checks that [`write_whole`] can succeed, so that a long run does not end in a lost result.
///
/// # Errors
///
/// An input failure that names the file.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    let checked = Target::of(path).and_then(|target| target.check());
    checked.map_err(|error| Failure::input(cannot_write(path, &error)))
}

/// Whether [`write_whole`] to `output` would replace the file `other`, however the two are spelt. Neither need exist.
pub fn would_replace(output: &Path, other: &Path) -> bool {
    matches!((Target::of(output), target::resolve(other)), (Ok(Target::File(output)), Ok(other)) if output == other)
}

/// Replaces a file whole or not at all, and keeps its permissions. A device, a pipe, or a file that the program was
/// given open, such as `/dev/stdout`, is added to instead.
///
/// # Errors
///
/// A failure that names the file, which is then as it was. A read-only file is refused.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    write_together(&[(path, contents)])
}

/// Replaces no file until all are written, so that a full disk leaves the old set.
pub(crate) fn write_together(files: &[(&Path, &[u8])]) -> Result<(), Failure> {
    let fail = |path, error| Failure::other(cannot_write(path, &error));
    let mut staged = Vec::new();
    for (path, contents) in files {
        staged.push(
            Target::of(path).and_then(|target| target.stage(contents)).map_err(|error| fail(path, error))?,
        );
    }
    files.iter().zip(staged).try_for_each(|((path, _), commit)| commit().map_err(|error| fail(path, error)))
}

fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

/// Writes to standard output, without the panic of `print!` when that fails.
///
/// # Errors
///
/// If writing fails for another reason than that the reader has had enough.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn prepare_folder(folder: &Path, files: &[&str]) -> Result<(), Failure> {
    fs::create_dir_all(folder).map_err(|error| {
        Failure::input(format!("cannot use {} as the folder for `--out`: {error}", folder.display()))
    })?;
    files.iter().try_for_each(|file| check_writable(&folder.join(file)))
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("plain data with string keys") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_of_files_is_replaced_together_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let (results, report) = (folder.path().join("results"), folder.path().join("report"));
        fs::write(&results, "old").unwrap();
        fs::create_dir(&report).unwrap();
        assert!(write_together(&[(&results, b"new"), (&report, b"new")]).is_err());
        assert_eq!(fs::read_to_string(&results).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
