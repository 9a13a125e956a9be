//! The stated limits on files. `docs/formats.md` lists them for users.

pub(super) use crate::document::MAX_EXTENT;

/// Text that may come before the first cell, and also the total length of the comments.
pub(super) const MAX_NOTE_BYTES: usize = 4 << 20;

/// The length of a line, in the formats that are read a line at a time.
pub(super) const MAX_LINE_BYTES: usize = 64 << 20;

/// A gzip stream or a zip archive may expand to this many bytes, plus [`MAX_GZIP_RATIO`] for each
/// of its own.
pub(super) const GZIP_ALLOWANCE_BYTES: u64 = 128 << 20;
pub(super) const MAX_GZIP_RATIO: u64 = 200;

/// Occupied 8x8 squares that a quadtree may be expanded to, for RLE and Life 1.06.
pub(super) const MAX_EXPANDED_BLOCKS: u64 = 1 << 27;

/// Cells, dead ones included, in a picture or matrix that is written as text.
pub(super) const MAX_TEXT_CELLS: u64 = 1 << 32;

/// Cells in a PBM file that is written.
pub(super) const MAX_PBM_CELLS: u64 = 1 << 40;

/// Live cells in a Life 1.06 file that is written.
pub(super) const MAX_LISTED_CELLS: u64 = 1 << 30;

/// Characters in an apgcode. Catagolue's longest have about 1,280.
pub(super) const MAX_APGCODE_BYTES: usize = 100_000;
