//! A rectangle of cells as packed rows.
//!
//! Planes follow one another, each as `height` rows of `words_per_row` words. The least
//! significant bit is the leftmost cell, and the bits past the end of a row are zero.

use super::block::{self, Block, MAX_PLANES};
use crate::budget::{Budget, Lease};
use crate::packing::pack_nonzero;
use crate::simd::InstructionSet;
use crate::{Error, Rect, Result};
use std::ops::Range;

/// Cells at one bit a plane.
#[derive(Debug)]
pub(crate) struct Bitmap {
    width: usize,
    height: usize,
    planes: usize,
    words: Vec<u64>,
    _lease: Lease,
}

impl Bitmap {
    /// Dead cells. A side may be 0.
    pub(crate) fn new(width: usize, height: usize, planes: usize, budget: &Budget) -> Result<Self> {
        assert!((1..=MAX_PLANES).contains(&planes));
        let mut lease = budget.lease();
        let len = width.div_ceil(64).saturating_mul(height).saturating_mul(planes);
        Ok(Self { width, height, planes, words: lease.filled(len, 0)?, _lease: lease })
    }

    /// Takes over words in this module's layout, and the lease on their memory.
    pub(crate) fn from_words(
        (width, height, planes): (usize, usize, usize),
        words: Vec<u64>,
        lease: Lease,
    ) -> Self {
        assert_eq!(words.len(), width.div_ceil(64) * height * planes);
        Self { width, height, planes, words, _lease: lease }
    }

