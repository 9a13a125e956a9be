//! Stepping a *column* of rows, each of 64 cells, with no bookkeeping.
//!
//! A row is a 64-bit lane. With `n` vectors, row `y` is lane `y / n` of vector `y % n`. So the rows
//! above and below those of one vector fill the vectors before and after it, and only the two ends
//! need a shuffle. The first row and the last are neighbours.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use crate::kernel::{BitPlan, Column, Kernel, life};
use crate::simd::{Line, MAX_LANES, Word, shared};

/// Rounding up to whole vectors takes the loops at most this many rows past the last one.
const SPARE_ROWS: usize = (MAX_LANES + 4) * MAX_LANES;

/// A rule's kernel and the memory for a column.
pub(super) struct ColumnMemory {
    /// `None` for B3/S23.
    kernel: Option<Kernel<Column>>,
    buffers: [Vec<Line>; 4],
}

impl ColumnMemory {
    pub(super) fn new(plan: &BitPlan) -> Self {
        Self { kernel: plan.kernel(Column), buffers: Default::default() }
    }

    /// A column of at least so many rows, whose cells are yet to be set.
    #[inline(always)]
    pub(super) fn column<W: Word>(&mut self, rows: usize, planes: usize) -> RowColumn<'_, W> {
        let plane_rows = rows + SPARE_ROWS;
        let lines = plane_rows.div_ceil(MAX_LANES) * planes;
        if self.buffers[0].len() < lines {
            self.buffers.iter_mut().for_each(|buffer| buffer.resize(2 * lines, Line::default()));
        }
        let [in_order, now, next, envelope] = &mut self.buffers;
        RowColumn {
            kernel: &mut self.kernel,
            planes,
            plane_rows,
            count: rows.div_ceil(2 * W::LANES) * 2,
            in_order: bytemuck::cast_slice_mut(in_order),
            now: bytemuck::cast_slice_mut(now),
            next: bytemuck::cast_slice_mut(next),
            envelope: bytemuck::cast_slice_mut(envelope),
        }
    }
}

pub(super) struct RowColumn<'a, W> {
    kernel: &'a mut Option<Kernel<Column>>,
    planes: usize,
    plane_rows: usize,
    /// The number of vectors in a plane, which is even.
    pub(super) count: usize,
    /// The rows in their own order, plane after plane.
    in_order: &'a mut [u64],
    /// The vectors with their planes side by side, and room for one more before and after.
    now: &'a mut [W],
    next: &'a mut [W],
    envelope: &'a mut [W],
}

impl<W: Word> RowColumn<'_, W> {
    /// One plane's rows in their own order, and some spare ones.
    #[inline(always)]
    pub(super) fn rows(&mut self, plane: usize) -> &mut [u64] {
        &mut self.in_order[plane * self.plane_rows..]
    }

    /// Takes the cells from [`rows`](Self::rows).
    #[inline(always)]
    pub(super) fn load(&mut self) {
        for plane in 0..self.planes {
            let rows = &self.in_order[plane * self.plane_rows..];
            interleave(rows, self.count, &mut self.now[self.planes + plane..], self.planes);
        }
    }

    /// Puts them back there.
    #[inline(always)]
    pub(super) fn store(&mut self) {
        for plane in 0..self.planes {
            let rows = &mut self.in_order[plane * self.plane_rows..];
            deinterleave(&self.now[self.planes + plane..], self.planes, self.count, rows);
        }
    }

    /// The cells of one vector that are in any state but 0.
    #[inline(always)]
    pub(super) fn live(&self, index: usize) -> W {
        let mut cells = W::zero();
        for plane in 0..self.planes {
            cells = cells | self.now[(index + 1) * self.planes + plane];
        }
        cells
    }

    /// Steps from a generation of this parity.
    #[inline(always)]
    pub(super) fn step(&mut self, parity: usize) {
        let Self { planes, count, .. } = *self;
        let Some(kernel) = self.kernel else { return step_life(&mut self.now[1..=count]) };
        for plane in 0..planes {
            self.now[plane] = rotated(self.now[count * planes + plane], W::LANES - 1);
            self.now[(count + 1) * planes + plane] = rotated(self.now[planes + plane], 1);
        }
        kernel.run(parity, [shared(self.now), shared(&mut self.next[planes..])], count / 2);
        std::mem::swap(&mut self.now, &mut self.next);
    }

    /// Adds the live cells to the envelope, which is empty before generation 0.
    #[inline(always)]
    pub(super) fn add_to_envelope(&mut self, generation: usize) {
        let kept = W::splat(if generation == 0 { 0 } else { !0 });
        for index in 0..self.count {
            self.envelope[index] = (self.envelope[index] & kept) | self.live(index);
        }
    }

    /// The envelope's rows in their own order. They replace the first plane's.
    #[inline(always)]
    pub(super) fn envelope_rows(&mut self) -> &[u64] {
        deinterleave(self.envelope, 1, self.count, self.in_order);
        self.in_order
    }
}

