//! What the pointer and the arrow keys do with each tool, and the edits of a selection or a
//! floating piece.

use crate::Outcome;
use crate::session::{Cell, Session};
use lidka::editor::Piece;
use lidka::internal::shows_any;
use lidka::{Int, Rect, Transform};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Tool {
    Pan,
    Draw,
    Select,
}

#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Turn {
    Clockwise,
    Counterclockwise,
    FlipX,
    FlipY,
}

/// What a held pointer is doing. Those that have `has_moved` are a click while it is false.
pub(crate) enum Drag {
    Stroke {
        state: u8,
    },
    Selecting {
        corner: Cell,
        has_moved: bool,
    },
    /// Only a picture of the cells moves until they are let go, since there may be millions.
    MovingSelection {
        piece: Box<Piece>,
        start: Cell,
    },
    MovingPiece {
        has_moved: bool,
    },
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(js_name = setTool)]
    pub fn set_tool(&mut self, tool: Ts<Tool>) -> Outcome {
        self.tool = tool.to_rust()?;
        if self.tool == Tool::Draw {
            self.editor.select(None);
        }
        Ok(())
    }

    /// A state that the rule lacks is ignored.
    #[wasm_bindgen(js_name = setPen)]
    pub fn set_pen(&mut self, state: u8) {
        if u16::from(state) < self.editor.universe().rule().states() {
            self.pen = state;
        }
    }

    /// A pointer moves with no button held. A floating piece goes with it.
    pub fn hover(&mut self, x: i32, y: i32) {
        let cell = self.viewport.cell_at(x, y);
        if let Some(floating) = &mut self.floating {
            floating.piece.centre_on(&cell.0, &cell.1);
        }
        self.cursor = Some(cell);
    }

    /// The pointer has left the view.
    pub fn leave(&mut self) {
        self.cursor = None;
    }

    pub fn press(&mut self, x: i32, y: i32) -> Outcome {
        let cell = self.viewport.cell_at(x, y);
        (self.cursor, self.anchor, self.drag) = (Some(cell.clone()), None, None);
        let pointed = self.cells_at(&cell);
        let is_selected =
            self.editor.selection().is_some_and(|it| it.intersection(&pointed).is_some());
        self.editor.end_change();
        self.drag = match self.tool {
            _ if self.floating.is_some() => Some(Drag::MovingPiece { has_moved: false }),
            Tool::Pan => None,
            Tool::Draw => Some(Drag::Stroke { state: self.start_stroke(&cell)? }),
            Tool::Select if is_selected => {
                self.editor.pause();
                Some(Drag::MovingSelection {
                    piece: self.editor.selected_piece()?.into(),
                    start: cell,
                })
            }
            Tool::Select => Some(Drag::Selecting { corner: cell, has_moved: false }),
        };
        Ok(())
    }

    pub fn drag(&mut self, x: i32, y: i32) -> Outcome {
        let to = self.viewport.cell_at(x, y);
        let Some(from) = self.cursor.replace(to.clone()).filter(|from| *from != to) else {
            return Ok(());
        };
        let (dx, dy) = (&to.0 - &from.0, &to.1 - &from.1);
        match &mut self.drag {
            Some(Drag::Stroke { state }) if self.viewport.scale() == 0 => {
                self.editor.draw_line(&from, &to, *state)?;
            }
            Some(Drag::Selecting { corner, has_moved }) => {
                *has_moved = true;
                let corner = corner.clone();
                self.select_between(&corner, &to);
            }
            Some(Drag::MovingSelection { piece, .. }) => piece.shift(&dx, &dy),
            Some(Drag::MovingPiece { has_moved }) => {
                *has_moved = true;
                self.floating.iter_mut().for_each(|floating| floating.piece.shift(&dx, &dy));
            }
            _ => {}
        }
        Ok(())
    }

    /// A click places a floating piece. A finger could not show where first, so a tap only moves
    /// it.
    pub fn release(&mut self, is_touch: bool) -> Outcome {
        self.editor.end_change();
        match (self.drag.take(), &mut self.floating, &self.cursor) {
            (Some(Drag::Selecting { has_moved: false, .. }), ..) => self.editor.select(None),
            (Some(Drag::MovingSelection { start, .. }), _, Some(end)) if start != *end => {
                self.editor.move_selection(&(&end.0 - start.0), &(&end.1 - start.1))?;
                self.editor.end_change();
            }
            (Some(Drag::MovingPiece { .. }), ..) if !is_touch => self.place()?,
            (Some(Drag::MovingPiece { has_moved: false }), Some(floating), Some((x, y))) => {
                floating.piece.centre_on(x, y);
            }
            _ => {}
        }
        Ok(())
    }

    /// An arrow key moves a floating piece, the selection or the cursor, by cells or, zoomed out,
    /// by pixels. With `is_shifted`, the cursor draws or selects as it goes.
    pub fn arrow(&mut self, dx: i32, dy: i32, is_shifted: bool) -> Outcome {
        let [dx, dy] = [dx, dy].map(|steps| Int::from(steps) << self.viewport.scale());
        let from = self.cursor_in_view();
        let to = (&from.0 + &dx, &from.1 + &dy);
        let mut moved = self.cells_at(&to);
        if let Some(floating) = &mut self.floating {
            floating.piece.shift(&dx, &dy);
            moved = floating.piece.region().clone();
        } else if self.tool == Tool::Draw && is_shifted {
            self.check_can_draw()?;
            if self.editor.is_moving() {
                self.editor.pause();
            }
            self.editor.draw_line(&from, &to, self.pen)?;
        } else if is_shifted {
            let kept = self.anchor.take().filter(|_| self.editor.selection().is_some());
            let anchor = self.anchor.insert(kept.unwrap_or(from)).clone();
            self.select_between(&anchor, &to);
        } else if self.tool == Tool::Select && self.editor.selection().is_some() {
            self.anchor = None;
            self.editor.move_selection(&dx, &dy)?;
            moved = self.editor.selection().cloned().unwrap_or(moved);
        } else {
            self.editor.end_change();
        }
        self.cursor = Some(to);
        if !shows_any(&self.viewport, &moved) {
            self.viewport.look_at(&moved);
        }
        Ok(())
    }

    /// The Enter key places a floating piece, draws at the cursor, or starts or ends a selection.
    pub fn enter(&mut self) -> Outcome {
        let cell = self.cursor_in_view();
        self.editor.end_change();
        match self.tool {
            _ if self.floating.is_some() => return self.place(),
            Tool::Pan => return Ok(()),
            Tool::Draw => drop(self.start_stroke(&cell)?),
            Tool::Select if self.editor.selection().is_some() => self.editor.select(None),
            Tool::Select => self.select_between(&cell, &cell),
        }
        self.editor.end_change();
        self.cursor = Some(cell);
        Ok(())
    }

    /// Drops a floating piece, or else ends the selection.
    pub fn escape(&mut self) {
        self.drag = None;
        if self.floating.take().is_none() {
            self.editor.select(None);
        }
    }

    #[wasm_bindgen(js_name = selectAll)]
    pub fn select_all(&mut self) {
        (self.anchor, self.floating) = (None, None);
        self.editor.select(self.editor.universe().bounds());
    }

    /// Turns or flips a floating piece, or else the selection.
    pub fn turn(&mut self, turn: Ts<Turn>) -> Outcome {
        let transform = match turn.to_rust()? {
            Turn::Clockwise => Transform::RotateClockwise,
            Turn::Counterclockwise => Transform::RotateCounterclockwise,
            Turn::FlipX => Transform::FlipX,
            Turn::FlipY => Transform::FlipY,
        };
        match &mut self.floating {
            Some(floating) => {
                floating.revision += 1;
                floating.piece.transform(transform)?;
            }
            None => self.editor.transform_selection(transform)?,
        }
        Ok(())
    }

    /// Puts a floating piece down where it is.
    pub fn place(&mut self) -> Outcome {
        let Some(floating) = &self.floating else { return Ok(()) };
        self.editor.place(&floating.piece)?;
        (self.floating, self.anchor) = (None, None);
        match self.tool {
            Tool::Draw => self.editor.select(None),
            _ => self.tool = Tool::Select,
        }
        Ok(())
    }

    /// Drops a floating piece, or else removes the selected cells.
    pub fn remove(&mut self) -> Outcome {
        if self.floating.take().is_none() {
            self.editor.delete_selection()?;
        }
        Ok(())
    }

    #[wasm_bindgen(js_name = fillSelection)]
    pub fn fill_selection(&mut self, seed: u32) -> Outcome {
        Ok(self.editor.fill_selection(seed.into(), self.pen)?)
    }

    #[wasm_bindgen(js_name = advanceSelection)]
    pub fn advance_selection(&mut self) -> Outcome {
        Ok(self.editor.advance_selection()?)
    }
}

