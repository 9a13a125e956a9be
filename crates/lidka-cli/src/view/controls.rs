//! What the keys and the mouse do.

use super::field::{Colors, pixel_at};
use super::terminal;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use lidka::editor::{Action, Editor};
use lidka::picture::{Palette, Theme, Viewport};
use lidka::{ErrorKind, Format, Int, Rect, Writer};
use lidka_cli_shared::{Failure, abridged, parse_generations};
use std::path::Path;

/// Two columns by one row: the smallest cell that the mouse can point at.
const CLICKABLE_CELL_PIXELS: u32 = 2;

pub(super) const KEYS: [(&str, &str); 15] = [
    ("space", "play or pause"),
    ("n b", "one step forward, back"),
    ("+ -", "twice, half as fast"),
    ("> <", "1024 times faster, slower"),
    ("g", "go to a generation"),
    ("r", "back to the start"),
    ("arrows hjkl drag", "pan"),
    ("] [ wheel", "zoom in, out"),
    ("f", "fit, and keep in view"),
    ("e click", "edit cells"),
    ("u U", "undo, redo"),
    ("s", "save"),
    ("t", "dark or light"),
    ("?", "this list"),
    ("q", "quit"),
];

/// What an event means for the main loop.
pub(super) enum Flow {
    Ignored,
    Changed,
    Suspend,
    Quit,
    Interrupt,
}

/// Where the keys go.
pub(super) enum Mode {
    Watch,
    Help,
    /// With the cell under the cursor.
    Edit(Int, Int),
    GoTo(String),
    Save(String),
    Overwrite(String),
}

/// When the view moves by itself.
#[derive(Clone, Copy, PartialEq)]
enum Follow {
    Never,
    WhenAllIsOutOfSight,
    WhenAnyIsOutOfSight,
}

pub(super) struct Viewer {
    pub(super) editor: Editor,
    pub(super) viewport: Viewport,
    pub(super) palette: Palette,
    pub(super) colors: Colors,
    pub(super) mode: Mode,
    /// Shown until the next key.
    pub(super) message: Option<String>,
    theme: Theme,
    follow: Follow,
    /// The pixel under a held button, and whether it has moved since the press.
    grip: Option<((i32, i32), bool)>,
}

impl Viewer {
    pub(super) fn new(editor: Editor, theme: Theme) -> Self {
        Self {
            palette: Palette::new(editor.universe().rule(), theme),
            editor,
            viewport: Viewport::new(0, 0),
            colors: Colors::from_environment(),
            mode: Mode::Watch,
            message: None,
            theme,
            follow: Follow::WhenAllIsOutOfSight,
            grip: None,
        }
    }

    fn report<E: std::fmt::Display>(&mut self, outcome: Result<(), E>) {
        if let Err(error) = outcome {
            self.message = Some(error.to_string());
        }
    }

    /// Computes for a moment, if a step is due. Returns whether the screen is out of date.
    pub(super) fn work(&mut self) -> bool {
        self.editor.tick();
        let outcome = self.editor.work();
        let has_changed = !matches!(outcome, Ok(false));
        self.report(outcome.map(drop));
        has_changed
    }

    pub(super) fn go_to(&mut self, generation: Int) {
        let outcome = self.editor.go_to(generation);
        self.report(outcome);
        if self.follow != Follow::Never {
            self.follow = Follow::WhenAnyIsOutOfSight;
        }
    }

    /// Takes a size in pixels. A view that the user has not moved is fitted to it.
    pub(super) fn resize(&mut self, width: u32, height: u32) {
        if (width, height) != (self.viewport.width(), self.viewport.height()) {
            self.viewport.resize(width, height);
            if self.follow == Follow::Never { self.align_with_rows() } else { self.fit() }
        }
    }

