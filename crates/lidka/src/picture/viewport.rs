//! A window of pixels on the plane.
//!
//! Positions are measured from the tree's centre, the corner of the cell (0, 1), so that a pixel of
//! many cells is exactly one square of a tree. The window's corner is kept in fractions of a cell
//! and rounded only to draw, so zooming far out and in again comes back to the same place.

use super::Palette;
use super::frame::RasterFrame;
use crate::budget::Budget;
use crate::pattern::{MAX_LEVEL, Raster};
use crate::{Error, Int, Pattern, Rect, Result, Topology, Universe};

const FRACTION_BITS: u32 = 16;

/// The row at the tree's centre.
const CENTRE_ROW: i32 = 1;

type AddCells<'a> = &'a dyn Fn(&mut Raster) -> Result<()>;

/// Which cells a picture shows, and how large.
///
/// Zoomed in, a cell is a square of [`cell_pixels`](Self::cell_pixels). Zoomed out, a pixel covers
/// 2^[`scale`](Self::scale) cells each way. Pixels count from the top-left corner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Viewport {
    corner: [Int; 2],
    size: [u32; 2],
    cell_pixels: u32,
    scale: u32,
}

impl Viewport {
    /// The largest side of a cell.
    pub const MAX_CELL_PIXELS: u32 = 256;

