//! Pictures as files, framed without the caller's help.

mod animation;
mod counter;
mod escaped_ships;
mod framing;
mod gun;
mod image;
mod indexed;
mod loops;
mod parts;
mod still;
mod svg;
mod trail;

use super::{Theme, Viewport};
use crate::{Control, Document, Error, Int, Options, Rect, Result};
use std::io::Write;
use std::str::FromStr;

/// Unless told otherwise, cells of this size and up get grid lines.
const LINED_CELL_PIXELS: u32 = 6;

/// A kind of picture file. It parses from its extension, in either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PictureFormat {
    /// One generation, in pixels.
    Png,
    /// One generation, as shapes.
    Svg,
    /// An animation.
    Gif,
}

impl FromStr for PictureFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "png" => Ok(Self::Png),
            "svg" => Ok(Self::Svg),
            "gif" => Ok(Self::Gif),
            _ => Err(Error::invalid(format!("`{name}` is no picture: choose png, svg or gif"))),
        }
    }
}

/// What there is to say about a picture that has been written.
#[derive(Clone, Debug, Default)]
pub struct Rendered {
    warnings: Vec<String>,
    leaves_ships_out: bool,
}

impl Rendered {
    /// Why an animation does not loop, if it was left to find its own length.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether the frame leaves out [escaped ships](Picture::escaped_ships).
    pub fn leaves_ships_out(&self) -> bool {
        self.leaves_ships_out
    }
}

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
    generations: Int,
    history: bool,
    counter: bool,
    escaped_ships: bool,
    frames: Option<u64>,
    step: Option<Int>,
    delay_milliseconds: Option<u32>,
}

impl Picture {
    /// The pattern, or its whole bounded grid, at a size that suits a screen.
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

    /// Advances this many generations before the picture, or before the first frame.
    #[must_use]
    pub fn generations(mut self, generations: impl Into<Int>) -> Self {
        self.generations = generations.into();
        self
    }

    /// Whether to draw a faint trail on the cells that have been in any state but 0 since the
    /// document's own generation. It covers every generation, and at most 10,000,000.
    #[must_use]
    pub fn history(mut self, history: bool) -> Self {
        self.history = history;
        self
    }

    /// Whether to write the generation in a strip below the cells. The strip counts toward a given
    /// [`size`](Self::size).
    #[must_use]
    pub fn counter(mut self, counter: bool) -> Self {
        self.counter = counter;
        self
    }

    /// Whether to frame the ships that have left the rest of the pattern. By default they are left
    /// out if they would more than double the width of the frame.
    #[must_use]
    pub fn escaped_ships(mut self, escaped_ships: bool) -> Self {
        self.escaped_ships = escaped_ships;
        self
    }

    /// Gives a GIF this many frames. By default it has one period of a gun or of a pattern that
    /// repeats, and 100 frames of any other.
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

    /// Writes a picture in any format, and runs the pattern under `options` and `control` where
    /// that is needed. A call that `control` stops cannot be resumed.
    ///
    /// ```
    /// use lidka::picture::{Picture, PictureFormat};
    /// use lidka::{Control, Options};
    ///
    /// let picture = Picture::new().generations(1103).history(true).counter(true);
    /// let (pattern, mut png) = ("r-pentomino".parse()?, Vec::new());
    /// let (options, control) = (Options::new(), &mut Control::new());
    /// let rendered = picture.write(PictureFormat::Png, &pattern, &options, control, &mut png)?;
    /// assert!(rendered.leaves_ships_out());
    /// # Ok::<(), lidka::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a setting is out of range, the picture would be too large, or running or writing fails.
    pub fn write(
        &self,
        format: PictureFormat,
        document: &Document,
        options: &Options,
        control: &mut Control,
        mut output: impl Write,
    ) -> Result<Rendered> {
        self.render(format, document, options, control, &mut output)
    }

    /// Writes the document's cells as a PNG.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_png(&self, document: &Document, output: impl Write) -> Result<()> {
        let (options, control) = (Options::new(), &mut Control::new());
        self.write(PictureFormat::Png, document, &options, control, output).map(drop)
    }

    /// Writes the document's cells as an SVG.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_svg(&self, document: &Document, output: impl Write) -> Result<()> {
        let (options, control) = (Options::new(), &mut Control::new());
        self.write(PictureFormat::Svg, document, &options, control, output).map(drop)
    }

    /// Writes an animated GIF, and returns warnings.
    ///
    /// Without [`frames`](Self::frames), an oscillator, a spaceship, a gun or a cycling grid gets
    /// exactly one loop. That starts whole periods later if a gun's stream or a trail has yet to
    /// fill the frame. The camera follows a spaceship, unless both the frames and the
    /// [`region`](Self::region) are given.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_gif(
        &self,
        document: &Document,
        options: &Options,
        control: &mut Control,
        output: impl Write,
    ) -> Result<Vec<String>> {
        Ok(self.write(PictureFormat::Gif, document, options, control, output)?.warnings)
    }

    fn render(
        &self,
        format: PictureFormat,
        document: &Document,
        options: &Options,
        control: &mut Control,
        output: &mut dyn Write,
    ) -> Result<Rendered> {
        if self.generations.is_negative() {
            return Err(Error::invalid("a picture cannot go back to an earlier generation"));
        }
        if self.history {
            trail::check_length(&self.generations)?;
        }
        let options = &options.cancelled_by(control.cancel_check());
        if format == PictureFormat::Gif {
            return self.animate(document, options, control, output);
        }
        let (image, palette, rendered) = self.still(document, options, control)?;
        match format {
            PictureFormat::Svg => svg::write(&image, &palette, document.name(), output)?,
            _ => indexed::write_png(&image, &palette, output)?,
        }
        Ok(rendered)
    }
}