    /// Shows a grid that fits the screen or is well filled, or else the live cells.
    fn fit(&mut self) {
        let universe = self.editor.universe();
        let bounds = universe.bounds().unwrap_or_else(|| Rect::new(0, 0, 1, 1));
        let is_apt = |grid: &Rect| *grid.width() <= bounds.width() * 4 + self.viewport.width();
        match universe.topology().area().filter(is_apt) {
            Some(grid) => self.viewport.fit(&grid, CLICKABLE_CELL_PIXELS),
            None => self.viewport.fit_with_margin(&bounds, CLICKABLE_CELL_PIXELS),
        }
        self.align_with_rows();
    }

    /// Fits again if the pattern has left the view that was chosen for it.
    pub(super) fn follow(&mut self) {
        if self.follow == Follow::Never {
            return;
        }
        let Some(bounds) = self.editor.universe().bounds() else { return };
        let seen = self.viewport.region().intersection(&bounds);
        if seen.is_none() || self.follow == Follow::WhenAnyIsOutOfSight && seen != Some(bounds) {
            self.fit();
        }
    }

    /// A character is two pixels high, and a large cell must not start in the middle of one.
    fn align_with_rows(&mut self) {
        let (x, y) = self.viewport.cell_at(0, 0);
        let top = i64::try_from(&self.viewport.pixel_of(x, y).1).unwrap_or(0);
        self.viewport.pan(0, top % 2);
    }

    fn middle(&self) -> (i32, i32) {
        (self.viewport.width() as i32 / 2, self.viewport.height() as i32 / 2)
    }

    fn zoom(&mut self, steps: i32, (x, y): (i32, i32)) {
        const LARGEST_CELL_PIXELS: u32 = 16;
        if steps < 0 || self.viewport.cell_pixels() < LARGEST_CELL_PIXELS {
            self.viewport.zoom(steps, x, y);
            self.align_with_rows();
        }
        self.follow = Follow::Never;
    }

    fn pan(&mut self, dx: i32, dy: i32) {
        self.viewport.pan(dx, dy);
        self.follow = Follow::Never;
    }

    pub(super) fn handle(&mut self, event: &Event) -> Flow {
        match event {
            Event::Key(key) if !key.is_release() => self.press(key),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Resize(..) => Flow::Changed,
            _ => Flow::Ignored,
        }
    }

    fn press(&mut self, key: &KeyEvent) -> Flow {
        self.message = None;
        // Windows reports AltGr as Ctrl+Alt, and many keyboards need it for `[`, `]` and `\`.
        let is_alt_gr = key.modifiers.contains(KeyModifiers::ALT)
            && key.code.as_char().is_some_and(|character| !character.is_ascii_alphabetic());
        if key.modifiers.contains(KeyModifiers::CONTROL) && !is_alt_gr {
            match (key.code, &mut self.mode) {
                (KeyCode::Char('c'), _) => return Flow::Interrupt,
                (KeyCode::Char('z'), _) => return Flow::Suspend,
                (KeyCode::Char('u'), Mode::GoTo(text) | Mode::Save(text)) => text.clear(),
                (KeyCode::Char('r'), Mode::Watch | Mode::Edit(..)) => {
                    return self.press(&KeyCode::Char('U').into());
                }
                (KeyCode::Char('h'), _) => return self.press(&KeyCode::Backspace.into()),
                (KeyCode::Char('j'), _) => return self.press(&KeyCode::Enter.into()),
                _ => {}
            }
            return Flow::Changed;
        }
        match (std::mem::replace(&mut self.mode, Mode::Watch), key.code) {
            (Mode::Watch | Mode::Edit(..), KeyCode::Char('q')) => return Flow::Quit,
            (Mode::Watch, code) => self.command(code),
            (Mode::Edit(x, y), code) => self.edit(x, y, code),
            (Mode::Overwrite(name), KeyCode::Char('y' | 'Y')) => self.save(&name),
            (Mode::Help | Mode::Overwrite(_), _) | (_, KeyCode::Esc) => {}
            (Mode::GoTo(text) | Mode::Save(text), KeyCode::Enter) if text.trim().is_empty() => {}
            (Mode::GoTo(text), KeyCode::Enter) => match parse_generations(&text) {
                Ok(generation) => self.go_to(generation),
                Err(fault) => self.message = Some(fault),
            },
            (Mode::Save(name), KeyCode::Enter) if Path::new(&name).exists() => {
                self.mode = Mode::Overwrite(name);
            }
            (Mode::Save(name), KeyCode::Enter) => self.save(&name),
            (Mode::GoTo(text), code) => self.mode = Mode::GoTo(typed(text, code)),
            (Mode::Save(text), code) => self.mode = Mode::Save(typed(text, code)),
        }
        Flow::Changed
    }

