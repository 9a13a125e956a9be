//! Writing results to standard output and to files, so that a closed pipe ends a command quietly
//! and an interrupt never leaves half a file.

use crate::failure::{Failure, Outcome};
use crate::interrupt::{DeferredInterrupt, interrupt_flag, is_abandoned};
use crate::messages::{QUIET_TIME, tell};
use lidka::internal::{check_write_access, is_gzip_path, is_windows_device, options_to_save};
use lidka::{Document, ErrorKind, Format, Options, Writer};
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Instant;

const STANDARD_OUTPUT_BUFFER_BYTES: usize = 1 << 16;

/// Writes a result and a line feed to standard output.
///
/// # Errors
/// If the write fails. A closed pipe is a failure that ends the command quietly.
pub fn print(result: impl Display) -> Outcome {
    to_standard_output(|output| Ok(writeln!(output, "{result}")?))
}

/// Lends `write` a buffered standard output, and flushes it.
pub fn to_standard_output<T>(write: impl FnOnce(&mut dyn Write) -> lidka::Result<T>) -> Outcome<T> {
    let mut output = BufWriter::with_capacity(STANDARD_OUTPUT_BUFFER_BYTES, io::stdout().lock());
    let written = write(&mut output).and_then(|value| Ok(output.flush().map(|()| value)?));
    written.map_err(|error| match error.kind() {
        ErrorKind::Io => Failure::from(error).about("standard output"),
        _ => error.into(),
    })
}

/// Replaces the file at `path` with what `write` writes, or leaves it as it was. An interrupt
/// abandons the write, unless the caller has [deferred](DeferredInterrupt::until_saved) that.
pub fn to_file<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> lidka::Result<T>,
) -> Outcome<T> {
    write_file(path, write).map_err(|error| Failure::from(error).about(path.display()))
}

fn write_file<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> lidka::Result<T>,
) -> lidka::Result<T> {
    let _interrupt = DeferredInterrupt::briefly();
    let explain_from = Some(Instant::now() + QUIET_TIME);
    lidka::write_atomically(path, |file| write(&mut Abandonable { file, explain_from }))
}

/// Writes the result of a run, through gzip if its name says so, and gives the writer's warnings.
pub fn save(
    document: &Document,
    path: &Path,
    format: Format,
    options: &Options,
) -> lidka::Result<Vec<String>> {
    let writer = Writer::new(format).options(&options_to_save(options)).gzip(is_gzip_path(path));
    write_file(path, |file| writer.write(document, file))
}

/// Whether macrocell may hold a pattern that `format` has refused with this error.
pub fn needs_macrocell(format: Format, error: &lidka::Error) -> bool {
    format != Format::Macrocell
        && matches!(error.kind(), ErrorKind::Limit | ErrorKind::Memory | ErrorKind::Unsupported)
}

/// Whether `path` is a device or a pipe, which is written and not replaced.
pub(crate) fn is_device(path: &Path) -> bool {
    is_windows_device(path) || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Finds out before a long run, rather than after it, that its result cannot be saved.
pub fn check_writable(path: &Path) -> Outcome {
    let cause = |error: io::Error| match error.kind() {
        io::ErrorKind::PermissionDenied => error.kind().to_string(),
        _ => error.to_string(),
    };
    let problem = if is_device(path) {
        return Ok(());
    } else if path.is_dir() {
        "it is a folder".into()
    } else if let Err(error) = check_write_access(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        cause(error)
    } else {
        let real_path = path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = real_path.parent().filter(|folder| !folder.as_os_str().is_empty());
        match tempfile::tempfile_in(folder.unwrap_or(Path::new("."))) {
            Ok(_) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => "no such folder".into(),
            Err(error) => cause(error),
        }
    };
    Err(Failure::input(format_args!("cannot write {}: {problem}", path.display())))
}

struct Abandonable<'a> {
    file: &'a mut dyn Write,
    /// When to say why Ctrl-C has not ended the command, unless that has been said.
    explain_from: Option<Instant>,
}

impl Write for Abandonable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if is_abandoned() {
            let error = lidka::Error::new(ErrorKind::Cancelled, "interrupted before it was saved");
            return Err(io::Error::other(error));
        }
        if interrupt_flag().is_cancelled()
            && self.explain_from.take_if(|time| *time <= Instant::now()).is_some()
        {
            tell("still saving; press Ctrl-C again to give up");
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
