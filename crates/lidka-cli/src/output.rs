//! The two streams, and the options that say where a pattern goes and in which format.

use crate::interrupt::{interrupt_flag, is_abandoned};
use crate::progress::QUIET_TIME;
use crate::values::OUTPUT_FORMAT;
use crate::{DeferredInterrupt, Failure, Outcome};
use lidka::internal::{is_gzip_path, options_to_save, printable, with_gzip};
use lidka::{Document, ErrorKind, Format, Options, Writer};
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

const STANDARD_OUTPUT_BUFFER_BYTES: usize = 1 << 16;

/// Writes a result and a line feed to standard output.
///
/// # Errors
/// If the write fails. A closed pipe is a failure that ends the command quietly.
pub(crate) fn print(result: impl Display) -> Outcome {
    to_standard_output(|output| Ok(writeln!(output, "{result}")?))
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub(crate) fn tell(message: impl Display) {
    let _ = io::stderr().write_all(printable(&format!("{message}\n")).as_bytes());
}

/// Lends `write` a buffered standard output, and flushes it.
pub(crate) fn to_standard_output<T>(
    write: impl FnOnce(&mut dyn Write) -> lidka::Result<T>,
) -> Outcome<T> {
    let mut output = BufWriter::with_capacity(STANDARD_OUTPUT_BUFFER_BYTES, io::stdout().lock());
    let written = write(&mut output).and_then(|value| Ok(output.flush().map(|()| value)?));
    written.map_err(|error| match error.kind() {
        ErrorKind::Io => Failure::from(error).about("standard output"),
        _ => error.into(),
    })
}

/// Replaces the file at `path` with what `write` writes, or leaves it as it was. An interrupt
/// abandons the write, unless the caller has [deferred](DeferredInterrupt::until_saved) that.
pub(crate) fn to_file<T>(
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

/// Writes a result that took work, through gzip if its name says so, and gives the writer's warnings.
pub(crate) fn save(
    document: &Document,
    path: &Path,
    format: Format,
    options: &Options,
) -> lidka::Result<Vec<String>> {
    let writer = Writer::new(format).options(&options_to_save(options)).gzip(is_gzip_path(path));
    write_file(path, |file| writer.write(document, file))
}

/// Whether macrocell may hold a pattern that `format` has refused with this error.
pub(crate) fn needs_macrocell(format: Format, error: &lidka::Error) -> bool {
    format != Format::Macrocell
        && matches!(error.kind(), ErrorKind::Limit | ErrorKind::Memory | ErrorKind::Unsupported)
}

/// Finds out before a long run, rather than after it, that its result cannot be saved.
pub(crate) fn check_writable(path: &Path) -> Outcome {
    let problem = if path.is_dir() {
        "it is a folder".into()
    } else if path.exists() && !path.is_file() {
        return Ok(());
    } else if let Err(error) = std::fs::File::options().write(true).open(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        error.kind().to_string()
    } else {
        let real_path = path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = real_path.parent().filter(|folder| !folder.as_os_str().is_empty());
        match tempfile::tempfile_in(folder.unwrap_or(Path::new("."))) {
            Ok(_) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => "no such folder".into(),
            Err(error) => error.kind().to_string(),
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

/// Where a pattern goes, and in which format.
#[derive(clap::Args, Debug)]
pub struct OutputArgs {
    /// Write to this file, in the format of its extension; .gz compresses [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write this format, whatever the extension
    #[arg(long, value_name = "FORMAT", value_parser = OUTPUT_FORMAT)]
    to: Option<Format>,
}

impl OutputArgs {
    /// The file to write, unless the pattern goes to standard output.
    pub fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Checks that the file can be written.
    ///
    /// # Errors
    /// If it cannot.
    pub fn check(&self) -> Outcome {
        self.file().map_or(Ok(()), check_writable)
    }

    /// The format from `--to`, else the extension's, else the input's, else RLE.
    pub fn format(&self, input: Option<Format>) -> Format {
        [self.to, self.file().and_then(Format::from_path), input]
            .into_iter()
            .flatten()
            .find(|format| format.is_writable())
            .unwrap_or(Format::Rle)
    }

    /// Lends `write` the file, through gzip if its name says so, or else standard output.
    ///
    /// # Errors
    /// If `write` or the output fails. An older file is then left whole.
    pub fn stream<T>(&self, write: impl FnOnce(&mut dyn Write) -> lidka::Result<T>) -> Outcome<T> {
        match self.file() {
            None => to_standard_output(write),
            Some(path) if is_gzip_path(path) => to_file(path, |file| with_gzip(file, write)),
            Some(path) => to_file(path, write),
        }
    }

    /// Writes `document`, and prints the writer's warnings.
    pub(crate) fn write(&self, document: &Document, format: Format, options: &Options) -> Outcome {
        self.warn_of_extension(format);
        let writer = Writer::new(format).options(options);
        self.stream(|output| writer.write(document, output))?.iter().for_each(warn);
        Ok(())
    }

    /// Like `write`, for a result that took work. If the file's format cannot hold it, it goes to a
    /// new macrocell file beside that, which the failure names.
    pub(crate) fn keep(&self, document: &Document, format: Format, options: &Options) -> Outcome {
        let Some(path) = self.file().filter(|path| path.is_file() || !path.exists()) else {
            return self.write(document, format, options);
        };
        self.warn_of_extension(format);
        let error = match save(document, path, format, options) {
            Ok(warnings) => {
                warnings.iter().for_each(warn);
                return Ok(());
            }
            Err(error) => error,
        };
        let spare = needs_macrocell(format, &error).then(|| free_macrocell_name(path));
        let failure = Failure::from(error).about(path.display());
        let Some(spare) = spare else { return Err(failure) };
        Err(match save(document, &spare, Format::Macrocell, options) {
            Ok(warnings) => {
                warnings.iter().for_each(warn);
                failure.after_saving(document.generation(), &[&spare])
            }
            Err(error) => failure.and(format_args!("{} failed too: {error}", spare.display())),
        })
    }

    fn warn_of_extension(&self, format: Format) {
        let Some(path) = self.file() else { return };
        if has_extension(path, &["png", "svg", "gif"]) {
            warn(format_args!("this writes {format} text; `lidka render` draws pictures"));
        } else if self.to.is_none() && Format::from_path(path).is_some_and(|named| named != format)
        {
            warn(format_args!("that extension's format cannot be written; this is {format}"));
        }
    }

    /// Whether the options alone decide the format.
    pub(crate) fn names_format(&self) -> bool {
        self.format(Some(Format::Csv)) == self.format(None)
    }
}

/// `far.mc` for `far.rle`, or else the first of `far-2.mc`, `far-3.mc` and so on that is not taken.
fn free_macrocell_name(path: &Path) -> PathBuf {
    let unpacked = if is_gzip_path(path) { path.with_extension("") } else { path.into() };
    let name = |number: u64| {
        let mut name = unpacked.with_extension("").into_os_string();
        name.push(if number == 1 { ".mc".into() } else { format!("-{number}.mc") });
        PathBuf::from(name)
    };
    (1..).map(name).find(|name| name.symlink_metadata().is_err()).expect("some name is free")
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}
