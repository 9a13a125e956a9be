//! What the page shows: the pixels, and everything around them.

use crate::pointing::Tool;
use crate::session::{Refit, Session};
use crate::{Outcome, clock};
use lidka::editor::Action;
use lidka::internal::{hexagonal_outline, shows_any, state_name};
use lidka::picture::{Palette, Theme, Viewport};
use lidka::{Int, Rect, Result};
use serde::Serialize;
use serde_bytes::ByteBuf;
use std::time::Duration;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

const LINED_CELL_PIXELS: u32 = 8;
/// How often a long step shows how far it has come, at most.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);
/// Outlines are cut off this far outside the view.
const FARTHEST_PIXEL: f64 = 8192.0;
const MOST_COMMENT_CHARACTERS: usize = 20_000;

/// All that the pixels depend on, apart from the generation.
#[derive(PartialEq)]
struct Scene {
    version: u64,
    viewport: Viewport,
    theme: Theme,
    floating: Option<(Rect, u32)>,
    dragged: Option<Rect>,
}

/// The last pixels that were given out.
pub(crate) struct Shown {
    scene: Scene,
    origin: u64,
    generation: Int,
    population: Int,
    next_progress: Duration,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    status: Status,
    /// Absent if they are the same as before.
    #[tsify(type = "Uint8Array<ArrayBuffer> | undefined")]
    pixels: Option<ByteBuf>,
    /// Absent if it is the same as before.
    description: Option<Description>,
    /// About the changes since the last frame.
    warnings: Vec<String>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    name: Option<String>,
    author: Option<String>,
    comments: String,
    rule: String,
    /// Absent on a grid whose edges are twisted.
    edges: Option<String>,
    /// For each state, as CSS has them.
    colors: Vec<String>,
    /// For each state, and empty if the rule gives it none.
    state_names: Vec<String>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    width: u32,
    height: u32,
    cell_pixels: u32,
    scale: u32,
    /// Changes with every edit, and not by running.
    version: u64,
    generation: String,
    population: String,
    is_playing: bool,
    is_moving: bool,
    /// Whether the work under way has taken long enough to be worth saying.
    is_slow: bool,
    speed: u32,
    has_hyperspeed: bool,
    generations_per_second: String,
    undo: Option<String>,
    redo: Option<String>,
    is_following: bool,
    tool: Tool,
    pen: u8,
    cursor: Option<Outline>,
    /// The state at the cursor, unless a pixel covers many cells.
    cursor_state: Option<u8>,
    selection: Option<Outline>,
    floating: Option<Outline>,
}

/// A rectangle of cells.
#[derive(Serialize, Tsify)]
pub struct Outline {
    x: String,
    y: String,
    width: String,
    height: String,
    /// Left, top, right and bottom.
    pixels: (f64, f64, f64, f64),
    /// Under a hexagonal rule, the corners of its edge, which take the place of `pixels`.
    corners: Option<Vec<[f64; 2]>>,
}

#[wasm_bindgen]
impl Session {
    /// Takes the next step of playing, if it is due, and gives what is to be shown.
    pub fn frame(&mut self) -> Outcome<Ts<Frame>> {
        self.editor.tick();
        self.editor.work()?;
        self.move_view()?;
        let (origin, generation) = (self.editor.origin_id(), self.editor.universe().generation());
        let is_described =
            |shown: &Shown| (shown.origin, shown.scene.theme) == (origin, self.theme);
        let description = (!self.shown.as_ref().is_some_and(is_described)).then(|| self.describe());
        if u16::from(self.pen) >= self.editor.universe().rule().states() {
            self.pen = 1;
        }

        let (scene, started) = (self.scene(), clock());
        let is_good_enough = |shown: &Shown| {
            let can_wait = self.editor.is_busy() && started < shown.next_progress;
            shown.scene == scene && (shown.generation == generation || can_wait)
        };
        let (shown, pixels) = match self.shown.take().filter(is_good_enough) {
            Some(shown) => (shown, None),
            None => {
                let (pixels, population) = (self.draw()?, self.editor.population().clone());
                // Slow frames must leave most of the time to the engine.
                let cost = clock().saturating_sub(started);
                let next_progress = started + PROGRESS_INTERVAL.max(5 * cost);
                (Shown { scene, origin, generation, population, next_progress }, Some(pixels))
            }
        };
        let status = self.status(&shown)?;
        self.shown = Some(shown);
        let warnings = self.editor.take_warnings();
        Ok(Frame { status, pixels: pixels.map(ByteBuf::from), description, warnings }.into_ts()?)
    }
}

impl Session {
    fn move_view(&mut self) -> Result<()> {
        self.lay_out_cells();
        if !self.editor.is_busy() {
            match std::mem::replace(&mut self.refit, Refit::Never) {
                Refit::Always => self.show_opened(),
                Refit::IfNothingIsInSight if self.follower.is_none() => {
                    let bounds = self.editor.universe().bounds();
                    if bounds.is_some_and(|bounds| !shows_any(&self.viewport, &bounds)) {
                        self.fit();
                    }
                }
                _ => {}
            }
        }
        // The view stays still under a pointer that is editing.
        if let Some(follower) = self.follower.as_ref().filter(|_| self.drag.is_none())
            && !follower.aim(&self.editor, &mut self.viewport)?
        {
            self.follower = None;
        }
        Ok(())
    }

