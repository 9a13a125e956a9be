//! A window of pixels on the plane.
//!
//! Positions are measured from the tree's centre, the corner of the cell (0, 1), so that a pixel of
//! many cells is exactly one square of a tree. The window's corner is kept in fractions of a cell
//! and rounded only to draw, so zooming far out and in again comes back to the same place.
//!
//! Only this project's own programs can make a viewport hexagonal. Its corner is then measured
//! along the edges of the window, where the cell (x, y) is x − y/2 across.

mod draw;

use super::hexagons::Lattice;
use crate::pattern::MAX_LEVEL;
use crate::{Int, Rect, Rule};
use std::ops::Range;

const FRACTION_BITS: u32 = 16;

/// The row at the tree's centre.
const CENTRE_ROW: i32 = 1;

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
    is_hexagonal: bool,
}

impl Viewport {
    /// The largest side of a cell.
    pub const MAX_CELL_PIXELS: u32 = 256;

    /// A window of `width` by `height` pixels around the cell (0, 0), at one pixel a cell.
    pub fn new(width: u32, height: u32) -> Self {
        let corner = [Int::ZERO, Int::ZERO];
        let size = [width, height];
        let mut viewport = Self { corner, size, cell_pixels: 1, scale: 0, is_hexagonal: false };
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

    pub(super) fn lattice(&self) -> Option<Lattice> {
        self.is_hexagonal.then(|| Lattice::new(self.cell_pixels))
    }

    /// The pixels from one column to the next, or from one row to the next.
    fn pitch(&self, axis: usize) -> u32 {
        match self.lattice() {
            Some(lattice) if axis == 1 => lattice.row_pixels as u32,
            _ => self.cell_pixels,
        }
    }

    /// A distance in half pixels as fractions of a cell, rounded up.
    fn distance(&self, axis: usize, half_pixels: Int) -> Int {
        let (fractions, pitch) =
            (half_pixels << (FRACTION_BITS + self.scale - 1), self.pitch(axis));
        (fractions + (pitch - 1)).div_mod_floor(&pitch.into()).0
    }

    /// The top-left pixel, counted from the tree's centre.
    fn first_pixel(&self, axis: usize) -> Int {
        (&self.corner[axis] * self.pitch(axis)) >> (FRACTION_BITS + self.scale)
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
            self.corner[axis] = if self.pitch(axis).is_power_of_two() {
                &self.corner[axis] + self.distance(axis, pixels * 2)
            } else {
                self.distance(axis, (self.first_pixel(axis) + pixels) * 2)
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
        let to_anchor =
            |this: &Self| [0, 1].map(|axis| this.distance(axis, Int::from([x, y][axis]) * 2 + 1));
        let before = to_anchor(self);
        (self.cell_pixels, self.scale) = (1 << power.max(0), (-power).max(0) as u32);
        for (axis, after) in to_anchor(self).into_iter().enumerate() {
            self.corner[axis] += &before[axis] - after;
        }
    }

    /// Puts the middle of `region` in the middle of the window.
    pub fn look_at(&mut self, region: &Rect) {
        for axis in 0..2 {
            let pixels = self.pixel_span(axis, region);
            let first = (&pixels.0 + pixels.1 - self.size[axis]) >> 1;
            self.corner[axis] = self.distance(axis, first * 2);
            if self.scale > 0 {
                // Zooming in on the middle pixel must find the middle of the region.
                let (start, end) = self.half_cell_span(axis, region);
                let middle = (start + end) << (FRACTION_BITS - 2);
                let wanted = middle - self.distance(axis, (self.size[axis] | 1).into());
                let last = &self.corner[axis] + self.distance(axis, 2.into()) - 1;
                self.corner[axis] = wanted.clamp(self.corner[axis].clone(), last);
            }
        }
    }

    /// Where `region` starts and ends, in half cells from the tree's centre.
    fn half_cell_span(&self, axis: usize, region: &Rect) -> (Int, Int) {
        let (top, bottom) = (region.y() - CENTRE_ROW, region.bottom() - CENTRE_ROW);
        match axis {
            0 if self.is_hexagonal => (region.x() * 2 - (bottom - 1), region.right() * 2 - top),
            0 => (region.x() * 2, region.right() * 2),
            _ => (top * 2, bottom * 2),
        }
    }

    /// The first pixel of `region`, and the first after it, from the tree's centre.
    fn pixel_span(&self, axis: usize, region: &Rect) -> (Int, Int) {
        let (start, end) = self.half_cell_span(axis, region);
        let (pitch, shift) = (self.pitch(axis), self.scale + 1);
        let spare = match self.lattice() {
            Some(lattice) if axis == 1 => lattice.tip_pixels(),
            // The many rows of a pixel are shifted as one, which may put a cell one pixel out.
            Some(_) if self.scale > 0 => 1,
            _ => 0,
        };
        (((start * pitch) >> shift) - spare, ((end * pitch - 1) >> shift) + (1 + spare))
    }

    /// The pixels of the window that `region` spans.
    fn seen_span(&self, axis: usize, region: &Rect) -> Range<usize> {
        let (first, end) = self.pixel_span(axis, region);
        let clamp = |pixel: Int| {
            (pixel - self.first_pixel(axis)).saturating_u64().min(self.size[axis].into()) as usize
        };
        clamp(first)..clamp(end)
    }

    /// The number of pixels that `region` takes each way.
    pub(super) fn pixels_for(&self, region: &Rect) -> [Int; 2] {
        [0, 1].map(|axis| {
            let (first, end) = self.pixel_span(axis, region);
            end - first
        })
    }

    /// Whether `region` takes more pixels than the window has, and more than `least`.
    fn overflows(&self, region: &Rect, least: u32) -> bool {
        let is_more = |(pixels, room): (&Int, u32)| *pixels > room.max(least).into();
        self.pixels_for(region).iter().zip(self.size).any(is_more)
    }

    /// Shows all of `region` as large as it fits, with cells of at most `max_cell_pixels`.
    pub fn fit(&mut self, region: &Rect, max_cell_pixels: u32) {
        let sides = [region.width(), region.height()];
        let cell_pixels =
            |axis: usize| u64::from(self.size[axis]) / sides[axis].saturating_u64().max(1);
        // The rows of hexagons are closer together than their columns, so there this is only a
        // bound.
        let by_height = if self.is_hexagonal { 2 * cell_pixels(1) } else { cell_pixels(1) };
        self.set_cell_pixels(cell_pixels(0).min(by_height).min(max_cell_pixels.into()) as u32);
        while self.is_hexagonal && self.cell_pixels > 1 && self.overflows(region, 0) {
            self.cell_pixels -= 1;
        }
        let least_scale = |axis: usize| sides[axis].bits().saturating_sub(33).min(MAX_LEVEL.into());
        self.scale = least_scale(0).max(least_scale(1)) as u32;
        // A region across the centre takes two pixels at any scale, and two more if it is sheared.
        let least_pixels = if self.is_hexagonal { 4 } else { 2 };
        while self.scale < MAX_LEVEL && self.overflows(region, least_pixels) {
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
        let pixel = [self.first_pixel(0) + x, self.first_pixel(1) + y];
        let [column, row] = match self.lattice() {
            Some(lattice) => lattice.far_cell_at(&pixel[0], &pixel[1]),
            None => pixel.map(|pixel| pixel.div_mod_floor(&self.cell_pixels.into()).0),
        };
        (column << self.scale, (row << self.scale) + CENTRE_ROW)
    }

    /// The top-left pixel of a cell, which may be outside the window.
    pub fn pixel_of(&self, x: impl Into<Int>, y: impl Into<Int>) -> (Int, Int) {
        let element = [x.into() >> self.scale, (y.into() - CENTRE_ROW) >> self.scale];
        let [x, y] = match self.lattice() {
            Some(lattice) => lattice.pixel_of(&element[0], &element[1]),
            None => element.map(|element| element * self.cell_pixels),
        };
        (x - self.first_pixel(0), y - self.first_pixel(1))
    }

    /// The cells that are shown, in whole or in part.
    pub fn region(&self) -> Rect {
        let (left, top) = self.cell_at(0, 0);
        let (right, bottom) =
            self.cell_at(i64::from(self.width()) - 1, i64::from(self.height()) - 1);
        let side = Int::power_of_two(self.scale);
        let between_corners = Rect::from_edges(left, top, right + &side, bottom + &side);
        // Hexagons in view make no rectangle, so this one holds them and more.
        if self.is_hexagonal { between_corners.grown(&side) } else { between_corners }
    }
}

#[cfg_attr(not(any(feature = "pictures", feature = "internal")), allow(dead_code))]
impl Viewport {
    /// Lays the cells out as hexagons or squares, as `rule` needs, and keeps the middle cell.
    pub(crate) fn lay_out_for(&mut self, rule: &Rule) {
        if self.is_hexagonal != rule.is_hexagonal() {
            let (x, y) = self.cell_at(self.width() / 2, self.height() / 2);
            self.is_hexagonal = !self.is_hexagonal;
            self.look_at(&Rect::new(x, y, 1, 1));
        }
    }

    /// Moves the window by so many parts of a cell, where a cell has `cell_pixels` parts each way.
    pub(crate) fn pan_by_parts(&mut self, [across, down]: [Int; 2]) {
        let across = if self.is_hexagonal { across - (&down >> 1) } else { across };
        self.pan(across, (down * self.pitch(1)).div_mod_floor(&self.cell_pixels.into()).0);
    }
}

#[cfg(feature = "internal")]
impl Viewport {
    /// Whether any cell of `region` is in view.
    pub(crate) fn shows_any(&self, region: &Rect) -> bool {
        // Rows that are out of view must not count toward the span across.
        let near = self.region().intersection(region);
        near.is_some_and(|near| (0..2).all(|axis| !self.seen_span(axis, &near).is_empty()))
    }

    /// Whether every cell of `region` is in view. A square counts if a part of it is.
    pub(crate) fn shows_all(&self, region: &Rect) -> bool {
        if !self.is_hexagonal {
            return self.region().contains(region);
        }
        self.pixels_for(region) == [0, 1].map(|axis| self.seen_span(axis, region).len().into())
    }

    /// Whether `region` could be shown whole without zooming out.
    pub(crate) fn has_room_for(&self, region: &Rect) -> bool {
        if self.is_hexagonal {
            return !self.overflows(region, 0);
        }
        let seen = self.region();
        region.width() <= seen.width() && region.height() <= seen.height()
    }
}
