//! One window of a region: 64 columns of it, which stay in vectors from generation to generation.
//!
//! What comes in from a window's sides in [`LAG`] generations spoils only that many cells. Those
//! keep the states that they had, or get them from the next window. The others are its *core*.

// Iterator adaptors are not always inlined into a kernel, so its loops use indices.
#![allow(clippy::needless_range_loop)]

use super::column::{deinterleave, first_rows, interleave, step_life, wrap_ends};
use super::regions::{LAG, MARGIN, WINDOW_PITCH};
use super::strips::{Strips, columns, joined};
use crate::ash::cells::Point;
use crate::geometry::SmallRect;
use crate::kernel::{Column, Kernel};
use crate::pattern::block::low_bits;
use crate::simd::{Word, shared};

/// The size of each window of a region.
#[derive(Clone, Copy)]
pub(super) struct WindowSize {
    /// The number of vectors in a plane, which is even.
    pub(super) count: usize,
    pub(super) planes: usize,
}

/// Where the core's rows above and below the region are: the vector and the lane of each.
pub(super) type RimRows = [(u16, u8); 2 * LAG as usize];

impl WindowSize {
    #[inline(always)]
    pub(super) fn of<W: Word>(region: SmallRect, planes: usize) -> Self {
        let rows = (region.height() + 2 * MARGIN) as usize;
        Self { count: rows.div_ceil(2 * W::LANES) * 2, planes }
    }

    #[inline(always)]
    pub(super) fn rim_rows(self, region: SmallRect) -> RimRows {
        let (count, bottom) = (self.count as u16, (MARGIN + region.height()) as u16);
        let place = |row: u16| (row % count, (row / count) as u8);
        [place(LAG as u16), place(LAG as u16 + 1), place(bottom), place(bottom + 1)]
    }

    /// The room for one plane: a vector before the first, and enough after the last to fill a
    /// block.
    #[inline(always)]
    fn padded<W: Word>(self) -> usize {
        self.count + W::LANES + 1
    }

    /// The vectors of memory that a window takes.
    #[inline(always)]
    pub(super) fn vectors<W: Word>(self) -> usize {
        self.padded::<W>() * (4 * self.planes + 1) + 1
    }
}

/// Each array is a column, with its planes side by side.
pub(super) struct Window<'a, W> {
    size: WindowSize,
    /// The cells in an even generation and in the one before, each from its second vector on.
    even: &'a mut [W],
    odd: &'a mut [W],
    changes: &'a mut [W],
    core: &'a mut [W],
    /// The columns of the core that are outside the region.
    rim_columns: &'a mut W,
    /// In a step that makes an envelope, that. In any other, the cells as they were saved.
    kept: &'a mut [W],
}

impl<'a, W: Word> Window<'a, W> {
    #[inline(always)]
    pub(super) fn new(memory: &'a mut [W], size: WindowSize) -> Self {
        let padded = size.padded::<W>();
        let (even, rest) = memory.split_at_mut(padded * size.planes);
        let (odd, rest) = rest.split_at_mut(padded * size.planes);
        let (changes, rest) = rest.split_at_mut(padded * size.planes);
        let (core, rest) = rest.split_at_mut(padded);
        let (rim_columns, kept) = rest.split_first_mut().expect("it has room");
        Self { size, even, odd, changes, core, rim_columns, kept }
    }

    /// Becomes the window of `region` that has this corner.
    #[inline(always)]
    pub(super) fn load(&mut self, cells: &mut Strips, region: SmallRect, corner: Point) {
        let WindowSize { count, planes } = self.size;
        for plane in 0..planes {
            let ([west, east], skipped) = cells.pair_at(plane, corner, (count + 1) * W::LANES);
            interleave(
                count,
                &mut self.even[planes + plane..],
                planes,
                #[inline(always)]
                |row| joined(W::load(&west[row..]), W::load(&east[row..]), skipped),
            );
        }
        let core_columns = core_columns(region, corner);
        *self.rim_columns = W::splat(core_columns & !columns(region, corner[0]));
        let (mut rows, bottom) = (first_rows::<W>(count), MARGIN + region.height() + LAG);
        for core in &mut self.core[..count] {
            *core = W::splat(core_columns) & within(rows, LAG, bottom);
            rows = rows.add_lanes(W::splat(1));
        }
    }