    fn scene(&self) -> Scene {
        Scene {
            version: self.editor.version(),
            viewport: self.viewport.clone(),
            theme: self.theme,
            floating: self.floating.as_ref().map(|it| (it.piece.region().clone(), it.revision)),
            dragged: self.dragged_selection().map(|piece| piece.region().clone()),
        }
    }

    fn palette(&self) -> Palette {
        Palette::new(self.editor.universe().rule(), self.theme)
    }

    fn draw(&self) -> Result<Vec<u8>> {
        let (viewport, plain) = (&self.viewport, self.palette());
        let palette = plain.clone().grid_lines(viewport.cell_pixels() >= LINED_CELL_PIXELS);
        let mut pixels = vec![0; 4 * viewport.width() as usize * viewport.height() as usize];
        viewport.draw(self.editor.universe(), &palette, &mut pixels)?;
        if let Some(piece) = self.floating.as_ref().map(|it| &it.piece).or(self.dragged_selection())
        {
            let mut layer = vec![0; pixels.len()];
            piece.draw(viewport, &plain, &mut layer)?;
            let (pairs, empty) =
                (pixels.chunks_exact_mut(4).zip(layer.chunks_exact(4)), plain.color(0));
            // What lies under the piece shows through.
            for (pixel, over) in pairs.filter(|(_, over)| over[..3] != empty) {
                for (under, &over) in pixel.iter_mut().zip(over) {
                    *under = ((2 * u16::from(*under) + 3 * u16::from(over)) / 5) as u8;
                }
            }
        }
        Ok(pixels)
    }

    fn describe(&self) -> Description {
        let (document, palette) = (self.editor.origin(), self.palette());
        let color = |state| {
            let [red, green, blue] = palette.color(state as u8);
            format!("#{red:02x}{green:02x}{blue:02x}")
        };
        Description {
            name: document.name().map(String::from),
            author: document.author().map(String::from),
            comments: document
                .comments()
                .join("\n")
                .chars()
                .take(MOST_COMMENT_CHARACTERS)
                .collect(),
            rule: document.rule().to_string_with_grid(document.topology()),
            edges: document.topology().edges().map(|edges| edges.to_string()),
            colors: (0..document.rule().states()).map(color).collect(),
            state_names: (0..document.rule().states())
                .map(|state| state_name(document.rule(), state as u8).unwrap_or("").to_owned())
                .collect(),
        }
    }

    fn status(&self, shown: &Shown) -> Result<Status> {
        let (editor, viewport) = (&self.editor, &self.viewport);
        let name = |action: Action| action.name().to_owned();
        let single_cell = self.cursor.as_ref().filter(|_| viewport.scale() == 0);
        Ok(Status {
            width: viewport.width(),
            height: viewport.height(),
            cell_pixels: viewport.cell_pixels(),
            scale: viewport.scale(),
            version: shown.scene.version,
            generation: shown.generation.to_string(),
            population: shown.population.to_string(),
            is_playing: editor.is_playing(),
            is_moving: editor.is_moving(),
            is_slow: editor.long_step().is_some(),
            speed: editor.speed(),
            has_hyperspeed: editor.has_hyperspeed(),
            generations_per_second: editor.generations_per_second().to_string(),
            undo: self.floating.as_ref().map(|_| Action::Paste).or(editor.next_undo()).map(name),
            redo: editor.next_redo().map(name),
            is_following: self.follower.is_some(),
            tool: self.tool,
            pen: self.pen,
            cursor: self.cursor.as_ref().map(|cell| self.outline(&self.cells_at(cell))),
            cursor_state: single_cell.map(|(x, y)| editor.cell(x, y)).transpose()?,
            selection: shown
                .scene
                .dragged
                .as_ref()
                .or(editor.selection())
                .map(|region| self.outline(region)),
            floating: self.floating.as_ref().map(|floating| self.outline(floating.piece.region())),
        })
    }

    fn outline(&self, region: &Rect) -> Outline {
        let near = |pixel: Int| pixel.to_f64().clamp(-FARTHEST_PIXEL, 2.0 * FARTHEST_PIXEL);
        let (left, top) = self.viewport.pixel_of(region.x(), region.y());
        let (right, bottom) = self.viewport.pixel_of(region.right() - 1, region.bottom() - 1);
        let side = self.viewport.cell_pixels();
        Outline {
            x: region.x().to_string(),
            y: region.y().to_string(),
            width: region.width().to_string(),
            height: region.height().to_string(),
            pixels: (near(left), near(top), near(right + side), near(bottom + side)),
            corners: hexagonal_outline(&self.viewport, region),
        }
    }
}
