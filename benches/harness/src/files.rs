//! Reads and writes files as the harness does, for a workload's own commands.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use crate::Failure;

const MAX_TEXT_BYTES: u64 = 64 << 20;

/// Reads a text file in UTF-8 or UTF-16, with or without a byte-order mark.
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
    polyecs::__private::decode(bytes).ok_or_else(|| refuse(&"it is not text in UTF-8 or UTF-16"))
}

/// Checks that [`write_whole`] can succeed, so that a long run does not end in a lost result.
///
/// # Errors
///
/// An input failure that names the file.
pub fn check_writable(path: &Path) -> Result<(), Failure> {
    let refuse =
        |reason: &dyn std::fmt::Display| Failure::input(format!("cannot write {}: {reason}", path.display()));
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => Err(refuse(&"it is a folder; name a file")),
        Ok(metadata) if !metadata.is_file() => Ok(()),
        _ if path.file_name().is_none() => Err(refuse(&"it names no file")),
        _ => match temporary_beside(path) {
            Ok(_) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(refuse(&"its folder does not exist"))
            }
            Err(error) => Err(refuse(&error.kind())),
        },
    }
}

/// Replaces a file whole or not at all.
///
/// # Errors
///
/// A failure that names the file, which is then as it was.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let replace = || -> io::Result<()> {
        // A device or a pipe is written to, not replaced; a link keeps pointing where it did.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, contents);
        }
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut temporary = temporary_beside(&target)?;
        temporary.write_all(contents)?;
        temporary.as_file().sync_all()?;
        temporary.persist(target)?;
        Ok(())
    };
    replace().map_err(|error| Failure::other(format!("cannot write {}: {error}", path.display())))
}

fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any other file is, since tempfile's own are for their owner alone.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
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
