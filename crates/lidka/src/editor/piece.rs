//! Cells that are being moved or turned as one: a paste before it is placed, or a selection.

use crate::picture::{Palette, Viewport};
use crate::{Int, Pattern, Rect, Result, Rule, Topology, Transform};

/// A rectangle of cells, and where it is to lie.
#[derive(Clone)]
pub struct Piece {
    /// Moving a large pattern is slow, so these stay where they are until they are placed.
    cells: Pattern,
    frame: Rect,
    /// As large as `frame`.
    region: Rect,
}

impl Piece {
    /// The cells in `frame`, which must hold them all, lying where they are.
    pub fn new(cells: Pattern, frame: Rect) -> Self {
        Self { cells, region: frame.clone(), frame }
    }

    /// Where it lies.
    pub fn region(&self) -> &Rect {
        &self.region
    }

    /// Whether `rule` has all its states.
    pub fn suits(&self, rule: &Rule) -> bool {
        u16::from(self.cells.max_state()) < rule.states()
    }

    /// Moves it by so many cells.
    pub fn shift(&mut self, dx: &Int, dy: &Int) {
        self.region = self.region.moved(dx, dy);
    }

    /// Puts its middle on a cell.
    pub fn centre_on(&mut self, x: &Int, y: &Int) {
        let (width, height) = (self.frame.width(), self.frame.height());
        self.region = Rect::new(x - (width >> 1), y - (height >> 1), width, height);
    }

    /// Turns or flips it about its middle.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn transform(&mut self, transform: Transform) -> Result<()> {
        self.cells = self.cells.transform(transform)?;
        self.frame = transform.of_rect(&self.frame);
        // Rounding toward zero makes two quarter turns cancel, so that four change nothing.
        let half = |cells: Int| if cells.is_negative() { -(-cells >> 1) } else { cells >> 1 };
        let (old, width, height) = (&self.region, self.frame.width(), self.frame.height());
        let (dx, dy) = (half(old.width() - width), half(old.height() - height));
        self.region = Rect::new(old.x() + dx, old.y() + dy, width, height);
        Ok(())
    }

    pub(super) fn placed(&self) -> Result<Pattern> {
        self.cells.translate(self.region.x() - self.frame.x(), self.region.y() - self.frame.y())
    }

    /// Draws it where it lies, on nothing. Where a pixel covers many cells, it may be one out.
    ///
    /// # Errors
    /// As [`Viewport::draw_pattern`].
    pub fn draw(&self, viewport: &Viewport, palette: &Palette, rgba: &mut [u8]) -> Result<()> {
        let [from, to] = [&self.frame, &self.region].map(|at| viewport.pixel_of(at.x(), at.y()));
        let mut viewport = viewport.clone();
        viewport.pan(from.0 - to.0, from.1 - to.1);
        viewport.draw_pattern(&self.cells, &Topology::PLANE, palette, rgba)
    }
}
