//! One view of the cells, ready to be painted.
//!
//! Zoomed out, a pixel's shade follows the square root of its density, relative to the densest
//! pixel in view. So a sparse pattern is as readable as a soup, and any live cell shows.

use super::Palette;
use super::palette::{self, BACKGROUND, BEYOND_GRID, ColorId, GRID_LINE};
use crate::pattern::Raster;
use std::ops::Range;

/// A raster whose elements are each drawn `cell_pixels` wide.
pub(super) struct RasterFrame {
    pub(super) raster: Raster,
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) cell_pixels: usize,
    /// The pixels of the first element that lie left of and above the picture.
    pub(super) hidden: (usize, usize),
    /// The pixels within a bounded grid.
    pub(super) grid_columns: Range<usize>,
    pub(super) grid_rows: Range<usize>,
}

impl RasterFrame {
    /// Visits the live elements in a row of the raster.
    #[inline(always)]
    pub(super) fn for_each_live(&self, row: usize, mut visit: impl FnMut(usize, ColorId)) {
        const SKIP: usize = 16;
        let (densities, states) = self.raster.row(row);
        let densest = self.raster.densest();
        for (start, chunk) in (0..).step_by(SKIP).zip(states.chunks(SKIP)) {
            if <[u8; SKIP]>::try_from(chunk).is_ok_and(|chunk| chunk == [0; SKIP]) {
                continue;
            }
            for (column, &state) in (start..).zip(chunk).filter(|(_, state)| **state != 0) {
                let density = densities[column];
                let strength = if density < densest { (density / densest).sqrt() } else { 1.0 };
                visit(column, palette::shade_id(state, strength));
            }
        }
    }

    #[cfg(feature = "pictures")]
    pub(super) fn raster_rows(&self) -> usize {
        (self.hidden.1 + self.height).div_ceil(self.cell_pixels)
    }

    /// For each colour, whether painting may use it.
    #[cfg(feature = "pictures")]
    pub(super) fn used_colors(&self, palette: &Palette) -> Vec<bool> {
        let mut is_used = vec![false; palette.rgba.len()];
        is_used[..=usize::from(BEYOND_GRID)].fill(true);
        for row in 0..self.raster_rows() {
            self.for_each_live(row, |_, id| is_used[usize::from(id)] = true);
        }
        is_used
    }

    /// Sets each of `pixels` to the entry of `values` for its colour.
    pub(super) fn paint<T: Copy>(&self, palette: &Palette, values: &[T], pixels: &mut [T]) {
        let color = |id: ColorId| values[usize::from(id)];
        let (side, has_lines) = (self.cell_pixels, palette.has_lines_at(self.cell_pixels));
        let mut painted_row = None;
        for y in 0..self.height {
            let start = y * self.width;
            let (row, within_cell) = ((y + self.hidden.1) / side, (y + self.hidden.1) % side);
            let is_line = has_lines && within_cell == side - 1;
            if painted_row == Some(row) && !is_line {
                pixels.copy_within(start - self.width..start, start);
                continue;
            }
            let pixels = &mut pixels[start..start + self.width];
            if !self.grid_rows.contains(&y) {
                pixels.fill(color(BEYOND_GRID));
                continue;
            }
            pixels.fill(color(if is_line { GRID_LINE } else { BACKGROUND }));
            if side == 1 {
                self.for_each_live(row, |x, id| pixels[x] = color(id));
            } else if !is_line {
                self.for_each_live(row, |column, id| {
                    let edge = |column| usize::saturating_sub(column * side, self.hidden.0);
                    pixels[edge(column)..edge(column + 1).min(self.width)].fill(color(id));
                });
            }
            if has_lines {
                let lines = pixels.iter_mut().skip(side - 1 - self.hidden.0).step_by(side);
                lines.for_each(|pixel| *pixel = color(GRID_LINE));
            }
            pixels[..self.grid_columns.start].fill(color(BEYOND_GRID));
            pixels[self.grid_columns.end..].fill(color(BEYOND_GRID));
            painted_row = Some(row);
        }
    }
}
