//! Replacing a file so that it is always either the old one or the whole new one.

#[cfg(feature = "internal")]
pub(crate) mod spare;
pub(crate) mod windows;

use crate::Result;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use windows::{ACCESS_DENIED, SHARING_VIOLATION, is_windows_device, wait_while_open};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Calls `write` with a temporary file beside `path`, and renames it to `path` if all goes well.
///
/// An old file keeps its permissions and, as far as the system lets this user, its owner and group.
/// A symbolic link is followed and stays a link. A device, a pipe or an open descriptor such as
/// `/dev/stdout` cannot be replaced, and is written directly. The data is not forced out to the
/// disk: this guards against errors and signals, not power cuts. On Windows, it waits up to two
/// seconds for another program to close the old file.
///
/// # Errors
/// If `write` fails or the file cannot be written. An old file is then left as it was.
pub fn write_atomically<T>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let mut value = None;
    replace_file(path.as_ref(), Box::new(|output| write(output).map(|ok| value = Some(ok))))?;
    Ok(value.expect("the file has been written"))
}

type WriteOnce<'a> = Box<dyn FnOnce(&mut dyn Write) -> Result<()> + 'a>;

fn replace_file(path: &Path, write: WriteOnce) -> Result<()> {
    if is_windows_device(path) {
        return write_buffered(&mut File::options().write(true).open(path)?, write);
    }
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        metadata => Some(metadata?),
    };
    let (target, is_descriptor) = follow_links(path);
    if is_descriptor && (target == Path::new("/proc/self/fd/1") || target == Path::new("/dev/fd/1"))
    {
        // Opened afresh, a redirected output would not share its position with the shell.
        return write_buffered(&mut io::stdout(), write);
    } else if is_descriptor || old.as_ref().is_some_and(|old| !old.is_file()) {
        return write_buffered(&mut File::options().append(true).open(path)?, write);
    }
    if old.is_some() {
        // A rename would replace a file that the user may not write.
        check_write_access(&target)?;
    }

    let folder = target.parent().unwrap_or(Path::new(""));
    let mut names = tempfile::Builder::new();
    names.prefix(".lidka-");
    let fill = |mut file: &File| {
        old.map_or(Ok(()), |old| copy_access(&old, file))?;
        write_buffered(&mut file, write)
    };
    #[cfg(target_os = "linux")]
    if let Some(unnamed) = UnnamedFile::create(folder) {
        fill(&unnamed.file)?;
        let temporary = names.make_in(folder, |path| unnamed.link(path))?;
        return Ok(temporary.persist(&target).map_err(io::Error::from)?);
    }
    let temporary = names.make_in(folder, |path| File::create_new(path))?;
    fill(temporary.as_file())?;
    let mut temporary = temporary.into_temp_path();
    // Unlike `persist`, this replaces a file on Windows whose readers allow it.
    wait_while_open(&[ACCESS_DENIED, SHARING_VIOLATION], || fs::rename(&temporary, &target))?;
    temporary.disable_cleanup(true);
    Ok(())
}

/// Opens an existing file for writing, and leaves it as it is.
///
/// # Errors
/// If this user may not, or another program keeps it from them.
pub fn check_write_access(path: &Path) -> io::Result<()> {
    wait_while_open(&[SHARING_VIOLATION], || File::options().write(true).open(path)).map(drop)
}

/// Gives a new file the owner, group and permissions of the one that it is to replace.
pub fn copy_access(old: &fs::Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but others may still keep its group.
        let _ = fchown(new, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(new, None, Some(old.gid())));
    }
    // This comes second, as a change of owner clears some of the permissions.
    new.set_permissions(old.permissions())
}

/// A file that gets its name only when it is whole, so that not even a kill leaves a part behind.
#[cfg(target_os = "linux")]
struct UnnamedFile {
    file: File,
    descriptor: PathBuf,
}

#[cfg(target_os = "linux")]
impl UnnamedFile {
    /// `None` if the file system has no such files, or `/proc` is missing.
    fn create(folder: &Path) -> Option<Self> {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(Path::new(".").join(folder), flags, Mode::from(0o666)).ok()?;
        let descriptor = Path::new("/proc/self/fd").join(rustix::path::DecInt::from_fd(&file));
        descriptor.exists().then(|| Self { file: file.into(), descriptor })
    }

    fn link(&self, path: &Path) -> io::Result<()> {
        use rustix::fs::{AtFlags, CWD, linkat};
        Ok(linkat(CWD, &self.descriptor, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

fn write_buffered(file: &mut dyn Write, write: WriteOnce) -> Result<()> {
    let mut output = BufWriter::new(file);
    write(&mut output)?;
    Ok(output.flush()?)
}

/// Where `path` leads, whether or not a file is there yet, and whether that is an open descriptor.
fn follow_links(path: &Path) -> (PathBuf, bool) {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(Path::new(""));
        let lists_descriptors = folder.ends_with("fd")
            && folder
                .canonicalize()
                .is_ok_and(|real| real.starts_with("/proc") || real.starts_with("/dev"));
        if lists_descriptors {
            return (path, true);
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => break,
        }
    }
    (path, false)
}
