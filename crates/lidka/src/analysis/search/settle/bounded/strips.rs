//! A square of cells as rows of bits.
//!
//! It is cut into *strips* of 64 columns, whose rows follow each other in memory. So one vector
//! holds several rows, and any 64 columns come from two strips and two shifts.

use super::super::shape::cells_in_row;
use super::changes::{Survey, first_lanes};
use crate::Result;
use crate::ash::cells::{LiveCell, Point};
use crate::budget::Lease;
use crate::geometry::SmallRect;
use crate::kernel::{Encoding, MAX_PLANES};
use crate::pattern::block::low_bits;
use crate::simd::Word;
use std::ops::Range;

pub(super) const SIDE: usize = 1024;
/// Live cells must stay in here. The margin has room for the windows around them.
pub(super) const AREA: SmallRect = SmallRect { start: [48; 2], end: [SIDE as i64 - 48; 2] };

/// The spare rows let a vector reach past the last row, and keep strips in different cache sets.
const STRIP_WORDS: usize = SIDE + 168;
const PLANE_WORDS: usize = (SIDE / 64 + 1) * STRIP_WORDS;

pub(super) struct Strips {
    words: Vec<u64>,
    encoding: Encoding,
    pub(super) planes: usize,
}

impl Strips {
    pub(super) fn new(encoding: Encoding, lease: &mut Lease) -> Result<Self> {
        let planes = encoding.planes();
        Ok(Self { words: lease.filled(planes * PLANE_WORDS, 0)?, encoding, planes })
    }

    /// The two strips that hold the 64 columns from `corner`, from its row on, and how many of the
    /// first strip's columns come before those.
    #[inline(always)]
    pub(super) fn pair_at(
        &mut self,
        plane: usize,
        corner: Point,
        rows: usize,
    ) -> ([&mut [u64]; 2], u32) {
        let (west, east) = self.words[index(plane, corner)..].split_at_mut(STRIP_WORDS);
        ([&mut west[..rows], &mut east[..rows]], corner[0] as u32 % 64)
    }

    /// Writes these `columns` of so many `rows` from `corner`, and gives the bounds of the cells
    /// that were different. The rows must fill up their last vector.
    #[inline(always)]
    pub(super) fn write_rows<W: Word>(
        &mut self,
        plane: usize,
        [x, y]: Point,
        columns: u64,
        rows: &[u64],
        count: usize,
    ) -> SmallRect {
        let mut bounds = SmallRect::EMPTY;
        for first in (0..count).step_by(64) {
            let (corner, left) = ([x, y + first as i64], count - first);
            let length = left.min(64).next_multiple_of(W::LANES);
            let ([west, east], skipped) = self.pair_at(plane, corner, length);
            let strips = west.chunks_exact_mut(W::LANES).zip(east.chunks_exact_mut(W::LANES));
            let rows = rows[first..][..length].chunks_exact(W::LANES);
            let mut survey = Survey::new();
            for (index, ((west, east), new)) in strips.zip(rows).enumerate() {
                let old = [W::load(west), W::load(east)];
                let inside = W::splat(columns) & first_lanes(left - index * W::LANES);
                let changed = (joined(old[0], old[1], skipped) ^ W::load(new)) & inside;
                (old[0] ^ changed.shl(skipped)).store(west);
                (old[1] ^ changed.shr(1).shr(63 - skipped)).store(east);
                survey.add(index * W::LANES, changed);
            }
            bounds = bounds.union(survey.bounds(corner));
        }
        bounds
    }

    /// Adds rows of 64 columns from `corner` to the first plane.
    #[inline(always)]
    pub(super) fn add_rows(&mut self, corner: Point, rows: &[u64]) {
        let ([west, east], skipped) = self.pair_at(0, corner, rows.len());
        for ((west, east), row) in west.iter_mut().zip(east).zip(rows) {
            (*west, *east) = (*west | row << skipped, *east | row >> 1 >> (63 - skipped));
        }
    }

    /// The first cell of the first plane in the strip that starts at this place, above `bottom`.
    #[inline]
    pub(super) fn first_in_strip(&self, at @ [x, y]: Point, bottom: i64) -> Option<Point> {
        let rows = self.words.get(index(0, at)..index(0, [x, bottom]))?;
        let row = rows.iter().position(|&row| row != 0)?;
        Some([x + i64::from(rows[row].trailing_zeros()), y + row as i64])
    }

    /// The 64 cells from this one eastward.
    #[inline(always)]
    pub(super) fn row(&self, plane: usize, at: Point) -> u64 {
        let index = index(plane, at);
        let both =
            u128::from(self.words[index]) | u128::from(self.words[index + STRIP_WORDS]) << 64;
        (both >> (at[0] as u32 % 64)) as u64
    }

    /// Inverts those of the 64 cells from this one that are set in `cells`.
    #[inline(always)]
    pub(super) fn invert(&mut self, plane: usize, at: Point, cells: u64) {
        let (index, both) = (index(plane, at), u128::from(cells) << (at[0] as u32 % 64));
        self.words[index] ^= both as u64;
        self.words[index + STRIP_WORDS] ^= (both >> 64) as u64;
    }

