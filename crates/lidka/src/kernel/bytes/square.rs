//! Larger than Life on the Moore neighbourhood, with one interval of counts for birth and one for
//! survival, as nearly all such rules have.
//!
//! From one row to the next, a square gains a row and loses one. So each count is carried down its
//! column, and corrected by a difference of two prefix sums of what the columns gained. That is the
//! same work for every range, and keeps no more than a band of rows.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use std::ops::RangeInclusive;

use super::counts::{BAND_CELLS, Count, Interval, aligned, mask, next_state, sum_prefixes};
use super::{ByteBlock, chunk, chunk_mut, grown};
use crate::rule::{Neighbourhood, RangeRule};
use crate::simd::Line;

#[derive(Default)]
pub(super) struct SquareScratch {
    columns: Vec<u16>,
    gains: Vec<Line>,
    partial_sums: Vec<Line>,
    prefixes: Vec<Line>,
    counts: Vec<Line>,
}

pub(super) struct SquareKernel {
    range: usize,
    last_state: u8,
    birth: RangeInclusive<i32>,
    survival: RangeInclusive<i32>,
}

/// Where the chunks of a row start. The last one overlaps the one before it.
#[inline(always)]
fn chunk_start<const L: usize>(index: usize, length: usize) -> usize {
    (index * L).min(length - L)
}

impl SquareKernel {
    pub(super) fn new(rule: &RangeRule) -> Option<Self> {
        let (Neighbourhood::Moore, [birth], [survival]) =
            (&rule.neighbourhood, &rule.birth[..], &rule.survival[..])
        else {
            return None;
        };
        let (birth, survival) = (birth.clone(), survival.clone());
        Some(Self { range: rule.reach(), last_state: (rule.states - 1) as u8, birth, survival })
    }

    /// The block is at least `L` wide.
    #[inline(always)]
    pub(super) fn step<C: Count, const L: usize>(
        &self,
        block: ByteBlock,
        scratch: &mut SquareScratch,
    ) {
        let ByteBlock { source, source_stride, target, target_stride, width, height, .. } = block;
        let (range, side) = (self.range, 2 * self.range + 1);
        let (span, chunks) = (width + side - 1, width.div_ceil(L));
        let pitch = (span + 1).next_multiple_of(L);
        let band_rows = BAND_CELLS.div_ceil(pitch);
        let gains = aligned::<u8>(&mut scratch.gains, band_rows * pitch + 4 * L);
        // A block with fewer lanes may have left gains here.
        gains[..L].fill(0);
        let partial_sums = aligned(&mut scratch.partial_sums, 2 * gains.len());
        let prefixes = aligned::<C>(&mut scratch.prefixes, band_rows * pitch);
        let counts = aligned::<C>(&mut scratch.counts, chunks * L + width);
        let (counts, first_counts) = counts.split_at_mut(chunks * L);
        let counts = counts.as_chunks_mut::<L>().0;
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
            counts[index] = *chunk(first_counts, chunk_start::<L>(index, width));
        }

        for top in (0..height).step_by(band_rows) {
            let rows = band_rows.min(height - top);
            for row in 0..rows {
                // The first row's counts are ready, so it gains what it loses.
                let (lost, gained) = (top + row).checked_sub(1).map_or((0, 0), |y| (y, y + side));
                let (lost, gained) = (source_row(lost), source_row(gained));
                let gains = &mut gains[L + row * pitch..][..span];
                for index in 0..span.div_ceil(L) {
                    let x = chunk_start::<L>(index, span);
                    let (lost, gained) = (chunk::<_, L>(lost, x), chunk::<_, L>(gained, x));
                    let mut gain = [0; L];
                    for lane in 0..L {
                        gain[lane] = mask(lost[lane] == 1).wrapping_sub(mask(gained[lane] == 1));
                    }
                    *chunk_mut(gains, x) = gain;
                }
            }
            sum_prefixes::<C, L>(gains, |gain| gain, partial_sums, &mut prefixes[..rows * pitch]);
            for row in 0..rows {
                let before = &prefixes[row * pitch..][..width];
                let after = &prefixes[row * pitch + side..][..width];
                let cells = &source_row(top + row + range)[range..][..width];
                let target = &mut target[(top + row) * target_stride..][..width];
                for index in 0..chunks {
                    let x = chunk_start::<L>(index, width);
                    let (before, after) = (chunk::<_, L>(before, x), chunk::<_, L>(after, x));
                    let cells = chunk::<_, L>(cells, x);
                    let (mut count, mut next) = (counts[index], [0; L]);
                    for lane in 0..L {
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
