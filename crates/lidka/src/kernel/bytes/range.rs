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

use super::boundary::{Boundary, Direction, TermGroup};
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
    /// Where the terms for the current row are in `totals`.
    offsets: Vec<usize>,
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
    pub(super) fn new(rule: RangeRule) -> Self {
        let spread = rule.counts().end().abs_diff(*rule.counts().start()).max(1);
        let count_bytes = (spread.ilog2() as usize / 8 + 1).next_power_of_two();
        let square = SquareKernel::new(&rule);
        Self { boundary: Boundary::new(&rule), square, count_bytes, rule }
    }

    pub(super) fn work_per_cell(&self) -> f32 {
        if self.square.is_some() {
            return 0.07 + 0.03 * self.count_bytes as f32;
        }
        let passes =
            self.boundary.terms.len() / 2 + self.rule.birth.len() + self.rule.survival.len();
        let prefixes = if self.rule.state_weights.is_some() || self.boundary.is_checkerboard {
            0.6
        } else {
            0.1
        };
        // The totals of a long range do not stay in the cache.
        prefixes + 0.02 * (self.count_bytes * passes * (1 + self.rule.reach() / 50)) as f32
    }

    pub(super) fn step(&self, block: ByteBlock, simd: InstructionSet, scratch: &mut RangeScratch) {
        let can_crop = self.rule.reach() >= MIN_CROPPED_RANGE && !self.rule.has_b0();
        let block = if can_crop {
            simd.enabled(
                #[inline(always)]
                || block.cropped(self.rule.reach()),
            )
        } else {
            Some(block)
        };
        let Some(block) = block else { return };
        // Wider strips would only push the ring out of the cache.
        let widest = (8 * self.rule.reach()).max(1024);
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
        let ByteBlock { source, source_stride, target, target_stride, width, height, parity } =
            block;
        let (range, border) = (self.rule.reach(), 2 * self.rule.reach());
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
        let offsets = grown(&mut scratch.offsets, self.boundary.terms.len());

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
            let prefixes = &mut prefixes[..rows * pitch];
            match &self.rule.state_weights {
                Some(weights) => weigh_prefixes::<C, 1>(&band[LANES..], weights, prefixes),
                None if self.boundary.is_checkerboard => {
                    weigh_prefixes::<C, 2>(&band[LANES..], &[0, 1], prefixes)
                }
                None => sum_prefixes::<C, LANES>(
                    band,
                    |cell| u8::from(cell == 1),
                    partial_sums,
                    prefixes,
                ),
            }
            for (row, prefixes) in prefixes.chunks_exact(pitch).enumerate() {
                slot = wrapped(slot + 1);
                for (index, &direction) in self.boundary.directions.iter().enumerate() {
                    let above = wrapped(slot + ring_rows - direction.step().0);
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
                for (offset, term) in offsets.iter_mut().zip(&self.boundary.terms) {
                    *offset = row_start(term.direction, wrapped(oldest + term.row)) + term.column;
                }
                let cells = &source[(y + range) * source_stride + range..][..width];
                self.step_row(
                    totals,
                    offsets,
                    parity.moved(y).corner_is_odd,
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
        offsets: &[usize],
        first_is_odd: bool,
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
            let mut counts = count(&self.boundary.groups, totals, offsets, x);
            if let Some(groups) = &self.boundary.flipped_groups {
                let flipped = count(groups, totals, offsets, x);
                let first = (x % 2) as u8 ^ u8::from(first_is_odd);
                for lane in 0..LANES {
                    let is_flipped = C::new(u32::from((lane as u8 % 2) ^ first).wrapping_neg());
                    counts[lane] = counts[lane] + ((flipped[lane] - counts[lane]) & is_flipped);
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

/// The counts of the cells from column `x` on.
#[inline(always)]
fn count<C: Count>(groups: &[TermGroup], totals: &[C], offsets: &[usize], x: usize) -> [C; LANES] {
    let mut counts = [C::zeroed(); LANES];
    for group in groups {
        let mut sums = [C::zeroed(); LANES];
        for &offset in &offsets[group.added.clone()] {
            let term: &[C; LANES] = chunk(totals, offset + x);
            for lane in 0..LANES {
                sums[lane] = sums[lane] + term[lane];
            }
        }
        for &offset in &offsets[group.subtracted.clone()] {
            let term: &[C; LANES] = chunk(totals, offset + x);
            for lane in 0..LANES {
                sums[lane] = sums[lane] - term[lane];
            }
        }
        if groups.len() == 1 && group.factor == 1 {
            return sums;
        }
        for lane in 0..LANES {
            counts[lane] = counts[lane] + sums[lane] * C::new(group.factor);
        }
    }
    counts
}

/// Sets each of `prefixes` to the sum of the weights of the cells before it, in steps of `STRIDE`.
#[inline(always)]
fn weigh_prefixes<C: Count, const STRIDE: usize>(cells: &[u8], weights: &[u8], prefixes: &mut [C]) {
    let mut by_state = [C::zeroed(); 256];
    by_state.iter_mut().zip(weights).for_each(|(own, &weight)| *own = C::new(weight.into()));
    let mut sums = [C::zeroed(); STRIDE];
    for (prefixes, cells) in
        prefixes.as_chunks_mut().0.iter_mut().zip(cells.as_chunks::<STRIDE>().0)
    {
        *prefixes = sums;
        for index in 0..STRIDE {
            sums[index] = sums[index] + by_state[usize::from(cells[index])];
        }
    }
}

#[inline(always)]
fn is_among<C: Count>(counts: &[C; LANES], intervals: &[RangeInclusive<i32>]) -> [u8; LANES] {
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
    if direction == Direction::None {
        return totals[start..][..prefixes.len()].copy_from_slice(prefixes);
    }
    let above = above.wrapping_add_signed(-direction.step().1);
    for (index, prefixes) in prefixes.as_chunks::<LANES>().0.iter().enumerate() {
        let mut sums: [C; LANES] = *chunk(totals, above + index * LANES);
        for lane in 0..LANES {
            sums[lane] = sums[lane] + prefixes[lane];
        }
        *chunk_mut(totals, start + index * LANES) = sums;
    }
}
