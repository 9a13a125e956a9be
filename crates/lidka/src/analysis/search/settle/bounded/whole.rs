//! A soup's first few hundred generations, while all of it fits in one window.
//!
//! With nothing outside it, the window needs no margin but a few empty cells, and can be stepped
//! until those fill. That is several times faster than finding the changes of each step.

use super::changes::{mixed, sum_of_lanes};
use super::column::{ColumnMemory, RowColumn};
use super::strips::{AREA, Strips};
use super::windows::{STEP, height};
use crate::geometry::SmallRect;
use crate::simd::{Job, MAX_LANES, Word};

/// The width of the empty border, and so the generations that can safely pass between checks.
const BORDER: usize = 4;
/// The window is put around the cells again while they are no larger than this.
const MAX_SIZE: [i64; 2] = [54, 100];
/// The most cells that the window can hold.
pub(super) const MAX_CELLS: u64 = 64 * 128;
/// The rows of the window are a multiple of this, so that they fill any vectors.
const ROW_UNIT: usize = 2 * MAX_LANES;
/// Generations between looks for a repeat. It is whole steps, and whole times between checks.
const LOOK_GENERATIONS: u64 = 2 * STEP as u64;
const MAX_GENERATIONS: u64 = 2400;

/// Steps all `cells` from generation 0, to at most `max_generations`.
pub(super) struct WholeRun<'a> {
    pub(super) column: &'a mut ColumnMemory,
    pub(super) cells: &'a mut Strips,
    pub(super) extent: &'a mut SmallRect,
    pub(super) max_generations: u64,
    /// Working memory: a hash of the cells at each look.
    pub(super) hashes: &'a mut Vec<u64>,
}

#[derive(Default)]
pub(super) struct WholeEnd {
    /// It is even.
    pub(super) generation: u64,
    /// The time since the cells seemed to be as they are now, if they have been.
    pub(super) period: Option<u64>,
    pub(super) stepped_rows: u64,
}

impl Job for WholeRun<'_> {
    type Output = WholeEnd;

    fn run<W: Word>(self) -> WholeEnd {
        match self.cells.planes {
            1 => W::enabled(
                #[inline(always)]
                || self.on_planes::<W>(1),
            ),
            planes => W::enabled(
                #[inline(always)]
                || self.on_planes::<W>(planes),
            ),
        }
    }
}

impl WholeRun<'_> {
    #[inline(always)]
    fn on_planes<W: Word>(self, planes: usize) -> WholeEnd {
        let Self { cells, extent, hashes, .. } = self;
        let (mut end, last) = (WholeEnd::default(), self.max_generations.min(MAX_GENERATIONS));
        hashes.clear();
        while end.period.is_none()
            && end.generation + BORDER as u64 <= last
            && let Some(window) = window_around(*extent)
        {
            let rows = height(window) as usize;
            let mut column = self.column.column::<W>(rows, planes);
            for plane in 0..planes {
                cells.read_rows::<W>(plane, window.start, rows, column.rows(plane));
            }
            column.load();
            loop {
                for generation in 0..BORDER {
                    column.step(generation);
                }
                end.generation += BORDER as u64;
                end.stepped_rows += (BORDER * rows) as u64;
                let (is_at_border, sum) = look(&column);
                if end.generation.is_multiple_of(LOOK_GENERATIONS) {
                    let hash = mixed((window.start[0] << 16 | window.start[1]) as u64, sum);
                    let looks = hashes.iter().rev().position(|&earlier| earlier == hash);
                    end.period = looks.map(|looks| (looks as u64 + 1) * LOOK_GENERATIONS);
                    hashes.push(hash);
                }
                if is_at_border || end.period.is_some() || end.generation + BORDER as u64 > last {
                    break;
                }
            }
            column.store();
            cells.clear(*extent);
            for plane in 0..planes {
                cells.add_rows(plane, window.start, &column.rows(plane)[..rows], !0);
            }
            *extent = cells.bounds(window);
        }
        end
    }
}

/// A window with the extent in its middle, if there are cells and they have room.
#[inline(always)]
fn window_around(extent: SmallRect) -> Option<SmallRect> {
    let size = [0, 1].map(|axis| extent.end[axis] - extent.start[axis]);
    if !(0..2).all(|axis| (1..=MAX_SIZE[axis]).contains(&size[axis])) {
        return None;
    }
    let rows = (size[1] as usize + 3 * BORDER).next_multiple_of(ROW_UNIT).max(BORDER * MAX_LANES);
    let sides = [64, rows as i64];
    let start = [0, 1].map(|axis| extent.start[axis] - (sides[axis] - size[axis]) / 2);
    let window = SmallRect { start, end: [start[0] + sides[0], start[1] + sides[1]] };
    AREA.contains(window).then_some(window)
}

/// Whether a cell is in the border, and the sum of the rows.
#[inline(always)]
fn look<W: Word>(column: &RowColumn<W>) -> (bool, u64) {
    const SIDES: u64 = !(u64::MAX << (2 * BORDER) >> BORDER);
    let (mut top, mut bottom, mut any, mut sum) = (W::zero(), W::zero(), W::zero(), W::zero());
    for index in 0..BORDER {
        (top, bottom) = (top | column.live(index), bottom | column.live(column.count - 1 - index));
    }
    for index in 0..column.count {
        (any, sum) = (any | column.live(index), sum.add_lanes(column.live(index)));
    }
    let (mut first_lane, mut last_lane) = ([0; MAX_LANES], [0; MAX_LANES]);
    (first_lane[0], last_lane[W::LANES - 1]) = (!0, !0);
    let ends = (top & W::load(&first_lane)) | (bottom & W::load(&last_lane));
    (!(ends | (any & W::splat(SIDES))).is_zero(), sum_of_lanes(sum))
}