/// Makes `count` vectors of the column, which lie `stride` apart, and perhaps a few more.
#[inline(always)]
fn interleave<W: Word>(rows: &[u64], count: usize, column: &mut [W], stride: usize) {
    for block in 0..count.div_ceil(W::LANES) {
        let (first, mut words) = (block * W::LANES, [W::zero(); MAX_LANES]);
        for lane in 0..W::LANES {
            words[lane] = W::load(&rows[lane * count + first..]);
        }
        transpose(&mut words);
        for index in 0..W::LANES {
            column[(first + index) * stride] = words[index];
        }
    }
}

/// The reverse of [`interleave`].
#[inline(always)]
fn deinterleave<W: Word>(column: &[W], stride: usize, count: usize, rows: &mut [u64]) {
    // The last block may spill into the rows of the first, so it goes before them.
    for block in (0..count.div_ceil(W::LANES)).rev() {
        let (first, mut words) = (block * W::LANES, [W::zero(); MAX_LANES]);
        for index in 0..W::LANES {
            words[index] = column[(first + index) * stride];
        }
        transpose(&mut words);
        for lane in 0..W::LANES {
            words[lane].store(&mut rows[lane * count + first..]);
        }
    }
}

/// Swaps lane `i` of word `j` with lane `j` of word `i`.
#[inline(always)]
fn transpose<W: Word>(words: &mut [W; MAX_LANES]) {
    for stage in 0..W::LANES.ilog2() {
        let distance = 1 << stage;
        let (mut sources, mut upper) = ([0; MAX_LANES], [0; MAX_LANES]);
        for lane in 0..MAX_LANES {
            sources[lane] = (lane ^ distance) as u64;
            upper[lane] = if lane & distance == 0 { 0 } else { !0 };
        }
        let (swap, upper) = (W::permutation(sources), W::load(&upper));
        for index in 0..W::LANES {
            if index & distance == 0 {
                let (low, high) = (words[index], words[index + distance]);
                words[index] = upper.select(high.permute(swap), low);
                words[index + distance] = upper.select(high, low.permute(swap));
            }
        }
    }
}

/// One generation of an even number of vectors.
#[inline(always)]
fn step_life<W: Word>(words: &mut [W]) {
    let count = words.len();
    let (mut above, mut upper) = (row(rotated(words[count - 1], W::LANES - 1)), row(words[0]));
    let after_last = rotated(words[0], 1);
    let mut index = 0;
    while index + 2 < count {
        let (lower, below) = (row(words[index + 1]), row(words[index + 2]));
        [words[index], words[index + 1]] = life::pair([above, upper, lower, below]);
        (above, upper, index) = (lower, below, index + 2);
    }
    [words[count - 2], words[count - 1]] =
        life::pair([above, upper, row(words[count - 1]), row(after_last)]);
}

#[inline(always)]
fn row<W: Word>(cells: W) -> life::Row<W> {
    life::row(cells.shl(1), cells, cells.shr(1))
}

/// Rotates the lanes, so that lane `i` gets lane `i + lanes`.
#[inline(always)]
fn rotated<W: Word>(word: W, lanes: usize) -> W {
    let mut sources = [0; MAX_LANES];
    for lane in 0..MAX_LANES {
        sources[lane] = ((lane + lanes) % W::LANES) as u64;
    }
    word.permute(W::permutation(sources))
}
