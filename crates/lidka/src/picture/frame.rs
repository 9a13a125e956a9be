//! One view of the cells, ready to be painted.
//!
//! Zoomed out, a pixel's shade follows the square root of its density, relative to the densest
//! pixel in view. So a sparse pattern is as readable as a soup, and any live cell shows.

use super::Palette;
use super::hexagons::Lattice;
use super::palette::{self, BACKGROUND, BEYOND_GRID, ColorId, GRID_LINE, TRAIL};
use crate::pattern::Raster;
use std::ops::Range;

/// A raster, and where its elements lie in a picture.
pub(super) struct RasterFrame {
    pub(super) raster: Raster,
    /// The same elements for a history trail, which shows where `raster` is dead.
    pub(super) trail: Option<Raster>,
    /// The columns and rows of the raster.
    pub(super) raster_size: (usize, usize),
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) layout: Layout,
}

pub(super) enum Layout {
    Squares(SquareLayout),
    Hexagons(HexagonLayout),
}

/// Each element is a square of `cell_pixels`.
pub(super) struct SquareLayout {
    pub(super) cell_pixels: usize,
    /// The pixels of the first element that lie left of and above the picture.
    pub(super) hidden: (usize, usize),
    /// The pixels within a bounded grid.
    pub(super) grid_columns: Range<usize>,
    pub(super) grid_rows: Range<usize>,
}

/// Each element is the cell of `lattice` with the same column and row.
pub(super) struct HexagonLayout {
    pub(super) lattice: Lattice,
    /// The lattice's pixel at the picture's top-left corner.
    pub(super) corner: [i64; 2],
    /// The columns and rows of the elements within a bounded grid.
    pub(super) grid: [Range<i64>; 2],
}

impl RasterFrame {
    /// Visits the elements in a row of the raster that are live or on the trail.
    #[inline(always)]
    pub(super) fn for_each_live(&self, row: usize, mut visit: impl FnMut(usize, ColorId)) {
        const SKIP: usize = 16;
        let (densities, states) = self.raster.row(row);
        if let Some(trail) = &self.trail {
            for (column, (&past, &state)) in trail.row(row).1.iter().zip(states).enumerate() {
                if past != 0 && state == 0 {
                    visit(column, TRAIL);
                }
            }
        }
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

    /// For each colour, whether painting may use it.
    #[cfg(feature = "pictures")]
    pub(super) fn used_colors(&self, palette: &Palette) -> Vec<bool> {
        let mut is_used = vec![false; palette.rgba.len()];
        is_used[..=usize::from(BEYOND_GRID)].fill(true);
        for row in 0..self.raster_size.1 {
            self.for_each_live(row, |_, id| is_used[usize::from(id)] = true);
        }
        is_used
    }

    /// Sets each of `pixels` to the entry of `values` for its colour.
    pub(super) fn paint<T: Copy>(&self, palette: &Palette, values: &[T], pixels: &mut [T]) {
        match &self.layout {
            Layout::Squares(layout) => self.paint_squares(layout, palette, values, pixels),
            Layout::Hexagons(layout) => self.paint_hexagons(layout, palette, values, pixels),
        }
    }

    fn paint_squares<T: Copy>(
        &self,
        layout: &SquareLayout,
        palette: &Palette,
        values: &[T],
        pixels: &mut [T],
    ) {
        let SquareLayout { cell_pixels: side, hidden, ref grid_columns, ref grid_rows } = *layout;
        let color = |id: ColorId| values[usize::from(id)];
        let has_lines = palette.has_lines_at(side);
        let mut painted_row = None;
        for y in 0..self.height {
            let start = y * self.width;
            let (row, within_cell) = ((y + hidden.1) / side, (y + hidden.1) % side);
            let is_line = has_lines && within_cell == side - 1;
            if painted_row == Some(row) && !is_line {
                pixels.copy_within(start - self.width..start, start);
                continue;
            }
            let pixels = &mut pixels[start..start + self.width];
            if !grid_rows.contains(&y) {
                pixels.fill(color(BEYOND_GRID));
                continue;
            }
            pixels.fill(color(if is_line { GRID_LINE } else { BACKGROUND }));
            if side == 1 {
                self.for_each_live(row, |x, id| pixels[x] = color(id));
            } else if !is_line {
                self.for_each_live(row, |column, id| {
                    let edge = |column| usize::saturating_sub(column * side, hidden.0);
                    pixels[edge(column)..edge(column + 1).min(self.width)].fill(color(id));
                });
            }
            if has_lines {
                let lines = pixels.iter_mut().skip(side - 1 - hidden.0).step_by(side);
                lines.for_each(|pixel| *pixel = color(GRID_LINE));
            }
            pixels[..grid_columns.start].fill(color(BEYOND_GRID));
            pixels[grid_columns.end..].fill(color(BEYOND_GRID));
            painted_row = Some(row);
        }
    }

    fn paint_hexagons<T: Copy>(
        &self,
        layout: &HexagonLayout,
        palette: &Palette,
        values: &[T],
        pixels: &mut [T],
    ) {
        let HexagonLayout { lattice, corner: [left, top], grid: [ref columns, ref rows] } = *layout;
        let side = lattice.width as usize;
        let has_lines = palette.has_lines_at(side);
        // A row of pixels crosses at most one even and one odd row of cells. These are their
        // colours.
        let mut crossed = [(); 2].map(|()| (None, vec![BEYOND_GRID; self.raster_size.0]));
        for (y, pixels) in (top..).zip(pixels.chunks_mut(self.width.max(1))) {
            // Pixels that are `side` apart lie at the same place in successive cells.
            for (x, start) in (left..).zip(0..side.min(self.width)) {
                let [column, row] = lattice.cell_at(x, y);
                let (known_row, ids) = &mut crossed[row as usize % 2];
                if known_row.replace(row) != Some(row) {
                    ids.fill(BEYOND_GRID);
                    if rows.contains(&row) {
                        ids[columns.start as usize..columns.end as usize].fill(BACKGROUND);
                        self.for_each_live(row as usize, |column, id| {
                            if columns.contains(&(column as i64)) {
                                ids[column] = id;
                            }
                        });
                    }
                }
                let is_line = has_lines && lattice.is_on_line(x, y);
                let alike = pixels[start..].iter_mut().step_by(side);
                for (pixel, &id) in alike.zip(&ids[column as usize..]) {
                    let id = if is_line && id != BEYOND_GRID { GRID_LINE } else { id };
                    *pixel = values[usize::from(id)];
                }
            }
        }
    }
}
