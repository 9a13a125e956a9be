//! Larger than Life, from running totals: see [`Boundary`] for how they give a count.
//!
//! A block is stepped in vertical strips, from the top. A band of rows is copied side by side and
//! gets its prefix sums P in one pass. Each row of P then extends the totals, of which a ring holds
//! as many rows as the neighbourhood spans, and completes one row of cells.
//!
//! Only differences of totals are used. So they may wrap around, in the narrowest integer that
//! holds a count, and whatever the scratch memory held before cancels out.

use std::num::Wrapping;
use std::ops::RangeInclusive;

use super::boundary::{Boundary, Direction};
use super::counts::{BAND_CELLS, Count, Interval, LANES, aligned, next_state, sum_prefixes};
use super::square::{SquareKernel, SquareScratch};
use super::{ByteBlock, chunk, chunk_mut, copy_row, grown};
use crate::rule::RangeRule;
use crate::simd::{InstructionSet, Line};

/// With a shorter range, blocks have too little margin to be worth looking for.
const MIN_CROPPED_RANGE: usize = 16;

#[derive(Default)]
pub(super) struct RangeScratch {
    band: Vec<Line>,
    partial_sums: Vec<Line>,
    prefixes: Vec<Line>,
    totals: Vec<Line>,
    /// Where the pairs of terms for the current row are in `totals`.
    pair_offsets: Vec<[usize; 2]>,
    square: SquareScratch,
}

pub(super) struct RangeKernel {
    rule: RangeRule,
    boundary: Boundary,
    /// The faster way, for the rules that it takes.
    square: Option<SquareKernel>,
    count_bytes: usize,
}

impl RangeKernel {
    pub(super) fn new(rule: &RangeRule) -> Self {
        let count_bytes = (rule.size().ilog2() as usize / 8 + 1).next_power_of_two();
        Self {
            rule: rule.clone(),
            boundary: Boundary::new(rule),
            square: SquareKernel::new(rule),
            count_bytes,
        }
    }

    pub(super) fn work_per_cell(&self) -> f32 {
        if self.square.is_some() {
            return 0.07 + 0.03 * self.count_bytes as f32;
        }
        let passes = self.boundary.pairs.len() + self.rule.birth.len() + self.rule.survival.len();
        // The totals of a long range do not stay in the cache.
        0.1 + 0.02 * (self.count_bytes * passes * (1 + self.rule.range / 50)) as f32
    }

    pub(super) fn step(&self, block: ByteBlock, simd: InstructionSet, scratch: &mut RangeScratch) {
        let can_crop = self.rule.range >= MIN_CROPPED_RANGE && !self.rule.has_b0();
        let block = if can_crop {
            simd.enabled(
                #[inline(always)]
                || block.cropped(self.rule.range),
            )
        } else {
            Some(block)
        };
        let Some(block) = block else { return };
        // Wider strips would only push the ring out of the cache.
        let widest = (8 * self.rule.range).max(1024);
        let strip_width =
            block.width.div_ceil(block.width.div_ceil(widest)).next_multiple_of(LANES);
        for left in (0..block.width).step_by(strip_width) {
            let (source, target) = (&block.source[left..], &mut block.target[left..]);
            let strip =
                ByteBlock { source, target, width: strip_width.min(block.width - left), ..block };
            match self.count_bytes {
                1 => self.step_with::<Wrapping<u8>>(strip, simd, scratch),
                2 => self.step_with::<Wrapping<u16>>(strip, simd, scratch),
                _ => self.step_with::<Wrapping<u32>>(strip, simd, scratch),
            }
        }
    }

    fn step_with<C: Count>(
        &self,
        strip: ByteBlock,
        simd: InstructionSet,
        scratch: &mut RangeScratch,
    ) {
        match self.square.as_ref().filter(|_| strip.width >= LANES) {
            // Counts of one byte need twice the lanes to fill the widest vector.
            Some(square) if const { size_of::<C>() == 1 } && strip.width >= 2 * LANES => simd
                .enabled(
                    #[inline(always)]
                    || square.step::<Wrapping<u8>, { 2 * LANES }>(strip, &mut scratch.square),
                ),
            Some(square) => simd.enabled(
                #[inline(always)]
                || square.step::<C, LANES>(strip, &mut scratch.square),
            ),
            None => simd.enabled(
                #[inline(always)]
                || self.step_strip::<C>(strip, scratch),
            ),
        }
    }

