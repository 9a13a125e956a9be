//! One pattern on a page, and the commands that need no pointer and no file.

use crate::frame::Shown;
use crate::opening::{Floating, RuleFile};
use crate::pointing::{Drag, Tool};
use crate::{Outcome, clock};
use lidka::editor::{Action, Editor, Follower, fit_at_power_of_two};
use lidka::internal::{find_rule, lay_out_for, missing_rule};
use lidka::picture::{Theme, Viewport};
use lidka::{Document, Int, Options, Pattern, Reader, Rect, Rule, Topology};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

const FITTED_CELL_PIXELS: u32 = 16;
const SOUP_SIDE: u64 = 128;

pub(crate) type Cell = (Int, Int);

/// What the view does when the editor has arrived where it is going.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Refit {
    Never,
    IfNothingIsInSight,
    Always,
}

#[derive(Serialize, Tsify)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum RuleChange {
    Done,
    /// Some cells have states that the rule lacks.
    NeedsConversion,
    NeedsRule {
        rule: String,
        message: String,
    },
}

#[wasm_bindgen]
pub struct Session {
    pub(crate) editor: Editor,
    pub(crate) reader: Reader,
    pub(crate) rule_files: Vec<RuleFile>,
    pub(crate) viewport: Viewport,
    pub(crate) theme: Theme,
    pub(crate) follower: Option<Follower>,
    pub(crate) refit: Refit,
    pub(crate) shown: Option<Shown>,
    pub(crate) tool: Tool,
    /// The state that drawing gives.
    pub(crate) pen: u8,
    /// The cell under the pointer, or where the arrow keys have led.
    pub(crate) cursor: Option<Cell>,
    /// The corner that stays while keys extend the selection.
    pub(crate) anchor: Option<Cell>,
    pub(crate) drag: Option<Drag>,
    pub(crate) floating: Option<Floating>,
}