    /// Adds a cell in an empty place.
    #[inline(always)]
    pub(super) fn add(&mut self, cell: LiveCell) {
        match cell.state {
            1 => self.words[index(0, cell.position())] |= 1 << (cell.x as u32 % 64),
            _ => self.add_in_any_state(cell),
        }
    }

    #[inline(never)]
    fn add_in_any_state(&mut self, cell: LiveCell) {
        let digits: [u64; 8] = std::array::from_fn(|digit| u64::from(cell.state >> digit & 1));
        let bits = self.encoding.split(&digits[..self.encoding.state_planes()]);
        (0..self.planes).for_each(|plane| self.invert(plane, cell.position(), bits[plane] & 1));
    }

    #[inline]
    pub(super) fn clear(&mut self, area: SmallRect) {
        for plane in 0..self.planes {
            for (_, columns, rows) in parts(area) {
                self.words[plane * PLANE_WORDS..][rows].iter_mut().for_each(|row| *row &= !columns);
            }
        }
    }

    /// Copies `area`, and perhaps cells beside it.
    pub(super) fn copy_from(&mut self, other: &Self, area: SmallRect) {
        for start in (0..self.planes).map(|plane| plane * PLANE_WORDS) {
            for (_, _, rows) in parts(area) {
                self.words[start..][rows.clone()].copy_from_slice(&other.words[start..][rows]);
            }
        }
    }

    /// Calls `visit` with the place and the cells of each row of each strip within `area`.
    #[inline(always)]
    fn for_each_row(&self, area: SmallRect, mut visit: impl FnMut(Point, u64)) {
        for (x, columns, rows) in parts(area) {
            for (y, index) in (area.start[1]..).zip(rows) {
                let mut cells = self.words[index];
                for plane in 1..self.planes {
                    cells |= self.words[plane * PLANE_WORDS + index];
                }
                visit([x, y], cells & columns);
            }
        }
    }

    #[inline(always)]
    pub(super) fn population(&self, area: SmallRect) -> u64 {
        let mut count = 0;
        self.for_each_row(area, |_, cells| count += u64::from(cells.count_ones()));
        count
    }

    /// The bounds of the cells in `area`.
    #[inline]
    pub(super) fn bounds(&self, area: SmallRect) -> SmallRect {
        let mut bounds = SmallRect::EMPTY;
        for start in (0..self.planes).map(|plane| plane * PLANE_WORDS) {
            for (x, columns, rows) in parts(area) {
                let rows = &self.words[start..][rows];
                let used = rows.iter().fold(0, |any, row| any | row) & columns;
                if used != 0 {
                    let is_empty = |row: &&u64| **row & columns == 0;
                    let above = rows.iter().take_while(is_empty).count() as i64;
                    let below = rows.iter().rev().take_while(is_empty).count() as i64;
                    bounds = bounds.union(SmallRect {
                        start: [x + i64::from(used.trailing_zeros()), area.start[1] + above],
                        end: [x + i64::from(used.ilog2()) + 1, area.end[1] - below],
                    });
                }
            }
        }
        bounds
    }

    /// The cells in `area`, in row order.
    pub(super) fn cells(&self, area: SmallRect) -> Vec<LiveCell> {
        let mut list = Vec::new();
        self.for_each_row(area, |at, cells| {
            if cells != 0 {
                let mut planes = [0; MAX_PLANES];
                (0..self.planes).for_each(|plane| planes[plane] = self.row(plane, at) & cells);
                list.extend(cells_in_row(at, &planes[..self.planes], self.encoding));
            }
        });
        list.sort_unstable();
        list
    }
}

/// The 64 columns that begin `skipped` columns into a strip.
#[inline(always)]
pub(super) fn joined<W: Word>(west: W, east: W, skipped: u32) -> W {
    west.shr(skipped) | east.shl(1).shl(63 - skipped)
}

/// The columns of `area` among the 64 from `x`.
#[inline(always)]
pub(super) fn columns(area: SmallRect, x: i64) -> u64 {
    let before = |edge: i64| low_bits((edge - x).clamp(0, 64) as usize);
    before(area.end[0]) & !before(area.start[0])
}

#[inline(always)]
fn index(plane: usize, [x, y]: Point) -> usize {
    plane * PLANE_WORDS + x as usize / 64 * STRIP_WORDS + y as usize
}

/// For each strip that `area` meets: its first x, the area's columns, and the indices of its rows.
#[inline(always)]
fn parts(area: SmallRect) -> impl Iterator<Item = (i64, u64, Range<usize>)> {
    let SmallRect { start: [left, top], end: [right, bottom] } = area;
    let strips = if left < right && top < bottom { left / 64..(right + 63) / 64 } else { 0..0 };
    strips.map(move |strip| {
        let x = 64 * strip;
        (x, columns(area, x), index(0, [x, top])..index(0, [x, bottom]))
    })
}
