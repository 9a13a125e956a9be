//! Moving a document between the plane, Golly's grids and boards.
//!
//! A board has its corner at (0, 0) and holds true states. The plane and Golly's grids, which are
//! centred, hold the cells that differ from the background, and under a B0 rule the background may
//! be live. So a move between the two kinds shifts the cells and may invert them.

use super::{Document, MAX_EXTENT};
use crate::budget::Budget;
use crate::error::counted;
use crate::pattern::Bitmap;
use crate::{Edges, Error, Int, Pattern, Rect, Result, Topology};

impl Document {
    pub(crate) fn background_is_live(&self) -> bool {
        self.rule.background_is_live(self.generation.is_odd())
    }

    /// Whether the background blinks, and the cells stand against that of the odd generations.
    pub(crate) fn is_at_odd_phase(&self) -> bool {
        self.rule.background_alternates_on(&self.topology) && self.generation.is_odd()
    }

    /// The grid, cut down to the live cells where it is infinite.
    pub(crate) fn extent(&self) -> Rect {
        self.topology.area().unwrap_or_else(|| {
            self.topology.fit(&self.pattern.bounds().unwrap_or_else(|| Rect::new(0, 0, 0, 0)))
        })
    }

    pub(crate) fn clip(&mut self) -> Result<()> {
        if self.topology == Topology::PLANE {
            return Ok(());
        }
        let grid = self.extent();
        if self.pattern.bounds().is_none_or(|bounds| grid.contains(&bounds)) {
            return Ok(());
        }
        let inside = self.pattern.crop(&grid)?;
        let dropped = counted(self.pattern.population() - inside.population(), "cell");
        self.warnings.push(format!("dropped {dropped} outside the grid {}", self.topology));
        self.pattern = inside;
        Ok(())
    }

    pub(crate) fn set_edges(&mut self, edges: Edges, budget: &Budget) -> Result<()> {
        self.is_bare_picture = false;
        // Triangles keep their directions, which count from the corner of a grid or board.
        let is_triangular = self.rule.is_triangular();
        if edges == Edges::Open {
            if is_triangular && self.topology.corner_is_odd() {
                self.pattern = self.pattern.translate(1, 0)?;
                self.frame = self.frame.take().map(|frame| frame.moved(&1.into(), &Int::ZERO));
            }
            return self.move_to_grid(Topology::PLANE, budget);
        }
        let holds_cells = |frame: &&Rect| {
            !frame.is_empty() && self.pattern.bounds().is_none_or(|bounds| frame.contains(&bounds))
        };
        let mut area = match self.frame.as_ref().filter(holds_cells) {
            Some(frame) => self.topology.fit(frame),
            None => self.extent(),
        };
        if is_triangular && area.corner_is_odd() != self.topology.corner_is_odd() {
            area = Rect::new(area.x() - 1, area.y(), area.width() + 1, area.height());
        }
        let (width, height) = (area.width().saturating_u64(), area.height().saturating_u64());
        if width.max(height) > MAX_EXTENT {
            return Err(Error::limit("a board may be at most 2^61 cells across"));
        }
        if !self.topology.is_board() {
            self.switch_convention(&area, budget)?;
            self.pattern = self.pattern.translate(-area.x(), -area.y())?;
        }
        self.topology = Topology::board(width, height, edges);
        self.frame = None;
        Ok(())
    }

    /// What a rule's grid suffix does to a document. See [`Document::with_rule`].
    pub(crate) fn move_to_grid(&mut self, mut grid: Topology, budget: &Budget) -> Result<()> {
        if let Some(board) = self.topology.board_area() {
            if let (Some(width), Some(height), Some(edges)) =
                (grid.width(), grid.height(), grid.edges())
            {
                // A move by even distances keeps the directions of triangles.
                let even = u32::from(self.rule.is_triangular());
                let centre =
                    |new: u64, old: &Int| (Int::from(new / 2) - (old >> 1)) >> even << even;
                let (dx, dy) = (centre(width, board.width()), centre(height, board.height()));
                self.pattern = self.pattern.translate(dx, dy)?;
                grid = Topology::board(width, height, edges);
            } else if grid == Topology::PLANE {
                self.switch_convention(&board, budget)?;
                self.frame = Some(board);
            } else {
                self.centre_board(&board, budget)?;
            }
        } else if let Some(board) = grid.board_area() {
            let (left, top) = self.topology.corner();
            self.pattern = self.pattern.translate(-left, -top)?;
            self.topology = grid.clone();
            self.clip()?;
            self.switch_convention(&board, budget)?;
        }
        self.topology = grid;
        self.clip()
    }

    pub(crate) fn centre_board(&mut self, board: &Rect, budget: &Budget) -> Result<()> {
        self.switch_convention(board, budget)?;
        self.pattern = self.pattern.translate(-(board.width() >> 1), -(board.height() >> 1))?;
        Ok(())
    }

    /// Turns true states into relative ones, or back, within `area`, which holds all the cells.
    pub(crate) fn switch_convention(&mut self, area: &Rect, budget: &Budget) -> Result<()> {
        if !self.background_is_live() || area.is_empty() {
            return Ok(());
        }
        let cells = self.pattern.bitmap(area, budget)?;
        let mut inverse = Bitmap::new(cells.width(), cells.height(), 1, budget)?;
        let last_word_mask = cells.last_word_mask();
        for y in 0..cells.height() {
            let row = inverse.row_mut(0, y);
            row.iter_mut().zip(cells.row(0, y)).for_each(|(new, old)| *new = !old);
            row[row.len() - 1] &= last_word_mask;
        }
        self.pattern = Pattern::from_bitmap(inverse, area.x().clone(), area.y().clone());
        Ok(())
    }
}
