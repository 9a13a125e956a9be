//! The header of a raw PBM file alone, so that each process can read or write its own rows.

use crate::format::builder::{DocumentBuilder, ParsedCells};
use crate::format::input::Input;
use crate::format::matrix;
use crate::format::row_buffer::RowBuffer;
use crate::text::ByteStream;
use crate::{Document, Format, Reader, Result};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

/// What comes before the rows of a raw PBM file. Each row then takes `width.div_ceil(8)` bytes.
#[derive(Clone, Debug)]
pub struct PbmHeader {
    /// All that reading the file would give, but the cells.
    pub document: Document,
    /// The picture's width and height. On a grid of another size, the picture is centred.
    pub size: (u64, u64),
    /// The offset of the first row in the file.
    pub length_bytes: u64,
}

impl PbmHeader {
    /// Reads only the header of a file, or gives `None` if that is not uncompressed raw PBM.
    ///
    /// # Errors
    /// If the file cannot be read, or its header or rule is not valid.
    pub fn read(reader: &Reader, path: &Path) -> Result<Option<Self>> {
        let reader = reader.beside(path);
        let mut builder = DocumentBuilder::new(&reader);
        let mut file = File::open(path)?.take(u64::MAX);
        let mut input = Input::open(ByteStream::new(&mut file))?;
        if !input.is_binary_pbm || input.is_compressed {
            return Ok(None);
        }
        let (width, height) = matrix::read_pbm_header(&mut input, &mut builder)?;
        let unread_bytes = input.window().len() as u64;
        drop(input);
        let cells = ParsedCells::Board { buffer: RowBuffer::new(&builder.budget), width, height };
        Ok(Some(Self {
            document: builder.finish(cells, Format::Pbm)?,
            size: (width, height),
            length_bytes: u64::MAX - file.limit() - unread_bytes,
        }))
    }
}

/// Writes what comes before the rows when `document` is written as PBM, and gives any warning.
///
/// # Errors
/// If writing fails.
pub fn write_pbm_header(document: &Document, mut output: impl Write) -> Result<Option<String>> {
    matrix::write_pbm_header(document, &mut output)?;
    Ok(document.lost_table(Format::Pbm))
}