    fn command(&mut self, code: KeyCode) {
        if let Some((dx, dy)) = direction(code) {
            let distance = (self.viewport.height() as i32 / 16).max(1) * 2;
            return self.pan(dx * distance, dy * distance);
        }
        let mut outcome = Ok(());
        match code {
            KeyCode::Char(' ') | KeyCode::Esc if self.editor.is_moving() => self.editor.pause(),
            KeyCode::Char(' ') => self.editor.play(),
            KeyCode::Char('n' | '.') => outcome = self.editor.go_by(self.editor.step()),
            KeyCode::Char('b' | ',') => outcome = self.editor.go_by(-self.editor.step()),
            KeyCode::Char('r') => {
                outcome = self.editor.go_to(self.editor.earliest().clone());
                self.fit();
            }
            KeyCode::Char('u') => outcome = self.undo_or_redo(Editor::undo, "undo", "undid"),
            KeyCode::Char('U') => outcome = self.undo_or_redo(Editor::redo, "redo", "redid"),
            KeyCode::Char('+' | '=') => self.change_speed(1),
            KeyCode::Char('-') => self.change_speed(-1),
            KeyCode::Char('>') => self.change_speed(10),
            KeyCode::Char('<') => self.change_speed(-10),
            KeyCode::Char(']' | 'i') => self.zoom(1, self.middle()),
            KeyCode::Char('[' | 'o') => self.zoom(-1, self.middle()),
            KeyCode::Char('f') => {
                self.follow = Follow::WhenAnyIsOutOfSight;
                self.fit();
            }
            KeyCode::Char('g') => self.mode = Mode::GoTo(String::new()),
            KeyCode::Char('s') => {
                self.editor.pause();
                self.mode = Mode::Save(String::new());
            }
            KeyCode::Char('e') => {
                self.editor.pause();
                let (x, y) = self.middle();
                self.zoom(self.viewport.scale() as i32, (x, y));
                let (x, y) = self.viewport.cell_at(x, y);
                self.mode = Mode::Edit(x, y);
            }
            KeyCode::Char('t') => {
                self.theme = if self.theme == Theme::Dark { Theme::Light } else { Theme::Dark };
                self.palette = Palette::new(self.editor.universe().rule(), self.theme);
            }
            KeyCode::Char('?') | KeyCode::F(1) => self.mode = Mode::Help,
            _ => {}
        }
        self.report(outcome);
    }

    fn change_speed(&mut self, doublings: i32) {
        self.editor.set_speed(self.editor.speed().saturating_add_signed(doublings));
    }

    /// Undoes or redoes, and says what.
    fn undo_or_redo(
        &mut self,
        go: fn(&mut Editor) -> lidka::Result<Option<Action>>,
        verb: &str,
        past_tense: &str,
    ) -> lidka::Result<()> {
        self.message = Some(match go(&mut self.editor)? {
            Some(action) => format!("{past_tense} {}", action.name()),
            None => format!("nothing to {verb}"),
        });
        Ok(())
    }

