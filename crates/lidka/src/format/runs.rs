//! A pattern's live cells in reading order, for the writers that list them.
//!
//! Positions are counted from the corner of the pattern's bounds. Cost follows the cells and not
//! the bounds: a sparse tree is listed as its occupied blocks, sorted into rows.

use super::limits::{MAX_EXPANDED_BLOCKS, MAX_EXTENT};
use crate::budget::{Budget, Lease};
use crate::pattern::{Bitmap, block};
use crate::{Error, Int, Pattern, Rect, Result};
use std::io;

/// A tree is drawn into a bitmap if at least one block in this many is occupied.
const DENSE_RATIO: u64 = 8;

trait RunVisitor: FnMut(u64, u64, u64, u8) -> io::Result<()> {}
impl<F: FnMut(u64, u64, u64, u8) -> io::Result<()>> RunVisitor for F {}

pub(super) enum Rows {
    Dense(DenseRows),
    Sparse(SparseRows),
}

impl Rows {
    pub(super) fn new(pattern: &Pattern, bounds: &Rect, budget: &Budget) -> Result<Self> {
        let dense = |region: &Rect| {
            Ok(Self::Dense(DenseRows {
                bitmap: pattern.bitmap(region, budget)?,
                left: (&(bounds.x() - region.x())).try_into()?,
                top: (&(bounds.y() - region.y())).try_into()?,
                height: bounds.height().try_into()?,
            }))
        };
        if let Some((bitmap, x, y)) = pattern.as_bitmap().filter(|_| !bounds.is_empty()) {
            // Asking for all of it shares the bitmap.
            return dense(&Rect::new(x, y, bitmap.width(), bitmap.height()));
        }
        let block_count = pattern.block_count();
        if block_count > MAX_EXPANDED_BLOCKS {
            return Err(too_large(&format!("has {} live cells", pattern.population())));
        }
        if *bounds.width().max(bounds.height()) > Int::from(MAX_EXTENT) {
            return Err(too_large("is more than 2^61 cells across"));
        }
        let blocks_across = |cells: &Int| cells.saturating_u64().div_ceil(8);
        let all_blocks =
            blocks_across(bounds.width()).saturating_mul(blocks_across(bounds.height()));
        if block_count > 0 && all_blocks <= DENSE_RATIO * block_count {
            return dense(bounds);
        }
        SparseRows::new(pattern, bounds, budget).map(Self::Sparse)
    }

    /// Visits x, y, length and state of each maximal run of one live state.
    pub(super) fn for_each_run(
        &self,
        visit: impl FnMut(u64, u64, u64, u8) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut joiner = RunJoiner { x: 0, y: 0, length: 0, state: 0, visit };
        match self {
            Self::Dense(rows) => rows.feed(&mut joiner)?,
            Self::Sparse(rows) => rows.feed(&mut joiner)?,
        }
        joiner.flush()
    }
}

pub(super) fn too_large(fact: &str) -> Error {
    Error::limit(format!(
        "the pattern {fact}, which is too large for this format; write macrocell (mc) instead"
    ))
}

/// A rectangle inside a bitmap.
pub(super) struct DenseRows {
    bitmap: std::sync::Arc<Bitmap>,
    left: usize,
    top: usize,
    pub(super) height: usize,
}

impl DenseRows {
    /// Replaces `planes` with those of one row, from its first cell on.
    pub(super) fn copy_row(&self, y: usize, planes: &mut Vec<Vec<u64>>) {
        let shift = self.left % 64;
        let join = |(low, high): (&u64, &u64)| low >> shift | high << 1 << (63 - shift);
        planes.resize(self.bitmap.planes(), Vec::new());
        for (plane, words) in planes.iter_mut().enumerate() {
            let row = &self.bitmap.row(plane, self.top + y)[self.left / 64..];
            words.clear();
            words.extend(row.iter().zip(&row[1..]).map(join));
            words.extend(row.last().map(|last| last >> shift));
        }
    }

    fn feed(&self, joiner: &mut RunJoiner<impl RunVisitor>) -> io::Result<()> {
        let (mut rows, mut words) = (Vec::new(), vec![0; self.bitmap.planes()]);
        for y in 0..self.height {
            self.copy_row(y, &mut rows);
            for index in 0..rows[0].len() {
                words.iter_mut().zip(&rows).for_each(|(word, row)| *word = row[index]);
                joiner.add(64 * index as i64, y as i64, &words)?;
            }
        }
        Ok(())
    }
}

pub(super) struct SparseRows {
    /// y, x, and where the block's planes start in `words`. All blocks lie on one 8x8 grid.
    blocks: Vec<(i64, i64, usize)>,
    words: Vec<u64>,
    plane_count: usize,
    _lease: Lease,
}

impl SparseRows {
    fn new(pattern: &Pattern, bounds: &Rect, budget: &Budget) -> Result<Self> {
        let (mut blocks, mut words, mut lease) = (Vec::new(), Vec::new(), budget.lease());
        let (block_count, plane_count) = (pattern.block_count() as usize, pattern.planes());
        lease.reserve(&mut blocks, block_count)?;
        lease.reserve(&mut words, block_count * plane_count)?;
        pattern.for_each_block(bounds.x(), bounds.y(), |x, y, planes| {
            blocks.push((y, x, words.len()));
            words.extend_from_slice(planes);
            Ok(())
        })?;
        blocks.sort_unstable();
        Ok(Self { blocks, words, plane_count, _lease: lease })
    }

    fn feed(&self, joiner: &mut RunJoiner<impl RunVisitor>) -> io::Result<()> {
        let mut bytes = vec![0; self.plane_count];
        for band in self.blocks.chunk_by(|a, b| a.0 == b.0) {
            for row in 0..8 {
                for &(y, x, start) in band {
                    for (byte, word) in bytes.iter_mut().zip(&self.words[start..]) {
                        *byte = word >> (8 * row) & 0xFF;
                    }
                    joiner.add(x, y + row, &bytes)?;
                }
            }
        }
        Ok(())
    }
}

/// Holds back the latest run, in case the next word goes on with it.
struct RunJoiner<F> {
    x: u64,
    y: u64,
    length: u64,
    state: u8,
    visit: F,
}

impl<F: RunVisitor> RunJoiner<F> {
    /// Takes a word of each plane. Only dead cells may lie at negative positions.
    #[inline]
    fn add(&mut self, x: i64, y: i64, planes: &[u64]) -> io::Result<()> {
        let live = block::live(planes);
        let changes = planes.iter().fold(0, |changes, word| changes | (word ^ word << 1));
        let mut starts = live & changes;
        while starts != 0 {
            let start = starts.trailing_zeros();
            starts &= starts - 1;
            let length = u64::from((changes >> start >> 1).trailing_zeros().min(63 - start)) + 1;
            let state = block::state_at(planes, start);
            let (x, y) = ((x + i64::from(start)) as u64, y as u64);
            if (state != self.state) | (x != self.x + self.length) | (y != self.y) {
                self.flush()?;
                (self.x, self.y, self.length, self.state) = (x, y, 0, state);
            }
            self.length += length;
        }
        Ok(())
    }

    #[inline]
    fn flush(&mut self) -> io::Result<()> {
        let Self { x, y, length, state, .. } = *self;
        if length == 0 { Ok(()) } else { (self.visit)(x, y, length, state) }
    }
}
