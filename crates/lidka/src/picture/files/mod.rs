//! Pictures as files, framed without the caller's help.

mod animation;
mod framing;
mod indexed;
mod svg;

use super::frame::RasterFrame;
use super::{Palette, Theme, Viewport};
use crate::{Document, Int, Rect, Result};
use std::io::Write;

/// Unless told otherwise, cells of this size and up get grid lines.
const LINED_CELL_PIXELS: u32 = 6;

/// How to draw a document as PNG, SVG or animated GIF. Whatever is not set is chosen to suit it.
/// Under a hexagonal rule, cells of six pixels or more are hexagons.
///
/// ```
/// use lidka::picture::{Picture, Theme};
///
/// let mut png = Vec::new();
/// Picture::new().theme(Theme::Light).write_png(&"pulsar".parse()?, &mut png)?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), lidka::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Picture {
    size: Option<(u64, u64)>,
    region: Option<Rect>,
    cell_pixels: Option<u32>,
    grid_lines: Option<bool>,
    theme: Theme,
    frames: Option<u64>,
    step: Option<Int>,
    delay_milliseconds: Option<u32>,
}

impl Picture {
    /// The whole pattern, or its whole bounded grid, at a size that suits a screen.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the picture exactly this many pixels wide and high.
    #[must_use]
    pub fn size(mut self, width: u64, height: u64) -> Self {
        self.size = Some((width, height));
        self
    }

    /// Frames these cells.
    #[must_use]
    pub fn region(mut self, region: Rect) -> Self {
        self.region = Some(region);
        self
    }

    /// Draws a cell this many pixels wide, from 1 to [`Viewport::MAX_CELL_PIXELS`].
    #[must_use]
    pub fn cell_pixels(mut self, pixels: u32) -> Self {
        self.cell_pixels = Some(pixels);
        self
    }

    /// Whether to draw lines between cells of four pixels or more. The default is from six up.
    #[must_use]
    pub fn grid_lines(mut self, grid_lines: bool) -> Self {
        self.grid_lines = Some(grid_lines);
        self
    }

    /// Uses these colours.
    #[must_use]
    pub fn theme(mut self, theme: Theme) -> Self {
        self.theme = theme;
        self
    }

    /// Gives a GIF this many frames. By default it has one period of a pattern that repeats, and
    /// 100 frames of any other.
    #[must_use]
    pub fn frames(mut self, frames: u64) -> Self {
        self.frames = Some(frames);
        self
    }

    /// Advances this many generations between the frames of a GIF, in place of one.
    #[must_use]
    pub fn step(mut self, generations: impl Into<Int>) -> Self {
        self.step = Some(generations.into());
        self
    }

    /// Shows each frame of a GIF this long. The format counts in tens of milliseconds, and browsers
    /// need at least 20. By default short loops play more slowly than long ones.
    #[must_use]
    pub fn delay_milliseconds(mut self, milliseconds: u32) -> Self {
        self.delay_milliseconds = Some(milliseconds);
        self
    }

    /// Writes the document's cells as a PNG.
    ///
    /// # Errors
    /// If a setting is out of range, the picture would be too large, or writing fails.
    pub fn write_png(&self, document: &Document, mut output: impl Write) -> Result<()> {
        let (frame, palette) = self.still(document)?;
        indexed::write_png(&frame, &palette, &mut output)
    }

    /// Writes the document's cells as an SVG.
    ///
    /// # Errors
    /// If a setting is out of range, the picture would be too large, or writing fails.
    pub fn write_svg(&self, document: &Document, mut output: impl Write) -> Result<()> {
        let (frame, palette) = self.still(document)?;
        Ok(svg::write(&frame, &palette, document.name(), &mut output)?)
    }

    fn still(&self, document: &Document) -> Result<(RasterFrame, Palette)> {
        let (pattern, topology) = (document.pattern(), document.topology());
        let viewport = self.viewport(pattern.bounds(), document, framing::STILL)?;
        let frame = viewport.frame(topology, &|raster| raster.add_pattern(pattern))?;
        Ok((frame, self.palette(document, &viewport)))
    }

    fn palette(&self, document: &Document, viewport: &Viewport) -> Palette {
        let grid_lines = self.grid_lines.unwrap_or(viewport.cell_pixels() >= LINED_CELL_PIXELS);
        Palette::new(document.rule(), self.theme).grid_lines(grid_lines)
    }
}