    fn edit(&mut self, mut x: Int, mut y: Int, code: KeyCode) {
        match (code, direction(code)) {
            (KeyCode::Esc | KeyCode::Char('e'), _) => return,
            (KeyCode::Char(' ') | KeyCode::Enter, _) => self.toggle(&x, &y),
            (_, Some((dx, dy))) => {
                (x, y) = (x + dx, y + dy);
                let cell = Rect::new(&x, &y, 1, 1);
                if self.viewport.region().intersection(&cell).is_none() {
                    self.viewport.look_at(&cell);
                    self.align_with_rows();
                }
            }
            _ => self.command(code),
        }
        if matches!(self.mode, Mode::Watch) {
            self.mode = Mode::Edit(x, y);
        }
    }

    fn toggle(&mut self, x: &Int, y: &Int) {
        self.follow = Follow::Never;
        let outcome = self.editor.toggle(x, y);
        self.report(outcome);
    }

    fn save(&mut self, name: &str) {
        let (path, universe) = (Path::new(name), self.editor.universe());
        let format = Format::from_path(path).filter(|format| format.is_writable());
        let save = || -> lidka::Result<Vec<String>> {
            let writer = Writer::new(format.unwrap_or(Format::Rle)).options(self.editor.options());
            let _held = terminal::hold_signals();
            let warnings = writer.save(&universe.document()?, path)?;
            Ok(format.is_none().then(|| "it is RLE".into()).into_iter().chain(warnings).collect())
        };
        let generation = abridged(&universe.generation());
        self.message = Some(match save() {
            Ok(warnings) => {
                let saved = format!("saved generation {generation} to {name}");
                std::iter::once(saved).chain(warnings).collect::<Vec<_>>().join("; ")
            }
            // The full message is longer than a line, and its advice comes last.
            Err(error) if error.kind() == ErrorKind::Limit && format != Some(Format::Macrocell) => {
                "not saved: too large for this format; save as .mc".into()
            }
            Err(error) => format!("not saved: {}", Failure::from(error)),
        });
    }

    fn point(&mut self, mouse: &MouseEvent) -> Flow {
        let (x, y) = pixel_at(mouse.column, mouse.row);
        let is_on_field = (0..self.viewport.height() as i32).contains(&y);
        match (mouse.kind, self.grip) {
            (MouseEventKind::ScrollUp, _) => self.zoom(1, (x, y)),
            (MouseEventKind::ScrollDown, _) => self.zoom(-1, (x, y)),
            (MouseEventKind::Down(_), _) if matches!(self.mode, Mode::Help) => {
                self.mode = Mode::Watch
            }
            (MouseEventKind::Down(_), _) => self.grip = is_on_field.then_some(((x, y), false)),
            (MouseEventKind::Drag(_), Some((from, _))) if from != (x, y) => {
                self.pan(from.0 - x, from.1 - y);
                self.grip = Some(((x, y), true));
            }
            (MouseEventKind::Up(MouseButton::Left), Some((_, false))) => {
                (self.grip, self.message) = (None, None);
                if self.viewport.cell_pixels() < CLICKABLE_CELL_PIXELS {
                    self.message = Some("zoom in to click on a cell, or press e".into());
                } else {
                    let (x, y) = self.viewport.cell_at(x, y);
                    self.toggle(&x, &y);
                }
            }
            _ => return Flow::Ignored,
        }
        Flow::Changed
    }
}

fn direction(code: KeyCode) -> Option<(i32, i32)> {
    match code {
        KeyCode::Left | KeyCode::Char('h') => Some((-1, 0)),
        KeyCode::Right | KeyCode::Char('l') => Some((1, 0)),
        KeyCode::Up | KeyCode::Char('k') => Some((0, -1)),
        KeyCode::Down | KeyCode::Char('j') => Some((0, 1)),
        _ => None,
    }
}

fn typed(mut text: String, code: KeyCode) -> String {
    match code {
        KeyCode::Char(character) => text.push(character),
        KeyCode::Backspace => drop(text.pop()),
        _ => {}
    }
    text
}