#[wasm_bindgen]
impl Session {
    /// Starts with no cells.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Outcome<Self> {
        let empty = Document::new(Pattern::default(), Rule::default(), Topology::PLANE)?;
        Ok(Self {
            editor: Editor::new(empty, Options::new(), clock)?,
            reader: Reader::new(),
            rule_files: Vec::new(),
            viewport: Viewport::new(1, 1),
            theme: Theme::Dark,
            follower: None,
            refit: Refit::Never,
            shown: None,
            tool: Tool::Pan,
            pen: 1,
            cursor: None,
            anchor: None,
            drag: None,
            floating: None,
        })
    }

    /// Computes for a few milliseconds, and says whether there is more to do.
    pub fn work(&mut self) -> Outcome<bool> {
        self.editor.work()?;
        Ok(self.editor.is_busy())
    }

    pub fn play(&mut self) {
        self.editor.play();
    }

    /// Plays a pattern that was just opened, so that one undo takes back both.
    #[wasm_bindgen(js_name = playOpened)]
    pub fn play_opened(&mut self) {
        self.editor.play_opened();
    }

    pub fn pause(&mut self) {
        self.editor.pause();
    }

    #[wasm_bindgen(js_name = playOrPause)]
    pub fn play_or_pause(&mut self) {
        if self.editor.is_playing() || self.editor.long_step().is_some() {
            self.editor.pause();
        } else {
            self.editor.play();
        }
    }

    #[wasm_bindgen(js_name = goBy)]
    pub fn go_by(&mut self, generations: i32) -> Outcome {
        Ok(self.editor.go_by(generations.into())?)
    }

    #[wasm_bindgen(js_name = goTo)]
    pub fn go_to(&mut self, generation: &str) -> Outcome {
        self.editor.go_to(generation.trim().parse()?)?;
        self.refit = Refit::IfNothingIsInSight;
        Ok(())
    }

    /// Says whether there was a run to take back.
    pub fn reset(&mut self) -> Outcome<bool> {
        let has_run = *self.editor.earliest() < self.editor.universe().generation();
        self.refit = Refit::IfNothingIsInSight;
        self.editor.reset()?;
        Ok(has_run)
    }

    /// Plays 2 to this power generations a second.
    #[wasm_bindgen(js_name = setSpeed)]
    pub fn set_speed(&mut self, speed: u32) {
        self.editor.set_speed(speed);
    }

    #[wasm_bindgen(js_name = setHyperspeed)]
    pub fn set_hyperspeed(&mut self, is_on: bool) {
        self.editor.set_hyperspeed(is_on);
    }

    /// A floating piece counts as the last change.
    pub fn undo(&mut self) -> Outcome {
        if self.floating.take().is_none() {
            let action = self.editor.undo()?;
            self.refit_after(action);
        }
        Ok(())
    }

    pub fn redo(&mut self) -> Outcome {
        self.floating = None;
        let action = self.editor.redo()?;
        self.refit_after(action);
        Ok(())
    }

    /// Keeps the view, if it is near enough to draw in.
    pub fn clear(&mut self) -> Outcome {
        self.editor.clear()?;
        (self.floating, self.follower) = (None, None);
        if self.viewport.cell_pixels() < FITTED_CELL_PIXELS / 2 {
            self.fit();
        }
        Ok(())
    }

    #[wasm_bindgen(js_name = openSoup)]
    pub fn open_soup(&mut self, seed: u32) -> Outcome {
        self.editor.open_soup(SOUP_SIDE, seed.into())?;
        self.show_opened();
        Ok(())
    }

    #[wasm_bindgen(js_name = setRule)]
    pub fn set_rule(&mut self, text: &str, converts: bool) -> Outcome<Ts<RuleChange>> {
        // A file that was opened since the rule was last set may hold another table of that name.
        let is_held = self.rule_files.iter().any(|file| file.rule == text.trim());
        let outcome = if is_held {
            self.editor.change_rule(find_rule(&self.reader, text)?.0, None, converts)
        } else {
            self.editor.set_rule(text, &self.reader, converts)
        };
        let change = match outcome {
            Ok(true) => RuleChange::Done,
            Ok(false) => RuleChange::NeedsConversion,
            Err(error) => match missing_rule(&error) {
                Some(rule) => {
                    RuleChange::NeedsRule { rule: rule.into(), message: error.to_string() }
                }
                None => return Err(error.into()),
            },
        };
        Ok(change.into_ts()?)
    }

    #[wasm_bindgen(js_name = setEdges)]
    pub fn set_edges(&mut self, edges: &str) -> Outcome {
        self.editor.set_edges(edges.parse()?)?;
        self.show_opened();
        Ok(())
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.viewport.resize(width, height);
    }

    /// Moves the view, which ends following.
    pub fn pan(&mut self, dx: i32, dy: i32) {
        self.viewport.pan(dx, dy);
        self.follower = None;
    }

    pub fn zoom(&mut self, steps: i32, x: i32, y: i32) {
        self.viewport.zoom(steps, x, y);
    }

    /// Shows the whole grid, or else all the cells.
    pub fn fit(&mut self) {
        let universe = self.editor.universe();
        let region = universe.topology().area().or_else(|| universe.bounds());
        self.fit_to(&region.unwrap_or(Rect::new(0, 0, 1, 1)));
    }

    /// Follows the selected ship, or the whole pattern. Gives the speed, if it is a ship.
    pub fn follow(&mut self, is_on: bool) -> Outcome<Option<String>> {
        self.follower = is_on.then(|| Follower::new(&mut self.editor)).transpose()?;
        let speed = self.follower.as_ref().and_then(Follower::speed).map(String::from);
        if speed.is_some() {
            self.editor.select(None);
        }
        Ok(speed)
    }

    #[wasm_bindgen(js_name = setLightTheme)]
    pub fn set_light_theme(&mut self, is_light: bool) {
        self.theme = if is_light { Theme::Light } else { Theme::Dark };
    }
}

impl Session {
    /// Makes the view show hexagons or squares, as the present rule needs.
    pub(crate) fn lay_out_cells(&mut self) {
        lay_out_for(&mut self.viewport, self.editor.universe().rule());
    }

    pub(crate) fn fit_to(&mut self, region: &Rect) {
        self.lay_out_cells();
        fit_at_power_of_two(&mut self.viewport, region, FITTED_CELL_PIXELS);
    }

    /// Lets go of all that belonged to the last pattern.
    pub(crate) fn show_opened(&mut self) {
        (self.floating, self.follower, self.drag, self.cursor) = (None, None, None, None);
        self.fit();
    }

    fn refit_after(&mut self, action: Option<Action>) {
        self.drag = None;
        let refit = match action {
            Some(Action::Open | Action::Clear | Action::Edges) => Refit::Always,
            Some(Action::Run | Action::Rewind) => Refit::IfNothingIsInSight,
            _ => Refit::Never,
        };
        if refit > self.refit {
            self.refit = refit;
        }
    }
}
