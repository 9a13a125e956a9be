//! Reading RLE a band of rows at a time, for boards too large for one process.

use super::canvas::Canvas;
use super::draft::{Cells, Draft};
use super::{Document, Format};
use crate::{Int, Result};
use std::fmt;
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

/// Makes `reader` keep little of a large RLE file in memory, if that has a header and is on a
/// finite grid.
///
/// `take` gets bands of rows from the top down, each as a document with no other cells, and the
/// document that reading returns has the rest. Other input comes whole, as without this.
#[cfg(feature = "internal")]
pub fn read_in_bands(
    mut reader: super::Reader,
    take: impl Fn(Document) -> Result<()> + Send + Sync + 'static,
) -> super::Reader {
    reader.band_sink = Some(BandSink(Arc::new(take)));
    reader
}

/// Gives `target` the name, author and comments of `source`. Both have the same rule, and `target`
/// takes that too, since it knows whether its table came with the file.
#[cfg(feature = "internal")]
pub fn copy_notes(source: &Document, target: &mut Document) {
    (target.notes, target.rule) = (source.notes.clone(), source.rule.clone());
}
