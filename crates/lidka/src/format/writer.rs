//! Writing a document to a stream or a file.

use super::{Document, Format, WRITABLE_NAMES, gzip, life, macrocell, matrix, plaintext, rle};
use crate::budget::Budget;
use crate::{Error, Options, Result};
use std::io::{BufWriter, Write};
#[cfg(not(target_family = "wasm"))]
use std::path::Path;

const BUFFER_BYTES: usize = 64 << 10;

/// What a format's writer works with. The writer makes every check before its first byte.
pub(super) struct WriteJob<'a> {
    pub(super) document: &'a Document,
    pub(super) format: Format,
    pub(super) output: &'a mut dyn Write,
    pub(super) budget: Budget,
    pub(super) warnings: Vec<String>,
}

/// Writes documents in one [`Format`]. [`Document::write`] and [`Document::save`] are short for
/// the plain case.
///
/// ```
/// use lidka::{Format, Options, Writer};
///
/// let writer = Writer::new(Format::Macrocell).gzip(true).options(&Options::new().memory(1 << 30));
/// let mut bytes = Vec::new();
/// writer.write(&"acorn".parse()?, &mut bytes)?;
/// assert!(bytes.starts_with(&[0x1f, 0x8b]));
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Writer {
    format: Format,
    gzip: Option<bool>,
    options: Options,
}

impl Writer {
    /// A writer of this format.
    pub fn new(format: Format) -> Self {
        Self { format, gzip: None, options: Options::new() }
    }

    /// Whether to compress. By default only a file whose name ends in `.gz` is.
    #[must_use]
    pub fn gzip(mut self, gzip: bool) -> Self {
        self.gzip = Some(gzip);
        self
    }

    /// Uses the memory limit of `options`.
    #[must_use]
    pub fn options(mut self, options: &Options) -> Self {
        self.options = options.clone();
        self
    }

    /// Writes the document, and returns warnings about what the format could not hold.
    ///
    /// # Errors
    /// If writing fails or memory runs out. Also, before anything is written, if the format is not
    /// [writable](Format::is_writable), lacks a state that is in use, or would be too large.
    pub fn write(&self, document: &Document, mut output: impl Write) -> Result<Vec<String>> {
        self.write_to(document, &mut output)
    }

    fn write_to(&self, document: &Document, output: &mut dyn Write) -> Result<Vec<String>> {
        let write = |output: &mut dyn Write| document.write_buffered(output, self);
        if self.gzip == Some(true) { gzip::with_gzip(output, write) } else { write(output) }
    }

    /// Writes a file [atomically](super::write_atomically), and returns warnings.
    ///
    /// # Errors
    /// As for [`write`](Self::write). An old file is then left as it was.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, document: &Document, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let writer = self.clone().gzip(self.gzip.unwrap_or(gzip::is_gzip_path(path.as_ref())));
        super::write_atomically(path, |output| writer.write_to(document, output))
    }
}

impl Document {
    /// Short for [`Writer::write`].
    ///
    /// # Errors
    /// As for that.
    pub fn write(&self, output: impl Write, format: Format) -> Result<Vec<String>> {
        Writer::new(format).write(self, output)
    }

    /// Short for [`Writer::save`].
    ///
    /// # Errors
    /// As for that.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, path: impl AsRef<Path>, format: Format) -> Result<Vec<String>> {
        Writer::new(format).save(self, path)
    }

    fn write_buffered(&self, output: &mut dyn Write, writer: &Writer) -> Result<Vec<String>> {
        let (format, budget) = (writer.format, writer.options.budget());
        let write = match format {
            Format::Rle => rle::write,
            Format::Macrocell => macrocell::write,
            Format::Plaintext => plaintext::write,
            Format::Life106 => life::write,
            Format::Json | Format::Csv | Format::Text | Format::Pbm => matrix::write,
            Format::Life105 | Format::MCell | Format::Apgcode => {
                let message =
                    format!("{format} can be read but not written: choose {WRITABLE_NAMES}");
                return Err(Error::unsupported(message));
            }
        };
        if matches!(format, Format::Plaintext | Format::Life106 | Format::Pbm)
            && self.pattern.max_state() > 1
        {
            return Err(Error::unsupported(format!(
                "{format} holds only states 0 and 1, and the pattern has state {}: choose rle, mc, \
                 json, csv or text",
                self.pattern.max_state()
            )));
        }
        self.check_can_be_read_back(format)?;
        let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
        let losses = [
            self.lost_rule(format),
            self.lost_table(format),
            self.lost_background(format),
            self.lost_directions(format),
        ];
        let warnings = losses.into_iter().flatten().collect();
        let mut job = WriteJob { document: self, format, output: &mut output, budget, warnings };
        write(&mut job)?;
        job.output.flush()?;
        Ok(job.warnings)
    }

    /// Refuses what would be beyond the reader's limits.
    fn check_can_be_read_back(&self, format: Format) -> Result<()> {
        if matches!(format, Format::Rle | Format::Macrocell | Format::Pbm) {
            self.generation.check_fits_file()?;
            if self.generation.is_negative() {
                return Err(Error::invalid("a file cannot have a negative generation"));
            }
        }
        // A tree's depth is limited, so only a bitmap can lie too far out for a file's numbers.
        if let (Format::Rle | Format::Life106, Some((_, x, y))) = (format, self.pattern.as_bitmap())
        {
            [x, y].into_iter().try_for_each(|corner| (corner.abs() << 1).check_fits_file())?;
        }
        let holds_notes =
            !matches!(format, Format::Life106 | Format::Json | Format::Csv | Format::Text);
        if holds_notes { self.notes.check_size() } else { Ok(()) }
    }
}

#[inline]
pub(super) fn push_decimal(text: &mut Vec<u8>, mut number: u64) {
    let start = text.len();
    loop {
        text.push(b'0' + (number % 10) as u8);
        number /= 10;
        if number == 0 {
            return text[start..].reverse();
        }
    }
}