impl Session {
    pub(crate) fn dragged_selection(&self) -> Option<&Piece> {
        match &self.drag {
            Some(Drag::MovingSelection { piece, .. }) => Some(piece),
            _ => None,
        }
    }

    /// The cells that share a pixel with `cell`, which is the first of them.
    pub(crate) fn cells_at(&self, (x, y): &Cell) -> Rect {
        let side = Int::from(1) << self.viewport.scale();
        Rect::new(x, y, &side, &side)
    }

    pub(crate) fn middle(&self) -> Cell {
        self.viewport.cell_at(self.viewport.width() / 2, self.viewport.height() / 2)
    }

    pub(crate) fn cursor_in_view(&self) -> Cell {
        let is_seen = |cell: &Cell| shows_any(&self.viewport, &self.cells_at(cell));
        self.cursor.clone().filter(is_seen).unwrap_or_else(|| self.middle())
    }

    fn select_between(&mut self, corner: &Cell, other: &Cell) {
        self.editor.select(Some(self.cells_at(corner).union(&self.cells_at(other))));
    }

    fn check_can_draw(&self) -> Outcome {
        match self.viewport.scale() {
            0 => Ok(()),
            _ => Err(JsError::new("zoom in to draw: a pixel now covers many cells")),
        }
    }

    /// Draws the first cell and gives the state. A stroke that starts on its own state erases.
    fn start_stroke(&mut self, cell: &Cell) -> Outcome<u8> {
        self.check_can_draw()?;
        self.editor.pause();
        let state = if self.editor.cell(&cell.0, &cell.1)? == self.pen { 0 } else { self.pen };
        self.editor.draw_line(cell, cell, state)?;
        Ok(state)
    }
}
