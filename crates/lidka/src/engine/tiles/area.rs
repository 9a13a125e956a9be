//! Rectangles in a field's own coordinates.

use crate::pattern::block::{self, FIRST_COLUMN};
use crate::{Error, Int, Rect, Result};

/// Cells are loaded only within this distance of the origin. To leave twice that distance they
/// would have to be stepped for centuries, and 16 times a distance still fits in an `i64`.
pub(super) const MAX_OFFSET: i64 = 1 << 58;

/// The cells from `start` up to but not including `end`, along x and along y.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Area {
    pub(super) start: [i64; 2],
    pub(super) end: [i64; 2],
}

impl Area {
    /// Holds no cell, and leaves a union as it is.
    pub(super) const EMPTY: Self = Self { start: [2 * MAX_OFFSET; 2], end: [-2 * MAX_OFFSET; 2] };
    pub(super) const ALL: Self = Self { start: Self::EMPTY.end, end: Self::EMPTY.start };

    pub(super) fn square((x, y): (i64, i64), side: usize) -> Self {
        Self { start: [x, y], end: [x + side as i64, y + side as i64] }
    }

    /// The bounds of `cells` of the block at (`x`, `y`). There must be some.
    pub(super) fn of_block(x: i64, y: i64, cells: u64) -> Self {
        let columns = cells.to_le_bytes().iter().fold(0, |any, row| any | row);
        let (left, right) = (columns.trailing_zeros(), 8 - columns.leading_zeros());
        let (top, bottom) = (cells.trailing_zeros() / 8, 8 - cells.leading_zeros() / 8);
        Self {
            start: [x + i64::from(left), y + i64::from(top)],
            end: [x + i64::from(right), y + i64::from(bottom)],
        }
    }

    /// The part of `region` in which a field at `origin` can have cells.
    pub(super) fn of_region(region: &Rect, origin: &[Int; 2]) -> Self {
        let offset = |edge: &Int, axis: usize| {
            let offset = edge - &origin[axis];
            let far = if offset.is_negative() { i64::MIN } else { i64::MAX };
            offset.to_i64().unwrap_or(far).clamp(-2 * MAX_OFFSET, 2 * MAX_OFFSET)
        };
        Self {
            start: [offset(region.x(), 0), offset(region.y(), 1)],
            end: [offset(&region.right(), 0), offset(&region.bottom(), 1)],
        }
    }

    /// Fails unless cells may be loaded here.
    pub(super) fn check_range(self) -> Result<()> {
        if (Self { start: [-MAX_OFFSET; 2], end: [MAX_OFFSET; 2] }).contains(self) {
            Ok(())
        } else {
            Err(Error::limit("the pattern is too spread out for the tiles engine"))
        }
    }

    pub(super) fn to_rect(self, [x, y]: &[Int; 2]) -> Rect {
        Rect::from_edges(x + self.start[0], y + self.start[1], x + self.end[0], y + self.end[1])
    }

    #[inline]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            start: [0, 1].map(|axis| self.start[axis].min(other.start[axis])),
            end: [0, 1].map(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    #[inline]
    pub(super) fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    #[inline]
    pub(super) fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.start[axis] < other.end[axis] && other.start[axis] < self.end[axis])
    }

    /// The cells of the block at (`x`, `y`) that are inside.
    #[inline]
    pub(super) fn mask(self, x: i64, y: i64) -> u64 {
        block::mask(self.start[0] - x..self.end[0] - x, self.start[1] - y..self.end[1] - y)
    }
}

/// `cells` and their neighbours in the block.
pub(super) fn dilated(cells: u64) -> u64 {
    let rows = cells | cells << 8 | cells >> 8;
    rows | (rows << 1 & !FIRST_COLUMN) | (rows & !FIRST_COLUMN) >> 1
}