    #[inline(always)]
    fn step_strip<C: Count>(&self, block: ByteBlock, scratch: &mut RangeScratch) {
        let ByteBlock { source, source_stride, target, target_stride, width, height } = block;
        let (range, border) = (self.rule.range, 2 * self.rule.range);
        // A row has a spare column on the left and two on the right, for the ends of pieces.
        let pitch = (width + border + 3).next_multiple_of(LANES);
        let (band_rows, ring_rows) = (BAND_CELLS.div_ceil(pitch), border + 2);
        let band = aligned::<u8>(&mut scratch.band, band_rows * pitch + 4 * LANES);
        let partial_sums = aligned(&mut scratch.partial_sums, 2 * band.len());
        let prefixes = aligned::<C>(&mut scratch.prefixes, band_rows * pitch);
        let totals = aligned::<C>(
            &mut scratch.totals,
            self.boundary.directions.len() * ring_rows * pitch + 2 * LANES,
        );
        let row_start =
            |direction: usize, slot: usize| LANES + (direction * ring_rows + slot) * pitch;
        let wrapped = |slot: usize| if slot < ring_rows { slot } else { slot - ring_rows };
        let pair_offsets = grown(&mut scratch.pair_offsets, self.boundary.pairs.len());

        let mut slot = 0;
        for top in (0..height + border).step_by(band_rows) {
            let rows = band_rows.min(height + border - top);
            for row in 0..rows {
                copy_row(
                    &source[(top + row) * source_stride..],
                    &mut band[LANES + row * pitch + 1..],
                    width + border,
                );
            }
            sum_prefixes::<C, LANES>(
                band,
                |cell| u8::from(cell == 1),
                partial_sums,
                &mut prefixes[..rows * pitch],
            );
            for (row, prefixes) in prefixes.chunks_exact(pitch).take(rows).enumerate() {
                let above = slot;
                slot = wrapped(slot + 1);
                for (index, &direction) in self.boundary.directions.iter().enumerate() {
                    extend_totals(
                        totals,
                        row_start(index, above),
                        row_start(index, slot),
                        direction,
                        prefixes,
                    );
                }
                let Some(y) = (top + row).checked_sub(border) else { continue };
                let oldest = wrapped(slot + 1);
                for (offsets, pair) in pair_offsets.iter_mut().zip(&self.boundary.pairs) {
                    for (offset, term) in offsets.iter_mut().zip(pair) {
                        *offset =
                            row_start(term.direction, wrapped(oldest + term.row)) + term.column;
                    }
                }
                let cells = &source[(y + range) * source_stride + range..][..width];
                self.step_row(
                    totals,
                    pair_offsets,
                    cells,
                    &mut target[y * target_stride..][..width],
                );
            }
        }
    }

    #[inline(always)]
    fn step_row<C: Count>(
        &self,
        totals: &[C],
        pair_offsets: &[[usize; 2]],
        cells: &[u8],
        next: &mut [u8],
    ) {
        let width = cells.len();
        let (mut narrow_cells, mut narrow_next) = ([0; LANES], [0; LANES]);
        let (wide_cells, wide_next) = if width < LANES {
            narrow_cells[..width].copy_from_slice(cells);
            (&narrow_cells[..], &mut narrow_next[..])
        } else {
            (cells, &mut *next)
        };
        for index in 0..wide_cells.len().div_ceil(LANES) {
            let x = (index * LANES).min(wide_cells.len() - LANES);
            let mut counts = [C::zeroed(); LANES];
            for &[plus, minus] in pair_offsets {
                let (plus, minus): (&[C; LANES], &[C; LANES]) =
                    (chunk(totals, plus + x), chunk(totals, minus + x));
                for lane in 0..LANES {
                    counts[lane] = counts[lane] + plus[lane] - minus[lane];
                }
            }
            *chunk_mut(wide_next, x) = self.decide(chunk(wide_cells, x), &counts);
        }
        if width < LANES {
            next.copy_from_slice(&narrow_next[..width]);
        }
    }

    #[inline(always)]
    fn decide<C: Count>(&self, cells: &[u8; LANES], counts: &[C; LANES]) -> [u8; LANES] {
        let (is_born, survives) =
            (is_among(counts, &self.rule.birth), is_among(counts, &self.rule.survival));
        let last_state = (self.rule.states - 1) as u8;
        let mut next = [0; LANES];
        for lane in 0..LANES {
            next[lane] = next_state(cells[lane], is_born[lane], survives[lane], last_state);
        }
        next
    }
}

#[inline(always)]
fn is_among<C: Count>(counts: &[C; LANES], intervals: &[RangeInclusive<u32>]) -> [u8; LANES] {
    let mut found = [0; LANES];
    for interval in intervals {
        let interval = Interval::new(interval);
        for lane in 0..LANES {
            found[lane] |= interval.has(counts[lane]);
        }
    }
    found
}

/// Writes the row of `totals` at `start`, from the one at `above`.
#[inline(always)]
fn extend_totals<C: Count>(
    totals: &mut [C],
    above: usize,
    start: usize,
    direction: Direction,
    prefixes: &[C],
) {
    let Direction::Down(slope) = direction else {
        return totals[start..][..prefixes.len()].copy_from_slice(prefixes);
    };
    let above = above.wrapping_add_signed(-slope);
    for (index, prefixes) in prefixes.as_chunks::<LANES>().0.iter().enumerate() {
        let mut sums: [C; LANES] = *chunk(totals, above + index * LANES);
        for lane in 0..LANES {
            sums[lane] = sums[lane] + prefixes[lane];
        }
        *chunk_mut(totals, start + index * LANES) = sums;
    }
}
