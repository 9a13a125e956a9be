//! The selected rectangle, and the edits that work on it.

use super::log::Action;
use super::{Editor, Piece};
use crate::{Document, Error, Int, Pattern, Rect, Result, Soup, Topology, Transform, Universe};

/// A random fill has no structure to share, so it takes memory and time for every cell.
const MAX_FILL_CELLS: u64 = 1 << 26;

#[derive(Clone)]
pub(super) struct Selection {
    pub(super) region: Rect,
    /// Once it has been moved or turned: its own cells, and the others in its rectangle. So it can
    /// pass over other cells, and neither harm them nor take them along.
    moved: Option<(Piece, Pattern)>,
}

impl Selection {
    pub(super) fn new(region: Rect) -> Self {
        Self { region, moved: None }
    }
}

impl Editor {
    /// The selected rectangle.
    pub fn selection(&self) -> Option<&Rect> {
        self.selection.as_ref().map(|selection| &selection.region)
    }

    /// Selects the part of a rectangle that is on the grid, or nothing.
    pub fn select(&mut self, region: Option<Rect>) {
        self.end_change();
        self.selection = region.and_then(|region| self.on_grid(&region)).map(Selection::new);
    }

    pub(super) fn forget_moved_cells(&mut self) {
        if let Some(selection) = &mut self.selection {
            selection.moved = None;
        }
    }

    /// The selection's own cells, and the others in its rectangle.
    fn selected_cells(&self) -> Result<(Piece, Pattern)> {
        match &self.selection {
            None => Err(Error::invalid("select some cells first")),
            Some(Selection { moved: Some(moved), .. }) => Ok(moved.clone()),
            Some(Selection { region, .. }) => {
                let cells = self.universe.copy(Some(region))?;
                Ok((Piece::new(cells, region.clone()), Pattern::default()))
            }
        }
    }

    /// The selected cells, where they lie.
    ///
    /// # Errors
    /// If nothing is selected, or memory runs out.
    pub fn selected_piece(&self) -> Result<Piece> {
        Ok(self.selected_cells()?.0)
    }

    /// The selected cells under the present rule, on the plane.
    ///
    /// # Errors
    /// If nothing is selected, or memory runs out.
    pub fn copy_selection(&self) -> Result<Document> {
        let cells = self.selected_piece()?.placed()?;
        Document::clipped(cells, self.universe.rule().clone(), Topology::PLANE)
    }

    /// Moves the selected cells. Moves are one change until [`end_change`](Self::end_change).
    ///
    /// # Errors
    /// If nothing is selected, or memory runs out. So for every edit of the selection.
    pub fn move_selection(&mut self, dx: &Int, dy: &Int) -> Result<()> {
        self.change_selection(Action::Move, |_, piece| {
            piece.shift(dx, dy);
            Ok(())
        })
    }

    /// Turns or flips the selected cells about their middle.
    pub fn transform_selection(&mut self, transform: Transform) -> Result<()> {
        self.change_selection(Action::Turn, |_, piece| piece.transform(transform))
    }

    /// Removes the selected cells.
    pub fn delete_selection(&mut self) -> Result<()> {
        self.change_selection(Action::Delete, |_, piece| {
            *piece = Piece::new(Pattern::default(), piece.region().clone());
            Ok(())
        })?;
        self.forget_moved_cells();
        Ok(())
    }

    /// Sets half of the selection's cells to `state`, at random, and the rest to 0.
    pub fn fill_selection(&mut self, seed: u64, state: u8) -> Result<()> {
        self.change_selection(Action::Fill, |editor, piece| {
            let region = piece.region().clone();
            if region.area() > MAX_FILL_CELLS.into() {
                let cells = MAX_FILL_CELLS;
                return Err(Error::limit(format!("a random fill covers at most {cells} cells")));
            }
            let soup = Soup::new(region.width().saturating_u64(), region.height().saturating_u64());
            let soup = soup
                .seed(seed)
                .pattern(&editor.options)?
                .map_states(|_| state.max(1), &editor.options.budget())?;
            *piece = Piece::new(soup.translate(region.x(), region.y())?, region);
            Ok(())
        })
    }

    /// Runs the selected cells alone for a generation. The selection grows to hold what is born.
    pub fn advance_selection(&mut self) -> Result<()> {
        self.change_selection(Action::Advance, |editor, piece| {
            let mut document = editor.universe.description().clone();
            let on_grid = editor.universe.topology().fit(piece.region());
            document.replace_cells(piece.placed()?.crop(&on_grid)?, editor.universe.generation());
            let mut alone = Universe::new(document, &editor.options)?;
            alone.advance(1)?;
            // Under B0, empty cells far from the selection may come to life too.
            let is_confined = alone.rule().fills_empty_space_on(&alone.topology().as_golly_grid());
            let cells = alone.copy(is_confined.then_some(piece.region()))?;
            let old = piece.region().clone();
            let region = cells.bounds().map_or(old.clone(), |bounds| bounds.union(&old));
            *piece = Piece::new(cells, region);
            Ok(())
        })
    }

    /// Lays a piece over the pattern, whose cells stay where the piece has none, and selects it.
    ///
    /// # Errors
    /// If it has a state that the rule lacks, or memory runs out.
    pub fn place(&mut self, piece: &Piece) -> Result<()> {
        if self.on_grid(piece.region()).is_none() {
            return Err(Error::invalid("that is outside the grid"));
        }
        self.pause();
        self.replace_piece(Action::Paste, None, piece.clone())?;
        self.end_change();
        Ok(())
    }

    fn change_selection(
        &mut self,
        action: Action,
        change: impl FnOnce(&Self, &mut Piece) -> Result<()>,
    ) -> Result<()> {
        let (mut piece, others) = self.selected_cells()?;
        self.stop();
        let left = piece.region().clone();
        change(self, &mut piece)?;
        self.replace_piece(action, Some((left, others)), piece)?;
        if action != Action::Move {
            self.log.close();
        }
        Ok(())
    }

    /// Leaves a rectangle with only the given cells, and lays `piece` down as the selection.
    fn replace_piece(
        &mut self,
        action: Action,
        left: Option<(Rect, Pattern)>,
        piece: Piece,
    ) -> Result<()> {
        let (region, budget) = (piece.region().clone(), self.options.budget());
        let changed = left.as_ref().map_or(region.clone(), |(left, _)| left.union(&region));
        let (placed, version) = (piece.placed()?, self.version);
        let kept = self.on_grid(&region).map_or(Ok(Pattern::default()), |it| placed.crop(&it))?;
        let mut others = Pattern::default();
        self.edit(action, &changed, self.selection.clone(), |old| {
            let rest = match &left {
                Some((left, cells)) => old.pasted(left, cells, &budget)?,
                None => old.clone(),
            };
            others = rest.crop(&region)?;
            kept.union(&rest)
        })?;
        self.selection = Some(Selection { region, moved: Some((piece, others)) });
        if self.version != version {
            self.log.entries[self.log.position].selections[1] = self.selection.clone();
        }
        let lost = placed.population() - kept.population();
        if !lost.is_zero() {
            self.warnings.push(format!("left out the cells beyond the grid's edge: {lost}"));
        }
        Ok(())
    }
}