    /// Steps [`LAG`] generations. Gives some bits if there are changes, and some if they have left
    /// the region.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        kernel: &mut Option<Kernel<Column>>,
        rim_rows: &RimRows,
    ) -> [W; 2] {
        let any = match kernel {
            Some(kernel) => self.step_by_kernel(kernel),
            None => self.step_life(),
        };
        let (planes, lanes): (_, &[u64]) = (self.size.planes, bytemuck::cast_slice(self.changes));
        let mut in_rim_rows = 0;
        for &(index, lane) in rim_rows {
            for plane in 0..planes {
                in_rim_rows |=
                    lanes[(usize::from(index) * planes + plane) * W::LANES + usize::from(lane)];
            }
        }
        [any, (any & *self.rim_columns) | W::splat(in_rim_rows)]
    }

    /// Gives the union of the changes.
    #[inline(always)]
    fn step_life(&mut self) -> W {
        let (count, mut any) = (self.size.count, W::zero());
        let (even, odd) = (&mut self.even[1..][..count], &mut self.odd[1..][..count]);
        let (core, changes) = (&self.core[..count], &mut self.changes[..count]);
        step_life(
            even,
            #[inline(always)]
            |index, cells| odd[index] = cells,
        );
        step_life(
            odd,
            #[inline(always)]
            |index, cells| {
                let changed = (cells ^ even[index]) & core[index];
                (even[index], changes[index], any) =
                    (even[index] ^ changed, changed, any | changed);
            },
        );
        any
    }

    #[inline(always)]
    fn step_by_kernel(&mut self, kernel: &mut Kernel<Column>) -> W {
        let WindowSize { count, planes } = self.size;
        wrap_ends(self.even, count, planes);
        kernel.run(0, [shared(self.even), shared(&mut self.odd[planes..])], count / 2);
        wrap_ends(self.odd, count, planes);
        kernel.run(1, [shared(self.odd), shared(self.changes)], count / 2);
        let even = &mut self.even[planes..][..count * planes];
        let (core, changes) = (&self.core[..count], &mut self.changes[..count * planes]);
        let mut any = W::zero();
        for index in 0..count {
            for at in index * planes..(index + 1) * planes {
                let changed = (changes[at] ^ even[at]) & core[index];
                (even[at], changes[at], any) = (even[at] ^ changed, changed, any | changed);
            }
        }
        any
    }

    /// Trades the last changes with the next window, in the columns that both have.
    #[inline(always)]
    pub(super) fn share_with(&mut self, east: &mut Window<W>) {
        let WindowSize { count, planes } = self.size;
        let length = count * planes;
        let (west_cells, west) = (&mut self.even[planes..][..length], &self.changes[..length]);
        let (east_cells, east) = (&mut east.even[planes..][..length], &east.changes[..length]);
        for at in 0..length {
            west_cells[at] = west_cells[at] ^ east[at].shl(WINDOW_PITCH as u32);
            east_cells[at] = east_cells[at] ^ west[at].shr(WINDOW_PITCH as u32);
        }
    }

    /// Makes the envelope the live cells, before the first step.
    #[inline(always)]
    pub(super) fn begin_envelope(&mut self) {
        for index in 0..self.size.count {
            self.kept[index] = self.live(self.even, index);
        }
    }

    /// Adds the last two generations.
    #[inline(always)]
    pub(super) fn add_to_envelope(&mut self) {
        for index in 0..self.size.count {
            let cells = self.live(self.even, index) | self.live(self.odd, index);
            self.kept[index] = self.kept[index] | cells;
        }
    }

    /// The cells of the core in one vector of a generation that are in any state but 0.
    #[inline(always)]
    fn live(&self, generation: &[W], index: usize) -> W {
        let mut cells = W::zero();
        for plane in 0..self.size.planes {
            cells = cells | generation[(index + 1) * self.size.planes + plane];
        }
        cells & self.core[index]
    }

    #[inline(always)]
    pub(super) fn save(&mut self) {
        let WindowSize { count, planes } = self.size;
        self.kept[..count * planes].copy_from_slice(&self.even[planes..][..count * planes]);
    }

    #[inline(always)]
    pub(super) fn is_as_saved(&self) -> bool {
        let WindowSize { count, planes } = self.size;
        for at in 0..count * planes {
            if !(self.kept[at] ^ self.even[planes + at]).is_zero() {
                return false;
            }
        }
        true
    }

    /// Puts one plane's rows in their own order.
    #[inline(always)]
    pub(super) fn cell_rows(&self, plane: usize, rows: &mut [u64]) {
        let WindowSize { count, planes } = self.size;
        deinterleave(&self.even[planes + plane..], planes, count, rows);
    }

    /// The same for the last changes of all planes. No step may follow.
    #[inline(always)]
    pub(super) fn change_rows(&mut self, rows: &mut [u64]) {
        let WindowSize { count, planes } = self.size;
        for plane in 1..planes {
            for first in (0..count).map(|index| index * planes) {
                self.changes[first] = self.changes[first] | self.changes[first + plane];
            }
        }
        deinterleave(self.changes, planes, count, rows);
    }

    #[inline(always)]
    pub(super) fn envelope_rows(&self, rows: &mut [u64]) {
        deinterleave(self.kept, 1, self.size.count, rows);
    }
}

#[inline(always)]
pub(super) fn core_columns(region: SmallRect, corner: Point) -> u64 {
    columns(region.grown(LAG), corner[0]) & low_bits(WINDOW_PITCH as usize) << LAG
}

/// All bits of the lanes that hold a number from `start` to before `end`.
#[inline(always)]
fn within<W: Word>(numbers: W, start: i64, end: i64) -> W {
    let early = numbers.add_lanes(W::splat(-start as u64));
    let late = !numbers.add_lanes(W::splat(-end as u64));
    (early | late).shr(63).add_lanes(W::splat(!0))
}
