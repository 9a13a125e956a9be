//! Where the cells of a hexagonal rule lie among the pixels.
//!
//! Such a rule ignores the NE and SW neighbours, so each row lies half a cell left of the row
//! above. On the page that holds at every scale, so that zooming keeps a pattern's shape. Cells
//! that are too small to show a hexagon are squares, and so are the pixels that cover many cells.

use crate::Int;
#[cfg(any(feature = "pictures", feature = "internal"))]
use std::ops::Range;

pub(super) const MIN_HEXAGON_PIXELS: u32 = 6;

/// Hexagons with a tip at the top and one at the bottom.
///
/// A cell's *box* is `width` by `row_pixels`, and the boxes lie like bricks. A hexagon is its box
/// with the corners cut off and the tips added. The box of the cell (0, 0) starts at the pixel
/// (0, 0).
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub(super) width: i64,
    /// The distance between rows. It is a whole number, so that all rows look alike.
    pub(super) row_pixels: i64,
    has_tips: bool,
}

impl Lattice {
    pub(super) fn new(cell_pixels: u32) -> Self {
        let (width, has_tips) = (i64::from(cell_pixels), cell_pixels >= MIN_HEXAGON_PIXELS);
        // In a regular lattice, rows are √3/2 of a cell apart.
        let row_pixels = if has_tips { (width * 866 + 500) / 1000 } else { width };
        Self { width, row_pixels, has_tips }
    }

    /// The pixels by which a hexagon reaches above and below its box.
    pub(super) fn tip_pixels(self) -> i64 {
        if self.has_tips { (self.row_pixels + 5) / 6 } else { 0 }
    }

    /// The column and row of the cell that holds the middle of a pixel.
    pub(super) fn cell_at(self, x: i64, y: i64) -> [i64; 2] {
        let Self { width, row_pixels, has_tips } = self;
        // Distances here are in half pixels.
        let along_row = |row: i64| 2 * x + 1 + row * width;
        let mut row = y.div_euclid(row_pixels);
        let from_top = 2 * y.rem_euclid(row_pixels) + 1;
        let from_edge = from_top.min(2 * row_pixels - from_top);
        let from_middle = (along_row(row).rem_euclid(2 * width) - width).abs();
        // The corners of a box belong to the tips of the rows above and below.
        if has_tips && 2 * row_pixels * from_middle > width * (3 * from_edge + row_pixels) {
            row += if from_top < row_pixels { -1 } else { 1 };
        }
        [along_row(row).div_euclid(2 * width), row]
    }

    /// As [`cell_at`](Self::cell_at), at any distance.
    pub(super) fn far_cell_at(self, x: &Int, y: &Int) -> [Int; 2] {
        let (columns, x) = x.div_mod_floor(&self.width.into());
        let (row_pairs, y) = y.div_mod_floor(&(2 * self.row_pixels).into());
        let [column, row] = self.cell_at(x.saturating_u64() as i64, y.saturating_u64() as i64);
        [columns + &row_pairs + column, row_pairs * 2 + row]
    }

    /// The top-left pixel of a cell's box.
    pub(super) fn pixel_of(self, column: &Int, row: &Int) -> [Int; 2] {
        [((column * 2 - row) * self.width) >> 1, row * self.row_pixels]
    }

    /// Whether a pixel is on the right or lower edges of its cell, where grid lines go.
    pub(super) fn is_on_line(self, x: i64, y: i64) -> bool {
        let (cell, beside) = (self.cell_at(x, y), self.cell_at(x + 1, y));
        // A slanted edge would be twice as thick if it counted as a right edge too.
        self.cell_at(x, y + 1) != cell || beside == [cell[0] + 1, cell[1]]
    }

    /// The corners of the edge around some cells, clockwise and in pixels.
    #[cfg(any(feature = "pictures", feature = "internal"))]
    pub(super) fn outline(self, columns: Range<i64>, rows: Range<i64>) -> Vec<[f64; 2]> {
        if columns.is_empty() || rows.is_empty() {
            return Vec::new();
        }
        let tip = if self.has_tips { self.row_pixels as f64 / 6.0 } else { 0.0 };
        let x = |half_cells: i64, row: i64| {
            let exact = ((half_cells - row) * self.width) as f64 / 2.0;
            if self.has_tips { exact } else { exact.floor() }
        };
        let y = |row: i64| (row * self.row_pixels) as f64;
        // Along the top (-1) or the bottom (1) of a row, tips alternate with the notches between.
        let across = |row: i64, side: f64| {
            let edge = y(row + i64::from(side > 0.0));
            let halves = if self.has_tips { 2 * columns.start + 1..2 * columns.end } else { 0..0 };
            halves.map(move |at| [x(at, row), edge + side * if at & 1 == 1 { tip } else { -tip }])
        };
        let down = |column: i64| {
            let ends = move |row| [y(row) + tip, y(row + 1) - tip].map(|y| [x(2 * column, row), y]);
            rows.clone().flat_map(ends)
        };
        let top_and_right = across(rows.start, -1.0).chain(down(columns.end));
        let left_and_bottom = down(columns.start).chain(across(rows.end - 1, 1.0));
        top_and_right.chain(left_and_bottom.rev()).collect()
    }
}