    /// A window of `width` by `height` pixels around the cell (0, 0), at one pixel a cell.
    pub fn new(width: u32, height: u32) -> Self {
        let corner = [Int::ZERO, Int::ZERO];
        let mut viewport = Self { corner, size: [width, height], cell_pixels: 1, scale: 0 };
        viewport.look_at(&Rect::new(0, 0, 1, 1));
        viewport
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.size[0]
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// The side of a cell in pixels; 1 when zoomed out.
    pub fn cell_pixels(&self) -> u32 {
        self.cell_pixels
    }

    /// A pixel covers 2 to this power cells each way; 0 when zoomed in.
    pub fn scale(&self) -> u32 {
        self.scale
    }

    /// A distance in half pixels as fractions of a cell, rounded up.
    fn distance(&self, half_pixels: Int) -> Int {
        let fractions = half_pixels << (FRACTION_BITS + self.scale - 1);
        (fractions + (self.cell_pixels - 1)).div_mod_floor(&self.cell_pixels.into()).0
    }

    /// The top-left pixel, counted from the tree's centre.
    fn first_pixel(&self, axis: usize) -> Int {
        (&self.corner[axis] * self.cell_pixels) >> (FRACTION_BITS + self.scale)
    }

    /// Changes the size, and keeps the middle where it is.
    pub fn resize(&mut self, width: u32, height: u32) {
        let shift = |old: u32, new: u32| i64::from(old / 2) - i64::from(new / 2);
        self.pan(shift(self.width(), width), shift(self.height(), height));
        self.size = [width, height];
    }

    /// Moves the window right by `dx` and down by `dy` pixels.
    pub fn pan(&mut self, dx: impl Into<Int>, dy: impl Into<Int>) {
        for (axis, pixels) in [dx.into(), dy.into()].into_iter().enumerate() {
            self.corner[axis] = if self.cell_pixels.is_power_of_two() {
                &self.corner[axis] + self.distance(pixels * 2)
            } else {
                self.distance((self.first_pixel(axis) + pixels) * 2)
            };
        }
    }

    /// Zooms in by `steps` powers of two, or out if it is negative. What is at the pixel (`x`, `y`)
    /// stays there.
    pub fn zoom(&mut self, steps: i32, x: i32, y: i32) {
        if steps == 0 {
            return;
        }
        // A size between two powers of two goes to the next one first.
        let rounded =
            if steps > 0 { self.cell_pixels } else { self.cell_pixels.next_power_of_two() };
        let power = i64::from(rounded.ilog2()) - i64::from(self.scale) + i64::from(steps);
        let power = power.clamp(-i64::from(MAX_LEVEL), Self::MAX_CELL_PIXELS.ilog2().into());
        let to_anchor = |this: &Self| [x, y].map(|pixel| this.distance(Int::from(pixel) * 2 + 1));
        let before = to_anchor(self);
        (self.cell_pixels, self.scale) = (1 << power.max(0), (-power).max(0) as u32);
        for (axis, after) in to_anchor(self).into_iter().enumerate() {
            self.corner[axis] += &before[axis] - after;
        }
    }

    /// Puts the middle of `region` in the middle of the window.
    pub fn look_at(&mut self, region: &Rect) {
        for (axis, (start, len)) in spans(region).into_iter().enumerate() {
            let pixels = self.pixel_span(&start, len);
            let first = (&pixels.0 + pixels.1 - self.size[axis]) >> 1;
            self.corner[axis] = self.distance(first * 2);
            if self.scale > 0 {
                // Zooming in on the middle pixel must find the middle of the region.
                let middle = (start * 2 + len) << (FRACTION_BITS - 1);
                let wanted = middle - self.distance((self.size[axis] | 1).into());
                let last = &self.corner[axis] + self.distance(2.into()) - 1;
                self.corner[axis] = wanted.clamp(self.corner[axis].clone(), last);
            }
        }
    }

    /// The first pixel of some cells, and the first after them, from the tree's centre.
    fn pixel_span(&self, start: &Int, len: &Int) -> (Int, Int) {
        let end = (start + len) * self.cell_pixels - 1;
        ((start * self.cell_pixels) >> self.scale, (end >> self.scale) + 1)
    }

    /// The number of pixels that `region` takes each way.
    pub(super) fn pixels_for(&self, region: &Rect) -> [Int; 2] {
        spans(region).map(|(start, len)| {
            let (first, end) = self.pixel_span(&start, len);
            end - first
        })
    }

    /// Shows all of `region` as large as it fits, with cells of at most `max_cell_pixels`.
    pub fn fit(&mut self, region: &Rect, max_cell_pixels: u32) {
        let sides = [region.width(), region.height()];
        let cell_pixels =
            |axis: usize| u64::from(self.size[axis]) / sides[axis].saturating_u64().max(1);
        let largest = cell_pixels(0).min(cell_pixels(1)).min(max_cell_pixels.into());
        self.set_cell_pixels(largest as u32);
        let least_scale = |axis: usize| sides[axis].bits().saturating_sub(33).min(MAX_LEVEL.into());
        self.scale = least_scale(0).max(least_scale(1)) as u32;
        // A region across the centre takes two pixels at any scale.
        let overflows = |(pixels, room): (&Int, u32)| *pixels > room.max(2).into();
        while self.scale < MAX_LEVEL && self.pixels_for(region).iter().zip(self.size).any(overflows)
        {
            self.scale += 1;
        }
        self.look_at(region);
    }

    /// Like [`fit`](Self::fit), with a sixteenth of the region's size to spare on each side.
    pub fn fit_with_margin(&mut self, region: &Rect, max_cell_pixels: u32) {
        let (across, down) = (region.width() >> 4, region.height() >> 4);
        let (left, top) = (region.x() - &across, region.y() - &down);
        let padded = Rect::from_edges(left, top, region.right() + across, region.bottom() + down);
        self.fit(&padded, max_cell_pixels);
    }

    /// Leaves the corner as it is.
    pub(super) fn set_cell_pixels(&mut self, cell_pixels: u32) {
        (self.cell_pixels, self.scale) = (cell_pixels.clamp(1, Self::MAX_CELL_PIXELS), 0);
    }

    /// The cell at a pixel, which may be outside the window. Zoomed out, it is the top-left one.
    pub fn cell_at(&self, x: impl Into<Int>, y: impl Into<Int>) -> (Int, Int) {
        let cell = |axis, pixel: Int| {
            (self.first_pixel(axis) + pixel).div_mod_floor(&self.cell_pixels.into()).0 << self.scale
        };
        (cell(0, x.into()), cell(1, y.into()) + CENTRE_ROW)
    }

    /// The top-left pixel of a cell, which may be outside the window.
    pub fn pixel_of(&self, x: impl Into<Int>, y: impl Into<Int>) -> (Int, Int) {
        let pixel =
            |axis, cell: Int| ((cell * self.cell_pixels) >> self.scale) - self.first_pixel(axis);
        (pixel(0, x.into()), pixel(1, y.into() - CENTRE_ROW))
    }

    /// The cells that are shown, in whole or in part.
    pub fn region(&self) -> Rect {
        let (left, top) = self.cell_at(0, 0);
        let (right, bottom) =
            self.cell_at(i64::from(self.width()) - 1, i64::from(self.height()) - 1);
        let side = Int::power_of_two(self.scale);
        Rect::from_edges(left, top, right + &side, bottom + side)
    }

    /// Draws a universe into rows of red, green, blue and alpha bytes.
    ///
    /// # Errors
    /// If `rgba` has not four bytes for each pixel, or memory runs out.
    pub fn draw(&self, universe: &Universe, palette: &Palette, rgba: &mut [u8]) -> Result<()> {
        self.paint(universe.topology(), &|raster| universe.draw_raster(raster), palette, rgba)
    }

    /// Draws a pattern that lies on `topology`, as [`draw`](Self::draw) does a universe.
    ///
    /// # Errors
    /// If `rgba` has not four bytes for each pixel, or memory runs out.
    pub fn draw_pattern(
        &self,
        pattern: &Pattern,
        topology: &Topology,
        palette: &Palette,
        rgba: &mut [u8],
    ) -> Result<()> {
        self.paint(topology, &|raster| raster.add_pattern(pattern), palette, rgba)
    }

    fn paint(
        &self,
        grid: &Topology,
        add: AddCells,
        palette: &Palette,
        rgba: &mut [u8],
    ) -> Result<()> {
        let ([width, height], len) = (self.size, rgba.len());
        if 4 * u128::from(width) * u128::from(height) != len as u128 {
            let message = format!("{width} x {height} pixels of 4 bytes do not make {len} bytes");
            return Err(Error::invalid(message));
        }
        self.frame(grid, add)?.paint(palette, &palette.rgba, rgba.as_chunks_mut().0);
        Ok(())
    }

    pub(super) fn frame(&self, topology: &Topology, add_cells: AddCells) -> Result<RasterFrame> {
        let region = self.region();
        let count = |cells: &Int| usize::try_from(&(cells >> self.scale));
        let size = (count(region.width())?, count(region.height())?);
        let mut raster =
            Raster::new((region.x(), region.y()), size, self.scale, &Budget::default())?;
        add_cells(&mut raster)?;

        let (hidden_x, hidden_y) = self.pixel_of(region.x(), region.y());
        let (left, top) = topology.corner();
        let within_grid = |axis: usize, start: i64, len: Option<u64>| {
            let Some(len) = len else { return 0..self.size[axis] as usize };
            let start = Int::from(start) - [0, CENTRE_ROW][axis];
            let (first, end) = self.pixel_span(&start, &len.into());
            let clamp = |pixel: Int| {
                (pixel - self.first_pixel(axis)).saturating_u64().min(self.size[axis].into())
                    as usize
            };
            clamp(first)..clamp(end)
        };
        Ok(RasterFrame {
            raster,
            width: self.width() as usize,
            height: self.height() as usize,
            cell_pixels: self.cell_pixels as usize,
            hidden: (usize::try_from(&-hidden_x)?, usize::try_from(&-hidden_y)?),
            grid_columns: within_grid(0, left, topology.width()),
            grid_rows: within_grid(1, top, topology.height()),
        })
    }
}

/// The start, from the tree's centre, and the length of each side.
fn spans(region: &Rect) -> [(Int, &Int); 2] {
    [(region.x().clone(), region.width()), (region.y() - CENTRE_ROW, region.height())]
}
