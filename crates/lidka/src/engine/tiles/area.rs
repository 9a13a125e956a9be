//! Rectangles in a field's own coordinates, and the cells of blocks that they hold.

use crate::geometry::SmallRect;
use crate::pattern::block;
use crate::{Error, Int, Rect, Result};

/// Cells are loaded only within this distance of the origin. To leave twice that distance they
/// would have to be stepped for centuries, and 16 times a distance still fits in an `i64`.
pub(super) const MAX_OFFSET: i64 = 1 << 58;

impl SmallRect {
    /// The bounds of `cells` of the block at (`x`, `y`). There must be some.
    #[inline]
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

    /// The cells of the block at (`x`, `y`) that are inside.
    #[inline]
    pub(super) fn mask(self, x: i64, y: i64) -> u64 {
        block::mask(self.start[0] - x..self.end[0] - x, self.start[1] - y..self.end[1] - y)
    }
}
