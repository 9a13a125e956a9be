//! The options that say where a pattern goes, and in which format.

use crate::failure::{Failure, Outcome};
use crate::messages::warn;
use crate::streams::{check_writable, is_device, needs_macrocell};
use crate::streams::{save, to_file, to_standard_output};
use crate::values::OUTPUT_FORMAT;
use lidka::internal::{is_gzip_path, is_held_open, spare_name, with_gzip};
use lidka::{Document, Format, Options, Writer};
use std::io::Write;
use std::path::{Path, PathBuf};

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
    pub fn write(&self, document: &Document, format: Format, options: &Options) -> Outcome {
        self.warn_of_extension(format);
        let writer = Writer::new(format).options(options);
        self.stream(|output| writer.write(document, output))?.iter().for_each(warn);
        Ok(())
    }

    /// Like `write`, for a result that took work. If the file's format cannot hold it, or another
    /// program has opened the file, it goes to a new file beside that, which the failure names.
    pub fn write_or_save_beside(
        &self,
        document: &Document,
        format: Format,
        options: &Options,
    ) -> Outcome {
        let Some(path) = self.file().filter(|path| !is_device(path)) else {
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
        let spare = if is_held_open(&error) {
            Some((spare_name(path, None), format))
        } else {
            needs_macrocell(format, &error)
                .then(|| (spare_name(path, Some(".mc")), Format::Macrocell))
        };
        let failure = Failure::from(error).about(path.display());
        let Some((spare, format)) = spare else { return Err(failure) };
        Err(match save(document, &spare, format, options) {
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
    pub fn names_format(&self) -> bool {
        self.format(Some(Format::Csv)) == self.format(None)
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}
