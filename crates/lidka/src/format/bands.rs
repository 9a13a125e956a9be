//! Boards too large for one process: RLE in and out a band of rows at a time, and the header of a
//! raw PBM file apart from its rows. The formats' own readers and writers do the work.

use super::canvas::Canvas;
use super::draft::{Cells, Draft};
use super::input::Input;
use super::{Document, Format, Reader, matrix, rle};
use crate::budget::Budget;
use crate::{Error, Int, Pattern, Rect, Result};
use std::fmt;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

/// The size of a band, in words of 64 cells. A band has at least one row.
pub(super) const BAND_WORDS: usize = 1 << 15;

#[derive(Clone)]
pub(super) struct BandSink(Arc<dyn Fn(Document) -> Result<()> + Send + Sync>);

impl fmt::Debug for BandSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("BandSink")
    }
}

/// Turns the rows of an RLE body into documents as they are read.
pub(super) struct Bands<'a> {
    sink: &'a BandSink,
    draft: Draft<'a>,
    size: (u64, u64),
    corner: (Int, Int),
}

impl<'a> Bands<'a> {
    /// `None` unless bands are wanted, and a band can be placed without seeing the others.
    pub(super) fn new(
        draft: &Draft<'a>,
        size: (u64, u64),
        corner: Option<(Int, Int)>,
    ) -> Option<Self> {
        let sink = draft.reader.band_sink.as_ref()?;
        let mut draft = draft.clone();
        draft.warnings.clear();
        let (rule, grid) = draft.resolve().ok()?;
        let inverts_grid =
            draft.reader.edges.is_some() && rule.background_is_live(draft.generation.is_odd());
        if grid.area().is_none() || inverts_grid {
            return None;
        }
        let corner = corner.or_else(|| draft.default_corner(size).ok())?;
        Some(Self { sink, draft, size, corner })
    }

    pub(super) fn corner_of_row(&self, row: u64) -> (Int, Int) {
        (self.corner.0.clone(), &self.corner.1 + row)
    }

    pub(super) fn hand_on(&self, canvas: Canvas, top: u64) -> Result<()> {
        let cells = Cells::Rows { canvas, size: self.size, corner: Some(self.corner_of_row(top)) };
        (self.sink.0)(self.draft.clone().finish(cells, Format::Rle)?)
    }
}

/// What comes before the rows of a raw PBM file. Each row then takes `width.div_ceil(8)` bytes.
#[derive(Clone, Debug)]
pub struct PbmHeader {
    document: Document,
    size: (u64, u64),
    length_bytes: u64,
}

impl PbmHeader {
    /// All that reading the file would give, but the cells.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The picture's width and height. On a grid of another size, the picture is centred.
    pub fn size(&self) -> (u64, u64) {
        self.size
    }

    /// The offset of the first row in the file.
    pub fn length_bytes(&self) -> u64 {
        self.length_bytes
    }
}

impl Reader {
    /// Keeps little of a large RLE file in memory, if it has a header and is on a finite grid.
    ///
    /// `take` gets bands of rows from the top down, each as a document with no other cells, and
    /// the document that reading returns has the rest. Other input comes whole, as without this.
    #[must_use]
    pub fn on_band(
        mut self,
        take: impl Fn(Document) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.band_sink = Some(BandSink(Arc::new(take)));
        self
    }

    /// Reads only the header of a file, or gives `None` if that is not uncompressed raw PBM.
    ///
    /// # Errors
    /// If the file cannot be read, or its header or rule is not valid.
    pub fn read_pbm_header(&self, path: &Path) -> Result<Option<PbmHeader>> {
        let reader = self.beside(path);
        let mut draft = Draft::new(&reader);
        let mut file = File::open(path)?.take(u64::MAX);
        let mut input = Input::open(&mut file, None)?;
        if !input.is_binary_pbm() || input.is_compressed() {
            return Ok(None);
        }
        let (width, height) = matrix::read_pbm_header(&mut input, &mut draft)?;
        let unread_bytes = input.window().len() as u64;
        drop(input);
        let cells = Cells::Board { canvas: Canvas::new(&draft.budget), width, height };
        Ok(Some(PbmHeader {
            document: draft.finish(cells, Format::Pbm)?,
            size: (width, height),
            length_bytes: u64::MAX - file.limit() - unread_bytes,
        }))
    }
}

impl Document {
    /// Writes what comes before the rows when this document is written as PBM.
    ///
    /// # Errors
    /// If writing fails.
    pub fn write_pbm_header(&self, mut output: impl Write) -> Result<()> {
        matrix::write_pbm_header(self, &mut output)
    }

    /// Writes two-state RLE with other cells than the document's own, and returns warnings.
    ///
    /// `bounds` is the rectangle around those cells, if there are any. `cells_in` is asked for
    /// them in bands of rows, from the top down.
    ///
    /// # Errors
    /// If the rule has more than two states, or `cells_in` or writing fails.
    pub fn write_rle_in_bands(
        &self,
        mut output: impl Write,
        bounds: Option<Rect>,
        mut cells_in: impl FnMut(&Rect) -> Result<Pattern>,
    ) -> Result<Vec<String>> {
        if self.rule.states() > 2 {
            return Err(Error::unsupported("only two-state rules can be written in bands"));
        }
        let board = self.topology.area().filter(|_| self.topology.is_board());
        // Where the dead cells are the ones to write, `bounds` says nothing.
        let frame = board.clone().filter(|_| self.background_is_live()).or(bounds);
        let frame = frame.unwrap_or_else(|| Rect::new(0, 0, 0, 0));
        let (mut placed, mut warnings) = (frame.clone(), Vec::new());
        if let Some(board) = &board {
            warnings.extend(self.warning_about_edges());
            if !frame.is_empty() {
                let (x, y) = (frame.x() - (board.width() >> 1), frame.y() - (board.height() >> 1));
                placed = Rect::new(x, y, frame.width(), frame.height());
            }
        }
        warnings.extend(rle::write_header(self, &placed, &mut output)?);

        let (width, height) = (u64::try_from(frame.width())?, u64::try_from(frame.height())?);
        let band_rows = (BAND_WORDS as u64 / width.div_ceil(64).max(1)).max(1);
        let (budget, mut band) = (Budget::default(), self.clone());
        let mut encoder = rle::Encoder::new(&mut output);
        for top in (0..height).step_by(band_rows as usize) {
            let region = Rect::new(frame.x(), frame.y() + top, width, band_rows.min(height - top));
            band.pattern = cells_in(&region)?;
            if board.is_some() {
                band.switch_convention(&region, &budget)?;
            }
            let rows = band.pattern.bitmap(&region, &budget)?;
            for y in 0..rows.height() {
                encoder.bits(top + y as u64, rows.row(0, y))?;
            }
        }
        encoder.finish()?;
        Ok(warnings)
    }
}
