//! `lidka render`: draw a pattern as PNG, SVG or animated GIF.

use crate::progress::{advanced, control_with_bar};
use lidka::picture::{Picture, PictureFormat, Theme, Viewport};
use lidka::{Document, Int, Rect};
use lidka_cli_shared::{Failure, InputArgs, Outcome};
use lidka_cli_shared::{
    check_writable, parse_count, parse_generations, parse_region, parse_size, parse_step, tell,
    theme_parser, to_file, warn,
};
use std::path::PathBuf;

pub(crate) const ABOUT: &str = "Draw a pattern as PNG, SVG or animated GIF";

const EXAMPLES: &str = "\
Examples:
  lidka render pulsar -o pulsar.gif              One period, looping
  lidka render gosper-gun -o gun.gif --counter   A gun loops too
  lidka render lwss -o lwss.gif --theme light    The camera follows a spaceship
  lidka render acorn -g 5206 -o ash.png --size 1920x1080 --history
  lidka render r-pentomino -o r.gif --frames 200 --step 5 --region -60,-45,120,90";

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct RenderArgs {
    /// The picture to write: .png, .svg or .gif
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Advance this many generations first, such as 1000, 1e6, "2^100" or 2**100
    #[arg(short, long, value_name = "N", default_value = "0")]
    #[arg(value_parser = parse_generations, allow_negative_numbers = true)]
    generations: Int,

    /// Width and height in pixels, such as 1920x1080 [default: to suit the pattern]
    #[arg(long, value_name = "WxH", value_parser = parse_size, help_heading = "Picture")]
    size: Option<(u64, u64)>,

    /// The cells to frame, from the top-left one [default: all but escaped ships]
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_region, help_heading = "Picture")]
    #[arg(allow_hyphen_values = true)]
    region: Option<Rect>,

    /// Frame the ships that have left the rest of the pattern, however far they are
    #[arg(long, conflicts_with = "region", help_heading = "Picture")]
    escaped_ships: bool,

    /// Draw a faint trail on every cell that has been alive since the start
    #[arg(long, help_heading = "Picture")]
    history: bool,

    /// Write the generation below the cells
    #[arg(long, help_heading = "Picture")]
    counter: bool,

    /// The side of a cell in pixels [default: as large as fits]
    #[arg(long, value_name = "N", help_heading = "Picture")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=Viewport::MAX_CELL_PIXELS.into()))]
    cell_pixels: Option<u32>,

    /// Draw lines between cells of 4 pixels or more [default: from 6 pixels]
    #[arg(long, overrides_with = "no_grid", help_heading = "Picture")]
    grid: bool,

    /// Draw no lines between cells
    #[arg(long, help_heading = "Picture")]
    no_grid: bool,

    /// The colours, unless a rule table has its own
    #[arg(long, value_parser = theme_parser(), default_value = "dark", help_heading = "Picture")]
    theme: Theme,

    /// The number of frames [default: one period of a gun or of what repeats, else 100]
    #[arg(long, value_name = "K", value_parser = parse_frames, help_heading = "GIF")]
    frames: Option<u64>,

    /// Generations from one frame to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_step, help_heading = "GIF")]
    step: Option<Int>,

    /// Milliseconds that a frame is shown [default: 60, more in a short loop]
    #[arg(long, value_name = "MS", help_heading = "GIF")]
    #[arg(value_parser = clap::value_parser!(u32).range(20..=600_000))]
    delay: Option<u32>,

    #[command(flatten)]
    input: InputArgs,
}

impl RenderArgs {
    pub(crate) fn run(self) -> Outcome {
        let format = self.output.extension().and_then(|it| it.to_str()?.parse().ok());
        let format: PictureFormat = format.ok_or_else(|| {
            Failure::usage("the name must end in .png, .svg or .gif").about(self.output.display())
        })?;
        let is_animated = self.frames > Some(1) || self.step.is_some() || self.delay.is_some();
        if is_animated && format != PictureFormat::Gif {
            return Err(Failure::usage("--frames, --step and --delay need a .gif file"));
        }
        check_writable(&self.output)?;
        let (document, generations) = self.start()?;
        let frames = if format == PictureFormat::Gif { self.frames.unwrap_or(100) } else { 0 };
        let step = self.step.clone().unwrap_or_else(|| 1.into());
        let span =
            document.generation().clone()..document.generation() + &generations + step * frames;
        let picture = self.picture().generations(generations);
        let rendered = to_file(&self.output, |file| {
            let mut control = control_with_bar("generation", span);
            picture.write(format, &document, &self.input.options(), &mut control, file)
        })?;
        for warning in rendered.warnings() {
            warn(format_args!("{warning}; --frames and --step set its length"));
        }
        if self.history && self.generations.is_zero() && format != PictureFormat::Gif {
            warn("the first generation has no trail; -g says how far to run");
        }
        if rendered.leaves_ships_out() {
            tell("note: escaped ships are left out; --escaped-ships frames them too");
        }
        Ok(())
    }

    /// The document to draw, and the generations that the picture has yet to advance it.
    fn start(&self) -> Outcome<(Document, Int)> {
        let document = self.input.load()?;
        if self.history {
            return Ok((document, self.generations.clone()));
        }
        Ok((advanced(document, &self.generations, &self.input.options())?, Int::ZERO))
    }

    fn picture(&self) -> Picture {
        let grid_lines = (self.grid || self.no_grid).then_some(self.grid);
        let mut picture = Picture::new().theme(self.theme).escaped_ships(self.escaped_ships);
        picture = picture.history(self.history).counter(self.counter);
        picture = self.size.into_iter().fold(picture, |picture, (w, h)| picture.size(w, h));
        picture = self.region.clone().into_iter().fold(picture, Picture::region);
        picture = self.cell_pixels.into_iter().fold(picture, Picture::cell_pixels);
        picture = grid_lines.into_iter().fold(picture, Picture::grid_lines);
        picture = self.frames.into_iter().fold(picture, Picture::frames);
        picture = self.step.iter().fold(picture, Picture::step);
        self.delay.into_iter().fold(picture, Picture::delay_milliseconds)
    }
}

fn parse_frames(text: &str) -> Result<u64, String> {
    parse_step(text).and_then(|_| parse_count(text))
}
