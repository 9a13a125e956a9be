//! `lidka view`: play a pattern in the terminal.
//!
//! One thread does everything. It computes in slices of a few milliseconds and reads the keys in
//! between, so they answer during a step of any length.

mod controls;
mod field;
mod screen;
mod terminal;

use controls::{Flow, Viewer};
use crossterm::event;
use lidka::editor::Editor;
use lidka::picture::Theme;
use lidka::{Document, Int, Rule, Soup};
use lidka_cli_shared::{Failure, InputArgs, Outcome, fresh_seed, parse_generations, theme_parser};
use std::io::{IsTerminal, stdout};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use terminal::Terminal;

pub(crate) const ABOUT: &str = "Play a pattern in the terminal";

const EXAMPLES: &str = "\
Examples:
  lidka view                       A random soup
  lidka view gosper-gun
  lidka view --rule B2/S/3 --edges wrap
  lidka view pattern.mc -g \"2^20\" --paused

Press ? for the keys, and q to quit.";

const FRAME_TIME: Duration = Duration::from_millis(25);

/// How soon a change that brings no event, such as coming back from Ctrl-Z, is noticed.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

#[derive(clap::Args)]
#[command(about = ABOUT, after_help = EXAMPLES)]
pub(crate) struct ViewArgs {
    /// Advance this many generations first, such as 1000, 1e6, "2^100" or 2**100
    #[arg(short, long, value_name = "N", default_value = "0")]
    #[arg(value_parser = parse_generations, allow_negative_numbers = true)]
    generations: Int,

    /// Wait for the space bar before playing
    #[arg(long)]
    paused: bool,

    /// The colours, unless a rule table has its own or NO_COLOR is set
    #[arg(long, value_parser = theme_parser(), default_value = "dark")]
    theme: Theme,

    #[command(flatten)]
    input: InputArgs,
}

impl ViewArgs {
    pub(crate) fn run(self) -> Outcome {
        if !stdout().is_terminal() {
            return Err(Failure::usage("`view` needs a terminal; `lidka render` draws to a file"));
        }
        let (columns, rows) = crossterm::terminal::size()?;
        let (width, height) = field::size_in_pixels(columns, rows);
        let document = match self.input.is_missing() {
            true => self.soup(width.into(), height.into())?,
            false => self.input.load()?,
        };
        let editor = Editor::new(document, self.input.options(), || STARTED.elapsed())?;
        let mut viewer = Viewer::new(editor, self.theme);
        viewer.resize(width, height);
        if !self.generations.is_zero() {
            viewer.go_to(viewer.editor.universe().generation() + &self.generations);
        }
        if !self.paused {
            viewer.editor.play();
        }
        play(&mut viewer, &mut Terminal::open()?)
    }

    /// Random cells that fill their grid or board, or else the middle of the screen.
    fn soup(&self, screen_width: u64, screen_height: u64) -> Outcome<Document> {
        const DENSITY: f64 = 0.35;
        const LARGEST_SIDE: u64 = 4096;
        let rule = self.input.rule.as_deref().unwrap_or("B3/S23");
        let (rule, topology) = Rule::parse_with_grid(rule, &self.input.rule_dirs)
            .map_err(|error| Failure::from(error).about("--rule"))?;
        let is_board = self.input.edges.is_some_and(|edges| edges != lidka::Edges::Open);
        let side = |grid: Option<u64>, screen: u64| {
            grid.unwrap_or(if is_board { screen } else { screen * 2 / 3 }).clamp(1, LARGEST_SIDE)
        };
        let width = side(topology.width(), screen_width);
        let height = side(topology.height(), screen_height);
        let cells = Soup::new(width, height)
            .density(DENSITY)
            .seed(fresh_seed())
            .pattern(&self.input.options())?;
        let cells = cells.translate(-i128::from(width / 2), -i128::from(height / 2))?;
        let mut document = Document::new(cells, rule, topology)?;
        document.set_name(Some("Random soup".into()));
        Ok(match self.input.edges {
            Some(edges) => document.with_edges(edges)?,
            None => document,
        })
    }
}

fn play(viewer: &mut Viewer, terminal: &mut Terminal) -> Outcome {
    let (mut is_stale, mut next_frame) = (true, Instant::now());
    loop {
        is_stale |= terminal.was_disturbed();
        if is_stale && Instant::now() >= next_frame {
            let started = Instant::now();
            terminal.draw(|frame| screen::draw(viewer, frame))?;
            // A slow frame must leave most of the time to the engine.
            next_frame = started + FRAME_TIME.max(4 * started.elapsed());
            is_stale = false;
        }
        let until_frame = is_stale.then(|| next_frame.saturating_duration_since(Instant::now()));
        let waits = [viewer.editor.time_until_due(), until_frame];
        let mut wait = waits.into_iter().flatten().fold(LONGEST_WAIT, Duration::min);
        while event::poll(wait)? {
            match viewer.handle(&event::read()?) {
                Flow::Ignored => {}
                Flow::Changed => (is_stale, next_frame) = (true, Instant::now()),
                Flow::Suspend => terminal.suspend(),
                Flow::Quit => return Ok(()),
                Flow::Interrupt => return Err(Failure::interrupted("interrupted")),
            }
            wait = Duration::ZERO;
        }
        // What a key did is shown before any more is computed.
        if !(is_stale && Instant::now() >= next_frame) {
            is_stale |= viewer.work();
        }
    }
}
