//! Larger than Life on the Moore neighbourhood, with one interval of counts for birth and one for
//! survival, as nearly all such rules have.
//!
//! From one row to the next, a square gains a row and loses one. So each count is carried down its
//! column, and corrected by a difference of two prefix sums of what the columns gained. That is the
//! same work for every range, and keeps no more than a band of rows.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use std::ops::RangeInclusive;

use super::counts::{
    BAND_CELLS, Count, Interval, LANES, as_counts, mask, next_state, sum_prefixes,
};
use super::{Block, chunk, chunk_mut, grown};
use crate::rule::{RangeRule, Shape};

#[derive(Default)]
pub(super) struct SquareScratch {
    columns: Vec<u16>,
    gains: Vec<u8>,
    fours: Vec<u8>,
    /// This and `counts` hold counts of any width.
    prefixes: Vec<u32>,
    counts: Vec<u32>,
}

pub(super) struct SquareKernel {
    range: usize,
    last_state: u8,
    birth: RangeInclusive<u32>,
    survival: RangeInclusive<u32>,
}

/// Where the chunks of a row start. The last one overlaps the one before it.
#[inline(always)]
fn chunk_start(index: usize, length: usize) -> usize {
    (index * LANES).min(length - LANES)
}

impl SquareKernel {
    pub(super) fn new(rule: &RangeRule) -> Option<Self> {
        let (Shape::Moore, [birth], [survival]) = (rule.shape, &rule.birth[..], &rule.survival[..])
        else {
            return None;
        };
        let (birth, survival) = (birth.clone(), survival.clone());
        Some(Self { range: rule.range, last_state: (rule.states - 1) as u8, birth, survival })
    }

    /// The block is at least [`LANES`] wide.
    #[inline(always)]
    pub(super) fn step<C: Count>(&self, block: Block, scratch: &mut SquareScratch) {
        let Block { source, source_stride, target, target_stride, width, height } = block;
        let (range, side) = (self.range, 2 * self.range + 1);
        let (span, chunks) = (width + side - 1, width.div_ceil(LANES));
        let pitch = (span + 1).next_multiple_of(LANES);
        let band_rows = BAND_CELLS.div_ceil(pitch);
        let gains = grown(&mut scratch.gains, band_rows * pitch + 3 * LANES);
        let fours = grown(&mut scratch.fours, band_rows * pitch + LANES);
        let prefixes = as_counts::<C>(&mut scratch.prefixes, band_rows * pitch);
        let counts = as_counts::<C>(&mut scratch.counts, chunks * LANES + width);
        let (counts, first_counts) = counts.split_at_mut(chunks * LANES);
        let counts = counts.as_chunks_mut::<LANES>().0;
        let source_row = |y: usize| &source[y * source_stride..][..span];
        let (birth, survival) = (Interval::<C>::new(&self.birth), Interval::new(&self.survival));
        let last_state = self.last_state;

        let columns = grown(&mut scratch.columns, span);
        columns.fill(0);
        for y in 0..side {
            let cells = source_row(y);
            for x in 0..span {
                columns[x] += u16::from(cells[x] == 1);
            }
        }
        let mut count = columns[..side - 1].iter().map(|&live| u32::from(live)).sum::<u32>();
        for x in 0..width {
            count += u32::from(columns[x + side - 1]);
            first_counts[x] = C::new(count);
            count -= u32::from(columns[x]);
        }
        for index in 0..chunks {
            counts[index] = *chunk(first_counts, chunk_start(index, width));
        }

        for top in (0..height).step_by(band_rows) {
            let rows = band_rows.min(height - top);
            for row in 0..rows {
                // The first row's counts are ready, so it gains what it loses.
                let (lost, gained) = (top + row).checked_sub(1).map_or((0, 0), |y| (y, y + side));
                let (lost, gained) = (source_row(lost), source_row(gained));
                let gains = &mut gains[LANES + row * pitch..][..span];
                for index in 0..span.div_ceil(LANES) {
                    let x = chunk_start(index, span);
                    let (lost, gained) = (chunk::<_, LANES>(lost, x), chunk::<_, LANES>(gained, x));
                    let mut gain = [0; LANES];
                    for lane in 0..LANES {
                        gain[lane] = mask(lost[lane] == 1).wrapping_sub(mask(gained[lane] == 1));
                    }
                    *chunk_mut(gains, x) = gain;
                }
            }
            sum_prefixes(gains, |gain| gain, fours, &mut prefixes[..rows * pitch]);
            for row in 0..rows {
                let before = &prefixes[row * pitch..][..width];
                let after = &prefixes[row * pitch + side..][..width];
                let cells = &source_row(top + row + range)[range..][..width];
                let target = &mut target[(top + row) * target_stride..][..width];
                for index in 0..chunks {
                    let x = chunk_start(index, width);
                    let (before, after) =
                        (chunk::<_, LANES>(before, x), chunk::<_, LANES>(after, x));
                    let cells = chunk::<_, LANES>(cells, x);
                    let (mut count, mut next) = (counts[index], [0; LANES]);
                    for lane in 0..LANES {
                        count[lane] = count[lane] + after[lane] - before[lane];
                        let (is_born, survives) =
                            (birth.has(count[lane]), survival.has(count[lane]));
                        next[lane] = next_state(cells[lane], is_born, survives, last_state);
                    }
                    (counts[index], *chunk_mut(target, x)) = (count, next);
                }
            }
        }
    }
}
