//! Writing a document to a stream or a file.

use super::{Document, Format, WRITABLE_NAMES, life, macrocell, matrix, plaintext, rle};
use crate::budget::Budget;
use crate::{Edges, Error, Result, Rule, Topology};
use flate2::{Compression, write::GzEncoder};
use std::io::{BufWriter, Write};

const BUFFER_BYTES: usize = 64 << 10;

/// What a format's writer works with. It does all that can be refused before its first byte.
pub(super) struct Job<'a> {
    pub(super) document: &'a Document,
    pub(super) format: Format,
    pub(super) output: &'a mut dyn Write,
    pub(super) budget: Budget,
    pub(super) warnings: Vec<String>,
}

impl Document {
    /// Writes the document, and returns warnings about what the format could not hold.
    ///
    /// # Errors
    /// If writing fails. Also, before anything is written, if the format is not
    /// [writable](Format::is_writable), lacks a state that is in use, or would be too large.
    pub fn write(&self, mut output: impl Write, format: Format) -> Result<Vec<String>> {
        self.write_buffered(&mut output, format)
    }

    /// Like [`write`](Self::write), compressed with gzip.
    ///
    /// # Errors
    /// As for [`write`](Self::write).
    pub fn write_gzip(&self, mut output: impl Write, format: Format) -> Result<Vec<String>> {
        let mut encoder = GzEncoder::new(Gate(Some(&mut output)), Compression::default());
        match self.write_buffered(&mut encoder, format) {
            Ok(warnings) => {
                encoder.finish()?.flush()?;
                Ok(warnings)
            }
            Err(error) => {
                // Dropping the encoder would finish the stream, and make it look whole.
                encoder.get_mut().0 = None;
                Err(error)
            }
        }
    }

    /// Writes a file [atomically](super::write_atomically), compressed if its name ends in `.gz`.
    ///
    /// # Errors
    /// As for [`write`](Self::write). An old file is then left as it was.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, path: &std::path::Path, format: Format) -> Result<Vec<String>> {
        super::write_atomically(path, |output| match super::is_gzip_path(path) {
            true => self.write_gzip(output, format),
            false => self.write(output, format),
        })
    }

    fn write_buffered(&self, output: &mut dyn Write, format: Format) -> Result<Vec<String>> {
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
                "{format} holds only states 0 and 1, and the pattern has state {}: choose rle, mc, json, csv or text",
                self.pattern.max_state()
            )));
        }
        let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
        let (budget, warnings) = (Budget::default(), self.losses(format).into_iter().collect());
        let mut job = Job { document: self, format, output: &mut output, budget, warnings };
        write(&mut job)?;
        job.output.flush()?;
        Ok(job.warnings)
    }

    /// Says so if reading the output back would give another rule or grid.
    fn losses(&self, format: Format) -> Option<String> {
        let holds_rule = |format| matches!(format, Format::Rle | Format::Macrocell | Format::Pbm);
        // A matrix that came without a rule loses nothing by leaving without one.
        let came_without =
            self.format.is_some_and(|source| source.is_matrix() && !holds_rule(source));
        let keeps_grid = self.topology == Topology::PLANE
            || (format.is_matrix() && self.topology.edges() == Some(Edges::Dead));
        let is_lost = !(holds_rule(format)
            || (came_without && format.is_matrix())
            || (keeps_grid && self.rule == Rule::default()));
        is_lost.then(|| {
            format!("the {format} format does not record the rule {}{}", self.rule, self.topology)
        })
    }
}

/// A writer that can be shut off.
struct Gate<'a>(Option<&'a mut dyn Write>);

impl Write for Gate<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.as_mut().map_or(Ok(bytes.len()), |output| output.write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.as_mut().map_or(Ok(()), |output| output.flush())
    }
}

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
