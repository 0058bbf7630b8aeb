//! What a path given for output stands for, and so how it is written.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Write},
    path::{self, Path, PathBuf},
};

use same_file::Handle;
use tempfile::NamedTempFile;

/// Where Linux and the BSDs list a program's open files.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/proc", "/dev/fd"];

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) enum Target {
    /// An ordinary file, or none yet. The path is resolved.
    File(PathBuf),
    /// A device, a pipe or an open file.
    Stream(PathBuf),
    /// The ordinary file that standard output goes to. Opened again, the two would write over each other.
    Stdout,
    Stderr,
}

pub(super) type Commit<'a> = Box<dyn FnOnce() -> io::Result<()> + 'a>;

impl Target {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let is = |stream: io::Result<Handle>| {
            stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
        };
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => Err(io::Error::other("it is a folder; name a file")),
            Ok(metadata) if !metadata.is_file() => Ok(Self::Stream(path.into())),
            Ok(_) if is(Handle::stdout()) => Ok(Self::Stdout),
            Ok(_) if is(Handle::stderr()) => Ok(Self::Stderr),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => resolve(path)
                .map(|path| if is_descriptor(&path) { Self::Stream(path) } else { Self::File(path) }),
        }
    }

    pub(super) fn check(&self) -> io::Result<()> {
        match self {
            Self::File(path) => temporary_for(path).map(drop),
            Self::Stream(path) if fs::metadata(path)?.permissions().readonly() => Err(read_only()),
            // Opening a pipe to try it would wait for its reader, and then end what that reads.
            _ => Ok(()),
        }
    }

    /// Does all that can be done without changing the target.
    pub(super) fn stage(self, contents: &[u8]) -> io::Result<Commit<'_>> {
        let add = move |stream: &mut dyn Write| stream.write_all(contents).and_then(|()| stream.flush());
        Ok(match self {
            Self::File(path) => {
                let mut temporary = temporary_for(&path)?;
                temporary.write_all(contents)?;
                temporary.as_file().sync_all()?;
                Box::new(move || Ok(temporary.persist(path).map(drop)?))
            }
            Self::Stream(path) => Box::new(move || add(&mut OpenOptions::new().append(true).open(path)?)),
            Self::Stdout => Box::new(move || add(&mut io::stdout())),
            Self::Stderr => Box::new(move || add(&mut io::stderr())),
        })
    }
}

/// Like `canonicalize`, but the file need not exist, and a link to an open file is not followed.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        // `file_name` overlooks a closing slash.
        let is_last =
            |name: &&std::ffi::OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
        let (Some(folder), Some(name)) = (path.parent(), path.file_name().filter(is_last)) else {
            return Err(io::Error::other("it names no file"));
        };
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other("its folder does not exist"),
            _ => error,
        })?;
        path = folder.join(name);
        match fs::read_link(&path) {
            Ok(link) if !is_descriptor(&path) => path = folder.join(link),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its links lead in a circle"))
}

fn is_descriptor(path: &Path) -> bool {
    DESCRIPTOR_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

fn read_only() -> io::Error {
    io::Error::other("it is read-only")
}

/// An empty file beside `path`, with its permissions.
fn temporary_for(path: &Path) -> io::Result<NamedTempFile> {
    let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
    if let Some(permissions) = &permissions {
        // A rename asks only the folder for leave, so the file is asked here.
        if permissions.readonly() {
            return Err(read_only());
        }
        OpenOptions::new().append(true).open(path)?;
    }
    // Made as any other file is, since tempfile's own are for their owner alone.
    let made = tempfile::Builder::new()
        .make_in(path.parent().expect("it is resolved"), |path| File::create_new(path));
    let temporary = made.map_err(|error| io::Error::from(error.kind()))?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    Ok(temporary)
}
