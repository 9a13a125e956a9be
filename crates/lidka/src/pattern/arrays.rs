//! Patterns to and from the caller's arrays: a list of cells, a byte a cell, or a bit a cell.

use super::{Bitmap, BlockBuilder, Pattern, bitmap, block};
use crate::budget::Budget;
use crate::simd::{InstructionSet, Job, Word};
use crate::{Error, Int, Rect, Result};

impl Pattern {
    /// The pattern of the given `(x, y, state)` cells. Of two entries for one cell, the later wins.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64, u8)>) -> Result<Self> {
        let mut builder = BlockBuilder::new(Int::ZERO, Int::ZERO, &Budget::default());
        for (x, y, state) in cells {
            builder.set_cell(x, y, state)?;
        }
        builder.finish()
    }

    /// The live cells as `(x, y, state)`, row by row from the top.
    ///
    /// # Errors
    /// If the list would not fit in memory, or a coordinate in 64 bits.
    pub fn cells(&self) -> Result<Vec<(i64, i64, u8)>> {
        let population = self.population();
        let mut cells = Vec::new();
        let count = usize::try_from(&population).unwrap_or(usize::MAX);
        Budget::default().lease().reserve(&mut cells, count).map_err(|_| {
            Error::limit(format!("{population} cells are too many to list; crop the pattern first"))
        })?;
        self.for_each_block(&Int::ZERO, &Int::ZERO, |x, y, planes| {
            cells.extend(block::set_bits(block::live(planes)).map(|bit| {
                let (column, row) = (i64::from(bit % 8), i64::from(bit / 8));
                (x.wrapping_add(column), y.wrapping_add(row), block::state_at(planes, bit))
            }));
            Ok(())
        })?;
        cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
        Ok(cells)
    }

    /// The pattern of `height` rows of `width` states, with its top-left cell at (0, 0).
    ///
    /// # Errors
    /// If `states` has another length, or memory runs out.
    pub fn from_bytes(states: &[u8], width: usize, height: usize) -> Result<Self> {
        check_length(states.len(), width, height, "bytes")?;
        let (budget, simd) = (Budget::default(), InstructionSet::best());
        // Most arrays have two states, and are read only once.
        let mut bitmap = Bitmap::new(width, height, 1, &budget)?;
        let planes = block::planes_for(bitmap.pack_bytes(states, simd));
        if planes > 1 {
            bitmap = Bitmap::new(width, height, planes, &budget)?;
            bitmap.pack_bytes(states, simd);
        }
        Ok(Self::from_bitmap(bitmap, Int::ZERO, Int::ZERO))
    }

    /// Writes the state of every cell of `region`, row by row.
    ///
    /// # Errors
    /// If `states` has another length than the region has cells, or memory runs out.
    pub fn to_bytes(&self, region: &Rect, states: &mut [u8]) -> Result<()> {
        let (width, height) = bitmap::sides(region)?;
        check_length(states.len(), width, height, "bytes")?;
        self.bitmap(region, &Budget::default())?.unpack_bytes(states, InstructionSet::best());
        Ok(())
    }

    /// The two-state pattern of `height` rows of `width.div_ceil(64)` words, with its top-left
    /// cell at (0, 0). The least significant bit is the leftmost; bits past `width` are ignored.
    ///
    /// # Errors
    /// If `words` has another length, or memory runs out.
    pub fn from_bits(words: &[u64], width: usize, height: usize) -> Result<Self> {
        let stride = width.div_ceil(64);
        check_length(words.len(), stride, height, "words")?;
        let mut bitmap = Bitmap::new(width, height, 1, &Budget::default())?;
        let mask = bitmap.last_word_mask();
        bitmap.plane_mut(0).copy_from_slice(words);
        for y in bitmap.filled_rows() {
            bitmap.row_mut(0, y)[stride - 1] &= mask;
        }
        Ok(Self::from_bitmap(bitmap, Int::ZERO, Int::ZERO))
    }

    /// Writes `region` in the layout of [`from_bits`](Self::from_bits), with 1 for every state
    /// but 0.
    ///
    /// # Errors
    /// If `words` has another length, or memory runs out.
    pub fn to_bits(&self, region: &Rect, words: &mut [u64]) -> Result<()> {
        let (width, height) = bitmap::sides(region)?;
        check_length(words.len(), width.div_ceil(64), height, "words")?;
        let bitmap = self.bitmap(region, &Budget::default())?;
        words.copy_from_slice(bitmap.plane(0));
        for plane in 1..bitmap.planes() {
            words.iter_mut().zip(bitmap.plane(plane)).for_each(|(word, more)| *word |= more);
        }
        Ok(())
    }
}

fn check_length(len: usize, row_len: usize, rows: usize, unit: &str) -> Result<()> {
    if row_len.checked_mul(rows) == Some(len) {
        return Ok(());
    }
    Err(Error::invalid(format!("expected {rows} rows of {row_len} {unit}, but got {len} {unit}")))
}

impl Bitmap {
    /// Takes its cells from rows of bytes. Returns the bitwise or of them all.
    pub(crate) fn pack_bytes(&mut self, states: &[u8], simd: InstructionSet) -> u8 {
        simd.dispatch(Pack(self, states))
    }

    /// Writes its cells as rows of bytes.
    pub(crate) fn unpack_bytes(&self, states: &mut [u8], simd: InstructionSet) {
        simd.dispatch(Unpack(self, states));
    }
}

struct Pack<'a>(&'a mut Bitmap, &'a [u8]);

impl Job for Pack<'_> {
    type Output = u8;

    fn run<W: Word>(self) -> u8 {
        let Self(bitmap, states) = self;
        W::enabled(
            #[inline(always)]
            || {
                let mut seen = 0;
                for (y, row) in states.chunks_exact(bitmap.width().max(1)).enumerate() {
                    seen |= row.iter().fold(0, |seen, state| seen | state);
                    for plane in 0..bitmap.planes() {
                        W::pack(row, plane, bitmap.row_mut(plane, y), 1);
                    }
                }
                seen
            },
        )
    }
}

struct Unpack<'a>(&'a Bitmap, &'a mut [u8]);

impl Job for Unpack<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let Self(bitmap, states) = self;
        W::enabled(
            #[inline(always)]
            || {
                for (y, row) in states.chunks_exact_mut(bitmap.width().max(1)).enumerate() {
                    for plane in 0..bitmap.planes() {
                        W::unpack(bitmap.row(plane, y), 1, plane, row);
                    }
                }
            },
        );
    }
}
