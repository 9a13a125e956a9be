//! Choosing what a picture shows and how large it is.

use super::{Picture, Viewport};
use crate::picture::hexagons::MIN_HEXAGON_PIXELS;
use crate::{Document, Error, Int, Rect, Result, Topology};

/// GIF counts in 16 bits.
const MAX_SIDE_PIXELS: u32 = u16::MAX as u32;
const MAX_PIXELS: u64 = 1 << 28;

/// The side of the cells of a small pattern.
const LARGE_CELL_PIXELS: u32 = 24;

/// The shorter side of the picture of a long, thin pattern.
const MIN_SIDE_PIXELS: u32 = 64;

/// A bounded grid is shown whole unless it is both larger than this and nearly all empty.
const SMALL_GRID_SIDE: u32 = 1024;

/// The sizes that a picture keeps to when none is given.
#[derive(Clone, Copy)]
pub(super) struct DefaultSize {
    /// Cells are enlarged to fill this.
    usual: (u32, u32),
    /// Cells share pixels only to stay within this side.
    largest_side: u32,
}

pub(super) const STILL: DefaultSize = DefaultSize { usual: (960, 720), largest_side: 1600 };
pub(super) const MOVING: DefaultSize = DefaultSize { usual: (640, 480), largest_side: 1024 };

pub(super) fn checked_size(width: Int, height: Int) -> Result<(u32, u32)> {
    if width.is_zero() || height.is_zero() {
        return Err(Error::invalid("a picture needs at least one pixel each way"));
    }
    if *(&width).max(&height) > MAX_SIDE_PIXELS.into() || &width * &height > MAX_PIXELS.into() {
        return Err(Error::limit(format!(
            "a picture of {width} x {height} pixels is too large: the limits are {MAX_SIDE_PIXELS} \
             a side and 2^{} in all; choose a smaller size, region or cell size",
            MAX_PIXELS.ilog2()
        )));
    }
    Ok((u32::try_from(&width)?, u32::try_from(&height)?))
}

pub(super) fn longer_side(region: &Rect) -> &Int {
    region.width().max(region.height())
}

impl Picture {
    /// The cells to show, if they do not depend on where the live ones are.
    pub(super) fn fixed_region(&self, topology: &Topology) -> Option<Rect> {
        let is_small = |grid: &Rect| *longer_side(grid) <= SMALL_GRID_SIDE.into();
        self.region.clone().or(topology.area().filter(|grid| is_small(grid) && !grid.is_empty()))
    }

    /// The window on live cells within `bounds`.
    pub(super) fn viewport(
        &self,
        bounds: Option<Rect>,
        document: &Document,
        default: DefaultSize,
    ) -> Result<Viewport> {
        let topology = document.topology();
        let bounds = bounds.unwrap_or_else(|| Rect::new(0, 0, 1, 1));
        let is_well_used =
            |grid: &Rect| !grid.is_empty() && *longer_side(grid) <= longer_side(&bounds) * 8;
        let exact = self.fixed_region(topology).or(topology.area().filter(is_well_used));
        let has_margin = exact.is_none();
        let region = exact.unwrap_or_else(|| bounds.grown(&((longer_side(&bounds) >> 6) + 2)));
        if region.is_empty() {
            return Err(Error::invalid("the region to draw has no cells"));
        }
        let size = self.size.map(|(width, height)| checked_size(width.into(), height.into()));
        let size = size.transpose()?;

        let (width, height) = size.unwrap_or(default.usual);
        let mut viewport = Viewport::new(width, height);
        let mut laid_out = viewport.clone();
        laid_out.lay_out_for(document.rule());
        laid_out.fit(&region, Viewport::MAX_CELL_PIXELS);
        // With smaller cells a picture is the array itself, which a program may read cell for cell.
        if self.cell_pixels.unwrap_or(laid_out.cell_pixels()) >= MIN_HEXAGON_PIXELS {
            viewport.lay_out_for(document.rule());
        }
        match (self.cell_pixels, size) {
            (Some(pixels @ 1..=Viewport::MAX_CELL_PIXELS), _) => viewport.set_cell_pixels(pixels),
            (Some(_), _) => {
                let most = Viewport::MAX_CELL_PIXELS;
                return Err(Error::invalid(format!("a cell must be 1 to {most} pixels wide")));
            }
            (None, Some(_)) => viewport.fit(&region, Viewport::MAX_CELL_PIXELS),
            (None, None) => {
                viewport.fit(&region, LARGE_CELL_PIXELS);
                if viewport.cell_pixels() == 1 {
                    viewport.resize(default.largest_side, default.largest_side);
                    viewport.fit(&region, 2);
                }
            }
        }
        if size.is_none() {
            let is_padded = has_margin && viewport.cell_pixels() == 1 && self.cell_pixels.is_none();
            let least = Int::from(if is_padded { MIN_SIDE_PIXELS } else { 1 });
            let [width, height] = viewport.pixels_for(&region).map(|side| side.max(least.clone()));
            let (width, height) = checked_size(width, height)?;
            viewport.resize(width, height);
        }
        viewport.look_at(&region);
        Ok(viewport)
    }
}