    /// Dead cells, as many as `region` has.
    pub(crate) fn sized_for(region: &Rect, planes: usize, budget: &Budget) -> Result<Self> {
        let (width, height) = sides(region)?;
        Self::new(width, height, planes, budget)
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn planes(&self) -> usize {
        self.planes
    }

    #[inline(always)]
    pub(crate) fn words_per_row(&self) -> usize {
        self.width.div_ceil(64)
    }

    #[inline(always)]
    fn span(&self, plane: usize, rows: Range<usize>) -> Range<usize> {
        assert!(plane < self.planes && rows.end <= self.height);
        let start = |y| (plane * self.height + y) * self.words_per_row();
        start(rows.start)..start(rows.end)
    }

    /// All the rows of one plane.
    #[inline]
    pub(crate) fn plane(&self, plane: usize) -> &[u64] {
        &self.words[self.span(plane, 0..self.height)]
    }

    #[inline]
    pub(crate) fn plane_mut(&mut self, plane: usize) -> &mut [u64] {
        let span = self.span(plane, 0..self.height);
        &mut self.words[span]
    }

    #[inline(always)]
    pub(crate) fn row(&self, plane: usize, y: usize) -> &[u64] {
        &self.words[self.span(plane, y..y + 1)]
    }

    /// The caller leaves the bits past the end of the row zero.
    #[inline(always)]
    pub(crate) fn row_mut(&mut self, plane: usize, y: usize) -> &mut [u64] {
        let span = self.span(plane, y..y + 1);
        &mut self.words[span]
    }

    /// The bits of a row's last word that are cells.
    pub(crate) fn last_word_mask(&self) -> u64 {
        u64::MAX >> (self.width.wrapping_neg() % 64)
    }

    #[inline]
    pub(crate) fn get(&self, x: usize, y: usize) -> u8 {
        let bit = |plane| (self.row(plane, y)[x / 64] >> (x % 64) & 1) as u8;
        (0..self.planes).fold(0, |state, plane| state | bit(plane) << plane)
    }

    /// The 64 cells from (`x`, `y`) rightward. Cells outside the bitmap are dead.
    #[inline(always)]
    pub(crate) fn word_at(&self, plane: usize, x: i64, y: i64) -> u64 {
        if y as u64 >= self.height as u64 {
            return 0;
        }
        let row = self.row(plane, y as usize);
        let word = |index: i64| usize::try_from(index).ok().and_then(|i| row.get(i)).unwrap_or(&0);
        ((u128::from(*word((x >> 6) + 1)) << 64 | u128::from(*word(x >> 6))) >> (x & 63)) as u64
    }

    /// Reads eight blocks side by side, the first with its corner at (`x`, `y`). Returns 0 if they
    /// are all empty.
    #[inline(always)]
    pub(super) fn read_blocks(&self, x: i64, y: i64, blocks: &mut [Block; 8]) -> u64 {
        let mut live = 0;
        for plane in 0..self.planes {
            let mut words = [0; 8];
            for (row, word) in words.iter_mut().enumerate() {
                *word = self.word_at(plane, x, y + row as i64);
            }
            live |= block::live(&words);
            block::transpose_bytes(&mut words);
            blocks.iter_mut().zip(words).for_each(|(block, word)| block[plane] = word);
        }
        live
    }

    /// The number of non-empty blocks, from a sample of the rows if there are many.
    pub(super) fn block_count(&self) -> u64 {
        // An odd stride avoids aliasing with patterns laid out on powers of two.
        let stride = (self.words.len() >> 16).min(self.height >> 9) | 1;
        let mut count = 0;
        for top in self.filled_rows().step_by(8 * stride) {
            for index in 0..self.words_per_row() {
                let rows = top..self.height.min(top + 8);
                let word = |y| (0..self.planes).fold(0, |live, p| live | self.row(p, y)[index]);
                let live = rows.fold(0, |live, y| live | word(y));
                count += u64::from(pack_nonzero(live).count_ones());
            }
        }
        count * stride as u64
    }

    /// Visits the non-empty blocks that cover `columns` and `rows`, starting at their corner. The
    /// last ones reach further.
    #[inline(always)]
    pub(crate) fn for_each_block(
        &self,
        columns: Range<i64>,
        rows: Range<i64>,
        mut visit: impl FnMut(i64, i64, &[u64]) -> Result<()>,
    ) -> Result<()> {
        let mut blocks = [Block::default(); 8];
        for y in rows.step_by(8) {
            for x in columns.clone().step_by(64) {
                if self.read_blocks(x, y, &mut blocks) == 0 {
                    continue;
                }
                for (x, block) in (x..columns.end).step_by(8).zip(&blocks) {
                    if block::live(&block[..self.planes]) != 0 {
                        visit(x, y, &block[..self.planes])?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds the cells of a block at any position. Those outside the bitmap are dropped.
    #[inline]
    pub(crate) fn add_block(&mut self, x: i64, y: i64, planes: &[u64]) {
        let inside = block::mask(-x..self.width as i64 - x, -y..self.height as i64 - y);
        if inside == 0 {
            return;
        }
        let (left, top) = (x.max(0) as usize, y.max(0) as usize);
        let (stride, shift) = (self.words_per_row(), left % 64);
        for (plane, &cells) in planes.iter().enumerate().take(self.planes) {
            let mut cells = (cells & inside) >> (-8 * y.min(0) - x.min(0));
            let mut index = self.span(plane, top..top).start + left / 64;
            while cells != 0 {
                let row = cells & 0xff;
                self.words[index] |= row << shift;
                if shift > 56 && row >> (64 - shift) != 0 {
                    self.words[index + 1] |= row >> (64 - shift);
                }
                (cells, index) = (cells >> 8, index + stride);
            }
        }
    }

    /// Replaces every cell with the one that `source` has `x` columns and `y` rows further on.
    pub(crate) fn copy_from(&mut self, source: &Self, x: i64, y: i64) {
        let mask = self.last_word_mask();
        for plane in 0..self.planes.min(source.planes) {
            for row in self.filled_rows() {
                let words = self.row_mut(plane, row);
                for (index, word) in words.iter_mut().enumerate() {
                    *word = source.word_at(plane, x + 64 * index as i64, y + row as i64);
                }
                words[words.len() - 1] &= mask;
            }
        }
    }

    /// The rows that hold any word: none if the width is 0.
    pub(super) fn filled_rows(&self) -> Range<usize> {
        0..if self.width == 0 { 0 } else { self.height }
    }

    /// Every plane's word at an index into a plane.
    #[inline(always)]
    pub(super) fn planes_at(&self, index: usize) -> Block {
        let len = self.words_per_row() * self.height;
        std::array::from_fn(|plane| self.words.get(plane * len + index).copied().unwrap_or(0))
    }

    pub(crate) fn population(&self) -> u64 {
        let count = |word: u64| u64::from(word.count_ones());
        InstructionSet::best().enabled(
            #[inline(always)]
            || match self.planes {
                1 => self.words.iter().map(|&word| count(word)).sum(),
                _ => (0..self.plane(0).len()).map(|i| count(block::live(&self.planes_at(i)))).sum(),
            },
        )
    }

    pub(crate) fn max_state(&self) -> u8 {
        if self.planes == 1 {
            return self.words.iter().any(|&word| word != 0).into();
        }
        (0..self.plane(0).len()).map(|i| block::max_state(&self.planes_at(i))).max().unwrap_or(0)
    }

    /// The columns and rows that hold live cells.
    pub(crate) fn bounds(&self) -> Option<(Range<usize>, Range<usize>)> {
        let rows_at = |y| (0..self.planes).map(move |plane| self.row(plane, y));
        let is_live = |&y: &usize| rows_at(y).any(|row| block::live(row) != 0);
        let top = self.filled_rows().find(is_live)?;
        let bottom = self.filled_rows().rfind(is_live)? + 1;
        let (mut left, mut right) = (self.width, 0);
        for row in (top..bottom).flat_map(rows_at) {
            if let Some(index) = row[..left.div_ceil(64)].iter().position(|&word| word != 0) {
                left = left.min(index * 64 + row[index].trailing_zeros() as usize);
            }
            if let Some(index) = row[right / 64..].iter().rposition(|&word| word != 0) {
                let index = right / 64 + index;
                right = right.max(index * 64 + 64 - row[index].leading_zeros() as usize);
            }
            if (left, right) == (0, self.width) {
                break;
            }
        }
        Some((left..right, top..bottom))
    }

    /// A copy with rows and columns swapped.
    pub(crate) fn transposed(&self, budget: &Budget) -> Result<Self> {
        let mut result = Self::new(self.height, self.width, self.planes, budget)?;
        let (source_stride, target_stride) = (self.words_per_row(), result.words_per_row());
        for plane in 0..self.planes {
            let (source, target) = (self.plane(plane), result.plane_mut(plane));
            InstructionSet::best().enabled(
                #[inline(always)]
                || transpose_plane(source, source_stride, target, target_stride),
            );
        }
        Ok(result)
    }

    /// A copy that is mirrored left to right, top to bottom, or both.
    pub(super) fn mirrored(&self, flip_x: bool, flip_y: bool, budget: &Budget) -> Result<Self> {
        let mut result = Self::new(self.width, self.height, self.planes, budget)?;
        for plane in 0..self.planes {
            for y in self.filled_rows() {
                let row = result.row_mut(plane, if flip_y { self.height - 1 - y } else { y });
                if flip_x {
                    for (index, word) in row.iter_mut().enumerate() {
                        let x = self.width as i64 - 64 * (index as i64 + 1);
                        *word = self.word_at(plane, x, y as i64).reverse_bits();
                    }
                } else {
                    row.copy_from_slice(self.row(plane, y));
                }
            }
        }
        Ok(result)
    }
}

/// Works down eight squares of 64x64 at a time, so that each cache line of the target is filled
/// while it is at hand.
#[inline(always)]
fn transpose_plane(source: &[u64], source_stride: usize, target: &mut [u64], target_stride: usize) {
    for band in (0..target_stride).step_by(8) {
        for column in 0..source_stride {
            for row in band..target_stride.min(band + 8) {
                let mut square = [0; 64];
                let words = source[row * 64 * source_stride + column..].iter();
                square.iter_mut().zip(words.step_by(source_stride)).for_each(|(to, w)| *to = *w);
                block::transpose_64(&mut square);
                let words = target[column * 64 * target_stride + row..].iter_mut();
                words.step_by(target_stride).zip(square).for_each(|(to, word)| *to = word);
            }
        }
    }
}

/// The width and height of a region that is to be held cell by cell.
pub(super) fn sides(region: &Rect) -> Result<(usize, usize)> {
    let side = |side| isize::try_from(side).ok().map(isize::unsigned_abs);
    side(region.width()).zip(side(region.height())).ok_or_else(|| {
        Error::limit(format!(
            "{} x {} cells are too many to hold one by one; choose a smaller region",
            region.width(),
            region.height()
        ))
    })
}
